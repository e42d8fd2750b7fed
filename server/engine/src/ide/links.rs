//! The graph's edges in both directions, each with the reference that makes it.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Node, Vertex};
pub(super) use crate::planner::Dependents;
use crate::syntax::Reference;

impl<'a> Dependents<'a> {
    /// The resources that depend on `start` with no other in between, each with a reference of its own that does it.
    pub fn nearest(&self, start: Node<'a>) -> Vec<Link<'a>> {
        let (mut read, mut hops) = (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
        nearest(start, |vertex, _| {
            for from in self.of(vertex).filter(|&from| read.insert(from)) {
                self.graph.each_edge(from, &mut |edge| hops.entry(edge.to).or_default().push((from, edge.reference)));
            }
            let mut own = hops.remove(&vertex).unwrap_or_default();
            own.sort_by_key(|&(from, _)| from);
            own
        })
    }
}

/// A resource, and the reference in the dependent of the two that leads to the other.
pub(super) type Link<'a> = (Node<'a>, Option<Reference<'a>>);

pub(super) fn nearest_dependencies(start: Node<'_>) -> Vec<Link<'_>> {
    nearest(start, |vertex, first| {
        let mut next = Vec::new();
        let own = vertex == start.vertex();
        start
            .instance
            .graph
            .each_edge(vertex, &mut |edge| next.push((edge.to, if own { edge.reference } else { first })));
        next
    })
}

type Hop<'a> = (Vertex, Option<Reference<'a>>);

/// Walks through everything but resources. A resource is given once for each hop that ends at it.
fn nearest<'a>(start: Node<'a>, mut next: impl FnMut(Vertex, Option<Reference<'a>>) -> Vec<Hop<'a>>) -> Vec<Link<'a>> {
    let (mut pending, mut seen) = (VecDeque::from([(start.vertex(), None)]), FxHashSet::default());
    let mut found = Vec::new();
    while let Some((vertex, reference)) = pending.pop_front() {
        for (vertex, reference) in next(vertex, reference).into_iter().filter(|hop| hop.0 != start.vertex()) {
            match start.instance.graph.node(vertex).filter(|node| node.is_resource()) {
                Some(resource) => found.push((resource, reference)),
                None => pending.extend(seen.insert(vertex).then_some((vertex, reference))),
            }
        }
    }
    found
}
