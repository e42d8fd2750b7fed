//! Groups changes by the edit behind them, and puts the worst first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lifecycle_engine::{Cause, Change, Location};
use rustc_hash::FxHashMap;

use super::outlook::Outlook;

/// From the worst to the mildest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Harm {
    Loss,
    PossibleLoss,
    AcceptedLoss,
    Deletion,
    PossibleDeletion,
    /// A creation or an update.
    None,
}

/// Of several losses, these lead, in this order.
const DEAREST: [&str; 6] = ["database", "table", "file system", "disk", "bucket", "storage account"];

impl Harm {
    pub fn of(change: &Change) -> Self {
        match &change.loss {
            _ if !change.action.is_destructive() => Self::None,
            Some(loss) if loss.accepted.is_none() && loss.certain => Self::Loss,
            Some(loss) if loss.accepted.is_none() => Self::PossibleLoss,
            Some(_) if change.certain => Self::AcceptedLoss,
            _ if change.certain => Self::Deletion,
            _ => Self::PossibleDeletion,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Loss => "Data loss",
            Self::PossibleLoss => "Possible data loss",
            Self::AcceptedLoss => "Accepted data loss",
            Self::Deletion => "Replaced or destroyed",
            Self::PossibleDeletion => "May be replaced or destroyed",
            Self::None => "Created or updated",
        }
    }
}

/// A change that is the same in each of some deployments.
pub(super) struct Affected<'o> {
    pub change: &'o Change,
    pub deployments: Vec<&'o str>,
    /// The way back to the edit that it is listed under.
    pub chain: &'o [Cause],
}

/// What one edit replaces and destroys.
pub(super) struct Entry<'o> {
    /// The worst of it.
    pub lead: Affected<'o>,
    pub others: Vec<Affected<'o>>,
}

impl<'o> Entry<'o> {
    pub fn all(&self) -> impl Iterator<Item = &Affected<'o>> + Clone {
        [&self.lead].into_iter().chain(&self.others)
    }
}

pub(super) struct Entries<'o> {
    /// The worst first.
    destructive: Vec<Entry<'o>>,
    pub harmless: Vec<Affected<'o>>,
}

impl<'o> Entries<'o> {
    /// A change that several edits cause goes under the one that causes the most.
    pub fn of(outlook: &'o Outlook) -> Self {
        let mut casualties = FxHashMap::<_, usize>::default();
        for (_, change) in outlook.changes().filter(|(_, change)| change.action.is_destructive()) {
            change.chains.iter().for_each(|chain| *casualties.entry(outlook.edit_of(chain)).or_default() += 1);
        }
        let mut alike = BTreeMap::new();
        for (deployment, change) in outlook.changes() {
            let widest = change.chains.iter().min_by_key(|chain| Reverse(casualties.get(&outlook.edit_of(chain))));
            let chain = widest.map_or(&[][..], Vec::as_slice);
            let instances: Vec<_> = change.instances.iter().map(|it| (&it.address, it.action, it.certain)).collect();
            let loss = change.loss.as_ref().map(|loss| (loss.certain, &loss.accepted));
            let likeness = (&change.address, outlook.edit_of(chain), change.create_first, instances, loss);
            let new = || Affected { change, deployments: Vec::new(), chain };
            alike.entry(likeness).or_insert_with(new).deployments.push(deployment);
        }
        let (mut by_edit, mut harmless) = (BTreeMap::<Option<Location>, Vec<_>>::new(), Vec::new());
        for ((_, edit, ..), affected) in alike {
            match affected.change.action.is_destructive() {
                true => by_edit.entry(edit).or_default().push(affected),
                false => harmless.push(affected),
            }
        }
        let entry = |mut others: Vec<Affected<'o>>| {
            others.sort_by_key(|it| (rank(it.change), it.chain.len()));
            Entry { lead: others.remove(0), others }
        };
        let mut destructive: Vec<_> = by_edit.into_values().map(entry).collect();
        destructive.sort_by_key(|entry| (rank(entry.lead.change), Reverse(entry.others.len())));
        harmless.sort_by_key(|it| Reverse((it.change.action, it.change.certain)));
        Self { destructive, harmless }
    }

    pub fn destructive(&self) -> &[Entry<'o>] {
        &self.destructive
    }

    /// Those whose worst change does this harm.
    pub fn with(&self, harm: Harm) -> &[Entry<'o>] {
        let start = self.destructive.partition_point(|entry| Harm::of(entry.lead.change) < harm);
        &self.destructive[start..self.destructive.partition_point(|entry| Harm::of(entry.lead.change) <= harm)]
    }
}

fn rank(change: &Change) -> (Harm, usize, bool) {
    let worth = change.loss.as_ref().and_then(|loss| DEAREST.iter().position(|noun| *noun == loss.noun));
    (Harm::of(change), worth.unwrap_or(DEAREST.len()), !change.is_down)
}

/// Less the chains with which another one starts.
pub(super) fn chains(change: &Change) -> impl Iterator<Item = &[Cause]> {
    let all = || change.chains.iter().map(Vec::as_slice);
    all().filter(move |chain| !all().any(|other| other.len() > chain.len() && other.starts_with(chain)))
}
