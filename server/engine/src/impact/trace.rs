//! Values together with what they were computed from, so that a change can be followed back to its edit.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use smol_str::SmolStr;

use crate::eval::{Difference, Value};
use crate::graph::Node;
use crate::syntax::expr::{Access, Expr, ExprKind, Part};
use crate::syntax::{Attr, Span};

pub(super) type TraceId = usize;
pub(super) type ObjectId = usize;

pub(super) struct Trace<'a> {
    pub value: Value,
    /// The declaration that it is, or is an argument of.
    pub node: Node<'a>,
    /// Nothing for a variable without a value, and for all the instances of a block taken together.
    pub attr: Option<Attr<'a>>,
    pub reads: Vec<Read>,
    /// Whether it is marked as sensitive. A mark that comes or goes plans an update.
    pub sensitive: Difference,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Trace(TraceId),
    Object(ObjectId),
    File(SmolStr),
}

pub(super) struct Read {
    /// Within the expression. Reading a file has none.
    pub span: Option<Span>,
    /// The same for the same reference in both versions.
    pub name: u64,
    pub source: Source,
    /// The part of the source that was read, and its value.
    pub path: Vec<Value>,
    pub value: Value,
}

/// A digest of an expression that layout, comments and the order of an object's entries do not move.
pub(crate) fn spelling(attr: Attr<'_>, expr: &Expr) -> u64 {
    let (expr, mut state) = (expr.unwrapped(), DefaultHasher::new());
    discriminant(&expr.kind).hash(&mut state);
    match &expr.kind {
        ExprKind::Unparsed => attr.text_of(expr).split_whitespace().for_each(|word| state.write(word.as_bytes())),
        ExprKind::Bool(value) => value.hash(&mut state),
        ExprKind::Number(number) => number.to_bits().hash(&mut state),
        ExprKind::String(text) | ExprKind::Variable(text) => text.hash(&mut state),
        ExprKind::Template(parts) => hash_parts(parts, &mut state),
        ExprKind::Traversal(_, steps) => hash_steps(steps, &mut state),
        ExprKind::Call { name, expand_last, .. } => (name, expand_last).hash(&mut state),
        ExprKind::Binary(_, operator, _) => operator.hash(&mut state),
        ExprKind::For(it) => (&it.over.key, &it.over.value, it.key.is_some(), it.grouped).hash(&mut state),
        ExprKind::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().map(|(k, v)| (spelling(attr, k), spelling(attr, v))).collect();
            entries.sort_unstable();
            entries.hash(&mut state);
            return state.finish();
        }
        _ => {}
    }
    expr.each_child(&mut |child| spelling(attr, child).hash(&mut state));
    state.finish()
}

fn hash_parts(parts: &[Part], state: &mut DefaultHasher) {
    parts.len().hash(state);
    for part in parts {
        discriminant(part).hash(state);
        match part {
            Part::Literal(text) => text.hash(state),
            Part::Interpolation(_) => {}
            Part::If(_, yes, no) => [yes, no].into_iter().for_each(|parts| hash_parts(parts, state)),
            Part::For(over, body) => {
                (&over.key, &over.value).hash(state);
                hash_parts(body, state);
            }
        }
    }
}

fn hash_steps(steps: &[Access], state: &mut DefaultHasher) {
    for step in steps {
        (discriminant(step), step.step()).hash(state);
        if let Access::AttributeSplat(inner) = step {
            hash_steps(inner, state);
        }
    }
}
