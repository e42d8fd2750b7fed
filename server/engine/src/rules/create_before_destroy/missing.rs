use super::collision::{self, Subject};
use super::origin;
use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::graph::{Flag, Node, Use};
use crate::model::keys::FLAG;
use crate::planner::supposed::{Cause, Inputs, Tracer, Weight};
use crate::providers::ResourceType;
use crate::providers::facts::NeedsCbd;
use crate::rules::fixes::unique_name;
use crate::rules::shared::set_off;
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule =
    Rule::new("cbd-missing", Severity::Warning, include_str!("missing.md"), |context, report| {
        check(context, report, false)
    })
    .on_change(set_off::cbd_missing);

/// Arguments that say where a resource is, or what it is for. They change far less often than what it does.
const INCIDENTAL: [&str; 8] =
    ["description", "location", "network", "project", "region", "resource_group_name", "vpc_id", "zone"];

/// Judges the types that are reported only on request, or all the others.
pub(crate) fn check<'a>(context: &Context<'a>, report: &mut Report<'_>, on_request: bool) {
    let most = if on_request { Severity::Hint } else { Severity::Warning };
    let is_candidate = |facts: &ResourceType| !facts.held_by().is_empty() && facts.is_opt_in() == on_request;
    for (decl, facts) in context.resources().filter(|&(_, facts)| is_candidate(facts)) {
        for node in context.nodes(decl).filter(|node| node.flag() == Flag::Absent) {
            let mut causes = None;
            for (holder, held) in holders(node) {
                let causes = causes.get_or_insert_with(|| context.tracer.causes(node));
                let Some((severity, cause, how)) = replacement(&context.tracer, node, facts, causes, holder) else {
                    continue;
                };
                let is_sure = held.sure && decl.lifecycle().attr(FLAG).is_none();
                let doubts = [
                    context.hazard_severity(node),
                    context.hazard_severity(holder),
                    if is_sure { most } else { Severity::Hint },
                ];
                let message = format!(
                    "`{}` cannot be deleted while `{}` of `{}` uses it, so when {how}, the delete comes first and is \
                     refused or hangs; add `{FLAG}`",
                    decl.address(),
                    held.path,
                    origin::name(holder, node),
                );
                report
                    .graded(doubts.into_iter().fold(severity, Severity::min), decl.location(), message)
                    .related(held.location.clone(), "it is held here")
                    .related(cause.location.clone(), "a change here replaces it")
                    .fix(|| add_flag(&context.tracer, node));
            }
        }
    }
}

/// The resources that keep `node` from being deleted, and would move on to its replacement.
pub(crate) fn holders(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, &Use)> {
    let rows = node.decl.facts().resource.map(ResourceType::held_by).unwrap_or_default();
    node.users().filter(|(holder, held)| {
        let is_row =
            |row: &NeedsCbd| row.user_type == holder.decl.address().type_name && held.is_at(&row.user_argument);
        rows.iter().any(is_row) && !holder.decl.lifecycle().ignores(&held.path)
    })
}

/// The surest way to replace `node` and not `holder`.
fn replacement<'c, 'a>(
    tracer: &Tracer,
    node: Node<'a>,
    facts: &ResourceType,
    causes: &'c [Cause<'a>],
    holder: Node<'a>,
) -> Option<(Severity, &'c Cause<'a>, String)> {
    let along: Inputs = tracer.causes(holder).iter().map(|cause| &cause.inputs).collect();
    if along.follows(node.instance.id, node.decl.address()) {
        return None;
    }
    let naming = facts
        .unique_name()
        .into_iter()
        .flat_map(|row| [&row.name_argument].into_iter().chain(&row.prefix_argument).chain(&row.scope_arguments));
    let is_incidental = |cause: &&Cause<'_>| {
        cause.is_among(naming.clone())
            || INCIDENTAL.contains(&cause.path())
            || matches!(cause.path(), "name" | "name_prefix")
    };
    let (incidental, essential): (Vec<_>, Vec<_>) = causes.iter().partition(is_incidental);
    if let Some((cause, input)) = Cause::surest(essential.iter().copied(), &along) {
        let severity = if input.weight == Weight::Sure { Severity::Warning } else { Severity::Hint };
        return Some((severity, cause, cause.how(&input)));
    }
    if let Some((cause, input)) = Cause::surest(incidental.iter().copied(), &along) {
        return Some((Severity::Hint, cause, cause.how(&input)));
    }
    let literal = essential.into_iter().chain(incidental).find(|cause| cause.inputs.is_literal())?;
    Some((Severity::Hint, literal, format!("an edit of `{}` replaces it", literal.path())))
}

/// With a generated name where the two copies would otherwise share one.
pub(crate) fn add_flag(tracer: &Tracer, node: Node<'_>) -> Option<Fix> {
    let mut patch = Patch::default();
    patch.switch_on(node.decl, FLAG);
    if collision::name::judge(&Subject::new(tracer, node, node.decl.facts().resource?, true)).is_none() {
        return patch.risky(format!("Add {FLAG} (its dependencies inherit it)"));
    }
    let renaming = unique_name::generate(&mut patch, tracer, node)?;
    let renaming = renaming[..1].to_lowercase() + &renaming[1..];
    patch.risky(format!(
        "Add {FLAG} and {renaming} (the new name replaces the object once; its dependencies inherit the setting)"
    ))
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const GROUP: &str = "variable \"v\" {}\nresource \"aws_lb_target_group\" \"api\" {\n  name     = \"storefront\"\n  port     = var.v\n  protocol = \"HTTP\"\n}\n";

    fn listener(arn: &str, rest: &str) -> String {
        format!(
            "resource \"aws_lb_listener\" \"http\" {{\n  default_action {{\n    target_group_arn = {arn}\n  }}\n  {rest}\n}}\n"
        )
    }

    fn severities(text: &str) -> Vec<&'static str> {
        let findings = Project::new(text).findings();
        findings.iter().filter(|finding| finding.rule == "cbd-missing").map(|finding| finding.severity.name()).collect()
    }

    #[test]
    fn the_holder_is_found_through_locals_and_modules() {
        let through_local = "locals {\n  arns = { api = aws_lb_target_group.api.arn, other = var.v }\n}\n";
        assert_eq!(severities(&[GROUP, through_local, &listener("local.arns.api", "")].concat()), ["warning"]);
        assert_eq!(severities(&[GROUP, through_local, &listener("local.arns.other", "")].concat()), [""; 0]);
        let child = format!("# file: m/main.tf\n{GROUP}output \"arn\" {{ value = aws_lb_target_group.api.arn }}\n");
        let call = "module \"m\" {\n  source = \"./m\"\n  v      = 80\n}\n";
        assert_eq!(severities(&[call, &listener("module.m.arn", ""), &child].concat()), ["warning"]);
    }

    #[test]
    fn it_is_silent_where_the_order_is_right() {
        for rest in [
            "lifecycle { create_before_destroy = true }",
            "lifecycle { replace_triggered_by = [aws_lb_target_group.api] }",
            "lifecycle { ignore_changes = [default_action] }",
        ] {
            assert_eq!(
                severities(&[GROUP, &listener("aws_lb_target_group.api.arn", rest)].concat()),
                [""; 0],
                "{rest}"
            );
        }
    }

    #[test]
    fn a_name_a_network_or_a_conditional_gives_a_hint() {
        let held = listener("aws_lb_target_group.api.arn", "");
        assert_eq!(severities(&[&GROUP.replace("port     = var.v", "vpc_id   = var.v"), &*held].concat()), ["hint"]);
        assert_eq!(
            severities(&[GROUP, &listener("var.v > 1 ? aws_lb_target_group.api.arn : null", "")].concat()),
            ["hint"]
        );
    }

    #[test]
    fn an_address_in_use_is_reported_without_opting_in() {
        let text = "variable \"v\" {}\nresource \"azurerm_public_ip\" \"p\" {\n  sku = var.v\n}\n\
                    resource \"azurerm_lb\" \"l\" {\n  frontend_ip_configuration {\n    \
                    public_ip_address_id = azurerm_public_ip.p.id\n  }\n}\n";
        assert_eq!(severities(text), ["warning"]);
    }

    #[test]
    fn the_fix_adds_the_flag_and_a_prefix_that_fits() {
        let fixed =
            Project::new(&[GROUP, &listener("aws_lb_target_group.api.arn", "port = 80")].concat()).fixed("cbd-missing");
        let body = "  name_prefix = \"store-\"\n  port        = var.v\n  protocol    = \"HTTP\"\n\n  lifecycle {\n    create_before_destroy = true\n";
        assert!(fixed.text().contains(body), "{}", fixed.text());
        assert_eq!(fixed.marks(), [""; 0]);
    }
}
