//! Data sources: what identifies their results, and when reading them has to wait for the apply.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FrameId, Object, World};
use crate::eval::{Difference, Value, fingerprint};
use crate::graph::{Instance, Node, Vertex};
use crate::model::{DeclId, Kind};
use crate::planner::explain::{Chain, prefixed};
use crate::planner::trace::{Read, Source, Trace};
use crate::syntax::{Item, Reference};

/// The arguments through which data sources read a file, or all the files of a folder.
const FILE_ARGUMENTS: [&str; 2] = ["filename", "source_file"];
const FOLDER_ARGUMENT: &str = "source_dir";

/// The surest pending change among some resources, and why it comes about.
type Awaited = (Difference, Vec<Chain>);

#[derive(Default)]
pub(super) struct Cache {
    /// By the vertex whose dependencies were all searched.
    behind: FxHashMap<Vertex, Awaited>,
    blocks: FxHashMap<(FrameId, DeclId), Awaited>,
}

fn surest(left: Awaited, right: Awaited) -> Awaited {
    if right.0 > left.0 { right } else { left }
}

impl<'a> World<'a> {
    /// The same question is taken to get the same answer, whatever the block is called.
    pub(super) fn read_data(&mut self, frame: FrameId, object: &mut Object<'a>) {
        let files = self.files_behind(object);
        object.identity = fingerprint((&object.node.decl.address().type_name, object.config.fingerprint(), files));
        if self.state.is_none() || self.is_spared(object.node) {
            return;
        }
        let (waits, chains) = self.awaited_by(frame, object.node);
        let unknown = Difference::from(object.config.pending());
        object.outcome.create = waits.max(unknown);
        if waits > unknown {
            let verb = if waits == Difference::Certain { "is" } else { "may be" };
            let message =
                format!("`{}` {verb} read only during the apply, after what it depends on has changed", object.place);
            object.outcome.chains = prefixed(message, object.node.decl.location(), chains);
        }
    }

    fn files_behind(&mut self, object: &mut Object<'a>) -> Vec<u64> {
        let mut digests = Vec::new();
        for name in FILE_ARGUMENTS.into_iter().chain([FOLDER_ARGUMENT]) {
            let Ok(Value::String(path)) = object.config.get(&Value::string(name)) else { continue };
            let value = match name {
                _ if path.is_empty() => continue,
                FOLDER_ARGUMENT => self.digest_files(&path, "**"),
                _ => self.read_file("filesha1", &path).unwrap_or(Value::Null),
            };
            digests.push(value.fingerprint());
            let read = Read { span: None, name: 0, source: Source::File(path), path: Vec::new(), value: value.clone() };
            let trace = self.keep(Trace { reads: vec![read], ..Trace::plain(object.node, value) });
            object.written.push((name.into(), trace));
        }
        digests
    }

    /// It waits for the resources that it names directly, for its `depends_on` and that of the calls around it, and,
    /// if it has conditions, for all that it depends on.
    fn awaited_by(&mut self, frame: FrameId, node: Node<'a>) -> Awaited {
        let mut awaited = Awaited::default();
        let mut references: Vec<(FrameId, Reference<'a>, bool)> = Vec::new();
        for item in node.decl.items() {
            item.each_reference(&mut |reference| references.push((frame, reference, item.name() == "depends_on")));
        }
        let mut inner = frame;
        while let (Some(caller), Some(call)) = (&self.frames[inner].caller, self.frames[inner].instance.caller()) {
            let depends_on = call.decl.attr("depends_on").map(Item::Attr);
            depends_on
                .into_iter()
                .for_each(|it| it.each_reference(&mut |reference| references.push((caller.frame, reference, true))));
            inner = caller.frame;
        }
        for (frame, reference, is_explicit) in references {
            let instance = self.frames[frame].instance;
            let Some(target) = instance.target(reference).and_then(|vertex| instance.graph.node(vertex)) else {
                continue;
            };
            if target.is_resource() {
                awaited = surest(awaited, self.pending_change(frame, target));
            } else if is_explicit && target.decl.kind() != Kind::Data {
                awaited = surest(awaited, self.pending_behind(target));
            }
        }
        if node.decl.lifecycle().conditions().next().is_some() {
            awaited = surest(awaited, self.pending_behind(node));
        }
        awaited
    }

    fn pending_change(&mut self, frame: FrameId, node: Node<'a>) -> Awaited {
        let Some(group) = self.need_group(frame, node) else { return Awaited::default() };
        self.steps_left = self.steps_left.saturating_sub(1);
        if let Some(known) = self.awaited.blocks.get(&(frame, node.decl.id)) {
            return known.clone();
        }
        let weight = |object: &Object<'_>| object.weigh(object.outcome.create.max(object.outcome.change));
        let objects = group.members.values().map(|&member| &self.objects[member]);
        let awaited = match objects.max_by_key(|object| weight(object)).filter(|object| weight(object) >= group.shrinks)
        {
            Some(object) => (weight(object), self.story(object)),
            None => (group.shrinks, prefixed(format!("`{node}` loses an instance"), node.decl.location(), Vec::new())),
        };
        self.awaited.blocks.entry((frame, node.decl.id)).or_insert(awaited).clone()
    }

    fn pending_behind(&mut self, start: Node<'a>) -> Awaited {
        if let Some(known) = self.awaited.behind.get(&start.vertex()) {
            return known.clone();
        }
        let (graph, mut awaited) = (start.instance.graph, Awaited::default());
        let (mut pending, mut seen) = (vec![start.vertex()], FxHashSet::default());
        while let Some(vertex) = pending.pop() {
            if self.steps_left == 0 {
                return (Difference::Possible, Vec::new());
            }
            self.steps_left = self.steps_left.saturating_sub(10);
            graph.each_edge(vertex, &mut |edge| pending.extend(seen.insert(edge.to).then_some(edge.to)));
            let is_managed =
                |node: &Node<'_>| node.is_resource() || (node.decl.kind() == Kind::Call && node.callee().is_none());
            let Some(node) = graph.node(vertex).filter(is_managed) else { continue };
            for frame in self.frames_of(node.instance) {
                awaited = surest(awaited, self.pending_change(frame, node));
            }
        }
        if self.needs.is_empty() {
            self.awaited.behind.insert(start.vertex(), awaited.clone());
        }
        awaited
    }

    fn frames_of(&mut self, instance: Instance<'a>) -> Vec<FrameId> {
        let Some(call) = instance.caller() else { return vec![0] };
        let groups: Vec<_> =
            self.frames_of(call.instance).into_iter().filter_map(|at| self.need_group(at, call)).collect();
        groups.iter().filter(|group| group.has_frames).flat_map(|group| group.members.values().copied()).collect()
    }
}
