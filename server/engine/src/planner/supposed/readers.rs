//! Finds the arguments that a value may reach, from references alone. Only those are then worth tracing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::forcing::Written;
use crate::graph::{Graph, Node, Reach};
use crate::model::{Address, Decl, Kind, Module};
use crate::syntax::{Attr, Item, Reference};

impl Reach {
    /// From `starts` to the first resources that read them, through locals, calls and held values.
    pub fn new<'a>(starts: impl IntoIterator<Item = Node<'a>>) -> Self {
        let (mut pending, mut reached) = (Vec::from_iter(starts), FxHashSet::default());
        while let Some(node) = pending.pop() {
            if !reached.insert(node.vertex()) || !passes_on(node) {
                continue;
            }
            pending.extend(node.instance.caller().filter(|_| node.decl.kind() == Kind::Output));
            for reader in node.instance.module.readers(node.decl.id).map(|decl| node.instance.node(decl)) {
                let reads = |argument: Attr<'_>| argument.references().any(|it| node.decl.is_named_by(it));
                match reader.decl.kind() {
                    Kind::Call => pending.extend(variables(reader, reads)),
                    _ => pending.push(reader),
                }
            }
        }
        Self(reached)
    }

    pub fn has(&self, node: Node<'_>) -> bool {
        self.0.contains(&node.vertex())
    }

    pub fn resources<'a>(&self, graph: &'a Graph) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().filter_map(|&vertex| graph.node(vertex)).filter(|node| node.is_resource())
    }

    /// Whether it may reach one argument of a resource, directly or through `each` or an iterator.
    pub fn touches(&self, node: Node<'_>, written: &Written<'_>) -> bool {
        let is_reached =
            |it: Reference<'_>| node.instance.resolve(it).is_some_and(|(read, _)| self.has(read) && passes_on(read));
        let collections = written.within.iter().filter_map(|block| block.attr("for_each"));
        let mut attrs = [written.attr].into_iter().chain(collections);
        let each =
            node.decl.attr("for_each").filter(|_| attrs.clone().any(|it| it.references().any(|it| it.root == "each")));
        let reaches = |attr: Attr<'_>| attr.references().any(is_reached);
        attrs.any(reaches) || each.is_some_and(reaches)
    }
}

fn passes_on(node: Node<'_>) -> bool {
    !node.is_resource() || node.facts().resource.is_some_and(|facts| facts.only_holds_values())
}

/// The variables to which a call gives an argument that passes `test`.
fn variables<'a>(call: Node<'a>, test: impl Fn(Attr<'a>) -> bool) -> impl Iterator<Item = Node<'a>> {
    let arguments = call.decl.arguments().filter_map(Item::attr).filter(move |&argument| test(argument));
    arguments.filter_map(move |argument| call.callee()?.find(&Address::untyped(Kind::Variable, argument.name())))
}

/// In each call of a module, the declarations that `pick` gives for it.
fn everywhere<'a>(graph: &'a Graph, pick: impl Fn(&'a Module) -> Vec<Decl<'a>>) -> Vec<Node<'a>> {
    let (mut found, mut by_module) = (Vec::new(), FxHashMap::default());
    for instance in graph.instances() {
        let own = by_module.entry(std::ptr::from_ref(instance.module)).or_insert_with(|| pick(instance.module));
        found.extend(own.iter().map(|&decl| instance.node(decl)));
    }
    found
}

impl Graph {
    /// Of the functions that are new on every run, such as `timestamp`.
    pub fn volatile_reach(&self) -> &Reach {
        self.uses.volatile.get_or_init(|| {
            let calling = everywhere(self, |module| module.volatile().collect());
            let (calls, others): (Vec<_>, _) = calling.into_iter().partition(|node| node.decl.kind() == Kind::Call);
            Reach::new(calls.into_iter().flat_map(|call| variables(call, Attr::calls_volatile_function)).chain(others))
        })
    }

    /// Of the data sources whose type can follow the newest of something.
    pub fn floating_reach(&self) -> &Reach {
        let can_float = |data: &Decl<'_>| !data.module.catalog().floating_lookups(&data.address().type_name).is_empty();
        (self.uses.floating).get_or_init(|| {
            Reach::new(everywhere(self, |module| module.decls_of(Kind::Data).filter(can_float).collect()))
        })
    }
}

impl Node<'_> {
    /// False for an argument that no function such as `timestamp` reaches.
    pub fn may_be_volatile(self, written: &Written<'_>) -> bool {
        let reach = self.instance.graph.volatile_reach();
        let collections = written.within.iter().filter_map(|block| block.attr("for_each"));
        let mut own = [written.attr].into_iter().chain(collections).chain(self.decl.attr("for_each"));
        reach.has(self) && (own.any(Attr::calls_volatile_function) || reach.touches(self, written))
    }
}
