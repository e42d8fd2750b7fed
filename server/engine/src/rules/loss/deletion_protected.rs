use super::deletion::{Setting, keeps, setting};
use super::{by_block, report_step};
use crate::finding::Severity;
use crate::model::Fit;
use crate::planner::{Plan, Step};
use crate::providers::loss::DeleteEffect;
use crate::rules::shared::change::failure;
use crate::rules::{Report, Rule};

pub(super) const RULE: Rule =
    Rule::of_change("deletion-protected", Severity::Error, include_str!("deletion_protected.md"), check);

fn protection(plan: &Plan<'_>, step: &Step<'_>) -> Option<Setting> {
    setting(plan, step, DeleteEffect::Refuses).filter(|it| it.is_certain && keeps(plan, step) == Some(false))
}

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    for steps in by_block(plan.losses().filter(|step| protection(plan, step).is_some())).into_values() {
        let step = steps.iter().find(|step| step.is_certain).unwrap_or(&steps[0]);
        let Some(Setting { row, is_default, .. }) = protection(plan, step) else { continue };
        // Another release of the provider can have another default.
        let is_release_known =
            step.was.is_none_or(|was| was.decl.fit([was.instance.graph.root().module]) == Fit::Exact);
        let (severity, will) = failure(step.is_certain && (is_release_known || !is_default));
        let (argument, how) = (&row.argument, if is_default { "by default" } else { "in the state" });
        let message =
            format!("the apply {will} fail: `{}` {}, and `{argument}` protects it {how}", step.place, step.verb());
        let help = match step.node.is_some() && !step.after.is_null() && step.changes(argument) {
            true => format!("the provider reads `{argument}` from the state, so apply that edit alone first"),
            false => format!("undo the change, or switch `{argument}` off and apply that alone first"),
        };
        report_step(report, step, severity, message).help(help);
    }
}
