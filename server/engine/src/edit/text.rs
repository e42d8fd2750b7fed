//! Lines, indentation and comments around a position.

use crate::syntax::tokens::{Kind, Tokens, comments};
use crate::syntax::{Attr, Span};

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |line_break| line_break + 1)
}

/// The start of the next line, or the end of the text.
pub(crate) fn next_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |line_break| at + line_break + 1)
}

/// The white space that starts the line of `at`.
pub(crate) fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The line ending in use around `at`.
pub(crate) fn line_ending(text: &str, at: usize) -> &'static str {
    let nearest = text[at..].find('\n').map(|ahead| at + ahead).or_else(|| text.rfind('\n'));
    if nearest.is_some_and(|line_break| text[..line_break].ends_with('\r')) { "\r\n" } else { "\n" }
}

pub(crate) fn has_comment(text: &str) -> bool {
    comments(text).next().is_some()
}

/// The lines of `code`, except that a heredoc stays on the line that starts it: its text must not be indented.
fn code_lines(code: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let breaks = Tokens::new(code, 0).filter(|token| token.kind == Kind::LineBreak).map(|token| token.span);
    breaks.chain([Span::at(code.len())]).map(move |line_break| {
        let line = &code[start..line_break.start as usize];
        start = line_break.end as usize;
        line
    })
}

/// Lays out new code, in which a tab stands for one level: `indent` before each line and `unit` for each such tab.
pub(crate) fn indented(code: &str, indent: &str, unit: &str) -> String {
    let lay_out = |line: &str| {
        let rest = line.trim_start_matches('\t');
        if rest.is_empty() { String::new() } else { [indent, &unit.repeat(line.len() - rest.len()), rest].concat() }
    };
    code_lines(code).map(lay_out).collect::<Vec<_>>().join("\n")
}

/// New code, one level deeper.
pub(crate) fn nested(code: &str) -> String {
    indented(code, "\t", "\t")
}

/// Code from the file, ready to be put into new code at `depth` levels: its later lines lose the indentation of the
/// line that it starts on.
pub(crate) fn copied(text: &str, span: Span, depth: usize) -> String {
    outdented(&text[span.range()], indent_at(text, span.start as usize), depth)
}

/// Like [`copied`] at the top level, with text put in at some offsets of the file, which are in order.
pub(crate) fn copied_with<'a>(text: &str, span: Span, insertions: impl Iterator<Item = (usize, &'a str)>) -> String {
    let code = spliced(&text[span.range()], span.start as usize, insertions.map(|(at, new)| (Span::at(at), new)));
    outdented(&code, indent_at(text, span.start as usize), 0)
}

fn outdented(code: &str, old: &str, depth: usize) -> String {
    let lines: Vec<_> = code_lines(code).map(|line| line.strip_prefix(old).unwrap_or(line)).collect();
    lines.join(&["\n", &"\t".repeat(depth)].concat()).replace("\r\n", "\n")
}

pub(crate) fn copied_value(attr: Attr<'_>, depth: usize) -> String {
    copied(attr.file.text(), attr.value_span(), depth)
}

/// `text`, which starts at offset `base`, with sorted replacements made.
pub(crate) fn spliced<'a>(text: &str, base: usize, replacements: impl IntoIterator<Item = (Span, &'a str)>) -> String {
    let (mut result, mut kept) = (String::with_capacity(text.len()), 0);
    for (span, new) in replacements {
        result += &text[kept..span.start as usize - base];
        result += new;
        kept = span.end as usize - base;
    }
    result + &text[kept..]
}
