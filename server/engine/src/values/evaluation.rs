//! One version of a root module, evaluated: its module instances, their values and their objects.
//!
//! Evaluation is on demand and without recursion. A task that meets a value which is not there yet notes it, goes on
//! with a placeholder, and is run again when all that it asked for is done.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Files, Given, Instances, Object, Trace, TraceId, Values, files};
use crate::eval::{Memo, Type, Value};
use crate::graph::{Graph, Instance, Node};
use crate::model::{DeclId, InstanceAddress, Kind, NotAnalysed};
use crate::syntax::Location;

/// For all the expressions of one version together.
const MAX_STEPS: usize = 40_000_000;
/// For all its instances together: 100,000 in the root module. Past it, the instances of a block are treated as one,
/// like those of an unknown `count`, and a module like one that is not on disk.
const ROOM: usize = 800_000;

pub(crate) type ModuleId = usize;

/// One instance of a module.
pub(crate) struct ModuleInstance<'a> {
    pub instance: Instance<'a>,
    pub place: InstanceAddress,
    /// Where the call's arguments are evaluated.
    pub(super) caller: Option<Context>,
    /// Identifies the unknown `count` or `for_each` of an enclosing call.
    pub(super) extent: Option<u64>,
}

impl<'a> ModuleInstance<'a> {
    /// The calling module instance, and its `module` block.
    pub fn caller(&self) -> Option<(ModuleId, Node<'a>)> {
        Some((self.caller.as_ref()?.module, self.instance.caller()?))
    }
}

/// What `each`, `count` or the iterator of a `dynamic` block stands for.
#[derive(Clone)]
pub(super) struct Binding {
    pub(super) name: SmolStr,
    pub(super) key: Value,
    pub(super) value: Value,
    pub(super) collection: TraceId,
}

#[derive(Clone)]
pub(super) struct Context {
    pub(super) module: ModuleId,
    pub(super) bindings: Vec<Binding>,
}

/// Decides what a plan does to each object, before anything reads the object's attributes.
pub(crate) trait Planner<'a> {
    fn decide(&self, values: &mut Evaluation<'a>, module: ModuleId, object: &mut Object<'a>);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Task {
    module: ModuleId,
    decl: DeclId,
    /// The value of all its instances together, rather than the instances.
    whole: bool,
}

#[derive(Clone)]
enum Done {
    Value(TraceId),
    Instances(Rc<Instances>),
}

pub(crate) struct Evaluation<'a> {
    pub modules: Vec<ModuleInstance<'a>>,
    pub traces: Vec<Trace<'a>>,
    pub objects: Vec<Object<'a>>,
    pub notes: BTreeSet<String>,
    pub not_analysed: BTreeSet<NotAnalysed>,
    /// The arguments that are past a limit, and so are compared as a whole.
    pub limited: BTreeSet<Location>,
    pub steps_left: usize,
    pub(super) memo: Memo,
    /// Without one, every object exists as it is configured.
    pub planner: Option<Rc<dyn Planner<'a> + 'a>>,
    /// Set for a question from [`Values`], which follows locals and variables only.
    pub(super) known: Option<(&'a Values, Given)>,
    pub(super) files: files::Cache<'a>,
    /// Unknown values that a type constraint has made, each with that type's spelling. Converting one again would
    /// lose its identity.
    pub(super) converted: FxHashSet<(u64, u64)>,
    pub(super) room: usize,
    pub(super) is_cut_short: bool,
    done: FxHashMap<Task, Done>,
    /// Tasks that wait for others. One of these is asked for only in a cycle.
    started: FxHashSet<Task>,
    /// The tasks whose results the running one lacks.
    needs: Vec<Task>,
}

/// The calls that hold no wanted declaration at any depth. None in a graph that is too large to search.
fn calls_without<'a>(graph: &'a Graph, is_wanted: impl Fn(Node<'a>) -> bool) -> FxHashSet<u32> {
    let mut idle = FxHashSet::default();
    if graph.is_vast() {
        return idle;
    }
    for call in Vec::from_iter(graph.instances().skip(1)).into_iter().rev() {
        let is_needed = |node: Node<'a>| is_wanted(node) || node.callee().is_some_and(|it| !idle.contains(&it.id));
        if !call.module.decls().any(|decl| is_needed(call.node(decl))) {
            idle.insert(call.id);
        }
    }
    idle
}

impl<'a> Evaluation<'a> {
    /// Without a root, it is the empty state of a new deployment.
    pub fn new(root: Option<Instance<'a>>, files: &'a dyn Files) -> Self {
        let module =
            |instance| ModuleInstance { instance, place: InstanceAddress::default(), caller: None, extent: None };
        Self {
            modules: root.map(module).into_iter().collect(),
            traces: Vec::new(),
            objects: Vec::new(),
            notes: BTreeSet::new(),
            not_analysed: BTreeSet::new(),
            limited: BTreeSet::new(),
            steps_left: MAX_STEPS,
            memo: Memo::default(),
            planner: None,
            known: None,
            files: files::Cache::new(files),
            converted: FxHashSet::default(),
            room: ROOM,
            is_cut_short: false,
            done: FxHashMap::default(),
            started: FxHashSet::default(),
            needs: Vec::new(),
        }
    }

    /// Evaluates the wanted declarations and all that they need. A call is expanded only if that takes it.
    pub fn evaluate(&mut self, is_wanted: impl Fn(Node<'a>) -> bool) {
        let (idle, mut module) = (self.root().map(|root| calls_without(root.graph, &is_wanted)).unwrap_or_default(), 0);
        while let Some(&ModuleInstance { instance, .. }) = self.modules.get(module) {
            for node in instance.module.decls().map(|decl| instance.node(decl)) {
                if node.callee().is_some_and(|callee| !idle.contains(&callee.id))
                    || (is_wanted(node) && !matches!(node.decl.kind(), Kind::Provider | Kind::Action))
                {
                    self.finish(Task { module, decl: node.decl.id, whole: false });
                }
            }
            module += 1;
        }

        let limits = [
            (self.steps_left == 0, "evaluation reached its limit, so some values were compared by their expressions"),
            (self.is_cut_short, "there are too many instances to follow them all, so some changes may be missing"),
        ];
        for (_, reason) in limits.into_iter().filter(|(is_reached, _)| *is_reached) {
            let first = self.root().and_then(|root| root.module.files.first());
            self.not_analysed.extend(first.map(|file| NotAnalysed::file(file.path(), reason, NotAnalysed::PLAN)));
        }
    }

    /// Runs `ask` until all the values that it needs are there.
    pub(super) fn settled<T>(&mut self, ask: impl Fn(&mut Self) -> T) -> T {
        loop {
            let answer = ask(self);
            if self.needs.is_empty() {
                return answer;
            }
            std::mem::take(&mut self.needs).into_iter().for_each(|task| self.finish(task));
        }
    }

    /// Whether the running task lacks a value, so that its result will be thrown away.
    pub fn is_waiting(&self) -> bool {
        !self.needs.is_empty()
    }

    /// The instances of a block, if they have been evaluated.
    pub fn instances_of(&self, module: ModuleId, decl: DeclId) -> Option<&Instances> {
        match self.done.get(&Task { module, decl, whole: false })? {
            Done::Instances(instances) => Some(instances),
            Done::Value(_) => None,
        }
    }

    /// The value of a variable, a local value or an output, if it has been evaluated.
    pub fn value_of(&self, module: ModuleId, decl: DeclId) -> Option<TraceId> {
        match self.done.get(&Task { module, decl, whole: false })? {
            Done::Value(trace) => Some(*trace),
            Done::Instances(_) => None,
        }
    }

    /// The arguments of a `provider` block by dotted path. The calls that lead to its module must have been expanded.
    pub fn provider_arguments(&mut self, provider: Node<'a>) -> Vec<(SmolStr, TraceId)> {
        let module = self.modules.iter().position(|module| module.instance.id == provider.instance.id);
        let context = module.map(|module| Context { module, bindings: Vec::new() });
        context.map_or_else(Vec::new, |context| self.settled(|values| values.body(&context, provider).1))
    }

    pub fn root(&self) -> Option<Instance<'a>> {
        self.modules.first().map(|module| module.instance)
    }

    fn finish(&mut self, task: Task) {
        let mut stack = vec![task];
        while let Some(&task) = stack.last() {
            if self.done.contains_key(&task) {
                stack.pop();
                continue;
            }
            self.started.insert(task);
            let marks = (self.objects.len(), self.modules.len(), self.room);
            let done = self.attempt(task);
            if self.needs.is_empty() {
                self.done.insert(task, done);
            } else {
                // The traces stay, since explanations are remembered by their numbers.
                self.objects.truncate(marks.0);
                self.modules.truncate(marks.1);
                self.room = marks.2;
                stack.extend(self.needs.drain(..).rev());
            }
        }
    }

    fn attempt(&mut self, task: Task) -> Done {
        let instance = self.modules[task.module].instance;
        let node = instance.node(instance.module.decl(task.decl));
        let context = Context { module: task.module, bindings: Vec::new() };
        if self.known.is_some() {
            self.steps_left = super::known::MAX_STEPS;
        }
        let trace = match (node.decl.kind(), node.decl.value()) {
            _ if task.whole => self.whole(task.module, node),
            (Kind::Variable, _) => self.variable(task.module, node),
            (Kind::Local | Kind::Output, Some(attr)) => {
                let mut trace = self.trace(&context, node, attr);
                if let Some(ty) = node.decl.attr("type").filter(|_| node.decl.kind() == Kind::Output) {
                    self.steps_left = self.steps_left.saturating_sub(trace.value.size() / 4);
                    trace.value = trace.value.convert(&Type::from_constraint(ty.expr())).unwrap_or(trace.value);
                }
                trace
            }
            (Kind::Local | Kind::Output, None) => Trace::plain(node, Value::Null),
            _ => return Done::Instances(Rc::new(self.expand(&context, node))),
        };
        if let Some((values, given)) = self.known.filter(|_| !self.is_waiting()) {
            values.remember(node, given, &trace.value);
        }
        Done::Value(self.keep(trace))
    }

    pub fn keep(&mut self, trace: Trace<'a>) -> TraceId {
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

    pub fn need_value(&mut self, module: ModuleId, node: Node<'a>) -> Option<TraceId> {
        let whole = !matches!(node.decl.kind(), Kind::Variable | Kind::Local | Kind::Output);
        match self.need(Task { module, decl: node.decl.id, whole })? {
            Done::Value(trace) => Some(trace),
            Done::Instances(_) => None,
        }
    }

    pub fn need_instances(&mut self, module: ModuleId, node: Node<'a>) -> Option<Rc<Instances>> {
        match self.need(Task { module, decl: node.decl.id, whole: false })? {
            Done::Instances(group) => Some(group),
            Done::Value(_) => None,
        }
    }
}
