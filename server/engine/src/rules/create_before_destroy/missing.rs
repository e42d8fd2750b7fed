use super::{name_collision, origin};
use crate::edit::Patch;
use crate::finding::Fix;
use crate::graph::{Flag, Node, Use};
use crate::model::keys::FLAG;
use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Tracer};
use crate::providers::ResourceType;
use crate::providers::hazards::NeedsCbd;
use crate::rules::fixes::unique_name;
use crate::rules::shared::hazard::{Hazard, Outcome, will};
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule = Rule::of_hazard("cbd-missing", include_str!("missing.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |_, facts| facts.is_some_and(|facts| !facts.held_by().is_empty()),
    suppose: |tracer, node| {
        let is_opt_in = node.facts().resource.is_some_and(ResourceType::is_opt_in);
        let is_exposed = !is_opt_in && node.flag() == Flag::Absent && holders(node).next().is_some();
        if is_exposed { tracer.replacements(node) } else { Vec::new() }
    },
    condition,
};

/// The old object is deleted first, while a resource that stays still uses it.
pub(super) fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let node = change.node;
    // An instance that goes may have had its own user, which goes too.
    let destroyed = change.does(Action::Destroy).min(Answer::yes_or_maybe(change.is_deleted()));
    let deleted =
        change.does(Action::Replace).max(destroyed).min(Answer::yes_or_no(change.creates_first() == Answer::No));
    // A written `false` shows that the order was chosen.
    let is_chosen = node.decl.lifecycle().attr(FLAG).is_some() || change.facts.is_some_and(ResourceType::is_opt_in);
    let outcome = if is_chosen && change.is_supposed() { Outcome::Doubtful } else { Outcome::ApplyFails };
    for (holder, held) in holders(node).filter(|_| deleted != Answer::No) {
        let happens = deleted.min(Answer::yes_or_maybe(held.sure)).min(change.is_outlived_by(holder, held));
        let Some(severity) = change.severity(happens, outcome) else { continue };
        let (address, will, holder) = (change.address(), will(happens), origin::name(holder, node));
        let (message, help) = match destroyed {
            Answer::No => (
                format!("replacing `{address}` {will} fail or hang, because it is deleted while `{holder}` uses it"),
                format!("add `{FLAG}`, so that `{holder}` moves to the new copy first"),
            ),
            _ => (
                format!("destroying `{address}` {will} fail or hang, because `{holder}` lets go of it only afterwards"),
                format!("apply the change to `{holder}` by itself first"),
            ),
        };
        let place = Some(held.location.clone()).filter(|_| !change.is_deleted());
        (change.report(report, severity, None, message))
            .all_related(place.map(|place| (place, format!("`{}` keeps it in use", held.path))))
            .help(help)
            .fix(|| add_flag(change.tracer, change.own().filter(|_| destroyed == Answer::No)?));
    }
}

/// The resources that keep `node` from being deleted, and would move on to its replacement.
pub(crate) fn holders(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, &Use)> {
    let rows = node.facts().resource.map(ResourceType::held_by).unwrap_or_default();
    node.users().filter(|(holder, held)| {
        let is_row =
            |row: &NeedsCbd| row.user_type == holder.decl.address().type_name && held.is_at(&row.user_argument);
        rows.iter().any(is_row) && !holder.decl.lifecycle().ignores(&held.path)
    })
}

/// With a generated name where the two copies would otherwise share one.
fn add_flag(tracer: &Tracer, node: Node<'_>) -> Option<Fix> {
    let mut patch = Patch::default();
    patch.switch_on(node.decl, FLAG);
    let keeps_name = |supposed| {
        name_collision::collision(PlannedChange::supposed(tracer, node, supposed))
            .is_some_and(|it| it.happens != Answer::No)
    };
    if !tracer.every_replacement(node).iter().any(keeps_name) {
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
    fn another_network_is_silent_and_a_conditional_gives_a_hint() {
        let held = listener("aws_lb_target_group.api.arn", "");
        assert_eq!(severities(&[&GROUP.replace("port     = var.v", "vpc_id   = var.v"), &*held].concat()), [""; 0]);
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
