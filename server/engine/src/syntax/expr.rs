//! The expression of one argument, in a form much smaller than the parser's own tree.

pub(crate) use hcl_edit::expr::BinaryOperator as Operator;
use smol_str::SmolStr;

use super::{Span, Step};

/// Spans count from the start of the argument's value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

/// Trees are a good part of a server's memory, so no variant is larger than a string.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    /// Broken, or beyond what hcl-edit parses. The argument's references still count.
    Unparsed,
    Null,
    Bool(bool),
    /// One of at most fifteen digits, which a float gives back as they were written.
    Number(f64),
    /// Any other number, as it is written.
    LongNumber(SmolStr),
    /// A string without interpolation, unescaped.
    String(SmolStr),
    /// A quoted or heredoc template, with `~` and `<<-` already applied to its literals.
    Template(Vec<Part>),
    Tuple(Vec<Expr>),
    /// A bare key is given as a `String`.
    Object(Vec<(Expr, Expr)>),
    Variable(SmolStr),
    Traversal(Box<Expr>, Box<[Access]>),
    /// The name keeps its namespace, as in `provider::aws::arn_parse`.
    Call {
        name: Box<SmolStr>,
        arguments: Box<[Expr]>,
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

impl Expr {
    pub fn as_str(&self) -> Option<&SmolStr> {
        if let ExprKind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// The elements of a list that is written out.
    pub fn elements(&self) -> Option<&[Self]> {
        if let ExprKind::Tuple(elements) = &self.kind { Some(elements) } else { None }
    }

    /// The value of an object's entry whose key is written out.
    pub fn entry(&self, name: &str) -> Option<&Self> {
        let ExprKind::Object(entries) = &self.kind else { return None };
        entries.iter().rev().find(|(key, _)| key.as_str().is_some_and(|key| key == name)).map(|(_, value)| value)
    }

    /// Looks through parentheses and `"${…}"`, which leave a value as it is.
    pub fn unwrapped(&self) -> &Self {
        match &self.kind {
            ExprKind::Parenthesised(inner) => inner.unwrapped(),
            ExprKind::Template(parts) => match &parts[..] {
                [Part::Interpolation(inner)] => inner.unwrapped(),
                _ => self,
            },
            _ => self,
        }
    }

    /// The name and the steps of a variable, or of a traversal that starts at one.
    pub fn traversal(&self) -> Option<(&SmolStr, &[Access])> {
        match &self.kind {
            ExprKind::Variable(name) => Some((name, &[])),
            ExprKind::Traversal(base, accesses) => match &base.kind {
                ExprKind::Variable(name) => Some((name, accesses)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Like [`Self::traversal`], if every step is written out.
    pub fn path(&self) -> Option<(&SmolStr, Vec<Step>)> {
        let (root, accesses) = self.traversal()?;
        Some((root, accesses.iter().map(Access::step).collect::<Option<_>>()?))
    }

    /// Visits this expression and all that is in it, outside first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    /// Visits the expressions directly inside this one.
    pub fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        match &self.kind {
            ExprKind::Template(parts) => each_in_template(parts, visit),
            ExprKind::Tuple(elements) => elements.iter().for_each(visit),
            ExprKind::Call { arguments, .. } => arguments.iter().for_each(visit),
            ExprKind::Object(entries) => entries.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            ExprKind::Traversal(base, accesses) => {
                visit(base);
                for access in accesses {
                    if let Access::Index(key) = access {
                        visit(key);
                    }
                }
            }
            ExprKind::Parenthesised(inner) | ExprKind::Not(inner) | ExprKind::Negate(inner) => visit(inner),
            ExprKind::Binary(left, _, right) => [&**left, right].into_iter().for_each(visit),
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::For(tree) => {
                [&tree.over.collection, &tree.value].into_iter().chain(&tree.key).chain(&tree.filter).for_each(visit)
            }
            _ => {}
        }
    }
}

fn each_in_template<'a>(parts: &'a [Part], visit: &mut dyn FnMut(&'a Expr)) {
    for part in parts {
        match part {
            Part::Literal(_) => {}
            Part::Interpolation(inner) => visit(inner),
            Part::If(condition, then, otherwise) => {
                visit(condition);
                each_in_template(then, visit);
                each_in_template(otherwise, visit);
            }
            Part::For(over, body) => {
                visit(&over.collection);
                each_in_template(body, visit);
            }
        }
    }
}

impl Access {
    /// The step, if it is written out.
    pub fn step(&self) -> Option<Step> {
        match self {
            Self::Attribute(name) => Some(Step::Attribute(name.clone())),
            Self::Index(Expr { kind: ExprKind::String(key), .. }) => Some(Step::Key(key.clone())),
            Self::Index(Expr { kind: ExprKind::Number(index), .. }) if *index >= 0.0 => {
                Some(Step::Index(*index as u32))
            }
            _ => None,
        }
    }
}
