//! What an edit replaces or destroys, worded for an editor.

use super::markdown::{code, prose};
use crate::planner::{Action, Cause, Change, Effect, Impact, effects};
use crate::syntax::Location;

const MOST_CHANGES: usize = 6;

/// What follows from one edited place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Consequence {
    /// The name of the edited argument, the header of a block, or the empty span where a deleted block was.
    pub location: Location,
    /// Plain text on one line.
    pub label: String,
    /// Each change, and why it happens.
    pub markdown: String,
}

/// For the impacts of one or more root modules since `revision`, in order of position.
pub fn consequences(impacts: &[Impact], revision: &str) -> Vec<Consequence> {
    let describe = |effect: Effect<'_>| Consequence {
        location: effect.location.clone(),
        label: effect.label.replace(char::is_control, " "),
        markdown: format!("Compared with {}:\n\n{}", code(revision), changes(&effect)),
    };
    effects(impacts).into_iter().map(describe).collect()
}

fn changes(effect: &Effect<'_>) -> String {
    let mut items: Vec<_> =
        effect.changes.iter().take(MOST_CHANGES).map(|(change, chain)| item(change, chain)).collect();
    if effect.changes.len() > MOST_CHANGES {
        items.push(format!("- … {} more, which `lifecycle-ls impact` lists", effect.changes.len() - MOST_CHANGES));
    }
    items.join("\n")
}

fn item(change: &Change, chain: &[Cause]) -> String {
    let order = match (change.action, change.create_first) {
        (Action::Replace, true) => ", creating the new object first",
        (Action::Replace, false) => ", destroying the old object first",
        _ => "",
    };
    let causes: Vec<_> = chain.iter().map(|cause| prose(&cause.message)).collect();
    format!("- {} **{}**{order}\n  - because {}", code(&change.address), change.verb(), causes.join(" ← "))
}
