//! The old and the new copy of a resource cannot exist together. Three rules give the reasons, and a change gets only
//! the surest of their findings.

#[cfg(test)]
mod tests;

use super::{attachment, exclusive_value, name_collision, origin};
use crate::finding::Severity;
use crate::graph::Node;
use crate::planner::Action;
use crate::planner::supposed::{Answer, Basis, PlannedChange, Supposition, Tracer, written_arguments};
use crate::providers::hazards::Clash;
use crate::rules::Report;
use crate::rules::fixes::drop_flag;
use crate::rules::shared::hazard::{Outcome, will};
use crate::syntax::Location;

/// Two copies in different places never collide, unless their name is unique across those.
pub(super) const PLACES: [&str; 2] = ["project", "region"];

/// What the two copies have in common.
pub(super) struct Collision<'a> {
    pub rule: &'static str,
    pub happens: Answer,
    /// The argument that stays the same.
    pub path: &'a str,
    pub clash: Clash,
    pub is_doubtful: bool,
    pub help: String,
}

pub(super) fn suppose<'a>(tracer: &Tracer, node: Node<'a>) -> Vec<Supposition<'a>> {
    if node.flag().holds() { tracer.replacements(node) } else { Vec::new() }
}

fn surest<'a>(change: PlannedChange<'_, 'a>) -> Option<(Severity, Collision<'a>)> {
    let replaced = Some(change.does(Action::Replace).min(change.creates_first())).filter(|&is| is != Answer::No)?;
    let switch = change.facts.and_then(|facts| facts.overwrite());
    let overwrites = switch.is_some_and(|row| change.values(&row.argument).iter().any(|it| it.to_bool() == Ok(true)));
    let graded = |mut found: Collision<'a>| {
        if overwrites {
            found.clash = Clash::DestroyRemovesNew;
        }
        let outcome = match found.clash {
            _ if found.is_doubtful => Outcome::Doubtful,
            Clash::Collides => Outcome::ApplyFails,
            Clash::DestroyRemovesNew => Outcome::SilentDamage,
        };
        let happens = found.happens.min(replaced);
        Some((change.severity(happens, outcome)?, Collision { happens, ..found }))
    };
    let reasons =
        [exclusive_value::collision(change), name_collision::collision(change), attachment::collision(change)];
    reasons.into_iter().flatten().filter_map(graded).max_by_key(|(severity, _)| *severity)
}

pub(crate) fn happens(change: PlannedChange<'_, '_>) -> bool {
    surest(change).is_some()
}

/// The condition of all three rules.
pub(super) fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let Some((severity, found)) = surest(change).filter(|(_, found)| found.rule == report.rule()) else { return };
    let (address, will, path) = (change.address(), will(found.happens), found.path);
    let message = match found.clash {
        Clash::Collides => {
            format!("replacing `{address}` {will} fail, because the old copy still holds the same `{path}`")
        }
        Clash::DestroyRemovesNew => {
            format!("replacing `{address}` {will} delete the new copy too, because both have the same `{path}`")
        }
    };
    let place = place(change, &found);
    let is_named = found.rule == name_collision::RULE.name();
    report.once_for(change.own().map(|node| node.decl.location()));
    (change.report(report, severity, place, message))
        .help(found.help)
        .all_related(origin::places(change.node))
        .fix(|| name_collision::rename(change.tracer, change.own().filter(|_| is_named)?))
        .fix(|| drop_flag(change.own()?));
}

/// A link has no one argument that stays, so `check` points at the one that changes.
fn place(change: PlannedChange<'_, '_>, found: &Collision<'_>) -> Option<Location> {
    match change.basis {
        Basis::Supposed(supposed) if found.rule == attachment::RULE.name() => Some(supposed.location.clone()),
        _ => written_arguments(change.node.decl, found.path).first().map(|written| written.attr.location()),
    }
}

/// The help for a resource that cannot have two copies at all.
pub(super) fn without_flag(node: Node<'_>) -> &'static str {
    match (node.decl.writes_flag(), node.inherits_flag()) {
        (true, true) => "remove `create_before_destroy` here, and cut the dependency that hands it on as well",
        (false, _) => "cut the dependency that hands `create_before_destroy` on to it",
        (true, false) => "remove `create_before_destroy`, and accept a gap in each replacement",
    }
}
