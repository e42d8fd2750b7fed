//! The same three collisions, where a change gives the old and the new values.

use rustc_hash::FxHashSet;

use super::Kind;
use crate::eval::{Pending, Value};
use crate::finding::Severity;
use crate::planner::supposed::{Tracer, written_arguments};
use crate::planner::{Action, Plan, Step};
use crate::providers::ResourceType;
use crate::providers::facts::{Clash, Confidence};
use crate::rules::Report;
use crate::rules::create_before_destroy::{name_collision, origin};
use crate::rules::fixes::drop_flag;
use crate::rules::shared::change::harm;

/// Two copies in different places never collide.
const PLACES: [&str; 2] = ["project", "region"];

struct Hit<'a> {
    kind: Kind,
    /// The argument that stays.
    path: &'a str,
    clash: Clash,
    is_likely: bool,
}

/// Whether it is set, and to the same in both copies.
fn keeps(step: &Step<'_>, path: &str) -> bool {
    !step.values_at(path).1.is_empty() && !step.changes(path)
}

/// An argument that is left out, and that the provider fills in while applying, gets the value it had.
fn stays_within<'p>(step: &Step<'_>, scope: impl IntoIterator<Item = &'p String>) -> bool {
    let is_filled_in = |path: &str| {
        step.node.is_some_and(|node| node.decl.written_at(path).is_empty())
            && step.values_at(path).1.iter().any(|value| value.pending() == Pending::Yes)
    };
    scope.into_iter().map(String::as_str).chain(PLACES).all(|path| !step.changes(path) || is_filled_in(path))
}

/// Where it is a list, one shared entry is enough.
fn overlaps(step: &Step<'_>, path: &str) -> bool {
    let (old, new) = step.values_at(path);
    let old: FxHashSet<_> = old.iter().map(Value::fingerprint).collect();
    new.iter().any(|value| value.pending() == Pending::No && old.contains(&value.fingerprint()))
}

fn hit<'a>(step: &Step<'_>, facts: &'a ResourceType) -> Option<Hit<'a>> {
    let attachment = facts.cbd_unsafe().and_then(|row| {
        let single = row.single_link_arguments.iter().find(|end| keeps(step, end) && stays_within(step, []));
        let (lists, mut ends) = (&row.overlapping_arguments, row.key_arguments.iter());
        let same_ends = || match stays_within(step, ends.clone().filter(|end| !lists.contains(end))) {
            true if lists.iter().any(|list| step.changes(list)) => lists.iter().find(|list| overlaps(step, list)),
            true => ends.find(|end| keeps(step, end)),
            false => None,
        };
        Some(Hit { kind: Kind::Attachment, path: single.or_else(same_ends)?, clash: row.effect, is_likely: false })
    });
    let name = || {
        let row = facts
            .unique_name()
            .filter(|row| keeps(step, &row.name_argument) && stays_within(step, &row.scope_arguments))?;
        // Of a name and a prefix, one is null.
        let has_prefix = row
            .prefix_argument
            .as_ref()
            .is_some_and(|prefix| step.values_at(prefix).1.iter().any(|value| value.pending() == Pending::No));
        let is_likely = row.confidence == Confidence::Likely || has_prefix;
        Some(Hit { kind: Kind::Name, path: &row.name_argument, clash: row.on_clash, is_likely })
    };
    let exclusive = || {
        let mut rows = facts.exclusive_values().iter();
        let row = rows.find(|row| overlaps(step, &row.argument) && stays_within(step, &row.scope_arguments))?;
        Some(Hit { kind: Kind::Exclusive, path: &row.argument, clash: Clash::Collides, is_likely: false })
    };
    attachment.or_else(name).or_else(exclusive)
}

pub(crate) fn check(plan: &Plan<'_>, report: &mut Report<'_>, kind: Kind) {
    let tracer = Tracer::default();
    for step in plan.steps.iter().filter(|step| step.action == Action::Replace && step.create_first) {
        let Some(hit) = plan.facts(step).and_then(|facts| hit(step, facts)).filter(|hit| hit.kind == kind) else {
            continue;
        };
        let is_set = !step.values_at(hit.path).1.iter().all(Value::may_be_null);
        let is_certain =
            step.is_certain && is_set && (plan.is_real || step.node.is_some_and(|node| node.flag().holds()));
        let (severity, will) = harm(plan, is_certain, hit.clash == Clash::Collides);
        let outcome = match hit.clash {
            Clash::Collides => format!("the old object still holds it, and the apply {will} fail"),
            Clash::DestroyRemovesNew => format!("both are one object, and destroying the old {will} delete the new"),
        };
        let advice = if kind == Kind::Name { "give it a new name too, or " } else { "" };
        let message = format!(
            "`{}` {}, creating first, while `{}` stays the same: {outcome}; {advice}do without `create_before_destroy`",
            step.place,
            step.verb(),
            hit.path
        );
        let Some(block) = plan.own_block(step) else { continue };
        let own = step.node.filter(|&node| node == block);
        let written = own.and_then(|node| written_arguments(node.decl, hit.path).into_iter().next());
        let location = written.map_or_else(|| block.decl.location(), |written| written.attr.location());
        report
            .graded(if hit.is_likely { Severity::Hint } else { severity }, location, message)
            .about(block.decl.address())
            .all_related(step.causes().chain(step.node.into_iter().flat_map(origin::places)))
            .fix(|| name_collision::rename(&tracer, own.filter(|_| kind == Kind::Name)?))
            .fix(|| drop_flag(own?));
    }
}
