//! Finds the end and the references of a value that the grammar cannot follow.

use super::cursor::Cursor;
use super::summary::RawReference;
use super::tokens::{Kind, Tokens};
use super::value::written_steps;

pub(super) struct Salvaged {
    pub end: usize,
    pub references: Vec<RawReference>,
    /// Every bracket that it opened was closed.
    pub balanced: bool,
}

/// Reads from `start` to the end of the line on which every bracket is closed. With the `indent` of the argument, it
/// also stops before a line that looks like the argument's next sibling or the end of its block.
pub(super) fn salvage(text: &str, start: usize, indent: Option<usize>) -> Salvaged {
    let mut tokens = Tokens::new(text, start);
    let mut references = Vec::new();
    let mut end = start;
    loop {
        let depth = tokens.depth();
        let Some(token) = tokens.next() else { break };
        let word = &text[token.span.range()];
        match token.kind {
            Kind::LineBreak if depth == 0 || indent.is_some_and(|indent| leaves(tokens.cursor.clone(), indent)) => {
                break;
            }
            Kind::LineBreak | Kind::Comment => continue,
            Kind::Other if depth == 0 && word == "}" && indent.is_none() => break,
            Kind::Word if !text[..token.span.start as usize].ends_with('.') => {
                let steps = written_steps(&mut tokens.cursor, false);
                if !steps.is_empty() {
                    let span = tokens.cursor.span_from(token.span.start as usize);
                    references.push(RawReference { span, root: word.into(), steps });
                }
            }
            _ => {}
        }
        end = tokens.cursor.at;
    }
    Salvaged { end, references, balanced: tokens.depth() == 0 }
}

/// Whether the line at `cursor` lies outside an argument with that indent.
fn leaves(mut cursor: Cursor<'_>, indent: usize) -> bool {
    let start = cursor.at;
    cursor.skip_spaces();
    let own = cursor.at - start;
    if cursor.peek() == b'}' {
        return own < indent;
    }
    own <= indent && cursor.word().is_some() && {
        cursor.skip_spaces();
        matches!(cursor.peek(), b'=' | b'{' | b'"')
    }
}
