use super::prevent_destroy_violated::may_be_protected;
use crate::finding::Severity;
use crate::planner::Plan;
use crate::rules::shared::change::own_block;
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule =
    Rule::of_change("prevent-destroy-lifted", Severity::Warning, include_str!("prevent_destroy_lifted.md"), check);

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    for step in plan.losses() {
        let Some(was) = step.was.filter(|was| was.decl.lifecycle().prevents_destroy()) else { continue };
        let (place, verb) = (&step.place, step.verb());
        match step.node {
            None => {
                let message = format!(
                    "`{place}` {verb} although it had `prevent_destroy`, which protects nothing once the block is gone"
                );
                report
                    .at(step.location.clone(), message)
                    .about(was.decl.address())
                    .help("restore the block, or keep the object with `moved` or `removed`");
            }
            Some(node) if may_be_protected(node) => {}
            Some(node) => {
                let message = format!("`{place}` loses `prevent_destroy` in the same change in which it {verb}");
                let block = own_block(node).decl;
                report
                    .graded(Severity::Hint, block.location(), message)
                    .about(block.address())
                    .all_related(step.causes());
            }
        }
    }
}
