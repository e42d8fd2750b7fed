//! What each part of the graph depends on, as the real planner sees it.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Graph;
use super::node::{Instance, Node};
use crate::model::{Address, DeclId, Kind};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Item, Reference, Step};

/// A declaration in one call of its module. A `module` block stands for the whole of its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Vertex {
    pub instance: u32,
    /// Without one, the start of the call: its `count`, `for_each` and `depends_on`.
    pub decl: Option<DeclId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    pub to: Vertex,
    /// The reference that makes it. Belonging to a module or to a provider has none.
    pub reference: Option<Reference<'a>>,
    /// The argument or block of the declaration that holds the reference.
    pub key: &'a str,
    /// False through a module that is not on disk, where the edge is only likely.
    pub certain: bool,
}

impl Edge<'_> {
    pub fn is_lifecycle(self) -> bool {
        matches!(self.key, "replace_triggered_by" | "precondition" | "postcondition") || self.key == ENABLED
    }
}

/// The key of an edge from `enabled` in a `lifecycle` block, as many providers have an argument of that name too.
const ENABLED: &str = "lifecycle.enabled";

type Visit<'v, 'a> = &'v mut dyn FnMut(Edge<'a>);

fn implied(to: Vertex) -> Edge<'static> {
    Edge { to, reference: None, key: "", certain: true }
}

fn starts_call(item: Item<'_>) -> bool {
    matches!(item.name(), "count" | "for_each" | "depends_on")
}

/// Where the vertices of one module lead, and whether that is certain. It lasts as long as the module's facts do, since
/// all that it takes from other modules is in their outlines.
#[derive(Default)]
pub(super) struct Targets(Mutex<FxHashMap<Vertex, Ends>>);

type Ends = Arc<[(Vertex, bool)]>;

impl Graph {
    /// The ends of [`Self::each_edge`], for a walk that is repeated after an edit.
    pub fn targets(&self, from: Vertex) -> Ends {
        let read = || {
            let mut all = SmallVec::<[_; 32]>::new();
            self.each_edge(from, &mut |edge| all.push((edge.to, edge.certain)));
            Arc::from(&all[..])
        };
        let Some(module) = self.record(from.instance).module else { return read() };
        let mut known = self.targets[module as usize].0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(from).or_insert_with(read).clone()
    }

    pub fn each_edge<'a>(&'a self, from: Vertex, visit: Visit<'_, 'a>) {
        match self.node(from) {
            Some(node) => node.each_edge(visit),
            None => {
                let Some(call) = self.caller_of(from.instance) else { return };
                call.decl
                    .items()
                    .filter(|&item| starts_call(item))
                    .for_each(|item| call.instance.edges_of(item, visit));
                call.lifecycle_edges(visit);
                call.instance.edge_to_start(visit);
            }
        }
    }
}

impl<'a> Instance<'a> {
    /// The vertex that a reference in this module reaches. Only `module.m.out` and `module.m[KEY].out`, with the key
    /// written out, reach one output; every other spelling reaches the whole call.
    pub fn target(self, reference: Reference<'_>) -> Option<Vertex> {
        let (node, rest) = self.resolve(reference)?;
        if node.decl.kind() == Kind::Call
            && let [Step::Attribute(name), ..] | [_, Step::Attribute(name), ..] = rest
            && let Some(callee) = node.callee()
        {
            return callee.find(&Address::untyped(Kind::Output, name)).map(Node::vertex);
        }
        (node.decl.kind() != Kind::Action).then(|| node.vertex())
    }

    fn edge(self, key: &'a str, reference: Reference<'a>, visit: Visit<'_, 'a>) {
        if let Some(to) = self.target(reference) {
            visit(Edge { to, reference: Some(reference), key, certain: true });
        }
    }

    fn edges_of(self, item: Item<'a>, visit: Visit<'_, 'a>) {
        item.each_reference(&mut |reference| self.edge(item.effective_name(), reference, visit));
    }

    fn edge_to_start(self, visit: Visit<'_, 'a>) {
        if self.id != 0 {
            visit(implied(Vertex { instance: self.id, decl: None }));
        }
    }

    /// The `provider` block behind a configuration's name: this module's own, else the one that its caller passes.
    pub fn provider(self, wanted: &Address) -> Option<Node<'a>> {
        let configures = |node: &Node<'_>| node.decl.items().any(|item| !matches!(item.name(), "alias" | "version"));
        self.provider_names(wanted).find_map(|(instance, name)| instance.find(&name).filter(configures))
    }

    /// The name of a provider configuration here, then the one that each caller passes for it.
    pub fn provider_names(self, wanted: &Address) -> impl Iterator<Item = (Self, Address)> + use<'a> {
        std::iter::successors(Some((self, wanted.clone())), |(inner, wanted)| {
            let call = inner.caller()?;
            let passed = |providers: Attr<'_>| {
                passed_providers(providers.expr()).find(|(name, _)| name == wanted).map(|(_, outer)| outer)
            };
            let inherited = || {
                let name = call.instance.module.provider_name(&inner.module.provider_source(&wanted.type_name));
                wanted.name.is_empty().then(|| Address::of_provider(name.unwrap_or(&wanted.type_name), &[]))
            };
            Some((call.instance, call.decl.attr("providers").and_then(passed).or_else(inherited)?))
        })
    }
}

/// The entries of a call's `providers`: each name inside the module, with the caller's.
pub(crate) fn passed_providers(providers: &Expr) -> impl Iterator<Item = (Address, Address)> {
    let address = |expr: &Expr| match expr.as_str().map(|text| text.split_once('.').unwrap_or((text, ""))) {
        Some((name, alias)) => Some(Address::new(Kind::Provider, name, alias)),
        None => expr.traversal().map(|(name, rest)| {
            Address::of_provider(name, &Vec::from_iter(rest.first().and_then(|alias| alias.step())))
        }),
    };
    let entries = if let ExprKind::Object(entries) = &providers.kind { &entries[..] } else { &[] };
    entries.iter().filter_map(move |(inner, outer)| address(inner).zip(address(outer)))
}

impl<'a> Node<'a> {
    pub fn each_edge(self, visit: Visit<'_, 'a>) {
        let (instance, decl) = (self.instance, self.decl);
        match decl.kind() {
            Kind::Local => decl.value().into_iter().for_each(|value| instance.edges_of(Item::Attr(value), visit)),
            Kind::Variable => {
                self.argument().into_iter().for_each(|(caller, argument)| caller.edges_of(Item::Attr(argument), visit));
                decl.nested("validation").for_each(|validation| instance.edges_of(Item::Block(validation), visit));
            }
            Kind::Output | Kind::Provider => decl.items().for_each(|item| instance.edges_of(item, visit)),
            Kind::Call => self.call_edges(visit),
            Kind::Action => {}
            Kind::Resource | Kind::Data | Kind::Ephemeral => {
                decl.items().filter(|item| item.name() != "provider").for_each(|item| instance.edges_of(item, visit));
                self.lifecycle_edges(visit);
                instance.provider(&decl.provider()).into_iter().for_each(|provider| visit(implied(provider.vertex())));
                let ids = decl.module.imports_of(decl.id).flat_map(|import| import.items());
                for id in ids.filter(|item| matches!(item.name(), "id" | "identity" | "for_each")) {
                    instance.edges_of(id, &mut |edge| visit(Edge { key: "import", ..edge }));
                }
            }
        }
        instance.edge_to_start(visit);
    }

    fn lifecycle_edges(self, visit: Visit<'_, 'a>) {
        self.decl.lifecycle().each_dependency(&mut |key, reference| {
            self.instance.edge(if key == "enabled" { ENABLED } else { key }, reference, visit);
        });
    }

    fn call_edges(self, visit: Visit<'_, 'a>) {
        let Some(id) = self.callee_id() else { return };
        visit(implied(Vertex { instance: id, decl: None }));
        match self.callee() {
            Some(callee) => callee.module.decls().for_each(|decl| visit(implied(callee.node(decl).vertex()))),
            None => {
                for argument in self.decl.items().filter(|&item| !starts_call(item) && item.name() != "providers") {
                    self.instance.edges_of(argument, &mut |edge| visit(Edge { certain: false, ..edge }));
                }
            }
        }
    }

    /// The managed resources that it depends on with no other in between, in the order in which they are met.
    pub fn dependencies(self) -> Vec<Self> {
        let graph = self.instance.graph;
        let (mut seen, mut pending, mut found) =
            (FxHashSet::from_iter([self.vertex()]), vec![self.vertex()], Vec::new());
        while let Some(vertex) = pending.pop() {
            graph.each_edge(vertex, &mut |edge| match graph.node(edge.to) {
                _ if !seen.insert(edge.to) => {}
                Some(node) if node.is_resource() => found.push(node),
                _ => pending.push(edge.to),
            });
        }
        found
    }
}
