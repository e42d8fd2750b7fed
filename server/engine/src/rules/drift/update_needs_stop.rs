use crate::edit::Patch;
use crate::eval::Value;
use crate::finding::Fix;
use crate::graph::Node;
use crate::model::Decl;
use crate::planner::Action;
use crate::planner::supposed::{PlannedChange, Supposition, Tracer};
use crate::providers::ResourceType;
use crate::providers::hazards::NeedsStop;
use crate::rules::shared::hazard::{Hazard, Outcome, will};
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule = Rule::of_hazard("update-needs-stop", include_str!("update_needs_stop.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |node, facts| facts.is_some_and(|facts| facts.needs_stop().is_some()) && node.decl.is_intact(),
    suppose,
    condition,
};

/// The row of a type, and the arguments whose change needs a stop.
fn governed(facts: Option<&ResourceType>) -> Option<(&NeedsStop, &[String])> {
    let row = facts?.needs_stop()?;
    Some((row, &facts?.toggles().iter().find(|toggle| toggle.argument == row.switch)?.governs))
}

/// A switch that is written, even as `false`, shows that the user has decided.
fn suppose<'a>(tracer: &Tracer, node: Node<'a>) -> Vec<Supposition<'a>> {
    let undecided = governed(node.facts().resource).filter(|(row, _)| node.decl.attr(&row.switch).is_none());
    undecided.map(|(_, paths)| tracer.updates(node, paths)).unwrap_or_default()
}

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let Some((row, paths)) = governed(change.facts) else { return };
    let may_stop = change.values(&row.switch).iter().any(|value| value.to_bool() != Ok(false));
    let statuses = row.status_argument.iter().flat_map(|path| change.values(path));
    let may_be_stopped = |status: Value| status.is_unknown() || status.as_str() == row.stopped_value.as_deref();
    if may_stop || statuses.chain(change.prior_values("current_status")).any(may_be_stopped) {
        return;
    }
    let written = paths.iter().filter(|path| !change.node.decl.written_at(path).is_empty());
    let Some((changes, path)) = written.map(|path| (change.changes(path), path)).max() else { return };
    let happens = change.does(Action::Update).min(changes);
    let Some(severity) = change.severity(happens, Outcome::ApplyFails) else { return };
    let message = format!("changing `{path}` of `{}` {} fail while the machine runs", change.address(), will(happens));
    (change.report(report, severity, None, message))
        .help(format!("set `{}` to `true` to permit a restart, or to `false` to forbid it", row.switch))
        .fix(|| allow_stopping(change.own()?.decl, row));
}

fn allow_stopping(decl: Decl<'_>, row: &NeedsStop) -> Option<Fix> {
    let setting = format!("{} = true", row.switch);
    Patch::default()
        .add_argument(decl.block().filter(|_| decl.attr(&row.switch).is_none())?, &setting)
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
            ("machine_type = \"e2-small\"", "warning"),
            ("machine_type = var.v\nname = var.v", ""),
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
