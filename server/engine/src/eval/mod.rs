//! Expressions to values, as Terraform computes them, within fixed bounds of steps, depth and size.

mod access;
mod compare;
mod convert;
mod decimal;
mod evaluator;
mod functions;
mod memo;
mod number;
mod operators;
mod sets;
mod split;
#[cfg(test)]
mod tests;
mod types;
mod unify;
mod unknown;
mod value;

pub(crate) use compare::Difference;
pub(crate) use functions::{decode_yaml, encode_bytes};
pub(crate) use memo::Memo;
pub(crate) use number::Number;
pub(crate) use types::Type;
pub(crate) use unknown::{Pending, Shape, fingerprint};
pub(crate) use value::{Fields, MappingKind, SequenceKind, Value};

use crate::syntax::Span;
use crate::syntax::expr::Expr;
use evaluator::Evaluator;

/// The most steps that one expression may take.
const MAX_STEPS: usize = 2_000_000;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    /// The real tools fail too. This is the only error that `try` and `can` catch.
    Invalid,
    /// The scope refused this reference.
    Reference(Span),
    /// The scope refused this call.
    Call(Span),
    /// Not parsed, or over budget.
    Undecided,
}

/// A name that the expression does not bind itself, with the steps that follow it up to the first splat.
pub(crate) struct Lookup<'a> {
    pub root: &'a str,
    /// An attribute is given as a string.
    pub steps: &'a [Value],
    pub span: Span,
    /// False in the other branch of a decided conditional, which is evaluated for its type alone.
    pub taken: bool,
}

impl Lookup<'_> {
    pub(crate) fn name(&self, step: usize) -> Option<&str> {
        self.steps.get(step)?.as_str()
    }
}

/// Gives names their values. A scope that evaluates further expressions bounds that recursion itself.
pub(crate) trait Scope {
    /// The value, and how many of the steps it took to name it: one for `local.a.b`.
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error>;

    fn allows_calls(&self) -> bool {
        true
    }

    /// Answers a call ahead of the built-in functions. One that nobody answers gives an opaque value.
    fn call(&mut self, _name: &str, _arguments: &[Value]) -> Option<Result<Value, Error>> {
        None
    }

    /// A budget of steps that all expressions evaluated in this scope share.
    fn steps_left(&mut self) -> Option<&mut usize> {
        None
    }

    /// For a scope in which the same expressions are evaluated many times.
    fn memo(&mut self) -> Option<&mut Memo> {
        None
    }

    /// Hears that a limit of size, nesting or steps left the result less known than the source makes it.
    fn reached_limit(&mut self) {}
}

pub(crate) fn evaluate(expr: &Expr, scope: &mut dyn Scope) -> Result<Value, Error> {
    let allowed = scope.steps_left().map_or(MAX_STEPS, |left| MAX_STEPS.min(*left));
    let mut evaluator = Evaluator::new(scope, allowed);
    let value = evaluator.value(expr);
    let spent = allowed - evaluator.steps_left;
    if evaluator.has_overflowed || evaluator.steps_left == 0 {
        scope.reached_limit();
    }
    if let Some(left) = scope.steps_left() {
        *left = left.saturating_sub(spent);
    }
    value
}

/// One of the built-in functions.
pub(crate) fn call(name: &str, arguments: &[Value]) -> Result<Value, Error> {
    functions::call(name, arguments, &mut { MAX_STEPS })
}

struct NoScope;

impl Scope for NoScope {
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        Err(Error::Reference(lookup.span))
    }

    fn allows_calls(&self) -> bool {
        false
    }
}

/// Evaluates without references or functions, as the real tools read flags, defaults and `.tfvars` files.
pub(crate) fn constant(expr: &Expr) -> Result<Value, Error> {
    evaluate(expr, &mut NoScope)
}

/// Why an expression is not a constant bool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NotConstant {
    Reference(Span),
    Call(Span),
    NotBool,
    /// Not parsed, or over budget.
    Undecided,
}

/// Reads a flag such as `create_before_destroy`.
pub(crate) fn constant_bool(expr: &Expr) -> Result<bool, NotConstant> {
    match constant(expr) {
        Ok(Value::Unknown(_)) | Err(Error::Undecided) => Err(NotConstant::Undecided),
        Ok(value) => value.to_bool().map_err(|_| NotConstant::NotBool),
        Err(Error::Reference(span)) => Err(NotConstant::Reference(span)),
        Err(Error::Call(span)) => Err(NotConstant::Call(span)),
        Err(Error::Invalid) => Err(NotConstant::NotBool),
    }
}
