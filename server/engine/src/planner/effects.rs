//! An impact seen from the other end: for each edit, what it replaces or destroys.

use std::collections::BTreeMap;

use super::{Action, Cause, Change, Impact};
use crate::syntax::Location;

/// What one edit replaces or destroys.
#[derive(Clone, Debug)]
pub(crate) struct Effect<'a> {
    /// The name of the edited argument, the header of a block, or the empty span where a deleted block was.
    pub location: &'a Location,
    /// Such as "replaces aws_db_instance.main, and 3 more".
    pub label: String,
    /// Each with its chain back to this edit. The certain ones come first, and among those the nearest.
    pub changes: Vec<(&'a Change, &'a [Cause])>,
}

/// The edits behind the impacts of one or more root modules, in order of position.
pub(crate) fn effects(impacts: &[Impact]) -> Vec<Effect<'_>> {
    let mut edits = BTreeMap::<_, Vec<_>>::new();
    for change in impacts.iter().flat_map(|impact| &impact.changes).filter(|change| change.action.is_destructive()) {
        for (chain, edit) in change.chains.iter().filter_map(|chain| Some((chain, chain.last()?))) {
            edits.entry(&edit.location).or_default().push((change, chain.as_slice()));
        }
    }
    edits.into_iter().map(|(location, changes)| Effect::new(location, changes)).collect()
}

impl<'a> Effect<'a> {
    fn new(location: &'a Location, mut changes: Vec<(&'a Change, &'a [Cause])>) -> Self {
        changes.sort_by_key(|(change, chain)| (!change.certain, chain.len()));
        let first = changes[0].0;
        let verb = match (first.action, first.certain) {
            (Action::Destroy, true) => "destroys",
            (Action::Destroy, false) => "may destroy",
            (_, true) => "replaces",
            (_, false) => "may replace",
        };
        let sure = changes[1..].iter().filter(|(change, _)| change.certain == first.certain).count();
        let more = match (sure, changes.len() - 1 - sure) {
            (0, 0) => String::new(),
            (sure, 0) => format!(", and {sure} more"),
            (0, unsure) => format!(", and maybe {unsure} more"),
            (sure, unsure) => format!(", {sure} more, and maybe another {unsure}"),
        };
        Self { location, label: format!("{verb} {}{more}", first.address), changes }
    }
}
