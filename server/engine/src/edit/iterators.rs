//! Keeps the iterators of `for` from capturing a name that a rewrite brings in.

use super::patch::Patch;
use crate::syntax::expr::ExprKind;
use crate::syntax::tokens::{Kind, Tokens};
use crate::syntax::{Attr, Span};

/// Where the `for` expressions and directives of a value name their iterators.
pub(crate) fn iterators(attr: Attr<'_>) -> Vec<(&str, Span)> {
    let (text, value) = (attr.file.text(), attr.value_span());
    let tokens = Tokens::new(&text[..value.end as usize], value.start as usize);
    let tokens = tokens.filter(|token| !matches!(token.kind, Kind::Comment | Kind::LineBreak));
    let words: Vec<_> = tokens.map(|token| (&text[token.span.range()], token.span)).collect();
    let names = (0..words.len()).flat_map(|at| match words[at..] {
        [("for", _), value, ("in", _), ..] => vec![value],
        [("for", _), key, (",", _), value, ("in", _), ..] => vec![key, value],
        _ => Vec::new(),
    });
    names.collect()
}

/// `wanted`, with a number after it if one of `codes` has that word.
pub(crate) fn unused_word(wanted: &str, codes: &[&str]) -> String {
    let words = || codes.iter().flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'));
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted}_{number}")));
    names.find(|name| words().all(|word| word != name)).unwrap_or_default()
}

impl<'a> Patch<'a> {
    /// Renames every iterator of that name in a value.
    pub fn free_name(&mut self, attr: Attr<'a>, name: &str) -> &mut Self {
        let mut places: Vec<_> = iterators(attr).into_iter().filter(|it| it.0 == name).map(|it| it.1).collect();
        if places.is_empty() {
            return self;
        }
        self.spoilt |= attr.expr().kind == ExprKind::Unparsed;
        attr.expr().walk(&mut |part| {
            let start = attr.locate(part).span.start;
            let is_bound = || attr.references().all(|free| free.span.start != start);
            if matches!(&part.kind, ExprKind::Variable(own) if own == name) && is_bound() {
                places.push(Span::new(0, name.len()).shifted(start));
            }
        });
        let new = unused_word(&format!("{name}_item"), &[attr.text()]);
        places.into_iter().fold(self, |patch, place| patch.replace_code(attr.file, place, &new))
    }
}
