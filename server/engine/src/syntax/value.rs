//! Checks the grammar of one expression and collects its references, without building a tree.

use std::ops::Range;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Span;
use super::cursor::{Cursor, MAX_DEPTH, Scan};
use super::fault::Problem;
use super::skeleton::Skeleton;
use super::summary::{RawReference, Step, Strings, boxed};
use super::template::Delimiter;

/// hcl-edit's time doubles with each bracket that follows an operator, once anything inside fails to parse.
const MAX_OPERAND_DEPTH: usize = 8;

/// They give a new value on every run.
pub(crate) const VOLATILE_FUNCTIONS: [&str; 4] = ["timestamp", "uuid", "bcrypt", "plantimestamp"];

pub(super) struct ValueScanner<'a> {
    pub cursor: Cursor<'a>,
    pub references: SmallVec<[RawReference; 2]>,
    /// It calls one of [`VOLATILE_FUNCTIONS`].
    pub is_volatile: bool,
    /// hcl-edit must not be given this expression.
    pub too_complex: bool,
    /// `depends_on` still takes its references in quotes.
    pub quoted_references: bool,
    /// Made only when the value is about to be parsed, and then no references are collected.
    pub skeleton: Option<Skeleton>,
    /// The names that the enclosing `for` expressions and directives bind.
    pub(super) bound: Vec<&'a str>,
    depth: usize,
    operand_depth: usize,
}

impl<'a> ValueScanner<'a> {
    pub fn new(cursor: Cursor<'a>) -> Self {
        let (references, bound, depth, operand_depth) = (SmallVec::new(), Vec::new(), 0, 0);
        Self {
            cursor,
            references,
            is_volatile: false,
            too_complex: false,
            quoted_references: false,
            skeleton: None,
            bound,
            depth,
            operand_depth,
        }
    }

    fn fill(&mut self, range: Range<usize>, byte: u8) {
        self.skeleton.iter_mut().for_each(|skeleton| skeleton.fill(range.clone(), byte));
    }

    /// Reads an expression and the trivia after it, and returns where the expression ends.
    /// Inside brackets, other than those of an object, it may run `over_lines`.
    pub fn expression(&mut self, over_lines: bool) -> Scan<usize> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.cursor.fault_at(Span::at(self.cursor.at), Problem::TooDeep);
        }
        let outer = self.operand_depth;
        let end = loop {
            let end = self.operand(over_lines)?;
            if self.operator() {
                self.operand_depth = outer + 1;
                self.too_complex |= self.operand_depth > MAX_OPERAND_DEPTH;
            } else if self.cursor.eat("?") {
                self.expression(over_lines)?;
                self.expect(":", "`:` and the other result of this conditional")?;
            } else {
                break end;
            }
        };
        self.operand_depth = outer;
        self.depth -= 1;
        Ok(end)
    }

    /// Reads all of the text, and tells whether it is valid.
    pub fn whole(&mut self, strings: Strings) -> bool {
        match strings {
            Strings::Literals => true,
            Strings::Templates => self.template(Delimiter::None, 0).is_ok(),
            Strings::Expressions => self.expression(true).is_ok() && self.cursor.at_end(),
        }
    }

    pub(super) fn expect(&mut self, token: &str, what: &'static str) -> Scan {
        if self.cursor.eat(token) { Ok(()) } else { self.cursor.expected(what) }
    }

    fn operator(&mut self) -> bool {
        let len = match (self.cursor.peek(), self.cursor.peek_at(1)) {
            (b'|', b'|') | (b'&', b'&') | (b'=' | b'!' | b'<' | b'>', b'=') => 2,
            (b'/', b'*') => 0,
            (b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%', _) => 1,
            _ => 0,
        };
        self.cursor.at += len;
        len > 0
    }

    fn operand(&mut self, over_lines: bool) -> Scan<usize> {
        self.cursor.skip_trivia(over_lines);
        while self.cursor.eat("!") || self.cursor.eat("-") {
            self.cursor.skip_trivia(over_lines);
        }
        let start = self.cursor.at;
        match self.cursor.peek() {
            b'"' => self.quoted()?,
            b'0'..=b'9' => self.number()?,
            b'(' => {
                self.cursor.at += 1;
                self.expression(true)?;
                self.close(start, ")", "`)`")?;
            }
            b'[' => self.tuple()?,
            b'{' => self.object()?,
            b'<' => self.heredoc()?,
            _ => match self.cursor.word() {
                Some(name) => return self.named(name, start, over_lines),
                None => return self.cursor.expected("a value"),
            },
        }
        self.steps(over_lines)
    }

    fn number(&mut self) -> Scan {
        let start = self.cursor.at;
        let digits = self.cursor.number();
        if digits == "0" && self.cursor.peek() == b'x' {
            self.cursor.word();
            return self.cursor.fault_at(self.cursor.span_from(start), Problem::Legacy("write this number in decimal"));
        }
        self.fill(start..self.cursor.at, b'0');
        match digits.parse::<f64>() {
            Ok(_) => Ok(()),
            Err(_) => self.cursor.fault_at(self.cursor.span_from(start), Problem::Invalid("not a number; quote it")),
        }
    }

    /// The rest of a call, a keyword or a reference.
    fn named(&mut self, name: &'a str, start: usize, over_lines: bool) -> Scan<usize> {
        let after_name = self.cursor.at;
        self.cursor.skip_trivia(over_lines);
        if self.cursor.peek() == b'(' || self.cursor.rest().starts_with(b"::") {
            self.call(name, over_lines)?;
            return self.steps(over_lines);
        }
        self.cursor.at = after_name;
        if self.skeleton.is_none() && !matches!(name, "true" | "false" | "null") && !self.bound.contains(&name) {
            let steps = written_steps(&mut self.cursor, over_lines);
            self.references.push(RawReference { span: self.cursor.span_from(start), root: name.into(), steps });
        }
        self.steps(over_lines)
    }

    fn call(&mut self, mut name: &'a str, over_lines: bool) -> Scan {
        self.is_volatile |= self.cursor.peek() == b'(' && VOLATILE_FUNCTIONS.contains(&name);
        while self.cursor.eat("::") {
            self.cursor.skip_trivia(over_lines);
            name = self.name("the name of a function")?;
            self.cursor.skip_trivia(over_lines);
        }
        let open = self.cursor.at;
        self.expect("(", "`(`")?;
        let before = self.references.len();
        self.elements(b')')?;
        if name == "convert" {
            // Its second argument is a type.
            let is_type =
                |it: &RawReference| it.steps.is_empty() && matches!(&*it.root, "string" | "number" | "bool" | "any");
            let inner = Vec::from_iter(self.references.drain(before..));
            self.references.extend(inner.into_iter().filter(|reference| !is_type(reference)));
        }
        if self.cursor.eat("...") {
            self.cursor.skip_trivia(true);
        }
        self.close(open, ")", "`,` or `)`")
    }

    fn steps(&mut self, over_lines: bool) -> Scan<usize> {
        loop {
            let end = self.cursor.at;
            self.cursor.skip_trivia(over_lines);
            match self.cursor.peek() {
                b'.' if self.cursor.peek_at(1) != b'.' => {
                    self.cursor.at += 1;
                    self.cursor.skip_trivia(over_lines);
                    self.after_dot()?;
                }
                b'[' => {
                    let open = self.cursor.at;
                    self.cursor.at += 1;
                    self.cursor.skip_trivia(true);
                    if self.cursor.eat("*") {
                        self.cursor.skip_trivia(true);
                    } else {
                        self.expression(true)?;
                    }
                    self.close(open, "]", "`]`")?;
                }
                _ => return Ok(end),
            }
        }
    }

    fn after_dot(&mut self) -> Scan {
        let start = self.cursor.at;
        if !self.cursor.peek().is_ascii_digit() {
            return if self.cursor.eat("*") { Ok(()) } else { self.name("a name after `.`").map(drop) };
        }
        if self.cursor.number().contains('.') {
            return self.cursor.fault_at(self.cursor.span_from(start), Problem::Legacy("write `[0][1]` for `.0.1`"));
        }
        Ok(())
    }

    fn name(&mut self, what: &'static str) -> Scan<&'a str> {
        self.cursor.word().map_or_else(|| self.cursor.expected(what), Ok)
    }

    /// Expressions between commas, up to `closer`.
    fn elements(&mut self, closer: u8) -> Scan {
        loop {
            self.cursor.skip_trivia(true);
            if self.cursor.peek() == closer || self.at_stray_closer() {
                return Ok(());
            }
            self.expression(true)?;
            if !self.cursor.eat(",") {
                return Ok(());
            }
        }
    }

    fn at_stray_closer(&self) -> bool {
        self.cursor.at_end() || matches!(self.cursor.peek(), b')' | b']' | b'}')
    }

    fn close(&mut self, open: usize, closer: &str, what: &'static str) -> Scan {
        if self.cursor.eat(closer) {
            Ok(())
        } else if self.at_stray_closer() {
            self.cursor.fault_at(Span::new(open, open + 1), Problem::Unclosed("bracket"))
        } else {
            self.cursor.expected(what)
        }
    }

    fn tuple(&mut self) -> Scan {
        let open = self.cursor.at;
        self.cursor.at += 1;
        if !self.for_expression()? {
            self.elements(b']')?;
        }
        self.close(open, "]", "`,` or `]`")
    }

    fn object(&mut self) -> Scan {
        let open = self.cursor.at;
        self.cursor.at += 1;
        if !self.for_expression()? {
            while !self.at_stray_closer() {
                self.object_entry()?;
                self.cursor.skip_trivia(true);
            }
            self.fill(open..open + 1, b'[');
            self.fill(self.cursor.at..self.cursor.at + usize::from(!self.cursor.at_end()), b']');
        }
        self.close(open, "}", "`}`")
    }

    fn object_entry(&mut self) -> Scan {
        let start = self.cursor.at;
        let bare = self.cursor.word().is_some() && {
            self.cursor.skip_trivia(false);
            matches!(self.cursor.peek(), b'=' | b':') && self.cursor.peek_at(1) != self.cursor.peek()
        };
        if bare {
            self.fill(start..self.cursor.at, b' ');
            self.fill(start..start + 1, b'k');
        } else {
            self.cursor.at = start;
            self.expression(false)?;
        }
        if !self.cursor.eat(":") {
            self.expect("=", "`=` after this key")?;
        }
        self.fill(self.cursor.at - 1..self.cursor.at, b',');
        let end = self.expression(false)?;
        if self.cursor.at_line_break() {
            self.fill(end..self.cursor.at, b' ');
            self.fill(end..end + 1, b',');
            Ok(())
        } else if self.cursor.eat(",") || self.at_stray_closer() {
            Ok(())
        } else {
            self.cursor.expected("`,` or a new line between the entries of an object")
        }
    }

    /// Just after an opening bracket: reads a `for` expression, if one starts here.
    fn for_expression(&mut self) -> Scan<bool> {
        self.cursor.skip_trivia(true);
        if !self.cursor.eat_word("for") {
            return Ok(false);
        }
        let outer = self.bound.len();
        self.loop_header()?;
        self.expect(":", "`:` after the collection")?;
        self.expression(true)?;
        if self.cursor.eat("=>") {
            self.expression(true)?;
        }
        if self.cursor.eat("...") {
            self.cursor.skip_trivia(true);
        }
        if self.cursor.eat_word("if") {
            self.expression(true)?;
        }
        self.bound.truncate(outer);
        Ok(true)
    }

    /// Reads `key, value in collection` and binds the names, which the collection itself does not see.
    pub(super) fn loop_header(&mut self) -> Scan {
        let mut names = Vec::new();
        while names.is_empty() || (names.len() == 1 && self.cursor.eat(",")) {
            self.cursor.skip_trivia(true);
            names.push(self.name("a name after `for`")?);
            self.cursor.skip_trivia(true);
        }
        if !self.cursor.eat_word("in") {
            return self.cursor.expected("`in`");
        }
        self.expression(true)?;
        self.bound.extend(names);
        Ok(())
    }
}

/// Reads the steps after a name for as long as they are written out.
pub(super) fn written_steps(cursor: &mut Cursor<'_>, over_lines: bool) -> Box<[Step]> {
    let mut steps = SmallVec::<[_; 4]>::new();
    loop {
        let mut ahead = cursor.clone();
        ahead.skip_trivia(over_lines);
        let Some(step) = written_step(&mut ahead, over_lines) else { return boxed(steps.drain(..)) };
        steps.push(step);
        *cursor = ahead;
    }
}

fn written_step(cursor: &mut Cursor<'_>, over_lines: bool) -> Option<Step> {
    let index = |cursor: &mut Cursor<'_>| cursor.peek().is_ascii_digit().then(|| cursor.number().parse().ok())?;
    if cursor.eat(".") {
        cursor.skip_trivia(over_lines);
        return cursor
            .word()
            .map(|name| Step::Attribute(SmolStr::new(name)))
            .or_else(|| index(cursor).map(Step::Index));
    }
    cursor.eat("[").then(|| cursor.skip_trivia(true))?;
    let step = cursor.plain_string().map(Step::Key).or_else(|| index(cursor).map(Step::Index))?;
    cursor.skip_trivia(true);
    cursor.eat("]").then_some(step)
}
