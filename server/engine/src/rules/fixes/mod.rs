//! Fixes that add resources, or that more than one rule offers.

mod keepers;
pub(crate) mod trigger_holder;
pub(crate) mod unique_name;

use crate::edit::Patch;
use crate::finding::Fix;
use crate::model::Decl;
use crate::model::keys::FLAG;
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

/// For a resource that writes the flag and cannot have two copies.
pub(crate) fn drop_flag(decl: Decl<'_>) -> Option<Fix> {
    let flag = decl.lifecycle().attr(FLAG).filter(|_| decl.writes_flag())?;
    remove_key(Item::Attr(flag), "each replacement then has a gap")
}
