//! Counts of instances, as in the last line of a plan.

use std::collections::BTreeMap;

use lifecycle_engine::{Action, Change};

use super::outlook::Outlook;

/// For each action, from the most destructive: how many instances it is certain for, and possible for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tally([[usize; 2]; 4]);

pub(super) const ACTIONS: [Action; 4] = [Action::Replace, Action::Destroy, Action::Update, Action::Create];

impl Tally {
    pub fn of<'c>(changes: impl IntoIterator<Item = &'c Change>) -> Self {
        let instances = changes.into_iter().flat_map(|change| &change.instances);
        instances.fold(Self::default(), |mut tally, instance| {
            tally.0[row(instance.action)][usize::from(!instance.certain)] += 1;
            tally
        })
    }

    pub fn get(self, action: Action, certain: bool) -> usize {
        self.0[row(action)][usize::from(!certain)]
    }

    /// Such as "1 will be replaced, 2 may be updated".
    pub fn describe(self) -> String {
        let kinds = ACTIONS.into_iter().flat_map(|action| [(action, true), (action, false)]);
        let present = kinds.filter(|&(action, certain)| self.get(action, certain) > 0);
        let parts = present.map(|(action, certain)| format!("{} {}", self.get(action, certain), action.verb(certain)));
        parts.collect::<Vec<_>>().join(", ")
    }
}

fn row(action: Action) -> usize {
    Action::Replace as usize - action as usize
}

/// The deployments that change, with those that have the same counts together. The most destructive come first.
pub(super) fn rows<'o>(outlook: &'o Outlook) -> Vec<(Tally, Vec<&'o str>)> {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for deployed in outlook.deployments.iter().filter(|it| !it.changes.is_empty()) {
        let tally = Tally::of(&deployed.changes);
        let deleted = tally.get(Action::Replace, true) + tally.get(Action::Destroy, true);
        rows.entry((deleted, tally)).or_default().push(deployed.name.as_str());
    }
    rows.into_iter().rev().map(|((_, tally), names)| (tally, names)).collect()
}
