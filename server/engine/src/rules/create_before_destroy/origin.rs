//! Tells why a resource is replaced create-first.

use crate::graph::{Flag, Node};
use crate::model::keys::FLAG;
use crate::rules::shared::words::listed;
use crate::syntax::Location;

/// The message names no more resources of a chain than this, and points at no more steps.
const MAX_NAMED: usize = 3;
const MAX_STEPS: usize = 24;

/// "`a.b` has `create_before_destroy`", or from whom it inherits that and through which resources.
pub(crate) fn sentence(node: Node<'_>) -> String {
    let address = node.decl.address();
    let Some(origin) = node.flag_origin().filter(|_| node.flag() != Flag::Written) else {
        return format!("`{address}` has `{FLAG}`");
    };
    let between =
        node.flag_chain().take(MAX_STEPS).map(|(step, _)| step).filter(|step| step.is_resource() && *step != origin);
    let through = listed(between.map(|step| name(step, node)), MAX_NAMED);
    let through = if through.is_empty() { through } else { format!(" through {through}") };
    format!("`{address}` inherits `{FLAG}` from `{}`{through}", name(origin, node))
}

/// The short address for a neighbour, and the one from the root otherwise.
pub(crate) fn name(other: Node<'_>, reader: Node<'_>) -> String {
    other.name_from(reader.instance)
}

/// Each reference that carries the flag, and the place where it is written.
pub(crate) fn places(node: Node<'_>) -> Vec<(Location, String)> {
    let step = |(dependent, place): (Node<'_>, Location)| {
        (place, format!("`{}` hands the setting on here", name(dependent, node)))
    };
    let written = node.flag_origin().and_then(|origin| {
        Some((origin.decl.lifecycle().attr(FLAG)?.location(), format!("`{}` sets it here", name(origin, node))))
    });
    node.flag_chain().take(MAX_STEPS).map(step).chain(written).collect()
}
