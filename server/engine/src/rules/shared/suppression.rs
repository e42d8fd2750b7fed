//! Reads and writes `# lifecycle-ls: ignore[rule] reason` comments.

use std::ops::Range;

use crate::edit::Patch;
use crate::edit::text::{indent_at, line_start, next_line};
use crate::finding::{Finding, Fix};
use crate::rules::language::unused_suppression;
use crate::syntax::tokens::{Kind, Tokens, comments};
use crate::syntax::{Item, SourceFile, Span};

const MARKER: &str = "lifecycle-ls:";

/// A comment that starts with the marker.
pub(crate) struct Directive {
    pub comment: Span,
    /// Where each rule is named. Empty if the comment is malformed.
    pub rules: Vec<Span>,
    /// It applies to the findings that start here.
    pub covers: Range<usize>,
}

pub(crate) fn directives(file: &SourceFile) -> Vec<Directive> {
    let (text, marker) = (file.text(), memchr::memmem::Finder::new(MARKER));
    if file.is_json() || marker.find(text.as_bytes()).is_none() {
        return Vec::new();
    }
    let mut scopes = Scopes { text, items: item_spans(file), next_code: 0, first_code: next_code(text, 0) };
    let (mut found, mut start) = (Vec::new(), 0);
    // Only the top-level blocks that hold the marker are read again.
    for end in file.items().map(|item| item.span().end as usize).chain([text.len()]) {
        let stretch = &text[start..end];
        if marker.find(stretch.as_bytes()).is_some() {
            found.extend(comments(stretch).filter_map(|comment| read(comment.shifted(start as u32), &mut scopes)));
        }
        start = end;
    }
    found
}

fn read(comment: Span, scopes: &mut Scopes<'_>) -> Option<Directive> {
    let whole = scopes.text[comment.range()].trim_end();
    let comment = Span::new(comment.start as usize, comment.start as usize + whole.len());
    let command = whole.trim_start_matches(['#', '/', '*']).trim_start().strip_prefix(MARKER)?.trim_start();
    let (verb, rest) = command.split_once('[').unwrap_or_default();
    let covers = match verb.trim_end() {
        "ignore" => scopes.of(comment),
        "ignore-file" => 0..usize::MAX,
        _ => return Some(Directive { comment, rules: Vec::new(), covers: 0..0 }),
    };
    let mut at = comment.end as usize - rest.len();
    let names = rest.split_once(']').unwrap_or_default().0.split(',').map(|part| {
        let start = at + part.len() - part.trim_start().len();
        at += part.len() + 1;
        Span::new(start, start + part.trim().len())
    });
    Some(Directive { comment, rules: names.filter(|name| name.start < name.end).collect(), covers })
}

/// Tells what each comment applies to. Comments are asked for in order.
struct Scopes<'a> {
    text: &'a str,
    items: Vec<Span>,
    first_code: usize,
    /// Remembered, so that a long run of comments is passed only once.
    next_code: usize,
}

impl Scopes<'_> {
    fn of(&mut self, comment: Span) -> Range<usize> {
        let (text, Range { start, end }) = (self.text, comment.range());
        let own_line = line_start(text, start);
        let code = if starts_line(text, start) {
            let below = next_line(text, end);
            let stands_apart = text[end..next_line(text, below)].trim().is_empty();
            if start < self.first_code && stands_apart {
                return 0..usize::MAX;
            }
            if self.next_code < end {
                self.next_code = next_code(text, end);
            }
            self.next_code
        } else {
            start
        };
        let line = line_start(text, code)..next_line(text, code);
        let from = self.items.partition_point(|item| (item.start as usize) < line.start);
        let on_the_line = self.items[from..].iter().take_while(|item| (item.start as usize) < line.end);
        own_line..on_the_line.map(|item| item.end as usize).fold(line.end, usize::max)
    }
}

fn next_code(text: &str, from: usize) -> usize {
    let code = Tokens::new(text, from).find(|token| !matches!(token.kind, Kind::Comment | Kind::LineBreak));
    code.map_or(text.len(), |token| token.span.start as usize)
}

pub(crate) fn starts_line(text: &str, at: usize) -> bool {
    text[line_start(text, at)..at].trim().is_empty()
}

/// Every argument and block at any depth, in order of where it starts.
fn item_spans(file: &SourceFile) -> Vec<Span> {
    let mut pending: Vec<Item<'_>> = file.items().collect();
    let mut spans = Vec::new();
    while let Some(item) = pending.pop() {
        spans.push(item.span());
        pending.extend(item.block().into_iter().flat_map(|block| block.items()));
    }
    spans.sort_unstable();
    spans
}

/// The ways to suppress a finding of `file` with a comment, the narrowest first. JSON has none.
pub fn suppressions(file: &SourceFile, finding: &Finding) -> Vec<Fix> {
    let (text, rule, at) = (file.text(), finding.rule, finding.location.span.start);
    if file.is_json() || rule == unused_suppression::RULE.name {
        return Vec::new();
    }
    let insert = |at: usize, comment: String, scope: &str| {
        Patch::default().replace(file, Span::at(at), &comment).safe(format!("Suppress {rule} {scope}"))
    };
    // Above an item, a comment can never land in a string or a heredoc.
    let above = |item: Span, scope: &str| {
        let comment = format!("{}# {MARKER} ignore[{rule}]\n", indent_at(text, item.start as usize));
        insert(line_start(text, item.start as usize), comment, scope)
    };
    let mut around = item_spans(file);
    around.retain(|item| item.start <= at && at < item.end && starts_line(text, item.start as usize));
    let here = around.last().filter(|_| around.len() > 1).and_then(|&item| above(item, "here"));
    let in_block = around.first().and_then(|&item| above(item, "in this block"));
    let in_file = insert(0, format!("# {MARKER} ignore-file[{rule}]\n\n"), "in this file");
    [here, in_block, in_file].into_iter().flatten().collect()
}
