//! The phrases that the formats share. Names in them stand in backticks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lifecycle_engine::{Action, Cause, Change};

use super::entries::Affected;
use super::outlook::Outlook;
use crate::cli::terminal::listed;

const NAMED: usize = 3;

pub(super) const HOW_TO_ACCEPT: &str =
    "If a loss is intended, say why in `# lifecycle-ls: ignore[data-loss] REASON` above its block or the edited input.";

/// " in `app@dev` and `app@prod`", or nothing for the one deployment of the working directory.
pub(super) fn within(deployments: &[&str]) -> String {
    match deployments {
        [] | ["."] => String::new(),
        _ => format!(" in {}", listed(deployments.iter().map(|name| format!("`{name}`")), NAMED)),
    }
}

/// The same in brackets.
pub(super) fn aside(deployments: &[&str]) -> String {
    within(deployments).strip_prefix(' ').map_or_else(String::new, |place| format!(" ({place})"))
}

/// What follows a change's address.
pub(super) fn predicate(change: &Change) -> String {
    let order = match (change.action, change.create_first) {
        _ if change.is_module => "",
        _ if change.forgets => ", and the old object only leaves the state",
        (Action::Replace, true) => ", creating first",
        (Action::Replace, false) => ", destroying first",
        _ => "",
    };
    let outage = match (change.is_down && change.action == Action::Replace, change.certain) {
        (true, true) => ", and is down meanwhile",
        (true, false) => ", and would be down meanwhile",
        (false, _) => "",
    };
    change.verb() + order + outage
}

/// A line for each thing that happens to instances with keys.
pub(super) fn instance_lines(change: &Change) -> Vec<String> {
    if matches!(&change.instances[..], [only] if only.address.contains("[?]")) {
        return vec!["its instances are not known, so there may be none".to_owned()];
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for instance in change.instances.iter().filter(|instance| instance.address != change.address) {
        groups.entry((instance.action, instance.certain)).or_default().push(&instance.address);
    }
    let line = |((action, certain), names): ((Action, bool), Vec<&String>)| {
        let names = listed(names.iter().map(|name| format!("`{name}`")), NAMED);
        format!("{}{}: {names}", if certain { "" } else { "maybe " }, action.name())
    };
    groups.into_iter().rev().map(line).collect()
}

/// A cause, with the old and the new literal if it is an edit of one.
pub(super) fn cause(outlook: &Outlook, cause: &Cause) -> String {
    match outlook.literals(cause) {
        Some([old, new]) => format!("{}: `{old}` → `{new}`", cause.message),
        None => cause.message.clone(),
    }
}

/// "40 `aws_route`, 12 `aws_subnet` and 3 of other types", in blocks.
pub(super) fn by_type<'a, 'o: 'a>(all: impl IntoIterator<Item = &'a Affected<'o>>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    all.into_iter()
        .for_each(|it| *counts.entry(it.change.address.rsplit('.').nth(1).unwrap_or_default()).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, number)| Reverse(number));
    let (named, rest) = counts.split_at(if counts.len() > NAMED + 1 { NAMED } else { counts.len() });
    let others = (!rest.is_empty()).then(|| format!("{} of other types", rest.iter().map(|it| it.1).sum::<usize>()));
    listed(named.iter().map(|(name, number)| format!("{number} `{name}`")).chain(others), NAMED + 1)
}

/// As many of the texts as fit in `bytes`, and at least one.
pub(super) fn fitting(texts: impl IntoIterator<Item = String>, bytes: usize) -> Vec<String> {
    let mut used = 0;
    let fits = |(number, text): &(usize, String)| {
        used += text.len();
        *number == 0 || used <= bytes
    };
    texts.into_iter().enumerate().take_while(fits).map(|(_, text)| text).collect()
}
