//! When reading a data source has to wait for the apply.

use rustc_hash::{FxHashMap, FxHashSet};

use super::decide::Planning;
use super::explain::prefixed;
use crate::eval::Difference;
use crate::graph::{Instance, Node, Vertex};
use crate::model::{DeclId, Key, Kind};
use crate::syntax::{Item, Reference};
use crate::values::{Chain, ModuleId, Object};

/// The surest pending change among some resources, and why it comes about.
type Awaited = (Difference, Vec<Chain>);

#[derive(Default)]
pub(super) struct Cache {
    /// By the vertex whose dependencies were all searched.
    behind: FxHashMap<Vertex, Awaited>,
    blocks: FxHashMap<(ModuleId, DeclId), Awaited>,
}

fn surest(left: Awaited, right: Awaited) -> Awaited {
    if right.0 > left.0 { right } else { left }
}

impl<'a> Planning<'_, 'a> {
    pub fn defer(&mut self, module: ModuleId, object: &mut Object<'a>) {
        let (waits, chains) = self.awaited_by(module, object.node);
        let unknown = Difference::from(object.config.pending());
        object.outcome.create = waits.max(unknown);
        if waits > unknown {
            let verb = if waits == Difference::Certain { "is" } else { "may be" };
            let message =
                format!("`{}` {verb} read only during the apply, after what it depends on has changed", object.place);
            object.outcome.chains = prefixed(message, object.node.decl.location(), chains);
        }
    }

    /// It waits for the resources that it names directly, for its `depends_on` and that of the calls around it, and,
    /// if it has conditions, for all that it depends on.
    fn awaited_by(&mut self, module: ModuleId, node: Node<'a>) -> Awaited {
        let mut awaited = Awaited::default();
        let mut references: Vec<(ModuleId, Reference<'a>, bool)> = Vec::new();
        for item in node.decl.items() {
            item.each_reference(&mut |reference| references.push((module, reference, item.name() == "depends_on")));
        }
        let mut inner = module;
        while let Some((caller, call)) = self.values.modules[inner].caller() {
            let depends_on = call.decl.attr("depends_on").map(Item::Attr);
            depends_on
                .into_iter()
                .for_each(|it| it.each_reference(&mut |reference| references.push((caller, reference, true))));
            inner = caller;
        }
        for (module, reference, is_explicit) in references {
            let instance = self.values.modules[module].instance;
            let Some(target) = instance.target(reference).and_then(|vertex| instance.graph.node(vertex)) else {
                continue;
            };
            if target.is_resource() {
                awaited = surest(awaited, self.pending_change(module, target));
            } else if is_explicit && target.decl.kind() != Kind::Data {
                awaited = surest(awaited, self.pending_behind(target));
            }
        }
        if node.decl.lifecycle().conditions().next().is_some() {
            awaited = surest(awaited, self.pending_behind(node));
        }
        awaited
    }

    fn pending_change(&mut self, module: ModuleId, node: Node<'a>) -> Awaited {
        let Some(group) = self.values.need_instances(module, node) else { return Awaited::default() };
        self.values.steps_left = self.values.steps_left.saturating_sub(1);
        if let Some(known) = self.state.awaited.borrow().blocks.get(&(module, node.decl.id)) {
            return known.clone();
        }
        let shrinks =
            self.state.shrinks(self.values.modules[module].place.child(node.decl.address(), Key::None), &group);
        // What a changed argument does to a module that is not on disk is not analysed.
        let change =
            |object: &Object<'_>| if node.is_resource() { object.outcome.change } else { object.outcome.replace };
        let weight = |object: &Object<'_>| object.weigh(object.outcome.create.max(change(object)));
        let objects = group.members.values().map(|&member| &self.values.objects[member]);
        let awaited = match objects.max_by_key(|object| weight(object)).filter(|object| weight(object) >= shrinks) {
            Some(object) => (weight(object), self.explain().story(object)),
            None => (shrinks, prefixed(format!("`{node}` loses an instance"), node.decl.location(), Vec::new())),
        };
        self.state.awaited.borrow_mut().blocks.entry((module, node.decl.id)).or_insert(awaited).clone()
    }

    fn pending_behind(&mut self, start: Node<'a>) -> Awaited {
        if let Some(known) = self.state.awaited.borrow().behind.get(&start.vertex()) {
            return known.clone();
        }
        let (graph, mut awaited) = (start.instance.graph, Awaited::default());
        let (mut pending, mut seen) = (vec![start.vertex()], FxHashSet::default());
        while let Some(vertex) = pending.pop() {
            if self.values.steps_left == 0 {
                return (Difference::Possible, Vec::new());
            }
            self.values.steps_left = self.values.steps_left.saturating_sub(10);
            graph.each_edge(vertex, &mut |edge| pending.extend(seen.insert(edge.to).then_some(edge.to)));
            let is_managed =
                |node: &Node<'_>| node.is_resource() || (node.decl.kind() == Kind::Call && node.callee().is_none());
            let Some(node) = graph.node(vertex).filter(is_managed) else { continue };
            for module in self.modules_of(node.instance) {
                awaited = surest(awaited, self.pending_change(module, node));
            }
        }
        if !self.values.is_waiting() {
            self.state.awaited.borrow_mut().behind.insert(start.vertex(), awaited.clone());
        }
        awaited
    }

    fn modules_of(&mut self, instance: Instance<'a>) -> Vec<ModuleId> {
        let Some(call) = instance.caller() else { return vec![0] };
        let groups: Vec<_> =
            self.modules_of(call.instance).into_iter().filter_map(|at| self.values.need_instances(at, call)).collect();
        groups.iter().filter(|group| group.has_modules).flat_map(|group| group.members.values().copied()).collect()
    }
}
