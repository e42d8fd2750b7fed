//! Has hcl-edit parse one value, and turns its tree into an [`Expr`].

use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, TraversalOperator, UnaryOperator};
use hcl_edit::template::{Directive, Element, Template};
use hcl_edit::{Decorated, Ident};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::cursor::Cursor;
use super::expr::{Access, Expr, ExprKind, For, Loop, Part};
use super::json::{self, Json, JsonKind};
use super::plain::plain;
use super::skeleton::Skeleton;
use super::summary::{Form, Strings};
use super::value::ValueScanner;
use super::{Problem, Span, without_mark};

pub(super) fn parse_value(text: &str, form: Form) -> Expr {
    let parsed = match form {
        Form::Native => Some(parse_expression(text)),
        Form::Json(strings) => json::read(text).ok().map(|json| from_json(text, &json, strings)),
        Form::Broken => None,
    };
    parsed.unwrap_or(Expr { span: Span::new(0, text.len()), kind: ExprKind::Unparsed })
}

pub(crate) fn parse_expression(text: &str) -> Expr {
    let kind = plain(text).or_else(|| parse(text, Strings::Expressions, &|span| span));
    Expr { span: Span::new(0, text.len()), kind: kind.unwrap_or(ExprKind::Unparsed) }
}

/// Parses the text of a template file.
pub(crate) fn parse_template(text: &str) -> Expr {
    let kind = parse(without_mark(text), Strings::Templates, &|span| span);
    Expr { span: Span::new(0, text.len()), kind: kind.unwrap_or(ExprKind::Unparsed) }
}

/// Reads JSON as plain data. Nothing if it is not JSON.
pub(crate) fn parse_json(text: &str) -> Option<Expr> {
    match json::read(text) {
        Ok(json) => Some(from_json(text, &json, Strings::Literals)),
        Err(fault) => (fault.problem == Problem::TooDeep).then(|| parse_value(text, Form::Broken)),
    }
}

pub(super) fn number(text: &str) -> ExprKind {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    match text.parse::<f64>() {
        Ok(number) if digits <= f64::DIGITS as usize && (number.is_normal() || !text.contains(['e', 'E'])) => {
            ExprKind::Number(number)
        }
        Ok(_) => ExprKind::LongNumber(text.into()),
        Err(_) => ExprKind::Unparsed,
    }
}

/// `place` turns a span of `text` into one of the argument's value.
pub(super) fn parse(text: &str, strings: Strings, place: &dyn Fn(Span) -> Span) -> Option<ExprKind> {
    let mut scanner = ValueScanner::new(Cursor::new(text, 0));
    scanner.skeleton = Some(Skeleton::new(text));
    let is_fit = scanner.whole(strings) && !scanner.too_complex;
    let (skeleton, literals) = scanner.skeleton.filter(|_| is_fit)?.finish()?;
    let lowering = Lowering { text, skeleton: &skeleton, literals, place };
    Some(match strings {
        Strings::Templates => lowering.string(&hcl_edit::parser::parse_template(&skeleton).ok()?),
        _ => lowering.expr(&hcl_edit::parser::parse_expr(&skeleton).ok()?).kind,
    })
}

fn from_json(text: &str, json: &Json, strings: Strings) -> Expr {
    let kind = match &json.kind {
        JsonKind::Null => ExprKind::Null,
        JsonKind::Bool(value) => ExprKind::Bool(*value),
        JsonKind::Number => number(&text[json.span.range()]),
        JsonKind::String(content) => return from_json_string(text, content, json.span, strings),
        JsonKind::Array(elements) => {
            ExprKind::Tuple(elements.iter().map(|element| from_json(text, element, strings)).collect())
        }
        JsonKind::Object(properties) => {
            let entry = |entry: &json::Property| {
                (from_json_string(text, &entry.key, entry.key_span, strings), from_json(text, &entry.value, strings))
            };
            ExprKind::Object(properties.iter().map(entry).collect())
        }
    };
    Expr { span: json.span, kind }
}

fn from_json_string(text: &str, content: &str, span: Span, strings: Strings) -> Expr {
    let kind = match strings == Strings::Literals || (strings == Strings::Templates && !content.contains('{')) {
        true => Some(ExprKind::String(content.into())),
        false => parse(content, strings, &json::placer(text, span, content)),
    };
    Expr { span, kind: kind.unwrap_or(ExprKind::Unparsed) }
}

struct Lowering<'a> {
    text: &'a str,
    skeleton: &'a str,
    literals: FxHashMap<usize, SmolStr>,
    place: &'a dyn Fn(Span) -> Span,
}

impl Lowering<'_> {
    fn at(&self, range: Option<Range<usize>>, kind: ExprKind) -> Expr {
        Expr { span: (self.place)(range.map_or_else(Span::default, |range| Span::new(range.start, range.end))), kind }
    }

    fn boxed(&self, tree: &Expression) -> Box<Expr> {
        Box::new(self.expr(tree))
    }

    fn expr(&self, tree: &Expression) -> Expr {
        let range = tree.span().unwrap_or_default();
        let kind = match tree {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(_) => self.number(range),
            Expression::String(_) if range.len() == 2 => ExprKind::String("".into()),
            Expression::String(_) => self.literal(range.start + 1),
            Expression::Array(elements) if self.text[range.start..].starts_with('{') => {
                let (keys, values) = (elements.iter().step_by(2), elements.iter().skip(1).step_by(2));
                ExprKind::Object(keys.zip(values).map(|(key, value)| (self.key(key), self.expr(value))).collect())
            }
            Expression::Array(elements) => ExprKind::Tuple(elements.iter().map(|element| self.expr(element)).collect()),
            Expression::StringTemplate(template) => self.string(template),
            // A skeleton has neither.
            Expression::Object(_) | Expression::HeredocTemplate(_) => ExprKind::Unparsed,
            Expression::Parenthesis(inner) => ExprKind::Parenthesised(self.boxed(inner.inner())),
            Expression::Variable(name) => ExprKind::Variable(name.as_str().into()),
            Expression::Conditional(choice) => ExprKind::Conditional(Box::new(
                [&choice.cond_expr, &choice.true_expr, &choice.false_expr].map(|part| self.expr(part)),
            )),
            Expression::FuncCall(call) => ExprKind::Call {
                name: Box::new(
                    (call.name.namespace.iter().flat_map(|part| [part.as_str(), "::"]))
                        .chain([call.name.name.as_str()])
                        .collect(),
                ),
                arguments: call.args.iter().map(|argument| self.expr(argument)).collect(),
                expand_last: call.args.expand_final(),
            },
            Expression::Traversal(path) => {
                ExprKind::Traversal(self.boxed(&path.expr), self.accesses(&path.operators).into())
            }
            Expression::UnaryOp(operation) => match operation.operator.value() {
                UnaryOperator::Not => ExprKind::Not(self.boxed(&operation.expr)),
                UnaryOperator::Neg => ExprKind::Negate(self.boxed(&operation.expr)),
            },
            Expression::BinaryOp(it) => {
                ExprKind::Binary(self.boxed(&it.lhs_expr), *it.operator.value(), self.boxed(&it.rhs_expr))
            }
            Expression::ForExpr(tree) => ExprKind::For(Box::new(For {
                over: self.over(tree.intro.key_var.as_ref(), &tree.intro.value_var, &tree.intro.collection_expr),
                key: tree.key_expr.as_ref().map(|key| self.expr(key)),
                value: self.expr(&tree.value_expr),
                grouped: tree.grouping,
                filter: tree.cond.as_ref().map(|filter| self.expr(&filter.expr)),
            })),
        };
        self.at(tree.span(), kind)
    }

    /// hcl-edit takes a minus sign into the number.
    fn number(&self, range: Range<usize>) -> ExprKind {
        let digits = self.skeleton[range.clone()].trim_start_matches(['-', ' ']).len();
        let sign = if digits < range.len() { "-" } else { "" };
        number(&[sign, &self.text[range.end - digits..range.end]].concat())
    }

    fn literal(&self, start: usize) -> ExprKind {
        self.literals.get(&start).cloned().map_or(ExprKind::Unparsed, ExprKind::String)
    }

    fn key(&self, key: &Expression) -> Expr {
        let start = key.span().unwrap_or_default().start;
        match Cursor::new(self.text, start).word().filter(|_| key.is_variable()) {
            Some(name) => self.at(Some(start..start + name.len()), ExprKind::String(name.into())),
            None => self.expr(key),
        }
    }

    fn over(&self, key: Option<&Decorated<Ident>>, value: &Decorated<Ident>, collection: &Expression) -> Loop {
        Loop {
            key: key.map(|key| key.as_str().into()),
            value: value.as_str().into(),
            collection: self.expr(collection),
        }
    }

    fn accesses(&self, operators: &[Decorated<TraversalOperator>]) -> Vec<Access> {
        let mut accesses = Vec::new();
        for operator in operators {
            let (access, dotted) = match operator.value() {
                TraversalOperator::GetAttr(name) => (Access::Attribute(name.as_str().into()), true),
                TraversalOperator::LegacyIndex(index) => {
                    (Access::Index(self.at(operator.span(), ExprKind::Number(*index.value() as f64))), true)
                }
                TraversalOperator::Index(key) => (Access::Index(self.expr(key)), false),
                TraversalOperator::AttrSplat(_) => (Access::AttributeSplat(Vec::new()), false),
                TraversalOperator::FullSplat(_) => (Access::FullSplat, false),
            };
            match accesses.last_mut() {
                Some(Access::AttributeSplat(inner)) if dotted => inner.push(access),
                _ => accesses.push(access),
            }
        }
        accesses
    }

    fn string(&self, template: &Template) -> ExprKind {
        let parts = self.parts(template);
        match &parts[..] {
            [] => ExprKind::String("".into()),
            [Part::Literal(text)] => ExprKind::String(text.clone()),
            _ => ExprKind::Template(parts),
        }
    }

    fn parts(&self, template: &Template) -> Vec<Part> {
        let part = |element: &Element| match element {
            Element::Literal(_) => match self.literal(element.span().unwrap_or_default().start) {
                ExprKind::String(text) => Part::Literal(text),
                unparsed => Part::Interpolation(self.at(element.span(), unparsed)),
            },
            Element::Interpolation(interpolation) => Part::Interpolation(self.expr(&interpolation.expr)),
            Element::Directive(directive) => match &**directive {
                Directive::If(tree) => {
                    let otherwise = tree.else_expr.as_ref().map_or_else(Vec::new, |other| self.parts(&other.template));
                    Part::If(self.expr(&tree.if_expr.cond_expr), self.parts(&tree.if_expr.template), otherwise)
                }
                Directive::For(tree) => {
                    let head = &tree.for_expr;
                    let over = self.over(head.key_var.as_ref(), &head.value_var, &head.collection_expr);
                    Part::For(Box::new(over), self.parts(&head.template))
                }
            },
        };
        template.iter().map(part).collect()
    }
}
