//! Tells why a resource is replaced create-first.

use crate::graph::Node;
use crate::model::keys::FLAG;
use crate::syntax::Location;

/// A finding points at no more steps of a chain than this.
const MAX_STEPS: usize = 24;

/// The short address for a neighbour, and the one from the root otherwise.
pub(crate) fn name(other: Node<'_>, reader: Node<'_>) -> String {
    other.name_from(reader.instance)
}

/// Each reference that carries the flag, and the place where it is written.
pub(crate) fn places(node: Node<'_>) -> Vec<(Location, String)> {
    let step = |(dependent, place): (Node<'_>, Location)| {
        (place, format!("`{}` hands `{FLAG}` on here", name(dependent, node)))
    };
    let written = node.flag_origin().and_then(|origin| {
        Some((
            origin.decl.lifecycle().attr(FLAG)?.location(),
            format!("`{}` sets `{FLAG}`, so the new copy comes first", name(origin, node)),
        ))
    });
    node.flag_chain().take(MAX_STEPS).map(step).chain(written).collect()
}
