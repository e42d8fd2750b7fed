//! Where the cursor stands, read from tokens, since text that is being typed rarely parses.

use super::list::Entry;
use crate::syntax::Span;
use crate::syntax::tokens::{Kind, Token, Tokens};

pub(super) struct Typing<'a> {
    text: &'a str,
    /// The types of the blocks around the cursor, from the outermost in.
    pub blocks: Vec<&'a str>,
    /// What comes before `word` in the argument or header that is being written, each with the number of brackets
    /// that are open after it.
    statement: Vec<(Token, usize)>,
    /// The word at the cursor, which may be empty.
    pub word: Span,
    cursor: u32,
    /// The cursor is in the middle of a string or a number.
    is_in_literal: bool,
}

pub(super) enum Place<'a> {
    Key,
    /// Right after `key =`.
    Value(&'a str),
    /// In the list of `key = [`.
    List(&'a str, Entry<'a>),
}

impl<'a> Typing<'a> {
    /// `start` is that of the top-level block. Nothing is typed in a comment.
    pub fn read(text: &'a str, start: u32, cursor: u32) -> Option<Self> {
        let word = Span::at(cursor as usize);
        let mut typing = Self { text, blocks: Vec::new(), statement: Vec::new(), word, cursor, is_in_literal: false };
        let mut tokens = Tokens::new(text, start as usize);
        while let Some(token) = tokens.next().filter(|token| token.span.start < cursor) {
            let ends = typing.of(token).ends_with("*/");
            match token.kind {
                Kind::Word if token.span.touches(cursor) => typing.word = token.span,
                Kind::Comment if token.span.touches(cursor) && !ends => return None,
                Kind::Comment if token.span.end > cursor => return None,
                _ if token.span.end > cursor => typing.is_in_literal = true,
                Kind::Comment => {}
                _ => typing.take(token, tokens.depth()),
            }
        }
        Some(typing)
    }

    fn of(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    fn take(&mut self, token: Token, depth: usize) {
        let is_header =
            |typing: &Self| typing.statement.iter().all(|(token, _)| matches!(token.kind, Kind::Word | Kind::Text));
        match self.statement.first() {
            _ if depth < self.blocks.len() => drop(self.blocks.pop()),
            _ if depth == self.blocks.len() && token.kind == Kind::LineBreak => {}
            Some(&(first, _)) if self.of(token) == "{" && is_header(self) => self.blocks.push(self.of(first)),
            _ => return self.statement.push((token, depth - self.blocks.len())),
        }
        self.statement.clear();
    }

    pub fn place(&self) -> Option<Place<'a>> {
        match self.statement[..] {
            [(key, _), _, (bracket, _), ref list @ ..] if self.of(bracket) == "[" => {
                let entry = || Entry::read(self.text, bracket.span.start, self.cursor, self.word);
                list.iter().all(|&(_, open)| open > 0).then(|| Place::List(self.of(key), entry()))
            }
            _ if self.is_in_literal => None,
            [] => Some(Place::Key),
            [(key, _), (equals, _)] if self.of(equals) == "=" => Some(Place::Value(self.of(key))),
            _ => None,
        }
    }

    /// Whether the key at the cursor has its `=` or `{` already.
    pub fn key_is_followed(&self) -> bool {
        self.text[self.word.range().end..].trim_start_matches([' ', '\t']).starts_with(['=', '{'])
    }
}
