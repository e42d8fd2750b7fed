use super::collision::{self, Collision, PLACES};
use crate::planner::supposed::PlannedChange;
use crate::providers::hazards::{Clash, ExclusiveValue, ValueKind};
use crate::rules::Rule;
use crate::rules::shared::hazard::Hazard;

pub(crate) const RULE: Rule = Rule::of_hazard("cbd-exclusive-value", include_str!("exclusive_value.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |_, facts| facts.is_some_and(|facts| !facts.exclusive_values().is_empty()),
    suppose: collision::suppose,
    condition: collision::condition,
};

/// The new copy needs an address, a range, a priority or another thing that only one object can hold.
pub(super) fn collision<'a>(change: PlannedChange<'_, 'a>) -> Option<Collision<'a>> {
    let is_held = |row: &ExclusiveValue| {
        change
            .overlaps(&row.argument)
            .min(change.keeps_all(row.scope_arguments.iter().map(String::as_str).chain(PLACES)))
    };
    let rows = change.facts?.exclusive_values().iter().rev();
    let (happens, row) = rows.map(|row| (is_held(row), row)).max_by_key(|(happens, _)| *happens)?;
    // Nearly every subnet inherits the flag from something, and is hardly ever replaced.
    let is_doubtful = change.is_supposed() && row.kind == ValueKind::Cidr && change.node.inherits_flag();
    let help = format!("change `{}` too, or {}", row.argument, collision::without_flag(change.node));
    Some(Collision { rule: RULE.name(), happens, path: &row.argument, clash: Clash::Collides, is_doubtful, help })
}
