use crate::edit::Patch;
use crate::finding::Severity;
use crate::graph::Node;
use crate::planner::supposed::{Cause, Weight};
use crate::rules::fixes::remove_key;
use crate::rules::{Context, Report, Rule};
use crate::syntax::{Attr, Item};

pub(crate) const RULE: Rule =
    Rule::new("prevent-destroy-conflict", Severity::Error, include_str!("prevent_destroy_conflict.md"), check);

const KEY: &str = "prevent_destroy";

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, attr) in context.arguments(KEY) {
        if decl.lifecycle().attr(KEY) == Some(attr) && decl.lifecycle().prevents_destroy() {
            for node in context.nodes(decl) {
                context.tracer.causes(node).iter().for_each(|cause| judge(context, report, node, attr, cause));
            }
        }
    }
}

fn judge<'a>(context: &Context<'a>, report: &mut Report<'_>, node: Node<'a>, protection: Attr<'a>, cause: &Cause<'a>) {
    let (decl, path) = (node.decl, cause.path());
    let volatile =
        cause.inputs.iter().filter(|input| input.volatile_function().is_some() && input.weight > Weight::Latent);
    let address = decl.address();
    let (severity, message) = match (volatile.max_by_key(|input| input.weight), &cause.argument) {
        (Some(input), _) if input.weight == Weight::Sure => (
            context.plan_severity(decl),
            format!(
                "once `{address}` exists, `{KEY}` fails every plan, because `{input}` makes `{path}` new each time"
            ),
        ),
        (_, None) => (
            context.hazard_severity(node),
            format!("the plan fails whenever this trigger fires, because `{KEY}` forbids replacing `{address}`"),
        ),
        (Some(input), Some(_)) => (
            Severity::Hint,
            format!("`{input}` may replace `{address}` through `{path}` on any run, and `{KEY}` then fails the plan"),
        ),
        (None, Some(_)) => return,
    };
    report
        .graded(severity, cause.location.clone(), message)
        .holds_in(node)
        .help(if cause.argument.is_some() {
            "use a value that stays, or ignore changes to it"
        } else {
            "remove one of the two"
        })
        .related(protection.location(), "forbids any replacement")
        .fix(|| match &cause.argument {
            Some(_) => {
                let ignored = path.split('.').next()?;
                Patch::default()
                    .ignore(decl, ignored)
                    .risky(format!("Ignore changes to {ignored} (the first value then stays)"))
            }
            None => remove_key(Item::Attr(decl.lifecycle().attr(path)?), "the resource is then never replaced by it"),
        })
        .fix(|| remove_key(Item::Attr(protection), "the resource can then be destroyed"));
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn a_value_that_is_new_on_each_run_is_followed() {
        for (value, expected) in [
            ("timestamp()", "error"),
            ("local.now", "error"),
            ("random_id.fresh.hex", "error"),
            ("var.v ? uuid() : \"a\"", "hint"),
            ("var.v", ""),
            ("random_id.kept.hex", ""),
        ] {
            let text = format!(
                "variable \"v\" {{}}\nlocals {{ now = formatdate(\"YYYY\", timestamp()) }}\n\
                 resource \"random_id\" \"fresh\" {{ keepers = {{ at = uuid() }} }}\n\
                 resource \"random_id\" \"kept\" {{\n  keepers = {{ at = uuid() }}\n  lifecycle {{ ignore_changes = all }}\n}}\n\
                 resource \"terraform_data\" \"a\" {{\n  input = timestamp()\n  triggers_replace = {value}\n  lifecycle {{ prevent_destroy = true }}\n}}\n"
            );
            let project = Project::new(&text);
            let severities: Vec<_> = project.findings().iter().map(|finding| finding.severity.name()).collect();
            assert_eq!(severities.concat(), expected, "{value}");
            assert_eq!(project.fixed("prevent-destroy-conflict").marks(), [""; 0]);
        }
    }
}
