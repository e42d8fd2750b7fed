//! What a plan does to each instance, whether it was predicted or read from a real plan. The rules judge this.

use super::explain::{Chain, prefixed};
use super::removal::removals;
use super::world::{Object, World};
use super::{Action, same_files};
use crate::eval::{Difference, Value};
use crate::graph::{Flag, Instance, Node};
use crate::model::InstanceAddress;
use crate::providers::ResourceType;
use crate::syntax::{Location, spelling};

pub(crate) struct Plan<'a> {
    pub root: Instance<'a>,
    /// It comes from a real plan, which knows the state.
    pub is_real: bool,
    /// In order of place.
    pub steps: Vec<Step<'a>>,
}

pub(crate) struct Step<'a> {
    /// After the moves.
    pub place: InstanceAddress,
    pub action: Action,
    pub is_certain: bool,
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
}

impl<'a> Plan<'a> {
    pub(super) fn predicted(new: &World<'a>, old: &World<'a>, root: Instance<'a>) -> Self {
        let managed = new.objects.iter().filter(|object| object.is_managed());
        let planned = managed.filter_map(|object| planned(new, old, object));
        let mut steps: Vec<_> = planned.chain(removals(new, old)).chain(upgrades(new, old)).collect();
        steps.sort_by(|a, b| a.place.cmp(&b.place));
        Self { root, is_real: false, steps }
    }

    /// A real plan also has the resources of modules that are not on disk.
    pub fn facts(&self, step: &Step<'a>) -> Option<&'a ResourceType> {
        match step.node {
            Some(node) => node.decl.facts().resource,
            None => self.root.module.catalog().resource(&step.place.0.last()?.address.type_name),
        }
    }

    /// The steps that take an existing object away.
    pub fn losses(&self) -> impl Iterator<Item = &Step<'a>> {
        self.steps.iter().filter(|step| step.action.is_destructive())
    }
}

impl Step<'_> {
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

fn planned<'a>(new: &World<'a>, old: &World<'a>, object: &Object<'a>) -> Option<Step<'a>> {
    let outcome = &object.outcome;
    let actions =
        [(Action::Create, outcome.create), (Action::Replace, outcome.replace), (Action::Update, outcome.change)];
    let (action, certainty) = actions.into_iter().find(|(_, certainty)| *certainty != Difference::None)?;
    let prior = outcome.prior.map(|prior| &old.objects[prior]);
    Some(Step {
        place: object.place.clone(),
        action,
        is_certain: prior.is_none_or(|prior| prior.extent.is_none()) && object.weigh(certainty) == Difference::Certain,
        create_first: action == Action::Replace && object.node.is_resource() && object.node.flag() != Flag::Absent,
        node: Some(object.node),
        was: prior.map(|prior| prior.node),
        depth: if prior.is_none() { old.absence(&object.place).depth() } else { 0 },
        before: prior.map_or(Value::Null, |prior| prior.config.clone()),
        after: object.config.clone(),
        location: object.node.decl.location(),
        chains: new.reasons(object),
    })
}

/// A downloaded module is on disk in one version at most, so what another version of it does is unknown.
fn upgrades<'w, 'a>(new: &'w World<'a>, old: &'w World<'a>) -> impl Iterator<Item = Step<'a>> + 'w {
    let spelt = |call: Node<'_>, name| call.decl.attr(name).map(|attr| spelling(attr, attr.expr()));
    new.frames.iter().filter(|frame| frame.instance.module.folder.downloaded).filter_map(move |frame| {
        let (call, was) = (frame.instance.caller()?, frame.place.node(old.root()?)?);
        let name = ["source", "version"].into_iter().find(|name| spelt(call, name) != spelt(was, name))?;
        let location = call.decl.attr(name).map_or_else(|| call.decl.location(), |attr| attr.key());
        let message =
            format!("`{name}` changed; only one version of the module is on disk, so its effect is not known");
        same_files(&frame.instance.module.files, &was.callee()?.module.files).then(|| Step {
            place: frame.place.clone(),
            action: Action::Replace,
            is_certain: false,
            create_first: false,
            node: Some(call),
            was: Some(was),
            depth: 0,
            before: Value::Null,
            after: Value::Null,
            location: call.decl.location(),
            chains: prefixed(message, location, Vec::new()),
        })
    })
}
