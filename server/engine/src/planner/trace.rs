//! Values together with what they were computed from, so that a change can be followed back to its edit.

use smol_str::SmolStr;

use crate::eval::{Difference, Value};
use crate::graph::Node;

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
