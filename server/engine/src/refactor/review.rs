//! Checks a draft's result for what a plan does not show.

use std::collections::BTreeMap;

use super::{Draft, Note};
use crate::edit::apply_edits;
use crate::finding::{Edit, Finding, Refusal, Severity};
use crate::graph::{Flag, Instance};
use crate::model::{Address, Kind};
use crate::rules::fixes::scope::Scope;
use crate::rules::fixes::uses::each_use;
use crate::syntax::tokens::{Kind as TokenKind, Tokens, comments};
use crate::syntax::{SourceFile, Span};

/// Refuses edits that break a file or lose a comment.
pub(super) fn keeps_text(scope: Scope<'_, '_>, edits: &[Edit]) -> Result<(), Refusal> {
    let mut versions = Vec::new();
    for edits in edits.chunk_by(|a, b| a.location.path == b.location.path) {
        let path = &edits[0].location.path;
        let old = scope.file(path).cloned().unwrap_or_else(|| SourceFile::new(path, String::new()));
        let new = old.edited(apply_edits(&old, edits));
        if let Some((_, problem)) = new.problems().next() {
            return Err(Refusal::at(edits[0].location.clone(), format!("the edited file would not parse: {problem}")));
        }
        versions.extend((!old.is_json()).then_some((old, new)));
    }
    let words = |file: &SourceFile, span: Span| file.text()[span.range()].split_whitespace().collect::<String>();
    let mut kept = BTreeMap::<_, usize>::new();
    for (_, new) in &versions {
        comments(new.text()).for_each(|span| *kept.entry(words(new, span)).or_default() += 1);
    }
    for (old, span) in versions.iter().flat_map(|(old, _)| comments(old.text()).map(move |span| (old, span))) {
        let left = kept.entry(words(old, span)).or_default();
        let lost = || Refusal::at(old.locate(span), "this comment lies in code that has to be rewritten; move it out");
        *left = left.checked_sub(1).ok_or_else(lost)?;
    }
    Ok(())
}

/// Refuses a draft that a file which Terragrunt adds to the module would have to follow.
pub(crate) fn spares(file: &SourceFile, draft: &Draft) -> Result<(), Refusal> {
    let is_subject = |address: &Address| draft.gone.iter().chain(&draft.converted).any(|own| own == address);
    let mut named = None;
    for block in file.blocks() {
        named = named.or(Address::of_block(block).filter(is_subject));
        each_use(block, &|_| true, &mut |it| {
            named = named.take().or(Address::of_reference(it.reference).map(|(address, _)| address).filter(is_subject));
        });
    }
    named.map_or(Ok(()), |address| {
        Err(Refusal::new(format!("Terragrunt adds {} to this module, and that file names `{address}`", file.name())))
    })
}

/// Refuses a result in which a resource gains or loses `create_before_destroy`.
pub(crate) fn keeps_flags(old: Instance<'_>, new: Instance<'_>, draft: &Draft) -> Result<(), Refusal> {
    let mut pending = vec![(old, new)];
    while let Some((old, new)) = pending.pop() {
        for was in
            old.module.decls().filter(|it| matches!(it.kind(), Kind::Resource | Kind::Call)).map(|it| old.node(it))
        {
            let address = was.decl.address();
            let extracted = || new.find(&draft.extracted.as_ref()?.0)?.callee()?.find(address);
            let Some(is) = new.find(address).or_else(extracted) else { continue };
            if was.is_resource() && (was.flag() == Flag::Absent) != (is.flag() == Flag::Absent) {
                let verb = if was.flag() == Flag::Absent { "come to inherit" } else { "no longer inherit" };
                let reason = format!("`{was}` would {verb} `create_before_destroy`, and be replaced in another order");
                return Err(Refusal::at(was.decl.location(), reason));
            }
            pending.extend(was.callee().zip(is.callee()));
        }
    }
    Ok(())
}

/// The findings of one severity that were not there before, in those rules that now have more.
pub(crate) fn added<'f>(before: &[Finding], after: &'f [Finding], severity: Severity) -> Vec<&'f Finding> {
    let count =
        |findings: &[Finding], rule| findings.iter().filter(|it| (it.rule, it.severity) == (rule, severity)).count();
    let is_new =
        |finding: &&Finding| finding.severity == severity && before.iter().all(|old| old.message != finding.message);
    after.iter().filter(is_new).filter(|it| count(after, it.rule) > count(before, it.rule)).collect()
}

/// The comments and strings of a file that spell an address which no longer exists.
pub(crate) fn mentions(file: &SourceFile, address: &Address) -> Vec<Note> {
    let (text, old) = (file.text(), address.to_string());
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let is_whole =
        |at: &usize| !text[..*at].ends_with(|c| is_word(c) || c == '.') && !text[at + old.len()..].starts_with(is_word);
    let is_prose = |at: &usize| {
        let block = file.block_at(*at as u32);
        let mut tokens = Tokens::new(text, block.filter(|_| !file.is_json()).map_or(0, |it| it.span().start as usize));
        let kind = tokens.find(|token| token.span.end as usize > *at).map(|token| token.kind);
        let is_history = block.is_some_and(|block| matches!(block.name(), "moved" | "removed"));
        kind == Some(TokenKind::Comment) || (kind == Some(TokenKind::Text) && !is_history)
    };
    let note = |at: usize| Note {
        message: format!("A comment or a string still mentions `{old}`"),
        location: Some(file.locate(Span::new(at, at + old.len()))),
    };
    text.match_indices(&old).map(|(at, _)| at).filter(is_whole).filter(is_prose).map(note).collect()
}
