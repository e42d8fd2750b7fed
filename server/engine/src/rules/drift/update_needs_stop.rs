use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::graph::Node;
use crate::model::Decl;
use crate::planner::supposed::{Inputs, Weight, written_arguments};
use crate::providers::ResourceType;
use crate::providers::facts::NeedsStop;
use crate::rules::shared::set_off;
use crate::rules::{Context, Report, Rule};
use crate::values::Given;

pub(crate) const RULE: Rule =
    Rule::new("update-needs-stop", Severity::Warning, include_str!("update_needs_stop.md"), check)
        .on_change(set_off::update_needs_stop);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, facts) in context.resources() {
        if let Some(row) = facts.needs_stop().filter(|row| decl.is_intact() && decl.attr(&row.switch).is_none()) {
            context.nodes(decl).for_each(|node| judge(context, report, node, facts, row).unwrap_or_default());
        }
    }
}

fn judge<'a>(
    context: &Context<'a>,
    report: &mut Report<'_>,
    node: Node<'a>,
    facts: &ResourceType,
    row: &NeedsStop,
) -> Option<()> {
    let (decl, tracer) = (node.decl, &context.tracer);
    let status = row.status_argument.as_ref().and_then(|name| decl.attr(name));
    let status = status.map(|attr| context.values().of(node.instance, attr.expr(), Given::Defaults));
    if status.as_ref().is_some_and(|status| status.as_str() == row.stopped_value.as_deref()) {
        return None;
    }
    let governed = &facts.toggles().iter().find(|toggle| toggle.argument == row.switch)?.governs;
    let written = governed
        .iter()
        .flat_map(|path| written_arguments(decl, path))
        .filter(|written| !decl.lifecycle().ignores(&written.path));
    // What replaces the machine anyway needs no stop.
    let replacing: Inputs = tracer.causes(node).iter().map(|cause| &cause.inputs).collect();
    let weighed = written.map(|written| (tracer.written(node, &written).escaping(&replacing), written));
    let (input, written) =
        weighed.min_by_key(|(input, _)| std::cmp::Reverse(input.as_ref().map(|input| input.weight)))?;
    let is_sure = input.as_ref().is_some_and(|input| input.weight == Weight::Sure)
        && status.is_none_or(|status| !status.is_unknown());
    let through = input.map(|input| format!(", as with `{input}`,")).unwrap_or_default();
    let message = format!(
        "a change of `{}`{through} plans as an update of `{}` and then fails while the machine runs; set `{}` to \
         `true` to permit a restart, or to `false` to keep it so",
        written.path,
        decl.address(),
        row.switch,
    );
    let severity = if is_sure { context.hazard_severity(node) } else { Severity::Hint };
    report
        .graded(severity, decl.location(), message)
        .related(written.attr.location(), "a change here needs a stop")
        .fix(|| allow_stopping(decl, row));
    Some(())
}

pub(crate) fn allow_stopping(decl: Decl<'_>, row: &NeedsStop) -> Option<Fix> {
    let setting = format!("{} = true", row.switch);
    Patch::default()
        .add_argument(decl.block()?, &setting)
        .risky(format!("Set {setting} (permits a restart during an apply)"))
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn severity_follows_what_can_change() {
        for (body, expected) in [
            ("machine_type = var.v", "warning"),
            ("service_account { email = var.v }", "warning"),
            ("machine_type = \"e2-small\"", "hint"),
            ("machine_type = var.v\nname = var.v", "hint"),
            ("machine_type = var.v\nallow_stopping_for_update = false", ""),
            ("machine_type = var.v\ndesired_status = \"TERMINATED\"", ""),
            ("machine_type = var.v\nlifecycle { ignore_changes = [machine_type] }", ""),
        ] {
            let text = format!("variable \"v\" {{}}\nresource \"google_compute_instance\" \"a\" {{\n{body}\n}}\n");
            let severities: Vec<_> =
                Project::new(&text).findings().iter().map(|finding| finding.severity.name()).collect();
            assert_eq!(severities.concat(), expected, "{body}");
        }
    }
}
