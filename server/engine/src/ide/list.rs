//! The entry at the cursor in a list that is being typed, and what stands around it.

use crate::syntax::Span;
use crate::syntax::tokens::{Kind, Tokens};

pub(super) struct Entry<'a> {
    /// The entry as far as `word`.
    pub before: &'a str,
    /// The word at the cursor. In the brackets of an index, all that follows the opening one.
    pub word: Span,
    /// With its brackets. If it is not closed, as far as `word`.
    pub list: Span,
    pub others: Vec<&'a str>,
    /// The end of the entry before, if that lacks its comma.
    pub comma_before: Option<u32>,
    /// What must follow `word` to part it from the next entry.
    pub comma_after: &'static str,
}

/// A token between the list's brackets, with the number of further brackets that are open after it.
struct Piece<'a> {
    text: &'a str,
    span: Span,
    depth: usize,
    starts_entry: bool,
}

impl Piece<'_> {
    fn is_comma(&self) -> bool {
        self.depth == 0 && self.text == ","
    }
}

impl<'a> Entry<'a> {
    /// `start` is that of the list's opening bracket, and `word` the word at the cursor.
    pub fn read(text: &'a str, start: u32, cursor: u32, word: Span) -> Self {
        let (mut pieces, end) = pieces(text, start);
        if end.is_none() {
            pieces.retain(|piece| piece.span.start < cursor);
        }
        let entries: Vec<_> = pieces.chunk_by(|_, next| !next.starts_entry).collect();
        let extent = |entry: &[Piece<'_>]| Span { start: entry[0].span.start, end: entry[entry.len() - 1].span.end };
        let entries = entries.into_iter().filter(|entry| !entry[0].is_comma());
        let (own, others): (Vec<_>, Vec<_>) =
            entries.partition(|entry| extent(entry).start < cursor && cursor <= extent(entry).end);
        let own = own.first().copied().unwrap_or_default();
        let whole = if own.is_empty() { word } else { extent(own) };
        let word = open_index(own, cursor).unwrap_or(word);
        let previous = pieces.iter().rfind(|piece| piece.span.end <= whole.start);
        let next = pieces.iter().find(|piece| piece.span.start >= whole.end);
        Self {
            before: &text[whole.range().start..word.range().start],
            word,
            list: Span { start, end: end.unwrap_or(word.end) },
            others: others.into_iter().map(|entry| &text[extent(entry).range()]).collect(),
            comma_before: previous.filter(|piece| !piece.is_comma()).map(|piece| piece.span.end),
            comma_after: match next.filter(|piece| !piece.is_comma() && word.end == whole.end) {
                Some(next) if next.span.start == word.end => ", ",
                Some(_) => ",",
                None => "",
            },
        }
    }
}

/// Also gives the end of the list, unless what cannot be part of it comes first.
fn pieces(text: &str, start: u32) -> (Vec<Piece<'_>>, Option<u32>) {
    let mut tokens = Tokens::new(text, start as usize);
    tokens.next();
    let (mut pieces, mut on_new_line) = (Vec::<Piece<'_>>::new(), false);
    while let Some(token) = tokens.next() {
        let (own, is_name) = (&text[token.span.range()], matches!(token.kind, Kind::Word | Kind::Text));
        match token.kind {
            Kind::Comment | Kind::LineBreak => on_new_line |= token.kind == Kind::LineBreak,
            _ if matches!(own, "{" | "}" | "=") => break,
            _ if tokens.depth() == 0 => return (pieces, Some(token.span.end)),
            _ => {
                let parts = |last: &Piece<'_>| {
                    last.depth == 0 && (last.is_comma() || own == "," || on_new_line || (is_name && last.text != "."))
                };
                let starts_entry = pieces.last().is_none_or(parts);
                pieces.push(Piece { text: own, span: token.span, depth: tokens.depth() - 1, starts_entry });
                on_new_line = false;
            }
        }
    }
    (pieces, None)
}

/// If the cursor is in an index: what follows its opening bracket, up to and with the closing one.
fn open_index(entry: &[Piece<'_>], cursor: u32) -> Option<Span> {
    let (behind, ahead) = entry.split_at(entry.partition_point(|piece| piece.span.start < cursor));
    let inside = behind.rsplit(|piece| piece.depth == 0).next()?;
    let bracket = inside.first().filter(|piece| piece.text == "[")?;
    let end = ahead.iter().find(|piece| piece.depth == 0).map_or(cursor, |piece| piece.span.end);
    Some(Span { start: bracket.span.end, end })
}
