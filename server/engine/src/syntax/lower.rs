//! Has hcl-edit parse one value, and turns its tree into an [`Expr`]. Only this file knows hcl-edit.

use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::expr::{BinaryOperator, Expression, ObjectKey, TraversalOperator, UnaryOperator};
use hcl_edit::template::{Directive, Element, Strip, Template};
use hcl_edit::{Decorated, Ident};

use super::Span;
use super::expr::{Access, Expr, ExprKind, For, Loop, Operator, Part};
use super::json::{self, Json, JsonKind};
use super::json_blocks::scan_string;
use super::summary::{Form, Strings};

pub(super) fn parse_value(text: &str, form: Form) -> Expr {
    let whole = Span::new(0, text.len());
    let parsed = match form {
        Form::Native => plain(text).or_else(|| native(text, &|span| span)),
        Form::Json(strings) => json::read(text).ok().map(|json| from_json(&json, strings)),
        Form::Broken | Form::TooComplex => None,
    };
    parsed.unwrap_or(Expr { span: whole, kind: ExprKind::Unparsed })
}

/// Parses text that no scanner has seen yet, such as the content of a string.
pub(crate) fn parse_expression(text: &str) -> Expr {
    parse_value(text, if scan_string(text, Strings::Expressions).1 { Form::Native } else { Form::Broken })
}

/// Parses the text of a template file.
pub(crate) fn parse_template(text: &str) -> Expr {
    from_json_string(text, Span::new(0, text.len()), Strings::Templates)
}

/// The commonest values need no parser.
fn plain(text: &str) -> Option<Expr> {
    let kind = match text {
        "true" | "false" => ExprKind::Bool(text == "true"),
        _ => ExprKind::String(
            text.strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.contains(['"', '\\', '{']))?.into(),
        ),
    };
    Some(Expr { span: Span::new(0, text.len()), kind })
}

/// hcl-edit mishandles CRLF in places, so it reads a copy with LF; `place` gets spans of the original.
fn native(text: &str, place: &dyn Fn(Span) -> Span) -> Option<Expr> {
    let dropped: Vec<usize> = text.match_indices("\r\n").enumerate().map(|(count, (at, _))| at - count).collect();
    let restore = |at: u32| at + dropped.partition_point(|&line_break| line_break < at as usize) as u32;
    let tree = hcl_edit::parser::parse_expr(&text.replace("\r\n", "\n")).ok()?;
    Some(Lowering { place: &|span| place(Span { start: restore(span.start), end: restore(span.end) }) }.expr(&tree))
}

fn from_json(json: &Json, strings: Strings) -> Expr {
    let kind = match &json.kind {
        JsonKind::Null => ExprKind::Null,
        JsonKind::Bool(value) => ExprKind::Bool(*value),
        JsonKind::Number(value) => ExprKind::Number(*value),
        JsonKind::String(content) => return from_json_string(content, json.span, strings),
        JsonKind::Array(elements) => {
            ExprKind::Tuple(elements.iter().map(|element| from_json(element, strings)).collect())
        }
        JsonKind::Object(properties) => {
            let entry = |entry: &json::Property| {
                (from_json_string(&entry.key, entry.key_span, strings), from_json(&entry.value, strings))
            };
            ExprKind::Object(properties.iter().map(entry).collect())
        }
    };
    Expr { span: json.span, kind }
}

fn from_json_string(content: &str, span: Span, strings: Strings) -> Expr {
    let place = |inner| json::place(span, content, inner);
    let kind = match strings {
        Strings::Literals => Some(ExprKind::String(content.into())),
        Strings::Templates if !content.contains('{') => Some(ExprKind::String(content.into())),
        _ if !scan_string(content, strings).1 => None,
        Strings::Expressions => native(content, &place).map(|expr| expr.kind),
        Strings::Templates => {
            hcl_edit::parser::parse_template(content).ok().map(|tree| Lowering { place: &place }.string(&tree))
        }
    };
    Expr { span, kind: kind.unwrap_or(ExprKind::Unparsed) }
}

struct Lowering<'a> {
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
        let kind = match tree {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(number) => number.as_f64().map_or(ExprKind::Unparsed, ExprKind::Number),
            Expression::String(text) => ExprKind::String(text.as_str().into()),
            Expression::Array(elements) => ExprKind::Tuple(elements.iter().map(|element| self.expr(element)).collect()),
            Expression::Object(entries) => {
                ExprKind::Object(entries.iter().map(|(key, value)| (self.key(key), self.expr(value.expr()))).collect())
            }
            Expression::StringTemplate(template) => self.string(template),
            Expression::HeredocTemplate(heredoc) => self.string(&heredoc.template),
            Expression::Parenthesis(inner) => ExprKind::Parenthesised(self.boxed(inner.inner())),
            Expression::Variable(name) => ExprKind::Variable(name.as_str().into()),
            Expression::Conditional(choice) => ExprKind::Conditional(Box::new(
                [&choice.cond_expr, &choice.true_expr, &choice.false_expr].map(|part| self.expr(part)),
            )),
            Expression::FuncCall(call) => ExprKind::Call {
                name: call
                    .name
                    .namespace
                    .iter()
                    .flat_map(|part| [part.as_str(), "::"])
                    .chain([call.name.name.as_str()])
                    .collect(),
                arguments: call.args.iter().map(|argument| self.expr(argument)).collect(),
                expand_last: call.args.expand_final(),
            },
            Expression::Traversal(path) => ExprKind::Traversal(self.boxed(&path.expr), self.accesses(&path.operators)),
            Expression::UnaryOp(operation) => match operation.operator.value() {
                UnaryOperator::Not => ExprKind::Not(self.boxed(&operation.expr)),
                UnaryOperator::Neg => ExprKind::Negate(self.boxed(&operation.expr)),
            },
            Expression::BinaryOp(operation) => ExprKind::Binary(
                self.boxed(&operation.lhs_expr),
                operator(*operation.operator.value()),
                self.boxed(&operation.rhs_expr),
            ),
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

    fn key(&self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Ident(name) => self.at(name.span(), ExprKind::String(name.as_str().into())),
            ObjectKey::Expression(tree @ Expression::Null(_)) => self.at(tree.span(), ExprKind::String("null".into())),
            ObjectKey::Expression(tree) => self.expr(tree),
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
        let parts = self.parts(template, false, false);
        match &parts[..] {
            [] => ExprKind::String("".into()),
            [Part::Literal(text)] => ExprKind::String(text.clone()),
            _ => ExprKind::Template(parts),
        }
    }

    /// The flags tell whether a `~` just outside the template strips its start and its end.
    fn parts(&self, template: &Template, strip_start: bool, strip_end: bool) -> Vec<Part> {
        let part = |(at, element): (usize, &Element)| match element {
            Element::Literal(text) => {
                let before = at.checked_sub(1).and_then(|before| template.get(before));
                let start = before.map_or(strip_start, |before| outer_strips(before).1);
                let end = template.get(at + 1).map_or(strip_end, |after| outer_strips(after).0);
                Part::Literal(stripped(text, start, end).into())
            }
            Element::Interpolation(interpolation) => Part::Interpolation(self.expr(&interpolation.expr)),
            Element::Directive(directive) => self.directive(directive),
        };
        template.iter().enumerate().map(part).collect()
    }

    fn directive(&self, directive: &Directive) -> Part {
        let between = |template, open: Strip, close: Strip| self.parts(template, open.strip_end(), close.strip_start());
        match directive {
            Directive::If(tree) => {
                let (end, otherwise) = (tree.endif_expr.strip, tree.else_expr.as_ref());
                let then =
                    between(&tree.if_expr.template, tree.if_expr.strip, otherwise.map_or(end, |other| other.strip));
                let otherwise = otherwise.map_or_else(Vec::new, |other| between(&other.template, other.strip, end));
                Part::If(self.expr(&tree.if_expr.cond_expr), then, otherwise)
            }
            Directive::For(tree) => {
                let head = &tree.for_expr;
                let over = self.over(head.key_var.as_ref(), &head.value_var, &head.collection_expr);
                Part::For(Box::new(over), between(&head.template, head.strip, tree.endfor_expr.strip))
            }
        }
    }
}

/// Whether the element strips the text before it, and the text after it.
fn outer_strips(element: &Element) -> (bool, bool) {
    let (first, last) = match element {
        Element::Literal(_) => return (false, false),
        Element::Interpolation(interpolation) => (interpolation.strip, interpolation.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(tree) => (tree.if_expr.strip, tree.endif_expr.strip),
            Directive::For(tree) => (tree.for_expr.strip, tree.endfor_expr.strip),
        },
    };
    (first.strip_start(), last.strip_end())
}

/// `~` strips white space from the one line of text beside it.
fn stripped(mut text: &str, start: bool, end: bool) -> &str {
    if start {
        let line = text.split_inclusive('\n').next().unwrap_or("");
        text = &text[line.len() - line.trim_start().len()..];
    }
    if end {
        let line = text.split_inclusive('\n').next_back().unwrap_or("");
        text = &text[..text.len() - (line.len() - line.trim_end().len())];
    }
    text
}

fn operator(operator: BinaryOperator) -> Operator {
    match operator {
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::LessEq => Operator::LessOrEqual,
        BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
        BinaryOperator::Less => Operator::Less,
        BinaryOperator::Greater => Operator::Greater,
        BinaryOperator::Plus => Operator::Add,
        BinaryOperator::Minus => Operator::Subtract,
        BinaryOperator::Mul => Operator::Multiply,
        BinaryOperator::Div => Operator::Divide,
        BinaryOperator::Mod => Operator::Remainder,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Or => Operator::Or,
    }
}
