//! Reads the parts of a value that have no operator, loop or escape in them, and hands each other part to hcl-edit.
//!
//! Most of a configuration is names and data, on which hcl-edit is slow. A seeded test holds the two equal.

use super::Span;
use super::cursor::Cursor;
use super::expr::{Access, Expr, ExprKind, Part};
use super::lower::{number, parse};
use super::summary::Strings;
use super::template::{Delimiter, Stop, literal};
use super::value::ValueScanner;

const MAX_DEPTH: usize = 24;

/// Nothing if all of the text is for hcl-edit to read.
pub(super) fn plain(text: &str) -> Option<ExprKind> {
    let mut reader = Reader { cursor: Cursor::new(text, 0), depth: 0, handed_over: 0 };
    Some(reader.operand()?.kind).filter(|_| reader.cursor.at_end())
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    depth: usize,
    /// Where the last part that hcl-edit read ends. No text goes to it twice, or nesting would multiply the cost.
    handed_over: usize,
}

impl Reader<'_> {
    /// An element, an argument or an index, with the trivia around it.
    fn part(&mut self, over_lines: bool) -> Option<Expr> {
        self.cursor.skip_trivia(over_lines);
        let start = self.cursor.at;
        self.depth += 1;
        let read = (self.depth <= MAX_DEPTH).then(|| self.operand());
        self.depth -= 1;
        if let Some(expr) = read? {
            self.cursor.skip_trivia(over_lines);
            if matches!(self.cursor.peek(), b',' | b')' | b']' | b'}' | b'\n' | b'\r') {
                return Some(expr);
            }
        }
        let text = self.cursor.text;
        let mut scanner = ValueScanner::new(Cursor::new(text, start));
        let end = (self.handed_over <= start).then(|| scanner.expression(over_lines).ok())??;
        (self.cursor, self.handed_over) = (scanner.cursor, end);
        let kind = parse(&text[start..end], Strings::Expressions, &|span| span.shifted(start as u32))?;
        Some(Expr { span: Span::new(start, end), kind })
    }

    fn operand(&mut self) -> Option<Expr> {
        let start = self.cursor.at;
        let kind = match self.cursor.peek() {
            b'0'..=b'9' => Some(number(self.cursor.number())).filter(|number| *number != ExprKind::Unparsed)?,
            b'"' => self.string()?,
            b'[' => ExprKind::Tuple(self.opened()?.list("]")?.0),
            b'{' => self.opened()?.object()?,
            _ => match self.cursor.word()? {
                name if self.cursor.eat("(") => {
                    let (arguments, expand_last) = self.list(")")?;
                    ExprKind::Call { name: Box::new(name.into()), arguments: arguments.into(), expand_last }
                }
                "null" => ExprKind::Null,
                name => name.parse().map_or_else(|_| ExprKind::Variable(name.into()), ExprKind::Bool),
            },
        };
        let (base, mut accesses) = (Expr { span: self.cursor.span_from(start), kind }, Vec::new());
        loop {
            if self.cursor.peek_at(1) != b'.' && self.cursor.eat(".") {
                accesses.push(Access::Attribute(self.cursor.word()?.into()));
            } else if self.cursor.eat("[") {
                accesses.push(Access::Index(self.part(true).filter(|_| self.cursor.eat("]"))?));
            } else if accesses.is_empty() {
                return Some(base);
            } else {
                let kind = ExprKind::Traversal(Box::new(base), accesses.into());
                return Some(Expr { span: self.cursor.span_from(start), kind });
            }
        }
    }

    /// Enters a bracket, unless it holds a `for`.
    fn opened(&mut self) -> Option<&mut Self> {
        self.cursor.at += 1;
        self.cursor.skip_trivia(true);
        (!self.cursor.eat_word("for")).then_some(self)
    }

    /// The elements, and whether `...` follows the last.
    fn list(&mut self, closer: &str) -> Option<(Vec<Expr>, bool)> {
        let (mut elements, mut is_open, mut expands) = (Vec::new(), true, false);
        loop {
            self.cursor.skip_trivia(true);
            if self.cursor.eat(closer) {
                return Some((fitted(elements), expands));
            }
            elements.push(is_open.then(|| self.part(true))??);
            expands = closer == ")" && self.cursor.eat("...");
            is_open = !expands && self.cursor.eat(",");
        }
    }

    fn object(&mut self) -> Option<ExprKind> {
        let mut entries = Vec::new();
        while !self.cursor.eat("}") {
            let start = self.cursor.at;
            let name = self.cursor.word().map(Into::into).or_else(|| self.cursor.plain_string())?;
            let key = Expr { span: self.cursor.span_from(start), kind: ExprKind::String(name) };
            self.cursor.skip_spaces();
            entries.push((key, (self.cursor.eat("=") || self.cursor.eat(":")).then(|| self.part(false))??));
            (self.cursor.eat_line_break() || self.cursor.eat(",") || self.cursor.peek() == b'}').then_some(())?;
            self.cursor.skip_trivia(true);
        }
        Some(ExprKind::Object(fitted(entries)))
    }

    fn string(&mut self) -> Option<ExprKind> {
        if let Some(text) = self.cursor.plain_string() {
            return Some(ExprKind::String(text));
        }
        let mut parts = Vec::new();
        self.cursor.at += 1;
        loop {
            let start = self.cursor.at;
            let stop = literal(&mut self.cursor, Delimiter::Quote);
            let read = &self.cursor.text[start..self.cursor.at];
            let text = match stop {
                Stop::Interpolation => read.strip_suffix("${"),
                Stop::Closed => read.strip_suffix('"'),
                _ => None,
            };
            let text = text.filter(|text| !text.contains('{') && !text.ends_with('$'))?;
            parts.extend((!text.is_empty()).then(|| Part::Literal(text.into())));
            if stop == Stop::Closed {
                return Some(ExprKind::Template(fitted(parts)));
            }
            parts.push(Part::Interpolation(self.part(true).filter(|_| self.cursor.eat("}"))?));
        }
    }
}

/// A tree is kept for as long as its text is.
fn fitted<T>(mut parts: Vec<T>) -> Vec<T> {
    parts.shrink_to_fit();
    parts
}
