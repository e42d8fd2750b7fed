//! The pieces of code that a rewrite replaces or repeats.

use crate::syntax::tokens::{Kind, Tokens};
use crate::syntax::{Block, SourceFile, Span};

/// One part of a traversal as it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Piece {
    /// The root or an attribute, without its dot.
    Name(Span),
    /// `[KEY]` or `.0`
    Key(Span),
    /// `[*]` or `.*`
    Splat(Span),
}

impl Piece {
    pub fn span(self) -> Span {
        let (Self::Name(span) | Self::Key(span) | Self::Splat(span)) = self;
        span
    }
}

/// The parts of the traversal at `span`, which may have quotes around it.
pub(crate) fn pieces(text: &str, span: Span) -> Vec<Piece> {
    let quotes = usize::from(text[span.range()].starts_with('"'));
    let mut tokens = Tokens::new(&text[..span.end as usize - quotes], span.start as usize + quotes);
    let (mut found, mut opener) = (Vec::new(), span);
    while let (depth, Some(token)) = (tokens.depth(), tokens.next()) {
        let whole = opener.to(token.span);
        match (depth, token.kind, &text[token.span.range()]) {
            (0, Kind::Word, _) => found.push(Piece::Name(token.span)),
            (0, Kind::Other, "." | "[") => opener = token.span,
            (0, Kind::Other, "*") => found.push(Piece::Splat(whole)),
            (0, Kind::Other, _) => found.push(Piece::Key(whole)),
            (1, Kind::Other, "]") if text[opener.end as usize..token.span.start as usize].trim() == "*" => {
                found.push(Piece::Splat(whole));
            }
            (1, Kind::Other, "]") => found.push(Piece::Key(whole)),
            _ => {}
        }
    }
    found
}

/// The name that a block declares, without its quotes.
pub(crate) fn last_label(block: Block<'_>) -> Span {
    let before = &block.file.text()[..block.header().span.end as usize];
    match before.strip_suffix('"') {
        Some(open) => Span::new(open.rfind('"').map_or(0, |quote| quote + 1), open.len()),
        None => Span::new(before.rfind([' ', '\t', '"', '/']).map_or(0, |gap| gap + 1), before.len()),
    }
}

/// An expression of a file as native code on one line. Nothing if it holds a comment or a heredoc.
pub(crate) fn one_line(file: &SourceFile, span: Span) -> Option<String> {
    let written = &file.text()[span.range()];
    let code = if file.is_json() { serde_json::from_str(&format!("\"{written}\"")).ok()? } else { written.to_owned() };
    let mut tokens = Tokens::new(&code, 0);
    // For each open bracket, whether a line break in it separates entries.
    let (mut line, mut open, mut end, mut is_broken) = (String::new(), Vec::new(), 0, false);
    while let Some(token) = tokens.next() {
        let word = &code[token.span.range()];
        if token.kind == Kind::LineBreak {
            is_broken = true;
            continue;
        } else if token.kind == Kind::Comment || word.contains('\n') {
            return None;
        } else if !std::mem::take(&mut is_broken) {
            line += &code[end..token.span.start as usize];
        } else if matches!(word, ")" | "]" | "}") {
            line.truncate(line.trim_end_matches(',').len());
            line += if word == "}" { " " } else { "" };
        } else if !line.ends_with(['(', '[']) && word != "." {
            line += if open.last() == Some(&true) && !line.ends_with(['{', ',']) { ", " } else { " " };
        }
        if word == "for" && line.trim_end().ends_with('{') {
            open.last_mut().into_iter().for_each(|separates| *separates = false);
        }
        open.resize(tokens.depth(), word == "{");
        line += word;
        end = token.span.end as usize;
    }
    Some(line)
}
