//! The graph of a root module as plain data.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Workspace;
use crate::graph::{Flag, Node};
use crate::syntax::Location;

/// A managed resource. Addresses have the module path and no instance keys.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphResource {
    pub address: String,
    /// Written or inherited.
    pub create_before_destroy: bool,
    /// The resource writes `create_before_destroy = true` itself.
    pub explicit: bool,
    /// It inherits the flag only through a module that is not on disk.
    pub uncertain: bool,
    /// The resources whose written flag it inherits; empty if it writes its own.
    pub inherited_from: Vec<String>,
    /// The managed resources that it depends on with no other in between.
    pub depends_on: Vec<String>,
    pub location: Location,
}

fn addresses<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<String> {
    let mut addresses: Vec<_> = nodes.into_iter().map(|node| node.to_string()).collect();
    addresses.sort();
    addresses.dedup();
    addresses
}

impl Workspace {
    /// Each managed resource under `dir`, taken as the root, in order of address.
    pub fn graph(&self, dir: &Path) -> Vec<GraphResource> {
        let nodes: Vec<_> =
            self.graph_of(dir).into_iter().flat_map(|graph| graph.instances()).flat_map(|at| at.resources()).collect();
        let mut origins = FxHashMap::<_, Vec<_>>::default();
        for &origin in nodes.iter().filter(|node| node.flag() == Flag::Written) {
            origin
                .heirs(true)
                .nodes
                .into_iter()
                .for_each(|heir| origins.entry(heir.vertex()).or_default().push(origin));
        }
        let describe = |node: Node<'_>| {
            let flag = node.flag();
            let nearest = node.flag_origin().filter(|_| flag != Flag::Written);
            GraphResource {
                address: node.to_string(),
                create_before_destroy: flag != Flag::Absent,
                explicit: flag == Flag::Written,
                uncertain: flag == Flag::Uncertain,
                inherited_from: addresses(origins.get(&node.vertex()).into_iter().flatten().copied().chain(nearest)),
                depends_on: addresses(node.dependencies()),
                location: node.decl.location(),
            }
        };
        let mut resources: Vec<_> = nodes.iter().copied().map(describe).collect();
        resources.sort_by(|a, b| a.address.cmp(&b.address));
        resources
    }
}
