//! Lines up `=` signs and trailing comments as `terraform fmt` does.

use super::text::spliced;
use crate::syntax::Span;
use crate::syntax::tokens::{Kind, Token, Tokens};

/// White space that is padded to a column.
#[derive(Clone, Copy)]
struct Gap {
    span: Span,
    /// The characters before it on its line.
    column: usize,
}

pub(super) fn aligned(code: &str) -> String {
    align(&align(code, equals_sign), trailing_comment)
}

/// A token, with the depth of brackets after it.
type Line = [(Token, usize)];

/// The first `=` of a line, unless the value goes on in brackets on later lines.
fn equals_sign(code: &str, line: &Line) -> Option<usize> {
    let is_sign = |token: Token| {
        let (before, after) = (&code[..token.span.start as usize], &code[token.span.end as usize..]);
        &code[token.span.range()] == "=" && !before.ends_with(['=', '!', '<', '>']) && !after.starts_with(['=', '>'])
    };
    let at = line.iter().position(|&(token, _)| is_sign(token))?;
    (line[at].1 == line.last()?.1).then_some(at)
}

fn trailing_comment(code: &str, line: &Line) -> Option<usize> {
    let (last, _) = line.last()?;
    (last.kind == Kind::Comment && !code[last.span.range()].starts_with("/*")).then(|| line.len() - 1)
}

/// Pads the token that `pick` finds, over each run of lines that all have one.
fn align(code: &str, pick: fn(&str, &Line) -> Option<usize>) -> String {
    let mut scanner = Tokens::new(code, 0);
    let tokens: Vec<_> = std::iter::from_fn(|| Some((scanner.next()?, scanner.depth()))).collect();
    let gap = |line: &Line| {
        let at = pick(code, line).filter(|&at| at > 0)?;
        let span = Span { start: line[at - 1].0.span.end, end: line[at].0.span.start };
        let start = super::text::line_start(code, line[0].0.span.start as usize);
        Some(Gap { span, column: code[start..span.start as usize].chars().count() })
    };
    let gaps: Vec<_> = tokens.split(|(token, _)| token.kind == Kind::LineBreak).map(gap).collect();
    let mut paddings = Vec::new();
    for run in gaps.split(Option::is_none) {
        let widest = run.iter().flatten().map(|gap| gap.column).max().unwrap_or(0);
        paddings.extend(run.iter().flatten().map(|gap| (gap.span, " ".repeat(widest - gap.column + 1))));
    }
    spliced(code, 0, paddings.iter().map(|(span, padding)| (*span, padding.as_str())))
}
