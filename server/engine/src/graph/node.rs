//! Handles on one call of a module, and on one declaration in that call.

use std::fmt;

use super::Graph;
use super::calls::Refusal;
use super::edges::Vertex;
use crate::model::{Address, Call, Decl, Facts, InstanceAddress, Kind, Module};
use crate::syntax::{Attr, Reference, Step};

/// A module as one call, or the root, has it. Instance keys play no part.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    pub graph: &'a Graph,
    pub id: u32,
    pub module: &'a Module,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub instance: Instance<'a>,
    pub decl: Decl<'a>,
}

impl<'a> Instance<'a> {
    pub(super) fn new(graph: &'a Graph, id: u32, module: &'a Module) -> Self {
        Self { graph, id, module }
    }

    /// `decl` must belong to this instance's module.
    pub fn node(self, decl: Decl<'_>) -> Node<'a> {
        Node { instance: self, decl: self.module.decl(decl.id) }
    }

    pub fn find(self, address: &Address) -> Option<Node<'a>> {
        self.module.find(address).map(|decl| self.node(decl))
    }

    /// What a reference names in this module, and the steps that go on from there.
    pub fn resolve<'r>(self, reference: Reference<'r>) -> Option<(Node<'a>, &'r [Step])> {
        self.module.resolve(reference).map(|(decl, rest)| (self.node(decl), rest))
    }

    pub fn resources(self) -> impl Iterator<Item = Node<'a>> {
        self.module.decls_of(Kind::Resource).map(move |decl| self.node(decl))
    }

    /// The `module` blocks of its module, in order of declaration.
    pub fn calls(self) -> impl Iterator<Item = Node<'a>> {
        self.module.calls().iter().map(move |call| self.node(self.module.decl(call.decl)))
    }

    /// The `module` block that makes this call.
    pub fn caller(self) -> Option<Node<'a>> {
        self.graph.caller_of(self.id)
    }

    /// That block, then the one that calls its module, and so on up to the root.
    pub fn callers(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.caller(), |call| call.instance.caller())
    }
}

impl Graph {
    pub(super) fn caller_of(&self, id: u32) -> Option<Node<'_>> {
        let (parent, call) = self.record(id).caller?;
        self.node(Vertex { instance: parent, decl: Some(call) })
    }

    /// Nothing for the start of a call, which is no declaration.
    pub fn node(&self, vertex: Vertex) -> Option<Node<'_>> {
        let instance = self.instance(vertex.instance)?;
        Some(Node { instance, decl: instance.module.decl(vertex.decl?) })
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.vertex() == other.vertex() && std::ptr::eq(self.instance.graph, other.instance.graph)
    }
}

impl<'a> Node<'a> {
    pub fn vertex(self) -> Vertex {
        Vertex { instance: self.instance.id, decl: Some(self.decl.id) }
    }

    /// What is known about its type, in the release of its provider that the root uses.
    pub fn facts(self) -> Facts<'a> {
        self.decl.facts_under(self.instance.graph.providers())
    }

    pub fn is_resource(self) -> bool {
        self.decl.kind() == Kind::Resource
    }

    /// For a `module` block: the number of its call, whether or not its module is on disk.
    pub(super) fn callee_id(self) -> Option<u32> {
        let position = self.instance.module.calls().binary_search_by_key(&self.decl.id, |call| call.decl).ok()?;
        Some(self.instance.graph.record(self.instance.id).first_child + position as u32)
    }

    /// For a `module` block: where its source leads.
    pub fn call(self) -> Option<&'a Call> {
        let calls = self.instance.module.calls();
        calls.get(calls.binary_search_by_key(&self.decl.id, |call| call.decl).ok()?)
    }

    /// For a `module` block: what it calls. A module that is not on disk is opaque and gives nothing.
    pub fn callee(self) -> Option<Instance<'a>> {
        self.instance.graph.instance(self.callee_id()?)
    }

    /// For a `module` block whose module is not on disk: the start of its call, which no instance has.
    pub fn unread_call(self) -> Option<Vertex> {
        Some(Vertex { instance: self.callee_id()?, decl: None }).filter(|_| self.callee().is_none())
    }

    pub fn refusal(self) -> Option<Refusal> {
        self.instance.graph.record(self.callee_id()?).refusal
    }

    /// For a variable: the caller's argument, with the instance in which to read it.
    pub fn argument(self) -> Option<(Instance<'a>, Attr<'a>)> {
        let call = self.instance.caller()?;
        Some((call.instance, call.decl.attr(&self.decl.address().name)?))
    }

    /// The address as a reader of `other`'s module knows it: short for a neighbour or for something that it calls.
    pub fn name_from(self, other: Instance<'_>) -> String {
        let below = self.instance.callers().take_while(|call| call.callee_id() != Some(other.id));
        let mut names: Vec<String> = below.map(|call| call.decl.address().to_string()).collect();
        names.reverse();
        names.push(self.decl.address().to_string());
        names.join(".")
    }
}

/// The address from the root, with the module path and without instance keys.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name_from(self.instance.graph.root()))
    }
}

impl InstanceAddress {
    /// The blocks along it, for as long as they are declared.
    pub(crate) fn nodes<'a>(&self, root: Instance<'a>) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().scan(Some(root), |module, segment| {
            let node = module.take()?.find(&segment.address)?;
            *module = node.callee();
            Some(node)
        })
    }

    pub(crate) fn node<'a>(&self, root: Instance<'a>) -> Option<Node<'a>> {
        self.nodes(root).nth(self.0.len().checked_sub(1)?)
    }
}
