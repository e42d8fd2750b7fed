use super::collision::{self, Collision, PLACES};
use crate::planner::supposed::{Answer, PlannedChange};
use crate::rules::Rule;
use crate::rules::shared::hazard::Hazard;

pub(crate) const RULE: Rule = Rule::of_hazard("cbd-attachment", include_str!("attachment.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |_, facts| facts.is_some_and(|facts| facts.cbd_unsafe().is_some()),
    suppose: collision::suppose,
    condition: collision::condition,
};

/// A link, rule or record has no identity beyond its ends, and the replacement keeps those.
pub(super) fn collision<'a>(change: PlannedChange<'_, 'a>) -> Option<Collision<'a>> {
    let row = change.facts?.cbd_unsafe()?;
    let (ends, lists) = (&row.key_arguments, &row.overlapping_arguments);
    let same_ends = change.keeps_all(ends.iter().filter(|end| !lists.contains(end)).map(String::as_str));
    let shared = if change.keeps_all(lists.iter().map(String::as_str)) == Answer::Yes { ends } else { lists };
    let singles = row.single_link_arguments.iter().map(|end| (change.overlaps(end), end));
    let all = singles.chain(shared.iter().map(|end| (same_ends.min(change.overlaps(end)), end)));
    let (happens, path) = all.rev().max_by_key(|(happens, _)| *happens)?;
    let (happens, help) = (happens.min(change.keeps_all(PLACES)), collision::without_flag(change.node).to_owned());
    Some(Collision { rule: RULE.name(), happens, path, clash: row.effect, is_doubtful: false, help })
}
