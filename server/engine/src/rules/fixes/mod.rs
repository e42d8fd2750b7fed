//! Fixes that add resources, or that more than one rule offers.

pub(crate) mod trigger_holder;

use crate::edit::Patch;
use crate::finding::Fix;
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Item};

/// Takes a key out of its `lifecycle` block.
pub(crate) fn remove_key(key: Item<'_>, effect: &str) -> Option<Fix> {
    Patch::default().remove_from_lifecycle(key).risky(format!("Remove {} ({effect})", key.effective_name()))
}

/// Takes an entry out of a lifecycle list.
pub(crate) fn remove_entry(list: Attr<'_>, entry: &Expr, effect: &str) -> Option<Fix> {
    Patch::default().remove_lifecycle_entry(list, entry).risky(format!("Remove this entry ({effect})"))
}
