//! Changes that lose data, and the protections that refuse them.

mod acceptance;
mod data_loss;
mod deletion;
mod deletion_protected;

use std::collections::BTreeMap;

use self::acceptance::Comments;
use self::deletion::keeps;
use super::Rule;
use super::shared::change::own_block;
use super::shared::report::Draft;
use crate::finding::Severity;
use crate::planner::{Action, Change, Loss, Plan, Step};
use crate::rules::Report;

pub(super) const RULES: &[&Rule] = &[&data_loss::RULE, &deletion_protected::RULE];

/// Says of each change whether it loses data or interrupts a service.
pub(crate) fn annotate(plan: &Plan<'_>, changes: &mut [Change]) {
    let (mut blocks, comments) =
        (by_block(plan.losses().filter(|step| keeps(plan, step) != Some(true))), Comments::new(plan));
    for change in changes {
        let Some(steps) = blocks.remove(&change.address) else { continue };
        let Some(facts) = plan.facts(steps[0]) else { continue };
        change.is_down =
            facts.serving().is_some() && steps.iter().any(|step| step.action == Action::Replace && !step.create_first);
        change.loss = data_loss::noun(facts).map(|noun| Loss {
            noun: noun.to_owned(),

            certain: steps.iter().any(|step| data_loss::is_certain(plan, step)),
            accepted: steps.iter().map(|step| comments.reason(step)).reduce(Option::and).flatten().map(str::to_owned),
        });
    }
}

/// By the address of their block, which has the module path and no keys.
fn by_block<'p, 'a>(steps: impl Iterator<Item = &'p Step<'a>>) -> BTreeMap<String, Vec<&'p Step<'a>>> {
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    steps.for_each(|step| blocks.entry(step.place.without_keys().to_string()).or_default().push(step));
    blocks
}

/// Reports at the step's block, or where that was, and leads back to the edit.
fn report_step<'r>(report: &'r mut Report<'_>, step: &Step<'_>, severity: Severity, message: String) -> Draft<'r> {
    let location = step.node.map_or_else(|| step.location.clone(), |node| own_block(node).decl.location());
    let causes = step.causes().filter(|(place, _)| *place != location);
    let draft = report.again().graded(severity, location.clone(), message).all_related(causes);
    match step.node.or(step.was) {
        Some(node) => draft.about(own_block(node).decl.address()),
        None => draft,
    }
}
