//! `count`, `for_each` and `enabled`: from a block to its instances, and from those to the value of the block.

use std::collections::BTreeMap;

use super::evaluation::{Binding, Context, ModuleInstance};
use super::{Evaluation, ModuleId, Read, Source, Trace, TraceId};
use crate::eval::{Fields, Pending, Value, fingerprint};
use crate::graph::Node;
use crate::model::{Key, Kind, Repetition};

const INSTANCE_COST: usize = 8;
const DECLARATIONS_PER_COST: usize = 4;

/// The instances of one block in one instance of its module.
#[derive(Default)]
pub(crate) struct Instances {
    pub members: BTreeMap<Key, usize>,
    /// The members are modules, as for a call that is followed, and not objects.
    pub has_modules: bool,
    /// Its `count`, `for_each` or `enabled`.
    pub repetition: Option<TraceId>,
    /// Stands for those of its keys that are unknown. The member that has no name is a typical one of them.
    pub extent: Option<Value>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn expand(&mut self, context: &Context, node: Node<'a>) -> Instances {
        let (mut group, instances) = self.instances(context, node);
        let (module, outer) = (self.modules[context.module].place.clone(), self.modules[context.module].extent);
        let extent = group.extent.as_ref().map_or(outer, |own| Some(fingerprint((outer, own.fingerprint()))));
        let (is_single, cost) = (instances.len() == 1, self.cost_of(context, node));
        let callee = node.callee().filter(|_| cost <= self.room);
        self.is_cut_short |= callee.is_none() && node.callee().is_some();
        group.has_modules = callee.is_some();
        for (key, binding) in instances {
            let context = Context { module: context.module, bindings: Vec::from_iter(binding) };
            let place = module.child(node.decl.address(), key.clone());
            let extent = if matches!(key, Key::Name(_)) { outer } else { extent };
            self.room = self.room.saturating_sub(cost);
            let member = match callee {
                Some(instance) => {
                    self.modules.push(ModuleInstance { instance, place, caller: Some(context), extent });
                    self.modules.len() - 1
                }
                None => self.add_object(&context, node, place, extent),
            };
            group.members.insert(key, member);
            // The first instance has asked for all that the block refers to, unless its key picks among modules.
            if !is_single && group.members.len() == 1 && self.is_waiting() {
                break;
            }
        }
        group
    }

    /// What one instance takes of the room: the segments of its address, and for a call all that it declares.
    fn cost_of(&self, context: &Context, node: Node<'a>) -> usize {
        let declared = node.callee().map_or(0, |callee| callee.module.decls().size_hint().0);
        (self.modules[context.module].place.0.len() + INSTANCE_COST) * (1 + declared / DECLARATIONS_PER_COST)
    }

    fn instances(&mut self, context: &Context, node: Node<'a>) -> (Instances, Vec<(Key, Option<Binding>)>) {
        let repetition = node.decl.repetition();
        let Some(attr) = repetition.attr().or_else(|| node.decl.lifecycle().attr("enabled")) else {
            return (Instances::default(), vec![(Key::None, None)]);
        };
        let trace = self.trace(context, node, attr);
        let (mut value, collection) = (trace.value.clone(), self.keep(trace));
        let name = if matches!(repetition, Repetition::Count(_)) { "count" } else { "each" };
        let bind = |key, value| repetition.attr().map(|_| Binding { name: name.into(), key, value, collection });
        let mut group = Instances { repetition: Some(collection), ..Instances::default() };
        let most = (self.room / self.cost_of(context, node)).max(1);
        let split = value.split().filter(|_| matches!(repetition, Repetition::ForEach(_)));
        let mut instances = Vec::new();
        if let Some(known) = known_instances(repetition, split.as_ref().map_or(&value, |split| &split.known), most) {
            let may_show = self.public_texts(collection);
            instances.extend(known.into_iter().map(|(mut key, value)| {
                if let Key::Name(name) = &mut key {
                    name.is_secret = !may_show(&name.text);
                }
                (key.clone(), bind(key.to_value(), value))
            }));
            let Some(split) = split else { return (group, instances) };
            value = split.rest;
        }
        self.is_cut_short |= value.to_index().unwrap_or_else(|_| value.elements().count()) > most;
        let extent = if matches!(repetition, Repetition::ForEach(_)) { value.extent() } else { value.clone() };
        if extent.pending() == Pending::Yes && !self.is_waiting() {
            let key = attr.name();
            self.notes.insert(format!("The plan will fail: `{key}` of `{node}` is known only after apply."));
        }
        group.extent = Some(extent);
        // An instance that stays keeps its key, whatever becomes of the others.
        let key = Value::opaque("instance key");
        let element = if value.is_unknown() { value.typical_entry(0).1 } else { value.get(&key).unwrap_or(value) };
        instances.push((if repetition.attr().is_some() { Key::Unknown } else { Key::None }, bind(key, element)));
        (group, instances)
    }

    /// The value of a reference to the block itself.
    pub(crate) fn whole(&mut self, module: ModuleId, node: Node<'a>) -> Trace<'a> {
        let Some(group) = self.need_instances(module, node) else { return Trace::plain(node, Value::missing()) };
        let mut trace = Trace::plain(node, Value::Null);
        if let Some(repetition) = group.repetition {
            let keys = Value::derived(Vec::from_iter(group.members.keys()), &group.extent);
            trace.reads.push(Read::whole(0, Source::Trace(repetition), keys));
        }
        let mut values = Vec::new();
        for (key, &member) in &group.members {
            values.push(match group.has_modules {
                true => self.outputs(member, key, &mut trace.reads),
                false => {
                    let value = self.objects[member].value().clone();
                    trace.reads.push(Read::whole(fingerprint(key), Source::Object(member), value.clone()));
                    value
                }
            });
        }
        trace.is_secret = trace.reads.iter().any(|read| self.is_secret(&read.source, &[]));
        trace.value = match (node.decl.repetition(), group.extent.clone()) {
            (Repetition::Single, None) => values.pop().unwrap_or(Value::Null),
            (Repetition::Single, Some(enabled)) => Value::either(enabled, values.swap_remove(0), Value::Null),
            (Repetition::Count(_), Some(extent)) => Value::each(extent, values.swap_remove(0)),
            (Repetition::Count(_), None) => Value::tuple(values),
            (Repetition::ForEach(_), extent) => {
                let typical = group.members.keys().position(|key| *key == Key::Unknown).map(|at| values.remove(at));
                let named = group.members.keys().filter_map(|key| key.to_value().to_text().ok()).zip(values).collect();
                match extent.zip(typical) {
                    Some((extent, typical)) => Value::open(named, Value::each(extent, typical)),
                    None => Value::object(named),
                }
            }
        };
        trace
    }

    fn outputs(&mut self, module: ModuleId, key: &Key, reads: &mut Vec<Read>) -> Value {
        let (instance, mut fields) = (self.modules[module].instance, Fields::new());
        for output in instance.module.decls_of(Kind::Output) {
            let Some(trace) = self.need_value(module, instance.node(output)) else { continue };
            let (name, value) = (&output.address().name, &self.traces[trace].value);
            reads.push(Read::whole(fingerprint((key, name)), Source::Trace(trace), value.clone()));
            fields.insert(name.clone(), value.clone());
        }
        Value::object(fields)
    }
}

impl Instances {
    /// The member with this key, unless it is a typical one.
    pub fn member(&self, key: &Key) -> Option<&usize> {
        self.members.get(key).filter(|_| self.extent.is_none() || matches!(key, Key::Name(_)))
    }
}

impl Read {
    fn whole(name: u64, source: Source, value: Value) -> Self {
        Self { span: None, name, source, path: Vec::new(), value }
    }
}

/// Each key with the value of `each.value`.
fn known_instances(repetition: Repetition<'_>, value: &Value, room: usize) -> Option<Vec<(Key, Value)>> {
    match repetition {
        Repetition::Single => Some(Vec::from_iter(value.to_bool().ok()?.then_some((Key::None, Value::Null)))),
        Repetition::Count(_) => {
            let count = value.to_index().ok().filter(|count| *count <= room)?;
            Some((0..count as u32).map(|index| (Key::Index(index), Value::Null)).collect())
        }
        Repetition::ForEach(_) => {
            let entries = value.entries().ok().filter(|entries| entries.len() <= room)?;
            entries.into_iter().map(|(key, value)| Some((Key::Name(key.as_str()?.into()), value))).collect()
        }
    }
}
