//! The values that rules ask about while the user types: those that follow from literals, locals and variables.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::evaluation::{Context, ModuleInstance};
use super::{Evaluation, NoFiles};
use crate::eval::{Value, evaluate};
use crate::graph::{Graph, Instance, Node, Vertex};
use crate::model::{InstanceAddress, Kind};
use crate::syntax::expr::Expr;

/// For each local or variable by itself, so that its value does not depend on which question came first.
pub(super) const MAX_STEPS: usize = 20_000;

/// Which variables have a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Given {
    Nothing,
    /// Those of a called module, which nobody but its caller can set. The result is certain for that call.
    Callers,
    /// Also those of the root module: the deployment's inputs, else the defaults. A run may override both.
    Defaults,
}

#[derive(Default)]
pub(crate) struct Values {
    known: RefCell<FxHashMap<(*const Graph, Vertex, Given), Value>>,
    unknowns: Cell<u64>,
    /// The root variables that some answer rests on. `None` stands for the workspace.
    pub inputs_read: RefCell<BTreeSet<Option<SmolStr>>>,
}

impl Values {
    /// In any instance of a module call. Unknown if it cannot be told, or if the expression is at fault.
    pub fn of(&self, instance: Instance<'_>, expr: &Expr, given: Given) -> Value {
        let mut values = Evaluation::new(None, &NoFiles);
        values.known = Some((self, given));
        let mut calls: Vec<_> = [instance].into_iter().chain(instance.callers().map(|call| call.instance)).collect();
        let mut caller = None;
        while let Some(instance) = calls.pop() {
            values.modules.push(ModuleInstance { instance, place: InstanceAddress::default(), caller, extent: None });
            caller = Some(Context { module: values.modules.len() - 1, bindings: Vec::new() });
        }
        let value = caller.and_then(|context| {
            values.settled(|values| {
                values.steps_left = MAX_STEPS;
                evaluate(expr, &mut values.reader(&context)).ok()
            })
        });
        value.unwrap_or_else(|| self.unknown())
    }

    /// Unlike every other, since equal unknowns compare as equal.
    fn unknown(&self) -> Value {
        Value::opaque(self.unknowns.replace(self.unknowns.get() + 1))
    }

    pub(super) fn may_read_input(&self, variable: Option<&SmolStr>, given: Given) -> bool {
        self.inputs_read.borrow_mut().extend((given == Given::Defaults).then(|| variable.cloned()));
        given == Given::Defaults
    }

    /// Answers a reference, unless it names a local or a variable that has yet to be evaluated.
    pub(super) fn shortcut(&self, named: Option<(Node<'_>, usize)>, given: Given) -> Option<(Value, usize)> {
        let has_value = |&(node, _): &(Node<'_>, usize)| match (node.decl.kind(), node.instance.caller()) {
            (Kind::Variable, _) if given == Given::Nothing || !node.decl.is_intact() => false,
            (Kind::Variable, Some(call)) => call.decl.is_intact(),
            (Kind::Variable, None) => self.may_read_input(Some(&node.decl.address().name), given),
            (kind, _) => kind == Kind::Local,
        };
        // Each step beyond the name may fail, which `can` and `try` must see.
        let unknown = || Some((self.unknown(), named.map_or(0, |(_, used)| used)));
        let Some((node, used)) = named.filter(has_value) else { return unknown() };
        Some((self.known.borrow().get(&(std::ptr::from_ref(node.instance.graph), node.vertex(), given))?.clone(), used))
    }

    pub(super) fn remember(&self, node: Node<'_>, given: Given, value: &Value) {
        self.known.borrow_mut().insert((node.instance.graph, node.vertex(), given), value.clone());
    }
}
