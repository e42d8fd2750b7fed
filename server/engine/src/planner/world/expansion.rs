//! `count`, `for_each` and `enabled`: from a block to its instances, and from those to the value of the block.

use std::collections::BTreeMap;

use super::{Binding, Context, Done, Frame, FrameId, Task, World};
use crate::eval::{Difference, Fields, Pending, Value, fingerprint};
use crate::graph::Node;
use crate::model::{InstanceAddress, Key, Kind, Repetition};
use crate::planner::moves::Moves;
use crate::planner::trace::{Read, Source, Trace, TraceId};

const INSTANCE_COST: usize = 8;
const DECLARATIONS_PER_COST: usize = 4;

/// The instances of one block in one instance of its module.
#[derive(Default)]
pub(crate) struct Group {
    pub members: BTreeMap<Key, usize>,
    /// The members are frames, as for a call that is followed, and not objects.
    pub has_frames: bool,
    /// Its `count`, `for_each` or `enabled`.
    pub repetition: Option<TraceId>,
    /// Stands for its keys when they are unknown. The one member is then a typical one.
    pub extent: Option<Value>,
    /// Whether the state has an instance that it no longer has.
    pub shrinks: Difference,
}

/// Why one version has no object at a place.
pub(crate) enum Absence<'w, 'a> {
    /// The block at this depth is not declared.
    Block(usize),
    /// The block at this depth is declared, and does not surely have the key.
    Key(usize, Node<'a>, &'w Group),
    /// A call leads to a module that is on disk in only one of the versions.
    Hidden(usize, Node<'a>),
}

impl<'a> World<'a> {
    pub(super) fn expand(&mut self, context: &Context, node: Node<'a>) -> Group {
        let (mut group, instances) = self.instances(context, node);
        let frame = &self.frames[context.frame];
        let (module, outer) = (frame.place.clone(), frame.extent);
        let extent = group.extent.as_ref().map_or(outer, |own| Some(fingerprint((outer, own.fingerprint()))));
        let (is_single, cost) = (instances.len() == 1, self.cost_of(context, node));
        let callee = node.callee().filter(|_| cost <= self.room);
        self.is_cut_short |= callee.is_none() && node.callee().is_some();
        group.has_frames = callee.is_some();
        for (key, binding) in instances {
            let context = Context { frame: context.frame, bindings: Vec::from_iter(binding) };
            let place = module.child(node.decl.address(), key.clone());
            self.room = self.room.saturating_sub(cost);
            let member = match callee {
                Some(instance) => {
                    self.frames.push(Frame { instance, place, caller: Some(context), extent });
                    self.frames.len() - 1
                }
                None => self.add_object(&context, node, place, extent),
            };
            group.members.insert(key, member);
            // The first instance has asked for all that the block refers to, unless its key picks among modules.
            if !is_single && group.members.len() == 1 && !self.needs.is_empty() {
                break;
            }
        }
        if let Some(state) = &self.state {
            group.shrinks = state.shrinks(module.child(node.decl.address(), Key::None), &group);
        }
        group
    }

    /// What one instance takes of the room: the segments of its address, and for a call all that it declares.
    fn cost_of(&self, context: &Context, node: Node<'a>) -> usize {
        let declared = node.callee().map_or(0, |callee| callee.module.decls().size_hint().0);
        (self.frames[context.frame].place.0.len() + INSTANCE_COST) * (1 + declared / DECLARATIONS_PER_COST)
    }

    fn instances(&mut self, context: &Context, node: Node<'a>) -> (Group, Vec<(Key, Option<Binding>)>) {
        let repetition = node.decl.repetition();
        let Some(attr) = repetition.attr().or_else(|| node.decl.lifecycle().attr("enabled")) else {
            return (Group::default(), vec![(Key::None, None)]);
        };
        let trace = self.trace(context, node, attr);
        let (value, collection) = (trace.value.clone(), self.keep(trace));
        let name = if matches!(repetition, Repetition::Count(_)) { "count" } else { "each" };
        let bind = |key, value| repetition.attr().map(|_| Binding { name: name.into(), key, value, collection });
        let mut group = Group { repetition: Some(collection), ..Group::default() };
        let most = (self.room / self.cost_of(context, node)).max(1);
        if let Some(known) = known_instances(repetition, &value, most) {
            return (group, known.into_iter().map(|(key, value)| (key.clone(), bind(key.to_value(), value))).collect());
        }
        self.is_cut_short |= value.to_index().unwrap_or_else(|_| value.elements().count()) > most;
        let extent = if matches!(repetition, Repetition::ForEach(_)) { value.extent() } else { value.clone() };
        if extent.pending() == Pending::Yes && self.needs.is_empty() {
            let key = attr.name();
            self.notes.insert(format!("The plan will fail: `{key}` of `{node}` is known only after apply."));
        }
        group.extent = Some(extent);
        // An instance that stays keeps its key, whatever becomes of the others.
        let key = Value::opaque("instance key");
        let element = if value.is_unknown() { value.typical_entry(0).1 } else { value.get(&key).unwrap_or(value) };
        (group, vec![(if repetition.attr().is_some() { Key::Unknown } else { Key::None }, bind(key, element))])
    }

    /// The value of a reference to the block itself.
    pub(super) fn whole(&mut self, frame: FrameId, node: Node<'a>) -> Trace<'a> {
        let Some(group) = self.need_group(frame, node) else { return Trace::plain(node, Value::missing()) };
        let mut trace = Trace::plain(node, Value::Null);
        if let Some(repetition) = group.repetition {
            let keys = group.extent.clone().unwrap_or_else(|| Value::opaque(Vec::from_iter(group.members.keys())));
            trace.reads.push(Read::whole(0, Source::Trace(repetition), keys));
        }
        let mut values = Vec::new();
        for (key, &member) in &group.members {
            values.push(match group.has_frames {
                true => self.outputs(member, key, &mut trace.reads),
                false => {
                    let value = self.objects[member].value().clone();
                    trace.reads.push(Read::whole(fingerprint(key), Source::Object(member), value.clone()));
                    value
                }
            });
        }
        trace.value = match (node.decl.repetition(), group.extent.clone()) {
            (Repetition::Single, None) => values.pop().unwrap_or(Value::Null),
            (Repetition::Single, Some(enabled)) => Value::either(enabled, values.swap_remove(0), Value::Null),
            (_, Some(extent)) => Value::each(extent, values.swap_remove(0)),
            (Repetition::Count(_), None) => Value::tuple(values),
            (Repetition::ForEach(_), None) => Value::object(
                group.members.keys().filter_map(|key| key.to_value().to_text().ok()).zip(values).collect(),
            ),
        };
        trace
    }

    fn outputs(&mut self, frame: FrameId, key: &Key, reads: &mut Vec<Read>) -> Value {
        let (instance, mut fields) = (self.frames[frame].instance, Fields::new());
        for output in instance.module.decls_of(Kind::Output) {
            let Some(trace) = self.need_value(frame, instance.node(output)) else { continue };
            let (name, value) = (&output.address().name, &self.traces[trace].value);
            reads.push(Read::whole(fingerprint((key, name)), Source::Trace(trace), value.clone()));
            fields.insert(name.clone(), value.clone());
        }
        Value::object(fields)
    }

    /// The instances of each block along a place, for as long as it has the key.
    pub(crate) fn groups_along(&self, place: &InstanceAddress) -> Vec<(Node<'a>, &Group)> {
        let (mut groups, mut frame) = (Vec::new(), (!self.frames.is_empty()).then_some(0));
        for segment in &place.0 {
            let Some((at, node)) = frame.and_then(|at| Some((at, self.frames[at].instance.find(&segment.address)?)))
            else {
                break;
            };
            let Some(Done::Group(group)) = self.done.get(&Task { frame: at, decl: node.decl.id, whole: false }) else {
                break;
            };
            groups.push((node, &**group));
            frame = group.members.get(&segment.key).copied().filter(|_| group.has_frames);
        }
        groups
    }

    /// For a place at which this version has no object, or one whose keys are unknown.
    pub(crate) fn absence(&self, place: &InstanceAddress) -> Absence<'_, 'a> {
        let groups = self.groups_along(place);
        let Some(&(node, group)) = groups.last() else { return Absence::Block(0) };
        let (depth, is_last) = (groups.len() - 1, groups.len() == place.0.len());
        if !group.members.contains_key(&place.0[depth].key) {
            Absence::Key(depth, node, group)
        } else if is_last == group.has_frames {
            Absence::Hidden(depth, node)
        } else if is_last {
            let unknown = groups.iter().enumerate().find(|(_, (_, group))| group.extent.is_some());
            unknown.map_or(Absence::Hidden(depth, node), |(depth, &(node, group))| Absence::Key(depth, node, group))
        } else {
            Absence::Block(groups.len())
        }
    }
}

impl Absence<'_, '_> {
    pub fn depth(&self) -> usize {
        let (Self::Block(depth) | Self::Key(depth, ..) | Self::Hidden(depth, _)) = *self;
        depth
    }

    /// Whether the object at `place` is really missing from that version.
    pub fn certainty(&self, place: &InstanceAddress, moves: &Moves<'_>) -> Difference {
        match *self {
            Self::Key(depth, node, group)
                if moves.may_keep_call(node.decl.address(), &place.0[depth].key, &group.members) =>
            {
                Difference::Possible
            }
            Self::Block(_) | Self::Key(_, _, Group { extent: None, .. }) => Difference::Certain,
            _ => Difference::Possible,
        }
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
