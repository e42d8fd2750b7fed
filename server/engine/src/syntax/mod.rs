//! Text to blocks, arguments, references and expressions.

pub(crate) mod expr;
mod span;

pub use span::Span;
