//! Fixes that add resources, or that more than one rule offers.

pub(crate) mod for_each;
pub(crate) mod ignore;
mod keepers;
pub(crate) mod moved;
pub(crate) mod scope;
pub(crate) mod trigger_holder;
pub(crate) mod unique_name;
pub(crate) mod uses;

use crate::edit::Patch;
use crate::finding::Fix;
use crate::graph::Node;
use crate::model::keys::FLAG;
use crate::rules::create_before_destroy::missing::holders;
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

/// For a resource that cannot have two copies. It is no fix if the flag would stay, or if a holder needs it.
pub(crate) fn drop_flag(node: Node<'_>) -> Option<Fix> {
    let is_needless = node.decl.writes_flag() && !node.inherits_flag() && holders(node).next().is_none();
    let flag = node.decl.lifecycle().attr(FLAG).filter(|_| is_needless)?;
    remove_key(Item::Attr(flag), "each replacement then has a gap")
}
