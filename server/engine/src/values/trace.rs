//! Values together with what they were computed from, so that a change can be followed back to its edit.

use smol_str::SmolStr;

use super::ObjectId;
use crate::eval::{Difference, Value};
use crate::graph::Node;
use crate::syntax::{Attr, Span};

pub(crate) type TraceId = usize;

pub(crate) struct Trace<'a> {
    pub value: Value,
    /// The declaration that it is, or is an argument of.
    pub node: Node<'a>,
    /// Nothing for a variable without a value, and for all the instances of a block taken together.
    pub attr: Option<Attr<'a>>,
    pub reads: Vec<Read>,
    /// Whether it is marked as sensitive. A mark that comes or goes plans an update.
    pub sensitive: Difference,
    /// Some part of it comes from a variable file, another file or a sensitive value.
    pub is_secret: bool,
}

impl<'a> Trace<'a> {
    pub(super) fn plain(node: Node<'a>, value: Value) -> Self {
        Self { value, node, attr: None, reads: Vec::new(), sensitive: Difference::None, is_secret: false }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Trace(TraceId),
    Object(ObjectId),
    /// By its path, unless that may be a secret.
    File(Option<SmolStr>),
}

pub(crate) struct Read {
    /// Within the expression. Reading a file has none.
    pub span: Option<Span>,
    /// The same for the same reference in both versions.
    pub name: u64,
    pub source: Source,
    /// The part of the source that was read, and its value.
    pub path: Vec<Value>,
    pub value: Value,
}
