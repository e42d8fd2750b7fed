//! The steps of a predicted plan.

use super::explain::prefixed;
use super::removal::removals;
use super::world::{Object, World};
use super::{Action, Plan, Step, same_files};
use crate::eval::{Difference, Value};
use crate::graph::{Flag, Instance, Node};
use crate::syntax::spelling;

pub(super) fn predicted<'a>(new: &World<'a>, old: &World<'a>, root: Instance<'a>) -> Plan<'a> {
    let managed = new.objects.iter().filter(|object| object.is_managed());
    let planned = managed.filter_map(|object| planned(new, old, object));
    Plan::new(root, planned.chain(removals(new, old)).chain(upgrades(new, old)).collect())
}

fn planned<'a>(new: &World<'a>, old: &World<'a>, object: &Object<'a>) -> Option<Step<'a>> {
    let outcome = &object.outcome;
    let actions =
        [(Action::Create, outcome.create), (Action::Replace, outcome.replace), (Action::Update, outcome.change)];
    let (action, certainty) = actions.into_iter().find(|(_, certainty)| *certainty != Difference::None)?;
    let prior = outcome.prior.map(|prior| &old.objects[prior]);
    Some(Step {
        is_certain: prior.is_none_or(|prior| prior.extent.is_none()) && object.weigh(certainty) == Difference::Certain,
        create_first: action == Action::Replace && object.node.is_resource() && object.node.flag() != Flag::Absent,
        node: Some(object.node),
        was: prior.map(|prior| prior.node),
        depth: if prior.is_none() { old.absence(&object.place).depth() } else { 0 },
        before: prior.map_or(Value::Null, |prior| prior.config.clone()),
        after: object.config.clone(),
        chains: new.reasons(object),
        ..Step::new(object.place.clone(), action, object.node.decl.location())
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
            is_certain: false,
            node: Some(call),
            was: Some(was),
            chains: prefixed(message, location, Vec::new()),
            ..Step::new(frame.place.clone(), Action::Replace, call.decl.location())
        })
    })
}
