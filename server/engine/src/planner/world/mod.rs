//! One version of a root module, evaluated: its module instances, their values and their objects.
//!
//! Evaluation is on demand and without recursion. A task that meets a value which is not there yet notes it, goes on
//! with a placeholder, and is run again when all that it asked for is done.

mod body;
mod deferral;
mod expansion;
mod files;
mod plan;
mod reader;
mod variables;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

pub(super) use self::expansion::{Absence, Group};
pub(super) use self::plan::State;
pub(crate) use self::variables::json_inputs;
use super::explain::{Chain, Memo};
use super::reach::Spared;
use super::trace::{ObjectId, Trace, TraceId};
use super::{Snapshot, attributes};
use crate::eval::{Difference, Pending, Value};
use crate::graph::{Graph, Instance, Node};
use crate::model::{DeclId, InstanceAddress, Kind};
use crate::providers::ResourceType;
use crate::syntax::Location;

/// For all the expressions of one version together.
const MAX_STEPS: usize = 40_000_000;
/// For all its instances together: 100,000 in the root module. Past it, the instances of a block are treated as one,
/// like those of an unknown `count`, and a module like one that is not on disk.
const ROOM: usize = 800_000;

pub(super) type FrameId = usize;

/// One instance of a module.
pub(super) struct Frame<'a> {
    pub instance: Instance<'a>,
    pub place: InstanceAddress,
    /// Where the call's arguments are evaluated.
    caller: Option<Context>,
    /// Identifies the unknown `count` or `for_each` of an enclosing call.
    extent: Option<u64>,
}

/// What `each`, `count` or the iterator of a `dynamic` block stands for.
#[derive(Clone)]
struct Binding {
    name: SmolStr,
    key: Value,
    value: Value,
    collection: TraceId,
}

#[derive(Clone)]
struct Context {
    frame: FrameId,
    bindings: Vec<Binding>,
}

/// One instance of a resource or a data source, or of a call whose module is not on disk.
pub(super) struct Object<'a> {
    pub node: Node<'a>,
    pub place: InstanceAddress,
    /// Present if there may be any number of it, and the same in both versions if that number is.
    pub extent: Option<u64>,
    /// Its arguments, after `ignore_changes`.
    pub config: Value,
    /// Every argument as it is written, by dotted path.
    pub written: Vec<(SmolStr, TraceId)>,
    /// Tells its computed attributes from those of other objects.
    pub identity: u64,
    pub outcome: Outcome,
    value: OnceCell<Value>,
}

/// What the plan does to an object. In the old version, nothing.
#[derive(Default)]
pub(super) struct Outcome {
    /// The same object in the old version.
    pub prior: Option<ObjectId>,
    /// For a data source: it is read only during the apply.
    pub create: Difference,
    pub replace: Difference,
    /// Any change at all to an existing object, so at least `replace`.
    pub change: Difference,
    /// The arguments that differ, by dotted path.
    pub altered: Vec<(String, Difference)>,
    pub chains: Vec<Chain>,
}

impl<'a> Object<'a> {
    pub fn kind(&self) -> Kind {
        self.node.decl.kind()
    }

    pub fn is_managed(&self) -> bool {
        matches!(self.kind(), Kind::Resource | Kind::Call)
    }

    pub fn facts(&self) -> Option<&'a ResourceType> {
        self.node.decl.facts().resource
    }

    /// What an expression that refers to it gets.
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| attributes::of(self))
    }

    /// Whether its computed attributes are known only after apply.
    pub fn renewal(&self) -> Pending {
        self.outcome.create.max(self.outcome.replace).into()
    }

    /// A change to an object that may not exist is not certain.
    pub fn weigh(&self, difference: Difference) -> Difference {
        if self.extent.is_some() { difference.min(Difference::Possible) } else { difference }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Task {
    frame: FrameId,
    decl: DeclId,
    /// The value of all its instances together, rather than the instances.
    whole: bool,
}

#[derive(Clone)]
enum Done {
    Value(TraceId),
    Group(Rc<Group>),
}

pub(super) struct World<'a> {
    pub snapshot: Snapshot<'a>,
    pub frames: Vec<Frame<'a>>,
    pub traces: Vec<Trace<'a>>,
    pub objects: Vec<Object<'a>>,
    pub notes: BTreeSet<String>,
    /// Only the new version has one.
    pub state: Option<State<'a>>,
    pub explained: RefCell<Memo>,
    done: FxHashMap<Task, Done>,
    /// Tasks that wait for others. One of these is asked for only in a cycle.
    started: FxHashSet<Task>,
    /// What the running task has asked for in vain.
    needs: Vec<Task>,
    steps_left: usize,
    room: usize,
    is_cut_short: bool,
    inputs: variables::Inputs<'a>,
    files: files::Cache,
    awaited: deferral::Cache,
    /// For each trigger on all the instances of a block, the one that most surely fires it.
    firings: FxHashMap<(FrameId, Location), Option<(Difference, ObjectId)>>,
    /// These are the same in both versions, and are evaluated only for their readers.
    spared: Rc<Spared>,
}

impl<'a> World<'a> {
    /// The version that stands for the state. A root that is new has no graph, and so no objects.
    pub fn applied(snapshot: Snapshot<'a>, graph: Option<&'a Graph>) -> Self {
        Self::new(snapshot, graph, None)
    }

    pub fn planned(snapshot: Snapshot<'a>, graph: &'a Graph, old: Rc<World<'a>>) -> Self {
        Self::new(snapshot, Some(graph), Some(State::new(old, graph)))
    }

    fn new(snapshot: Snapshot<'a>, graph: Option<&'a Graph>, state: Option<State<'a>>) -> Self {
        let root = |graph: &'a Graph| Frame {
            instance: graph.root(),
            place: InstanceAddress::default(),
            caller: None,
            extent: None,
        };
        Self {
            snapshot,
            frames: graph.map(root).into_iter().collect(),
            traces: Vec::new(),
            objects: Vec::new(),
            notes: BTreeSet::new(),
            state,
            explained: RefCell::default(),
            done: FxHashMap::default(),
            started: FxHashSet::default(),
            needs: Vec::new(),
            steps_left: MAX_STEPS,
            room: ROOM,
            is_cut_short: false,
            inputs: variables::Inputs::read(snapshot.var_files),
            files: files::Cache::default(),
            awaited: deferral::Cache::default(),
            firings: FxHashMap::default(),
            spared: Rc::default(),
        }
    }

    /// Evaluates the wanted declarations and all that they need, and expands every call that is followed.
    pub fn evaluate(&mut self, is_wanted: impl Fn(Node<'a>) -> bool) {
        let mut frame = 0;
        while let Some(&Frame { instance, .. }) = self.frames.get(frame) {
            for node in instance.module.decls().map(|decl| instance.node(decl)) {
                if node.callee().is_some()
                    || (is_wanted(node) && !matches!(node.decl.kind(), Kind::Provider | Kind::Action))
                {
                    self.finish(Task { frame, decl: node.decl.id, whole: false });
                }
            }
            frame += 1;
        }
    }

    /// Evaluates all that a plan can act on, but for what the edit spares.
    pub fn evaluate_objects(&mut self, spared: Spared) {
        self.spared = Rc::new(spared);
        let spared = self.spared.clone();
        self.evaluate(|node| {
            matches!(node.decl.kind(), Kind::Resource | Kind::Call) && !spared.contains(&node.vertex())
        });
        if self.steps_left == 0 {
            self.notes
                .insert("Evaluation reached its limit, so some values were compared by their expressions.".into());
        }
        if self.is_cut_short {
            self.notes
                .insert("There are too many instances to follow them all, so some changes may be missing.".into());
        }
    }

    fn is_spared(&self, node: Node<'_>) -> bool {
        self.spared.contains(&node.vertex())
    }

    pub fn root(&self) -> Option<Instance<'a>> {
        self.frames.first().map(|frame| frame.instance)
    }

    fn finish(&mut self, task: Task) {
        let mut stack = vec![task];
        while let Some(&task) = stack.last() {
            if self.done.contains_key(&task) {
                stack.pop();
                continue;
            }
            self.started.insert(task);
            let marks = (self.objects.len(), self.frames.len(), self.room);
            let done = self.attempt(task);
            if self.needs.is_empty() {
                self.done.insert(task, done);
            } else {
                // The traces stay, since explanations are remembered by their numbers.
                self.objects.truncate(marks.0);
                self.frames.truncate(marks.1);
                self.room = marks.2;
                stack.extend(self.needs.drain(..).rev());
            }
        }
    }

    fn attempt(&mut self, task: Task) -> Done {
        let instance = self.frames[task.frame].instance;
        let node = instance.node(instance.module.decl(task.decl));
        let context = Context { frame: task.frame, bindings: Vec::new() };
        let trace = match (node.decl.kind(), node.decl.value()) {
            _ if task.whole => self.whole(task.frame, node),
            (Kind::Variable, _) => self.variable(task.frame, node),
            (Kind::Local | Kind::Output, Some(attr)) => self.trace(&context, node, attr),
            (Kind::Local | Kind::Output, None) => Trace::plain(node, Value::Null),
            _ => return Done::Group(Rc::new(self.expand(&context, node))),
        };
        Done::Value(self.keep(trace))
    }

    fn keep(&mut self, trace: Trace<'a>) -> TraceId {
        self.traces.push(trace);
        self.traces.len() - 1
    }

    fn need(&mut self, task: Task) -> Option<Done> {
        let done = self.done.get(&task).cloned();
        if done.is_none() && !self.started.contains(&task) && self.needs.last() != Some(&task) {
            self.needs.push(task);
        }
        done
    }

    fn need_value(&mut self, frame: FrameId, node: Node<'a>) -> Option<TraceId> {
        let whole = !matches!(node.decl.kind(), Kind::Variable | Kind::Local | Kind::Output);
        match self.need(Task { frame, decl: node.decl.id, whole })? {
            Done::Value(trace) => Some(trace),
            Done::Group(_) => None,
        }
    }

    fn need_group(&mut self, frame: FrameId, node: Node<'a>) -> Option<Rc<Group>> {
        match self.need(Task { frame, decl: node.decl.id, whole: false })? {
            Done::Group(group) => Some(group),
            Done::Value(_) => None,
        }
    }
}

impl<'a> Trace<'a> {
    fn plain(node: Node<'a>, value: Value) -> Self {
        Self { value, node, attr: None, reads: Vec::new(), sensitive: Difference::None }
    }
}
