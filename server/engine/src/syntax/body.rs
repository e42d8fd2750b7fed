//! Reads one block or argument with all that is nested in it.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::Span;
use super::cursor::{Cursor, MAX_DEPTH, Scan};
use super::fault::{Fault, Problem};
use super::salvage::{Salvaged, salvage};
use super::split::is_header;
use super::summary::{Form, Name, RawAttr, RawBlock, RawItem, boxed, repeats};
use super::value::ValueScanner;

type Items = SmallVec<[RawItem; 16]>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recovery {
    /// Stop at the first fault. Valid text is only ever read this way, so no guess can touch it.
    None,
    /// Note the fault and go on with the next argument.
    SkipItem,
    /// The same, and as a brace is missing, let indentation tell where each nested block ends.
    ByIndent,
}

pub(super) struct BodyScanner<'a> {
    pub cursor: Cursor<'a>,
    pub faults: Vec<Fault>,
    /// Where a nested block first looked like the start of the next top-level one.
    pub first_header: Option<usize>,
    recovery: Recovery,
    depth: usize,
}

impl<'a> BodyScanner<'a> {
    pub fn new(text: &'a str, recovery: Recovery) -> Self {
        Self { cursor: Cursor::new(text, 0), faults: Vec::new(), first_header: None, recovery, depth: 0 }
    }

    fn recover(&mut self, result: Scan) -> Scan {
        match result {
            Err(fault) if self.recovery != Recovery::None => self.faults.push(*fault),
            result => return result,
        }
        Ok(())
    }

    fn note(&mut self, span: Span, problem: Problem) -> Scan {
        self.recover(self.cursor.fault_at(span, problem))
    }

    /// The column of `at`, in bytes, if only white space precedes it on its line.
    fn indent(&self, at: usize) -> Option<usize> {
        let before = self.cursor.text[..at].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with('\n')).then_some(at - before.len())
    }

    /// Reads an item and the end of its line. A line that is no item gives nothing.
    pub fn line(&mut self) -> Scan<Option<RawItem>> {
        let start = self.cursor.at;
        let item = match self.item() {
            Ok(item) => item,
            Err(fault) => {
                self.recover(Err(fault))?;
                self.skip_from(start);
                return Ok(None);
            }
        };
        let end = self.cursor.at;
        self.cursor.skip_trivia(false);
        if !self.cursor.at_line_break() && !self.cursor.at_end() {
            let fault = match self.cursor.peek() {
                b',' => self.cursor.fault_at(
                    Span::new(self.cursor.at, self.cursor.at + 1),
                    Problem::Legacy("no comma follows an argument"),
                ),
                _ => self.cursor.expected("the end of the line"),
            };
            self.recover(fault)?;
            self.cursor.at = salvage(self.cursor.text, end, None).end;
        }
        Ok(Some(item))
    }

    fn skip_from(&mut self, start: usize) {
        self.cursor.at = salvage(self.cursor.text, start, self.indent(start)).end;
        if self.cursor.at == start {
            self.cursor.eat_char();
        }
    }

    fn item(&mut self) -> Scan<RawItem> {
        let start = self.cursor.at;
        let quoted = self.cursor.peek() == b'"';
        let Some(name) = self.name() else { return self.cursor.expected("an argument or a block") };
        if quoted {
            self.note(name.span, Problem::Legacy("a name takes no quotes here; for a map, write `=` before its `{`"))?;
        }
        self.cursor.skip_trivia(false);
        if self.cursor.peek() == b'=' && self.cursor.peek_at(1) != b'=' {
            self.cursor.at += 1;
            return self.attribute(name).map(RawItem::Attr);
        }
        let mut labels = SmallVec::<[_; 2]>::new();
        while let Some(label) = self.name() {
            labels.push(label);
            self.cursor.skip_trivia(false);
        }
        if self.cursor.peek() != b'{' {
            let span = labels.last().map_or(name.span, |label| name.span.to(label.span));
            return match self.cursor.at_line_break() || self.cursor.at_end() {
                true => self.cursor.fault_at(span, Problem::Expected("`=` and a value, or `{`, after this")),
                false => self.cursor.expected(if labels.is_empty() { "`=` or `{`" } else { "`{`" }),
            };
        }
        if self.depth > 0 && self.recovery == Recovery::None && self.first_header.is_none() {
            let line = start - self.indent(start).unwrap_or(0);
            self.first_header = is_header(&self.cursor.text[line..]).then_some(line);
        }
        if self.depth > 0 && name.text == "resource" && labels.len() == 2 {
            return self.cursor.fault_at(name.span, Problem::Expected("`}` before the next resource"));
        }
        self.block(name, boxed(labels)).map(RawItem::Block)
    }

    /// A word or a quoted label.
    fn name(&mut self) -> Option<Name> {
        let start = self.cursor.at;
        let text = self.cursor.word().map(Into::into).or_else(|| self.cursor.plain_string()).or_else(|| {
            let mut scanner = ValueScanner::new(self.cursor.clone());
            (scanner.cursor.peek() == b'"' && scanner.quoted().is_ok()).then(|| self.cursor = scanner.cursor)?;
            Some(self.cursor.text[start + 1..self.cursor.at - 1].into())
        })?;
        Some(Name { text, span: self.cursor.span_from(start) })
    }

    fn attribute(&mut self, name: Name) -> Scan<RawAttr> {
        self.cursor.skip_trivia(false);
        let start = self.cursor.at;
        let mut scanner = ValueScanner::new(self.cursor.clone());
        scanner.quoted_references = name.text == "depends_on";
        let scanned = scanner.expression(false);
        let is_volatile = scanner.is_volatile && scanned.is_ok();
        let (end, references, form) = match scanned {
            Ok(end) => (end, boxed(scanner.references.drain(..)), Form::Native),
            Err(fault) => {
                self.cursor = scanner.cursor;
                let (rest, form) = self.unfollowed(&name, start, *fault)?;
                (rest.end, boxed(rest.references), form)
            }
        };
        self.cursor.at = end;
        Ok(RawAttr { name, value: Span::new(start, end), form, is_volatile, references, expr: OnceLock::new() })
    }

    /// A value that is too deep to follow is taken on trust if its brackets balance. Any other is broken.
    fn unfollowed(&mut self, name: &Name, start: usize, fault: Fault) -> Scan<(Salvaged, Form)> {
        if fault.problem == Problem::TooDeep {
            let whole = salvage(self.cursor.text, start, None);
            self.cursor.at = self.cursor.at.max(whole.end);
            if whole.balanced {
                return Ok((whole, Form::Native));
            }
            self.note(name.span, Problem::Expected("every bracket of this value to be closed"))?;
        } else {
            self.note(fault.span, fault.problem)?;
        }
        Ok((salvage(self.cursor.text, start, self.indent(name.span.start as usize)), Form::Broken))
    }

    fn block(&mut self, name: Name, labels: Box<[Name]>) -> Scan<RawBlock> {
        let (open, faults) = (self.cursor.at, self.faults.len());
        if self.depth >= MAX_DEPTH {
            return self.cursor.fault_at(name.span, Problem::TooDeep);
        }
        self.cursor.at += 1;
        self.cursor.skip_trivia(false);
        let mut items = Items::new();
        self.depth += 1;
        let closed = self.first_line(&mut items).and_then(|closed| Ok(closed || self.lines(&name, &mut items)?));
        self.depth -= 1;
        let closed = closed?;
        if !closed {
            self.note(labels.last().map_or(name.span, |label| name.span.to(label.span)), Problem::Unclosed("block"))?;
        }
        for fault in repeats(items.iter().map(|item| (0, item))) {
            self.note(fault.span, fault.problem)?;
        }
        let (braces, intact) = (self.cursor.span_from(open), self.faults.len() == faults);
        Ok(RawBlock::new(name, labels, braces, boxed(items.drain(..)), closed, intact))
    }

    /// Reads what follows `{` on its line, and tells whether the block ends there.
    fn first_line(&mut self, items: &mut Items) -> Scan<bool> {
        let start = self.cursor.at;
        if !self.cursor.at_line_break() && !self.cursor.at_end() && self.cursor.peek() != b'}' {
            let faults = self.faults.len();
            match self.item() {
                Ok(item) => items.push(item),
                Err(fault) => {
                    self.recover(Err(fault))?;
                    self.cursor.at = salvage(self.cursor.text, start, None).end;
                }
            }
            self.cursor.skip_trivia(false);
            let fits = matches!(items[..], [RawItem::Attr(_)]) && self.cursor.peek() == b'}';
            if let Some(item) = items.first().filter(|_| !fits && self.faults.len() == faults) {
                let why = "only a block with a single argument fits on one line; start this on a new line";
                self.note(item.name().span, Problem::Invalid(why))?;
                self.cursor.at = salvage(self.cursor.text, self.cursor.at, None).end;
                self.cursor.skip_trivia(false);
            }
        }
        Ok(self.cursor.eat("}"))
    }

    /// Reads items up to the closing brace, and tells whether there is one.
    fn lines(&mut self, block: &Name, items: &mut Items) -> Scan<bool> {
        let by_indent = self.recovery == Recovery::ByIndent && self.depth > 1;
        let outer = by_indent.then(|| self.indent(block.span.start as usize)).flatten();
        loop {
            let end = self.cursor.at;
            self.cursor.skip_trivia(true);
            let closer = self.cursor.peek() == b'}';
            let outside = |outer| self.indent(self.cursor.at).is_some_and(|own| own < outer + usize::from(!closer));
            if self.cursor.at_end() || outer.is_some_and(outside) {
                self.cursor.at = if self.recovery == Recovery::None { self.cursor.at } else { end };
                return Ok(false);
            }
            if self.cursor.eat("}") {
                return Ok(true);
            }
            self.line()?.into_iter().for_each(|item| items.push(item));
        }
    }
}
