//! Completion inside `lifecycle` blocks.

use super::Analysis;
use super::entries::{Candidate, ignorable};
use super::hover::versions;
use super::typing::{Place, Typing};
use crate::model::keys::{FLAG, Host, Key};
use crate::syntax::{Block, Item, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Key,
    Value,
    Attribute,
    Resource,
}

/// One suggestion. They come with the likeliest first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// What it replaces: on one line, and around the cursor.
    pub span: Span,
    pub text: String,
    /// What an editor compares the text in `span` with, to narrow the list.
    pub filter: String,
    /// Where a comma goes in too, to end the entry before.
    pub comma_at: Option<u32>,
    /// For editors that take snippets. It holds nothing that the user wrote.
    pub snippet: Option<String>,
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<&'static str>,
}

impl Completion {
    pub(super) fn new(kind: CompletionKind, span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        let (label, filter) = (text.clone(), text.clone());
        Self { label, kind, span, text, filter, comma_at: None, snippet: None, detail: None, documentation: None }
    }
}

impl<'a> Analysis<'a> {
    /// `is_unasked` says that the editor asks only because a `.` or a `[` was typed.
    pub fn completions(&self, offset: u32, is_unasked: bool) -> Vec<Completion> {
        self.complete(offset, is_unasked).unwrap_or_default()
    }

    fn complete(&self, offset: u32, is_unasked: bool) -> Option<Vec<Completion>> {
        // A block that is not closed may end, for the scanner, before the cursor.
        let block = self
            .file
            .blocks()
            .take_while(|block| block.span().start < offset)
            .last()
            .filter(|_| !self.file.is_json())?;
        let typing = Typing::read(self.file.text(), block.span().start, offset)?;
        let host = Host::of(block.name())?;
        let word = typing.word;
        let values = |values: &[&str]| {
            Some(values.iter().map(|&value| Completion::new(CompletionKind::Value, word, value)).collect())
        };
        match (&typing.blocks[..], typing.place()?) {
            // An open menu would take the Enter that is meant to start the list's first line.
            (_, Place::List(_, entry)) if is_unasked && entry.before.is_empty() => None,
            ([_, "lifecycle"], Place::Key) => Some(self.keys(host, block, &typing)),
            ([_, "lifecycle"], Place::Value(FLAG | "prevent_destroy" | "destroy" | "enabled")) => {
                values(&["true", "false"])
            }
            ([_, "lifecycle"], Place::Value("ignore_changes")) => values(&["all"]),
            ([_, "lifecycle"], Place::List("ignore_changes", entry)) => {
                Some(self.offer(ignorable(self.resource(block)?, entry.before)?, &entry))
            }
            ([_, "lifecycle"], Place::List("replace_triggered_by", entry)) => {
                Some(self.offer(self.triggers(self.resource(block)?, entry.before)?, &entry))
            }
            ([_, "lifecycle", "precondition" | "postcondition"], Place::Key) => {
                Some(inner_keys(&["condition", "error_message"], block, &typing))
            }
            ([_, "lifecycle", "action_trigger"], Place::Key) => {
                Some(inner_keys(&["events", "actions", "condition"], block, &typing))
            }
            ([_, "lifecycle", "action_trigger"], Place::List("events", entry)) if entry.before.is_empty() => {
                let events = ["before_create", "after_create", "before_update", "after_update"];
                Some(self.offer(events.map(|event| Candidate::new(CompletionKind::Value, event.into())).into(), &entry))
            }
            _ => None,
        }
    }

    /// Those that this kind of block and some allowed version take, less those that are there already.
    fn keys(&self, host: Host, block: Block<'a>, typing: &Typing<'_>) -> Vec<Completion> {
        let repeated = block.attr("count").or_else(|| block.attr("for_each")).is_some();
        let fits = |key: &Key| {
            let written = block.blocks("lifecycle").any(|lifecycle| is_written(lifecycle, key.name, typing));
            !(written || (repeated && key.name == "enabled"))
        };
        let keys = host.keys().filter(|&(key, since)| self.tool().may_have(since) && fits(key));
        let complete = |(key, since): (&'static Key, _)| Completion {
            detail: Some(versions(since)),
            documentation: Some(key.purpose),
            ..key_completion(key.name, typing)
        };
        keys.map(complete).collect()
    }
}

fn inner_keys(names: &[&str], host: Block<'_>, typing: &Typing<'_>) -> Vec<Completion> {
    let earlier = host.blocks("lifecycle").flat_map(Block::items).filter(|item| item.span().start < typing.word.start);
    let block = earlier.last().and_then(Item::block);
    let missing = names.iter().filter(|name| !block.is_some_and(|block| is_written(block, name, typing)));
    missing.map(|name| key_completion(name, typing)).collect()
}

fn is_written(block: Block<'_>, name: &str, typing: &Typing<'_>) -> bool {
    block.attr(name).is_some_and(|attr| attr.key().span != typing.word)
}

fn key_completion(name: &str, typing: &Typing<'_>) -> Completion {
    let rest = match name {
        "ignore_changes" | "replace_triggered_by" | "events" | "actions" => "= [$0]",
        "precondition" => "{\n\tcondition     = $1\n\terror_message = \"$2\"\n}",
        "postcondition" => "{\n\tcondition     = self.$1\n\terror_message = \"$2\"\n}",
        "action_trigger" => "{\n\tevents  = [$1]\n\tactions = [$2]\n}",
        "error_message" => "= \"$0\"",
        "condition" | "enabled" => "= $0",
        "destroy" => "= ${0:false}",
        _ => "= ${0:true}",
    };
    let snippet = (!typing.key_is_followed()).then(|| format!("{name} {rest}"));
    Completion { snippet, ..Completion::new(CompletionKind::Key, typing.word, name) }
}
