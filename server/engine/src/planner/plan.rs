//! What a plan does to each instance, whether it was predicted or read from a real plan. The rules judge this.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::Action;
use super::explain::Chain;
use crate::eval::{Difference, Value};
use crate::graph::{Instance, Node, Vertex};
use crate::model::{InstanceAddress, NotAnalysed};
use crate::providers::ResourceType;
use crate::syntax::Location;

/// How many instances of one block are looked at for each instance of another.
const MAX_BESIDE: usize = 256;

pub(crate) struct Plan<'a> {
    pub root: Instance<'a>,
    /// The root module of the base version, if the prior state is one.
    pub base: Option<Instance<'a>>,
    /// It comes from a real plan, which knows the state.
    pub is_real: bool,
    /// In order of place.
    pub steps: Vec<Step<'a>>,
    pub not_analysed: Vec<NotAnalysed>,
    /// The positions in `steps` for each block.
    pub(super) by_block: OnceCell<FxHashMap<Vertex, Vec<usize>>>,
}

pub(crate) struct Step<'a> {
    /// After the moves.
    pub place: InstanceAddress,
    pub action: Action,
    pub is_certain: bool,
    /// The new object is made while the old one exists, which is always so if that is only forgotten.
    pub create_first: bool,
    /// Its block in the new version, if that has one.
    pub node: Option<Node<'a>>,
    /// Its block in the old version. A real plan does not tell.
    pub was: Option<Node<'a>>,
    /// For a creation or a destruction: the first segment of `place` that the other version lacks.
    pub depth: usize,
    /// Its arguments; null where the object does not exist.
    pub before: Value,
    pub after: Value,
    /// Its block, or where that or the call around it was.
    pub location: Location,
    pub chains: Vec<Chain>,
    /// The values that it lacks to be certain.
    pub missing: Vec<String>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(root: Instance<'a>, mut steps: Vec<Step<'a>>) -> Self {
        steps.sort_by(|a, b| a.place.cmp(&b.place));
        Self { root, base: None, is_real: false, steps, not_analysed: Vec::new(), by_block: OnceCell::new() }
    }

    /// A real plan also has the resources of modules that are not on disk.
    pub fn facts(&self, step: &Step<'a>) -> Option<&'a ResourceType> {
        match step.node {
            Some(node) => node.facts().resource,
            None => self.root.module.catalog().resource(&step.place.0.last()?.address.type_name),
        }
    }

    /// The steps of `block` in the same module instances as `step`, as far as the two have modules in common.
    pub fn steps_beside(&self, step: &Step<'a>, block: Node<'a>) -> impl Iterator<Item = &Step<'a>> {
        let by_block = self.by_block.get_or_init(|| {
            let mut by_block = FxHashMap::<_, Vec<_>>::default();
            let blocks = self.steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.node?)));
            blocks.for_each(|(at, node)| by_block.entry(node.vertex()).or_default().push(at));
            by_block
        });
        let steps = by_block.get(&block.vertex()).into_iter().flatten().take(MAX_BESIDE).map(|&at| &self.steps[at]);
        steps.filter(|other| {
            let shared = step.place.module().iter().zip(other.place.module());
            shared.take_while(|(a, b)| a.address == b.address).all(|(a, b)| a.key == b.key)
        })
    }

    /// The steps that take an existing object away.
    pub fn losses(&self) -> impl Iterator<Item = &Step<'a>> {
        self.steps.iter().filter(|step| step.action.is_destructive())
    }
}

impl Step<'_> {
    /// A certain step of which nothing more is known.
    pub(super) fn new(place: InstanceAddress, action: Action, location: Location) -> Self {
        let (before, after) = (Value::Null, Value::Null);
        Self {
            place,
            action,
            is_certain: true,
            create_first: false,
            node: None,
            was: None,
            depth: 0,
            before,
            after,
            location,
            chains: Vec::new(),
            missing: Vec::new(),
        }
    }

    /// Whether it is a replacement under `destroy = false`, which leaves the old object in place.
    pub fn forgets(&self) -> bool {
        self.action == Action::Replace
            && self.node.is_some_and(|node| node.is_resource() && node.decl.lifecycle().forgets())
    }

    /// "will be replaced", "may be destroyed"
    pub fn verb(&self) -> String {
        self.action.verb(self.is_certain)
    }

    /// The old and the new values at a dotted path without indexes, with lists flattened and empty values left out.
    pub fn values_at(&self, path: &str) -> (Vec<Value>, Vec<Value>) {
        let names: Vec<_> = path.split('.').collect();
        let [old, new] = [&self.before, &self.after].map(|value| {
            let mut found = Vec::new();
            gather(value, &names, &mut found);
            found
        });
        (old, new)
    }

    /// Whether the values at such a path differ, or may.
    pub fn changes(&self, path: &str) -> bool {
        self.difference_at(path) != Difference::None
    }

    pub fn difference_at(&self, path: &str) -> Difference {
        let (old, new) = self.values_at(path);
        Difference::between(&Value::tuple(old), &Value::tuple(new))
    }

    /// The causes that lead from here back to the first edit behind it.
    pub fn causes(&self) -> impl Iterator<Item = (Location, String)> {
        self.chains.first().into_iter().flatten().map(|cause| (cause.location.clone(), cause.message.clone()))
    }
}

fn gather(value: &Value, path: &[&str], found: &mut Vec<Value>) {
    match (value, path) {
        (Value::Sequence(_, items), _) => items.iter().for_each(|item| gather(item, path, found)),
        (_, [name, rest @ ..]) => value.get(&Value::string(name)).iter().for_each(|inner| gather(inner, rest, found)),
        (_, []) => found.extend((!value.is_null() && value.as_str() != Some("")).then(|| value.clone())),
    }
}
