//! Takes whole top-level blocks out of a file, and any value out of JSON.

use super::patch::Patch;
use super::text::{line_start, next_line};
use crate::syntax::json::{Json, JsonKind, tree};
use crate::syntax::tokens::{Kind, Tokens};
use crate::syntax::{Block, SourceFile, Span};

/// Neighbours share blank lines or commas, so all the cuts of a file are made together.
pub(super) struct Cut<'a> {
    file: &'a SourceFile,
    span: Span,
    /// In JSON, the labels above a block go too if it is the last under them.
    is_block: bool,
}

/// A native top-level block with the comments directly above it and after its closing brace.
pub(crate) fn with_comments(block: Block<'_>) -> Span {
    let (text, mut span) = (block.file.text(), block.span());
    let gap = block.file.items().map(|item| item.span().end).take_while(|&end| end <= span.start).last().unwrap_or(0);
    let above: Vec<_> = Tokens::new(&text[..span.start as usize], gap as usize).collect();
    // What comes before the first line break trails the previous block.
    let own = above.iter().skip_while(|token| gap > 0 && token.kind != Kind::LineBreak);
    for comment in own.filter(|token| token.kind == Kind::Comment).collect::<Vec<_>>().into_iter().rev() {
        if text[comment.span.end as usize..span.start as usize].matches('\n').count() <= 1 {
            span.start = comment.span.start;
        }
    }
    let after = Tokens::new(text, span.end as usize).take_while(|token| token.kind == Kind::Comment).last();
    after.map_or(span, |comment| span.to(comment.span))
}

impl<'a> Patch<'a> {
    /// Removes a top-level block. In native text, `span` may take in the comments around it.
    pub fn cut_block(&mut self, block: Block<'a>, span: Span) -> &mut Self {
        let span = if block.file.is_json() { block.braces() } else { span };
        self.cuts.push(Cut { file: block.file, span, is_block: true });
        self
    }

    /// Removes the element of an array, or the property, that has the value at `span`.
    pub fn cut_json(&mut self, file: &'a SourceFile, span: Span) -> &mut Self {
        self.cuts.push(Cut { file, span, is_block: false });
        self
    }

    pub(super) fn write_cuts(&mut self) {
        let mut cuts = std::mem::take(&mut self.cuts);
        cuts.sort_by_key(|cut| (cut.file.path(), cut.span));
        for cuts in cuts.chunk_by(|a, b| a.file.path() == b.file.path()) {
            let (file, mut spans) = (cuts[0].file, Vec::new());
            match file.is_json().then(|| tree(file.text())) {
                None => spans = lines(file.text(), cuts),
                Some(Some(root)) if prune(&root, cuts, &mut spans) => spans.push(inside(root.span)),
                Some(root) => self.spoilt |= root.is_none(),
            }
            spans.into_iter().for_each(|span| self.push(file, span, "", false));
        }
    }
}

fn inside(brackets: Span) -> Span {
    Span { start: brackets.start + 1, end: brackets.end - 1 }
}

/// The lines of each run of cuts, with the blank lines that would be left doubled or at an end of the file.
fn lines(text: &str, cuts: &[Cut<'_>]) -> Vec<Span> {
    let is_blank = |from: usize, to: usize| text[from..to].trim().is_empty();
    let run = |run: &[Cut<'_>]| {
        let whole = run[0].span.to(run[run.len() - 1].span);
        let (mut start, mut end) = (line_start(text, whole.start as usize), next_line(text, whole.end as usize));
        if !is_blank(start, whole.start as usize) || !is_blank(whole.end as usize, end) {
            return whole;
        } else if is_blank(end, text.len()) {
            let kept = text[..start].trim_end().len();
            (start, end) = (if kept == 0 { 0 } else { next_line(text, kept) }, text.len());
        } else if is_blank(line_start(text, start.saturating_sub(1)), start) {
            end = line_start(text, text.len() - text[end..].trim_start().len());
        }
        Span::new(start, end)
    };
    cuts.chunk_by(|a, b| a.span.end > b.span.start || is_blank(a.span.end as usize, b.span.start as usize))
        .map(run)
        .collect()
}

/// Adds what to remove within a value, or tells that the value goes as a whole.
fn prune(json: &Json, cuts: &[Cut<'_>], spans: &mut Vec<Span>) -> bool {
    let within = || cuts.iter().filter(|cut| json.span.start <= cut.span.start && cut.span.end <= json.span.end);
    let members: Vec<_> = match &json.kind {
        _ if within().next().is_none() => return false,
        _ if within().any(|cut| cut.span == json.span) => return true,
        JsonKind::Array(elements) => elements.iter().map(|it| (it.span, prune(it, cuts, spans))).collect(),
        JsonKind::Object(properties) => {
            properties.iter().map(|it| (it.key_span.to(it.value.span), prune(&it.value, cuts, spans))).collect()
        }
        _ => return false,
    };
    let Some(last_kept) = members.iter().rposition(|&(_, goes)| !goes) else {
        let holds_blocks = within().any(|cut| cut.is_block);
        spans.extend((!holds_blocks).then(|| inside(json.span)));
        return holds_blocks;
    };
    let leading = members[..=last_kept].windows(2).filter(|pair| pair[0].1);
    spans.extend(leading.map(|pair| Span { start: pair[0].0.start, end: pair[1].0.start }));
    spans.extend(members[last_kept + 1..].last().map(|last| Span { start: members[last_kept].0.end, end: last.0.end }));
    false
}
