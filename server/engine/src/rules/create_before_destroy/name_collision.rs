use super::collision::{self, Collision};
use crate::edit::Patch;
use crate::finding::Fix;
use crate::graph::Node;
use crate::planner::supposed::{Answer, PlannedChange, Tracer, written_arguments};
use crate::providers::hazards::{Confidence, NameScope};
use crate::rules::Rule;
use crate::rules::fixes::unique_name;
use crate::rules::shared::hazard::Hazard;

pub(crate) const RULE: Rule = Rule::of_hazard("cbd-name-collision", include_str!("name_collision.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |_, facts| facts.is_some_and(|facts| facts.unique_name().is_some()),
    suppose: collision::suppose,
    condition: collision::condition,
};

/// The new copy asks for the name that the old one still has.
pub(super) fn collision<'a>(change: PlannedChange<'_, 'a>) -> Option<Collision<'a>> {
    let row = change.facts?.unique_name()?;
    let (name, prefix) = (&*row.name_argument, row.prefix_argument.as_deref());
    // A module that offers both leaves the choice to its caller.
    let is_offered = |prefix| change.is_supposed() && !written_arguments(change.node.decl, prefix).is_empty();
    if prefix.is_some_and(|prefix| is_offered(prefix) || change.is_set(prefix) != Answer::No) {
        return None;
    }
    let places: &[_] = match row.scope {
        NameScope::Global => &[],
        NameScope::Account | NameScope::Project | NameScope::ResourceGroup => &["project"],
        _ => &collision::PLACES,
    };
    let steady = row.scope_arguments.iter().map(String::as_str).chain(places.iter().copied()).chain([name]);
    let happens = Some(change.keeps_all(steady)).filter(|&keeps| keeps != Answer::No)?.min(change.is_set(name));
    let help = match prefix {
        Some(prefix) => format!("use `{prefix}`, so that each copy gets its own name"),
        None => format!("give `{name}` a suffix that changes with each replacement"),
    };
    let is_doubtful = row.confidence == Confidence::Likely;
    Some(Collision { rule: RULE.name(), happens, path: name, clash: row.on_clash, is_doubtful, help })
}

pub(super) fn rename(tracer: &Tracer, node: Node<'_>) -> Option<Fix> {
    let mut patch = Patch::default();
    let title = unique_name::generate(&mut patch, tracer, node)?;
    patch.risky(format!("{title} (renames the object, which replaces it)"))
}
