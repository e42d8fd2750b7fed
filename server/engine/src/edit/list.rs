//! Adds an entry to a list that is written out, or takes one out.

use super::patch::Patch;
use super::text::{has_comment, indent_at, line_start, next_line};
use crate::syntax::expr::Expr;
use crate::syntax::tokens::{Kind, Tokens};
use crate::syntax::{Attr, Block, Item, Span};

/// The comma that follows a position, past any comments.
fn comma_after(text: &str, at: u32) -> Option<Span> {
    let next = Tokens::new(text, at as usize).find(|token| !matches!(token.kind, Kind::Comment | Kind::LineBreak))?;
    (&text[next.span.range()] == ",").then_some(next.span)
}

impl<'a> Patch<'a> {
    /// Keeps the list's layout: on one line, or one entry a line.
    pub fn append_entry(&mut self, list: Attr<'a>, code: &str) -> &mut Self {
        let (file, whole) = (list.file, list.value_span());
        let text = file.text();
        let Some(entries) = list.expr().elements() else {
            self.spoilt = true;
            return self;
        };
        let Some(last) = entries.last().map(|last| list.locate(last).span) else {
            return self.replace(file, Span::at(whole.start as usize + 1), code);
        };
        let closing_line = line_start(text, whole.end as usize - 1);
        if closing_line <= last.end as usize || !text[closing_line..whole.end as usize - 1].trim().is_empty() {
            return self.replace(file, Span::at(last.end as usize), &format!(", {code}"));
        }
        if comma_after(text, last.end).is_none() {
            self.replace(file, Span::at(last.end as usize), ",");
        }
        self.replace(file, Span::at(closing_line), &format!("{}{code},\n", indent_at(text, last.start as usize)))
    }

    /// Puts `new` in the place of some entries of a list in `block`. A list that is left empty goes. Works in JSON too.
    pub fn replace_entries(&mut self, block: Block<'a>, list: Attr<'a>, old: &[&Expr], new: &[String]) -> &mut Self {
        let (file, entries) = (list.file, list.expr().elements().unwrap_or_default());
        let (is_emptied, is_plain) = (new.is_empty() && old.len() == entries.len(), !has_comment(list.text()));
        let (replaced, removed) = old.split_at(old.len().min(new.len()).min(1));
        if file.is_json() {
            let quoted: Vec<_> = new.iter().map(|code| serde_json::Value::from(&**code).to_string()).collect();
            replaced.iter().for_each(|entry| self.push(file, list.locate(entry).span, &quoted.join(", "), false));
            removed.iter().fold(self, |patch, entry| patch.cut_json(file, list.locate(entry).span))
        } else if is_emptied && is_plain {
            self.remove(block, Item::Attr(list))
        } else if is_plain && !list.text().contains('\n') {
            let kept = entries.iter().filter(|entry| !old.contains(entry)).map(|entry| list.text_of(entry));
            let all: Vec<_> = kept.chain(new.iter().map(String::as_str)).collect();
            self.replace(file, list.value_span(), &format!("[{}]", all.join(", ")))
        } else {
            for span in replaced.iter().map(|entry| list.locate(entry).span) {
                self.replace(file, span, &new.join(&format!(",\n{}", indent_at(file.text(), span.start as usize))));
            }
            removed.iter().fold(self, |patch, entry| patch.remove_entry(list, entry))
        }
    }

    /// Takes the entry and its comma, and leaves comments.
    pub fn remove_entry(&mut self, list: Attr<'a>, entry: &Expr) -> &mut Self {
        let (file, mut span) = (list.file, list.locate(entry).span);
        let text = file.text();
        match comma_after(text, span.end) {
            Some(comma) if text[span.end as usize..comma.start as usize].trim().is_empty() => span = span.to(comma),
            Some(comma) => drop(self.replace(file, comma, "")),
            None => {}
        }
        let (start, end) = (line_start(text, span.start as usize), next_line(text, span.end as usize));
        let (before, after) = (&text[start..span.start as usize], &text[span.end as usize..end]);
        if before.trim().is_empty() && after.trim().is_empty() {
            span = Span::new(start, end);
        } else if after.trim_start().starts_with(']') {
            span.start = (start + before.trim_end_matches([' ', '\t', ',']).len()) as u32;
        } else {
            span.end += (after.len() - after.trim_start_matches([' ', '\t']).len()) as u32;
        }
        self.replace(file, span, "")
    }
}
