//! The expression of one argument, in a form much smaller than the parser's own tree.

use smol_str::SmolStr;

use super::Span;

/// Spans count from the start of the argument's value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    /// Broken, or beyond what hcl-edit parses. The argument's references still count.
    Unparsed,
    Null,
    Bool(bool),
    Number(f64),
    /// A string without interpolation, unescaped.
    String(SmolStr),
    /// A quoted or heredoc template, with `~` and `<<-` already applied to its literals.
    Template(Vec<Part>),
    Tuple(Vec<Expr>),
    /// A bare key is given as a `String`.
    Object(Vec<(Expr, Expr)>),
    Variable(SmolStr),
    Traversal(Box<Expr>, Vec<Access>),
    /// The name keeps its namespace, as in `provider::aws::arn_parse`.
    Call {
        name: SmolStr,
        arguments: Vec<Expr>,
        expand_last: bool,
    },
    Parenthesised(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    /// The condition, then the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Access {
    Attribute(SmolStr),
    /// `[key]`, or the older `.0`.
    Index(Expr),
    /// `.*`, which takes in only the attributes and `.0` indexes that directly follow it.
    AttributeSplat(Vec<Access>),
    /// `[*]`, which takes in all the steps after it.
    FullSplat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// `for key, value in collection`, in an expression or a template.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    pub key: Option<SmolStr>,
    pub value: SmolStr,
    pub collection: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct For {
    pub over: Loop,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub grouped: bool,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    Literal(SmolStr),
    Interpolation(Expr),
    If(Expr, Vec<Part>, Vec<Part>),
    For(Box<Loop>, Vec<Part>),
}
