//! A reading of any text, however broken or deep, as a flat run of tokens.

use super::Span;
use super::cursor::Cursor;
use super::template::{Delimiter, Stop, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Comment,
    /// Outside strings and heredocs.
    LineBreak,
    /// Literal text of a string or heredoc, with the delimiters beside it.
    Text,
    /// A number, or one character of anything else.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
}

enum Frame<'a> {
    Bracket,
    Template(Delimiter<'a>),
}

pub(crate) struct Tokens<'a> {
    pub(super) cursor: Cursor<'a>,
    stack: Vec<Frame<'a>>,
    /// No `*/` follows, so there is no need to look for one again.
    comment_runs_out: bool,
}

impl<'a> Tokens<'a> {
    /// `start` must lie outside any string or comment.
    pub fn new(text: &'a str, start: usize) -> Self {
        Self { cursor: Cursor::new(text, start), stack: Vec::new(), comment_runs_out: false }
    }

    /// How many brackets, strings and interpolations are open.
    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    fn text(&mut self, delimiter: Delimiter<'a>) -> Kind {
        loop {
            match literal(&mut self.cursor, delimiter) {
                Stop::Escape => {
                    self.cursor.at += 1 + usize::from(matches!(self.cursor.peek_at(1), b'"' | b'\\'));
                    continue;
                }
                Stop::Closed | Stop::Unclosed => drop(self.stack.pop()),
                Stop::Interpolation | Stop::Directive => self.stack.push(Frame::Bracket),
            }
            return Kind::Text;
        }
    }

    fn open(&mut self, delimiter: Delimiter<'a>) -> Kind {
        self.stack.push(Frame::Template(delimiter));
        self.text(delimiter)
    }

    fn code(&mut self) -> Kind {
        let block_comment = self.cursor.rest().starts_with(b"/*");
        if !(block_comment && self.comment_runs_out) && self.cursor.eat_comment() {
            return Kind::Comment;
        }
        self.comment_runs_out |= block_comment;
        if self.cursor.eat_line_break() {
            return Kind::LineBreak;
        } else if self.cursor.word().is_some() {
            return Kind::Word;
        } else if self.cursor.eat("\"") {
            return self.open(Delimiter::Quote);
        } else if let Some(marker) = self.cursor.heredoc_start() {
            return self.open(Delimiter::Heredoc(marker));
        } else if self.cursor.eat("\\\"") {
            // A string inside an interpolation, as Terraform 0.11 wrote it.
            let rest = self.cursor.rest();
            self.cursor.at +=
                memchr::memchr2(b'"', b'\n', rest).map_or(rest.len(), |at| at + usize::from(rest[at] == b'"'));
            return Kind::Text;
        }
        match self.cursor.peek() {
            b'0'..=b'9' => {
                self.cursor.number();
                return Kind::Other;
            }
            b'(' | b'[' | b'{' => self.stack.push(Frame::Bracket),
            b')' | b']' | b'}' => drop(self.stack.pop()),
            _ => {}
        }
        self.cursor.eat_char();
        Kind::Other
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let inside = match self.stack.last() {
            Some(&Frame::Template(delimiter)) => Some(delimiter),
            _ => None,
        };
        if inside.is_none() {
            self.cursor.skip_spaces();
        }
        let start = self.cursor.at;
        if self.cursor.at_end() {
            return None;
        }
        let kind = match inside {
            Some(delimiter) => self.text(delimiter),
            None => self.code(),
        };
        Some(Token { kind, span: self.cursor.span_from(start) })
    }
}

/// The comments of native text that starts outside any string or comment.
pub(crate) fn comments(text: &str) -> impl Iterator<Item = Span> {
    Tokens::new(text, 0).filter(|token| token.kind == Kind::Comment).map(|token| token.span)
}
