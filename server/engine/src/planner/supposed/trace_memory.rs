//! The limits of a trace, and the answers that it keeps.

use std::cell::{Cell, RefCell};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::inputs::{Inputs, Key};
use super::trace::{Focus, Tracer};
use crate::graph::{Graph, Instance, Node, Vertex};

const MAX_DEPTH: usize = 192;
/// The expressions that one question may visit.
const MAX_STEPS: usize = 1 << 16;

/// A declaration, and the part of its value.
type Question = (Vertex, Box<[Key]>, Focus);

/// An answer with what it took. Each reuse is charged the same, so whether a question passes a limit never depends on
/// which questions came before it.
struct Known {
    inputs: Inputs,
    steps: usize,
    depth: usize,
    /// The [`bit`] of each module whose outputs it read.
    entered: u64,
}

/// What the callers of a module pass to its variables. Most of the work for a keystroke in that module lies there.
type Passed = Mutex<FxHashMap<Question, Known>>;

#[derive(Default)]
pub(super) struct Memory {
    known: RefCell<FxHashMap<(*const Graph, Question), Known>>,
    depth: Cell<usize>,
    deepest: Cell<usize>,
    steps: Cell<usize>,
    entered: Cell<u64>,
}

fn bit(instance: Instance<'_>) -> u64 {
    1 << (instance.module_number() % u64::BITS)
}

impl Memory {
    /// Notes that the present question reads the outputs of a call.
    pub fn enter(&self, callee: Instance<'_>) {
        self.entered.update(|entered| entered | bit(callee));
    }

    /// Counts work towards the limits of the present question, and says whether it is still within them.
    fn charge(&self, steps: usize, depth: usize) -> bool {
        self.deepest.set(self.deepest.get().max(self.depth.get() + depth));
        self.steps.set(if self.deepest.get() > MAX_DEPTH { MAX_STEPS } else { self.steps.get() + steps });
        self.steps.get() < MAX_STEPS
    }

    fn reuse(&self, known: &Known) -> Inputs {
        self.charge(known.steps, known.depth);
        self.entered.update(|entered| entered | known.entered);
        known.inputs.clone()
    }

    /// Nothing if a limit cut it short.
    fn measure(&self, find: impl FnOnce() -> Inputs) -> Option<Known> {
        let (start, deepest, outer) = (self.steps.get(), self.deepest.replace(self.depth.get()), self.entered.take());
        let (inputs, entered) = (find(), self.entered.get());
        let known = self.charge(0, 0).then(|| Known {
            inputs,
            steps: self.steps.get() - start,
            depth: self.deepest.get() - self.depth.get(),
            entered,
        });
        self.deepest.update(|own| own.max(deepest));
        self.entered.set(entered | outer);
        known
    }
}

impl Tracer {
    /// Runs one step of a search. A search that goes too deep, as in a cycle, or on for too long finds nothing.
    pub(super) fn bounded(&self, step: impl FnOnce() -> Inputs) -> Inputs {
        let memory = &self.memory;
        if memory.depth.get() == 0 {
            memory.steps.set(0);
            memory.deepest.set(0);
        }
        if !memory.charge(1, 1) {
            return Inputs::cut_short();
        }
        memory.depth.update(|depth| depth + 1);
        let found = step();
        memory.depth.update(|depth| depth - 1);
        if memory.charge(0, 0) { found } else { Inputs::cut_short() }
    }

    /// Keeps the answer for one part of a declaration.
    pub(super) fn remembered(&self, node: Node<'_>, path: &[Key], find: impl FnOnce() -> Inputs) -> Inputs {
        self.bounded(|| {
            let memory = &self.memory;
            let key = (std::ptr::from_ref(node.instance.graph), (node.vertex(), path.into(), self.focus));
            if let Some(known) = memory.known.borrow().get(&key) {
                return memory.reuse(known);
            }
            let Some(known) = memory.measure(find) else { return Inputs::cut_short() };
            memory.known.borrow_mut().entry(key).or_insert(known).inputs.clone()
        })
    }

    /// The same for what a caller passes to a variable. The graph keeps that, unless it reads the variable's module.
    pub(super) fn passed(&self, variable: Node<'_>, path: &[Key], find: impl FnOnce() -> Inputs) -> Inputs {
        let (kept, key) = (variable.instance.surroundings::<Passed>(), (variable.vertex(), path.into(), self.focus));
        let lock = || kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().get(&key) {
            return self.memory.reuse(known);
        }
        match self.memory.measure(find) {
            Some(known) if known.entered & bit(variable.instance) != 0 => known.inputs,
            Some(known) => lock().entry(key).or_insert(known).inputs.clone(),
            None => Inputs::cut_short(),
        }
    }
}
