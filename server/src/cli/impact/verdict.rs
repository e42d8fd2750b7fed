//! The first line of a report: the worst that the change does, and whether that is all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use lifecycle_engine::{Action, Change, Severity};

use super::entries::Harm;
use super::outlook::Outlook;
use super::words::within;
use crate::cli::terminal::{count, listed};

/// With more kinds of data store than this, they are counted as one.
const MAX_KINDS: usize = 3;

/// With names in backticks.
pub(super) fn verdict(outlook: &Outlook) -> String {
    let mut verdict = clauses(outlook);
    verdict[..1].make_ascii_uppercase();
    verdict
}

/// The same, in lower case.
pub(super) fn clauses(outlook: &Outlook) -> String {
    let with = |harms: &'static [Harm]| outlook.changes().filter(move |(_, it)| harms.contains(&Harm::of(it)));
    let errors = outlook.findings(Severity::Error);
    let failing: BTreeSet<_> = errors.clone().flat_map(|it| &it.deployments).map(String::as_str).collect();
    let failure =
        counted(errors.count(), "error").map(|it| format!("fails with {it}{}", within(&Vec::from_iter(failing))));

    let loss = deeds(with(&[Harm::Loss]), true, true);
    let certain = || deeds(with(&[Harm::AcceptedLoss, Harm::Deletion, Harm::PossibleLoss]), true, false);
    let mut worst: Vec<_> = match loss {
        Some(loss) => vec![loss],
        None => deeds(with(&[Harm::PossibleLoss]), false, true).into_iter().chain(certain()).collect(),
    };
    if worst.is_empty() {
        worst.extend(deeds(with(&[Harm::PossibleLoss, Harm::PossibleDeletion]), false, false));
    }
    if worst.is_empty() {
        worst.extend([true, false].into_iter().find_map(|certain| deeds(with(&[Harm::None]), certain, false)));
    }

    let down = with(&[Harm::Deletion]).filter(|(_, change)| change.is_down).flat_map(|(_, change)| &change.instances);
    let down = down.filter(|it| it.certain && it.action == Action::Replace).count();
    let rest = [
        counted(down, "resource").map(|it| format!("takes {it} down meanwhile")),
        counted(outlook.findings(Severity::Warning).count(), "warning"),
        counted(outlook.gaps.len(), "edit").map(|it| format!("{it} not analysed")),
    ];
    let clauses: Vec<_> = failure.into_iter().chain(worst).chain(rest.into_iter().flatten()).collect();
    match (clauses.is_empty(), outlook.notes.is_empty()) {
        (true, true) => "no changes".to_owned(),
        (true, false) => "nothing found, but see the notes".to_owned(),
        (false, _) => clauses.join("; "),
    }
}

fn counted(number: usize, noun: &str) -> Option<String> {
    (number > 0).then(|| count(number, noun))
}

/// Such as "replaces 1 database and destroys 2 buckets in `app`", of the instances that are `certain`, or are not.
fn deeds<'o>(changes: impl Iterator<Item = (&'o str, &'o Change)>, certain: bool, by_kind: bool) -> Option<String> {
    let (mut counts, mut deployments) = (BTreeMap::<_, BTreeMap<_, usize>>::new(), BTreeSet::new());
    for (deployment, change) in changes {
        let noun = change.loss.as_ref().filter(|_| by_kind).map_or("resource", |loss| &loss.noun);
        let noun = if change.is_module { "module" } else { noun };
        let alike = change.instances.iter().filter(|it| it.action.is_destructive() == change.action.is_destructive());
        for instance in alike.filter(|it| it.certain == certain) {
            *counts.entry(Reverse(instance.action)).or_default().entry(noun).or_default() += 1;
            deployments.insert(deployment);
        }
    }
    let deed = |(Reverse(action), kinds): (Reverse<Action>, BTreeMap<&str, usize>)| {
        let objects = match kinds.len() > MAX_KINDS {
            true => count(kinds.values().sum(), "data store"),
            false => listed(kinds.iter().map(|(noun, &number)| count(number, noun)), MAX_KINDS),
        };
        if certain { format!("{}s {objects}", action.name()) } else { format!("may {} {objects}", action.name()) }
    };
    let deeds: Vec<_> = counts.into_iter().map(deed).collect();
    (!deeds.is_empty()).then(|| deeds.join(" and ") + &within(&Vec::from_iter(deployments)))
}
