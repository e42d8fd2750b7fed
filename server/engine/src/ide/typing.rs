//! Where the cursor stands, read from tokens, since text that is being typed rarely parses.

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
}

pub(super) enum Place<'a> {
    Key,
    /// Right after `key =`.
    Value(&'a str),
    /// In an entry of `key = [`, which has come as far as `before` ahead of the word at the cursor.
    Entry {
        key: &'a str,
        before: &'a str,
    },
}

impl<'a> Typing<'a> {
    /// `start` is that of the top-level block. Nothing is typed in a comment or a string.
    pub fn read(text: &'a str, start: u32, cursor: u32) -> Option<Self> {
        let mut typing = Self { text, blocks: Vec::new(), statement: Vec::new(), word: Span::at(cursor as usize) };
        let mut tokens = Tokens::new(text, start as usize);
        while let Some(token) = tokens.next().filter(|token| token.span.start < cursor) {
            let ends = typing.of(token).ends_with("*/");
            match token.kind {
                Kind::Word if token.span.touches(cursor) => typing.word = token.span,
                Kind::Comment if token.span.touches(cursor) && !ends => return None,
                _ if token.span.end > cursor => return None,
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
            [] => Some(Place::Key),
            [(key, _), (equals, _)] if self.of(equals) == "=" => Some(Place::Value(self.of(key))),
            [(key, _), _, (bracket, _), ref list @ ..] if self.of(bracket) == "[" => {
                let in_list = list.iter().all(|&(_, open)| open > 0) && list.last().is_none_or(|&(_, open)| open == 1);
                let separates = |&(token, open): &(Token, usize)| {
                    open == 1 && (token.kind == Kind::LineBreak || self.of(token) == ",")
                };
                let entry = list.rsplit(separates).next().filter(|_| in_list)?;
                let start = entry.first().map_or(self.word, |(token, _)| token.span).range().start;
                Some(Place::Entry { key: self.of(key), before: &self.text[start..self.word.range().start] })
            }
            _ => None,
        }
    }

    /// Whether the key at the cursor has its `=` or `{` already.
    pub fn key_is_followed(&self) -> bool {
        self.text[self.word.range().end..].trim_start_matches([' ', '\t']).starts_with(['=', '{'])
    }
}
