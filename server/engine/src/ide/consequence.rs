//! What an edit replaces or destroys, worded for an editor.

use super::effects::{Effect, effects};
use super::markdown::{code, prose};
use crate::finding::Finding;
use crate::model::NotAnalysed;
use crate::planner::{Action, Impact};
use crate::rules::shared::words::listed;
use crate::syntax::Location;

const MOST_CHANGES: usize = 6;

/// What follows from one edited place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Consequence {
    /// The name of the edited argument, the header of a block, or the empty span where a deleted block was.
    pub location: Location,
    /// The edit deleted what was at `location`.
    pub is_deletion: bool,
    /// Plain text on one line.
    pub label: String,
    /// Each change, and why it happens.
    pub markdown: String,
}

impl Consequence {
    pub fn not_analysed(NotAnalysed { location, reason, help, .. }: &NotAnalysed) -> Self {
        let markdown =
            format!("What this edit does was **not analysed**: {}.\n\nNext step: {}.", prose(reason), prose(help));
        Self { location: location.clone(), is_deletion: false, label: "not analysed".to_owned(), markdown }
    }
}

/// For the impacts since `revision`, in order of position. If a deployment is `chosen`, the Markdown lists its changes
/// and only names the other deployments.
pub fn consequences(impacts: &[Impact], revision: &str, chosen: Option<&str>) -> Vec<Consequence> {
    let describe = |effect: Effect<'_>| Consequence {
        location: effect.location.clone(),
        is_deletion: effect.location.span.start == effect.location.span.end,
        label: effect.label.replace(char::is_control, " "),
        markdown: format!("Compared with {}:\n\n{}", code(revision), changes(&effect, chosen)),
    };
    effects(impacts).into_iter().map(describe).collect()
}

fn changes(effect: &Effect<'_>, chosen: Option<&str>) -> String {
    let (mut items, mut more, mut elsewhere) = (Vec::new(), 0, Vec::new());
    for (change, chain, deployments) in &effect.changes {
        let (wanted, others): (Vec<_>, Vec<_>) =
            deployments.iter().copied().partition(|deployment| chosen.is_none_or(|name| deployment.name == name));
        elsewhere.extend(others);
        if wanted.is_empty() || items.len() == MOST_CHANGES {
            more += usize::from(!wanted.is_empty());
            continue;
        }
        let order = match (change.action, change.create_first) {
            (Action::Replace, true) => ", creating the new object first",
            (Action::Replace, false) => ", destroying the old object first",
            _ => "",
        };
        let causes: Vec<_> = chain.iter().map(|cause| prose(&cause.message)).collect();
        let (subject, fate, place) = (code(change.subject()), prose(&change.fate()), prose(&effect.place(wanted)));
        items.push(format!("- {subject} **{fate}**{place}{order}\n  - because {}", causes.join(" ← ")));
    }
    items.extend((more > 0).then(|| format!("- … {more} more, which `lifecycle-ls impact` lists")));
    items.extend(
        chosen.filter(|_| items.is_empty()).map(|name| format!("- Nothing is replaced or destroyed in {}", code(name))),
    );
    items.extend((!elsewhere.is_empty()).then(|| format!("- More changes{}", prose(&effect.place(elsewhere)))));
    items.join("\n")
}

/// A finding's headline with the deployments in which it holds, and on a second line the next step.
pub fn diagnostic_text(Finding { message, deployments, help, .. }: &Finding) -> String {
    let place = if deployments.is_empty() { String::new() } else { format!(" (in {})", listed(deployments, 4)) };
    format!("{message}{place}{}", help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default())
}
