use super::acceptance::Comments;
use super::deletion::keeps;
use super::{by_block, report_step};
use crate::finding::Severity;
use crate::planner::{Action, Plan, Step};
use crate::providers::ResourceType;
use crate::rules::shared::words::listed;
use crate::rules::{Report, Rule};

pub(super) const RULE: Rule = Rule::of_change("data-loss", Severity::Hint, include_str!("data_loss.md"), check);

/// What to call an object of this type, if it holds data.
pub(super) fn noun(facts: &ResourceType) -> Option<&str> {
    facts.stateful().map(|row| row.noun.as_deref().unwrap_or("data store"))
}

pub(super) fn is_certain(plan: &Plan<'_>, step: &Step<'_>) -> bool {
    step.is_certain && keeps(plan, step) == Some(false)
}

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    let (noun_of, comments) = (|step| plan.facts(step).and_then(noun), Comments::new(plan));
    let lost = plan.losses().filter(|step| noun_of(step).is_some() && keeps(plan, step) != Some(true));
    for (address, mut steps) in by_block(lost.filter(|step| comments.reason(step).is_none())) {
        if steps.iter().any(|step| is_certain(plan, step)) {
            steps.retain(|step| is_certain(plan, step));
        }
        let (first, noun) = (steps[0], noun_of(steps[0]).unwrap_or_default());
        let is_mixed = steps.iter().any(|step| step.action != first.action);
        let message = format!(
            "{} {}{}; {} {}{noun} {} deleted with its data",
            listed(steps.iter().map(|step| &step.place), 3),
            first.verb(),
            if !is_mixed {
                ""
            } else if first.action == Action::Replace {
                " or destroyed"
            } else {
                " or replaced"
            },
            if steps.len() == 1 { "the" } else { "each" },
            if first.action == Action::Replace { "old " } else { "" },
            if is_certain(plan, first) { "is" } else { "may be" },
        );
        let comment = match first.node {
            Some(_) => "`# lifecycle-ls: ignore[data-loss] REASON` above the block".to_owned(),
            None => format!("`# lifecycle-ls: ignore[data-loss] {address}: REASON` where it was"),
        };
        report_step(report, first, RULE.severity, message).help(format!("if that is intended, write {comment}"));
    }
}
