//! The top-level declarations of a tree of Go files, as tokens. It relies on the layout that `gofmt` gives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    Text(String),
    Mark(char),
    LineEnd,
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

/// A function, a method, a variable or a constant.
pub struct Declaration {
    pub file: PathBuf,
    pub name: String,
    /// The type of a method.
    pub receiver: Option<String>,
    /// All that follows its name.
    pub tokens: Vec<Token>,
}

impl Declaration {
    pub fn package(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.word() == Some(word))
    }
}

#[derive(Default)]
pub struct Program(BTreeMap<String, Vec<Declaration>>);

impl Program {
    /// Leaves out tests and vendored packages.
    pub fn read(dir: &Path) -> Result<Self> {
        let mut program = Self::default();
        let mut walk = ignore::WalkBuilder::new(dir);
        for entry in walk
            .standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|it| it.file_name() != "vendor")
            .build()
        {
            let path = entry?.into_path();
            if path.to_str().is_some_and(|name| name.ends_with(".go") && !name.ends_with("_test.go")) {
                program.add(&path, &std::fs::read_to_string(&path)?);
            }
        }
        Ok(program)
    }

    pub fn add(&mut self, file: &Path, text: &str) {
        let (mut found, mut in_group) = (Vec::<Declaration>::new(), false);
        for (indent, line) in lines(text) {
            let declare = |name: &Token, receiver: Option<&str>, rest: &[Token]| {
                let (name, receiver) = (name.word().unwrap_or_default().to_owned(), receiver.map(str::to_owned));
                Declaration { file: file.to_owned(), name, receiver, tokens: rest.to_vec() }
            };
            match (indent, line[0].word(), &line[1..]) {
                (0, Some("func"), [Token::Mark('('), rest @ ..]) => {
                    let (receiver, rest) =
                        rest.split_at(rest.iter().position(|it| *it == Token::Mark(')')).unwrap_or(0));
                    let receiver = receiver.iter().rev().find_map(Token::word);
                    found.extend(rest.get(1).map(|name| declare(name, receiver, &rest[2..])));
                }
                (0, Some("var" | "const"), [Token::Mark('('), ..]) => in_group = true,
                (0, Some("func" | "var" | "const" | "type"), [name, rest @ ..]) => {
                    found.push(declare(name, None, rest))
                }
                (1, Some(_), rest) if in_group => found.push(declare(&line[0], None, rest)),
                _ => {
                    in_group &= indent > 0;
                    found.last_mut().into_iter().for_each(|last| last.tokens.extend_from_slice(&line));
                }
            }
        }
        found.into_iter().for_each(|it| self.0.entry(it.name.clone()).or_default().push(it));
    }

    pub fn all(&self) -> impl Iterator<Item = &Declaration> {
        self.0.values().flatten()
    }

    /// The method of this name on the type that `sibling` belongs to.
    pub fn method(&self, sibling: &Declaration, name: &str) -> Option<&Declaration> {
        self.0.get(name)?.iter().find(|it| it.package() == sibling.package() && it.receiver == sibling.receiver)
    }

    /// What the word at a position of a declaration refers to.
    pub fn resolve(&self, within: &Declaration, at: usize) -> Option<&Declaration> {
        let name = within.tokens[at].word()?;
        let mut named = self.0.get(name)?.iter().filter(|it| it.receiver.is_none());
        match &within.tokens[..at] {
            [.., Token::Word(package), Token::Mark('.')] => {
                let method = || within.receiver.as_ref().and_then(|_| self.method(within, name));
                named.find(|it| it.package().ends_with(package)).or_else(method)
            }
            [.., Token::Mark('.')] => None,
            _ => named.find(|it| it.package() == within.package()),
        }
    }

    /// The string at a position, written out or as a constant.
    pub fn text<'a>(&'a self, within: &'a Declaration, at: usize) -> Option<&'a str> {
        if let Token::Text(text) = within.tokens.get(at)? {
            return Some(text);
        }
        match &self.resolve(within, at)?.tokens[..] {
            [Token::Mark('='), Token::Text(text), ..] | [Token::Word(_), Token::Mark('='), Token::Text(text), ..] => {
                Some(text)
            }
            _ => None,
        }
    }
}

/// The tokens of each line that has any, with its number of tabs. A string may go on over several lines.
fn lines(mut text: &str) -> Vec<(usize, Vec<Token>)> {
    let (mut lines, mut indent, mut line) = (Vec::new(), 0, Vec::new());
    while let Some(first) = text.chars().next() {
        let until = |end: &str, from: usize| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
        let length = match first {
            '/' if text.starts_with("//") => text.find('\n').unwrap_or(text.len()),
            '/' if text.starts_with("/*") => until("*/", 2),
            '`' => until("`", 1),
            '"' | '\'' => {
                let mut is_escaped = false;
                let end = text[1..].find(|c| {
                    let is_end = c == first && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    is_end
                });
                end.map_or(text.len(), |end| end + 2)
            }
            _ => text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()).max(first.len_utf8()),
        };
        let piece;
        (piece, text) = text.split_at(length);
        match first {
            '\n' if line.is_empty() => indent = 0,
            '\n' => {
                line.push(Token::LineEnd);
                lines.push((std::mem::take(&mut indent), std::mem::take(&mut line)));
            }
            '\t' => indent += usize::from(line.is_empty()),
            '"' | '`' => line.push(Token::Text(piece.trim_matches(first).to_owned())),
            _ if first.is_alphanumeric() || first == '_' => line.push(Token::Word(piece.to_owned())),
            _ if length == 1 && !first.is_whitespace() => line.push(Token::Mark(first)),
            _ => {}
        }
    }
    lines
}
