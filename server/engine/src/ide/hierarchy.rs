//! The chain of dependencies between resources, one step at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::Analysis;
use super::cursor::reference_at;
use super::links::{Dependents, Link, nearest_dependencies};
use crate::graph::{Flag, Node};
use crate::model::Kind;
use crate::syntax::{Block, Location, Span};

/// A managed resource in the chain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// In its own module.
    pub address: String,
    /// Its place among the modules, and whether it has `create_before_destroy`.
    pub detail: String,
    pub header: Location,
    pub block: Span,
}

/// A resource one step away, and the references in the dependent of the two that link them.
pub type Neighbour = (Resource, Vec<Span>);

impl Resource {
    fn of(node: Node<'_>) -> Self {
        let call = node.instance.caller().map(|call| format!("in {call}"));
        let flag = match node.flag() {
            Flag::Absent => None,
            Flag::Uncertain => Some("likely inherits create_before_destroy".to_owned()),
            Flag::Inherited => Some("inherits create_before_destroy".to_owned()),
            Flag::Written => Some("writes create_before_destroy".to_owned()),
        };
        let header = node.decl.location();
        Self {
            address: node.decl.address().to_string(),
            detail: call.into_iter().chain(flag).collect::<Vec<_>>().join(", "),
            block: node.decl.block().map_or(header.span, Block::span),
            header,
        }
    }
}

impl<'a> Analysis<'a> {
    /// The resource that is referred to at `offset`, or else the one whose block holds it.
    pub fn resource_at(&self, offset: u32) -> Option<Resource> {
        let block = self.file.block_at(offset)?;
        let referred = reference_at(block, offset).and_then(|reference| Some(self.module.resolve(reference)?.0));
        let resource = referred.filter(|decl| decl.kind() == Kind::Resource).or_else(|| self.resource(block))?;
        self.telling_node(resource).map(Resource::of)
    }

    /// The address of the block that holds `offset`.
    pub fn address_at(&self, offset: u32) -> Option<String> {
        Some(self.decl(self.file.block_at(offset)?)?.address().to_string())
    }

    /// The nearest resources that the one at `address` depends on, in any call of its module.
    pub fn dependencies(&self, address: &str) -> Vec<Neighbour> {
        let links = self
            .nodes_at(address)
            .flat_map(|node| nearest_dependencies(node).into_iter().map(move |link| (node, link)));
        merge(links)
    }

    /// The nearest resources that depend on the one at `address`, in any call of its module.
    pub fn dependents(&self, address: &str) -> Vec<Neighbour> {
        let nodes: Vec<_> = self.nodes_at(address).collect();
        let links = nodes.chunk_by(|a, b| std::ptr::eq(a.instance.graph, b.instance.graph)).flat_map(|nodes| {
            let dependents = Dependents::new(nodes[0].instance.graph);
            nodes.iter().flat_map(move |&node| dependents.nearest(node))
        });
        merge(links.map(|link| (link.0, link)))
    }

    fn nodes_at(&self, address: &str) -> impl Iterator<Item = Node<'a>> {
        let resource = self.module.decls_of(Kind::Resource).find(|decl| decl.address().to_string() == address);
        resource.into_iter().flat_map(|resource| self.nodes(resource))
    }
}

/// Each link comes with the dependent of its two ends. One without a reference in that file points at its header.
fn merge<'a>(links: impl Iterator<Item = (Node<'a>, Link<'a>)>) -> Vec<Neighbour> {
    let mut found = BTreeMap::new();
    for (dependent, (node, reference)) in links {
        let header = dependent.decl.location();
        let own = reference.filter(|reference| *reference.file.path() == header.path);
        let (_, spans) = found.entry(node.decl.location()).or_insert_with(|| (Resource::of(node), BTreeSet::new()));
        spans.insert(own.map_or(header.span, |reference| reference.span));
    }
    found.into_values().map(|(resource, spans)| (resource, spans.into_iter().collect())).collect()
}
