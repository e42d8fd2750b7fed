//! The values that follow from the text alone: literals, locals and, if asked, variables.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::eval::{Error, Lookup, Scope, Type, Value, constant, evaluate};
use crate::graph::{Graph, Instance, Node, Vertex};
use crate::model::{Address, Kind};
use crate::syntax::expr::Expr;

/// A value that lies behind more locals and variables than this is unknown.
const MAX_DEPTH: usize = 16;
/// The steps that one question may take, with all that it leads to.
const MAX_STEPS: usize = 20_000;

/// Which variables have a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Given {
    Nothing,
    /// Those of a called module, which nobody but its caller can set. The result is certain for that call.
    Callers,
    /// Also the root module's defaults, which a run may replace.
    Defaults,
}

#[derive(Default)]
pub(crate) struct Values {
    known: RefCell<FxHashMap<(*const Graph, Vertex, Given), Value>>,
    asked: Cell<u64>,
}

struct Reader<'v, 'a> {
    values: &'v Values,
    instance: Instance<'a>,
    given: Given,
    depth: usize,
    steps: &'v mut usize,
}

impl Values {
    /// Unknown if it cannot be told, or if the expression is at fault.
    pub fn of(&self, instance: Instance<'_>, expr: &Expr, given: Given) -> Value {
        Reader { values: self, instance, given, depth: 0, steps: &mut { MAX_STEPS } }.value(expr)
    }

    /// Unlike every other, since equal unknowns compare as equal.
    fn unknown(&self) -> Value {
        Value::opaque(self.asked.replace(self.asked.get() + 1))
    }
}

impl<'a> Reader<'_, 'a> {
    fn value(&mut self, expr: &Expr) -> Value {
        evaluate(expr, self).unwrap_or_else(|_| self.values.unknown())
    }

    fn nested(&mut self, instance: Instance<'a>, expr: &Expr) -> Value {
        Reader { instance, depth: self.depth + 1, steps: self.steps, ..*self }.value(expr)
    }

    fn declared(&mut self, node: Node<'a>) -> Value {
        let key = (std::ptr::from_ref(node.instance.graph), node.vertex(), self.given);
        if let Some(known) = self.values.known.borrow().get(&key) {
            return known.clone();
        }
        // The placeholder ends a cycle of locals.
        self.values.known.borrow_mut().insert(key, self.values.unknown());
        let value = match node.decl.kind() {
            Kind::Local => node.decl.value().map(|value| self.nested(node.instance, value.expr())),
            _ => self.variable(node),
        };
        let value = value.unwrap_or_else(|| self.values.unknown());
        self.values.known.borrow_mut().insert(key, value.clone());
        value
    }

    fn variable(&mut self, node: Node<'a>) -> Option<Value> {
        let caller = node.instance.caller();
        let has_value = self.given == Given::Defaults || (self.given == Given::Callers && caller.is_some());
        if !has_value || !node.decl.is_intact() || caller.is_some_and(|call| !call.decl.is_intact()) {
            return None;
        }
        let setting = |name| constant(node.decl.attr(name)?.expr()).ok();
        let passed = node.argument().map(|(caller, argument)| self.nested(caller, argument.expr()));
        let takes_null = setting("nullable").is_none_or(|nullable| nullable.to_bool() != Ok(false));
        let value = passed.filter(|value| takes_null || !value.is_null()).or_else(|| setting("default"))?;
        match node.decl.attr("type") {
            Some(constraint) => value.convert(&Type::from_constraint(constraint.expr())).ok(),
            None => Some(value),
        }
    }
}

impl Scope for Reader<'_, '_> {
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        let kind = match lookup.root {
            "local" => Kind::Local,
            "var" => Kind::Variable,
            _ => return Ok((self.values.unknown(), lookup.steps.len())),
        };
        let node = lookup.name(0).and_then(|name| self.instance.find(&Address::untyped(kind, name)));
        Ok(match node.filter(|_| self.depth < MAX_DEPTH) {
            Some(node) => (self.declared(node), 1),
            None => (self.values.unknown(), lookup.steps.len()),
        })
    }

    fn steps_left(&mut self) -> Option<&mut usize> {
        Some(self.steps)
    }
}
