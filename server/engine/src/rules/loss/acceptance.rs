//! The comments that accept a loss of data: `# lifecycle-ls: ignore[data-loss] REASON`.
//!
//! They differ from other suppressions in three ways. The reason is required. One can stand for a block that is gone.
//! And one that was left behind by a deleted block must not come to cover its neighbour.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::data_loss::RULE;
use crate::edit::text::next_line;
use crate::graph::{Graph, Node};
use crate::planner::{Plan, Step};
use crate::rules::shared::suppression::{Directive, directives, starts_line};
use crate::syntax::SourceFile;

struct Comment<'a> {
    reason: &'a str,
    text: &'a str,
    start: usize,
    covers: Range<usize>,
    scope: Scope<'a>,
}

#[derive(PartialEq)]
enum Scope<'a> {
    /// The reason starts with this address.
    Named(&'a str),
    File,
    /// It is in a block, or on the line before one.
    Block,
    /// An empty line follows it.
    Apart,
}

type ByFile<'a> = FxHashMap<&'a Path, Vec<Comment<'a>>>;

pub(super) struct Comments<'p, 'a> {
    plan: &'p Plan<'a>,
    new: OnceCell<ByFile<'a>>,
    old: OnceCell<ByFile<'a>>,
}

impl<'p, 'a> Comments<'p, 'a> {
    pub fn new(plan: &'p Plan<'a>) -> Self {
        Self { plan, new: OnceCell::new(), old: OnceCell::new() }
    }

    /// Why the loss of this instance is intended, if a comment says so.
    pub fn reason(&self, step: &Step<'a>) -> Option<&'a str> {
        let new = self.new.get_or_init(|| read_all(self.plan.root.graph));
        let named =
            || new.iter().flat_map(|(path, all)| all.iter().filter(|it| it.names(path, step))).min_by_key(|it| it.text);
        let found = named().or_else(|| step.place.nodes(self.plan.root).find_map(|node| on_block(new, node)));
        let for_deleted = || {
            let was = step.was.filter(|_| step.node.is_none())?;
            let old = self.old.get_or_init(|| read_all(was.instance.graph));
            let (path, gap) = (&*step.location.path, step.location.span.start as usize);
            let is_new = |it: &Comment<'_>| old.get(path).is_none_or(|old| old.iter().all(|old| old.text != it.text));
            let stands_in = |it: &&Comment<'_>| match it.scope {
                Scope::Named(_) => false,
                Scope::File => true,
                Scope::Apart => it.covers.contains(&gap) && is_new(it),
                Scope::Block => it.covers.contains(&gap) && is_new(it) && !self.is_on_a_loss(new, it),
            };
            let in_place = new.get(path).and_then(|all| all.iter().find(stands_in));
            in_place.or_else(|| [was].into_iter().chain(was.instance.callers()).find_map(|node| on_block(old, node)))
        };
        found.or_else(for_deleted).map(|comment| comment.reason)
    }

    fn is_on_a_loss(&self, all: &ByFile<'a>, comment: &Comment<'_>) -> bool {
        let mut blocks = self.plan.losses().filter_map(|step| step.node);
        blocks.any(|node| on_block(all, node).is_some_and(|own| std::ptr::eq(own.text, comment.text)))
    }
}

impl Comment<'_> {
    /// Whether it names the instance, its block or a call around it. In a module, the block's own address does too.
    fn names(&self, file: &Path, step: &Step<'_>) -> bool {
        let Scope::Named(name) = self.scope else { return false };
        let is_named =
            |address: String| address.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']));
        let beside = step.node.or(step.was).filter(|node| file.parent() == Some(&*node.instance.module.dir));
        is_named(step.place.to_string())
            || is_named(step.place.without_keys().to_string())
            || beside.is_some_and(|node| is_named(node.decl.address().to_string()))
    }
}

fn on_block<'c, 'a>(all: &'c ByFile<'a>, node: Node<'_>) -> Option<&'c Comment<'a>> {
    node.decl.blocks().find_map(|block| {
        let span = block.span().range();
        all.get(&**block.file.path())?.iter().find(|it| match it.scope {
            Scope::Named(_) => false,
            Scope::File => true,
            Scope::Block => it.covers.contains(&span.start) || span.contains(&it.start),
            Scope::Apart => span.contains(&it.start),
        })
    })
}

/// The author of a downloaded module cannot accept a loss for its user.
fn read_all(graph: &Graph) -> ByFile<'_> {
    let files = graph.modules().filter(|module| !module.folder.downloaded).flat_map(|module| module.files.iter());
    let comments = files
        .map(|file| (&**file.path(), Vec::from_iter(directives(file).into_iter().filter_map(|it| read(file, it)))));
    comments.filter(|(_, comments)| !comments.is_empty()).collect()
}

fn read(file: &SourceFile, directive: Directive) -> Option<Comment<'_>> {
    let (whole, Range { start, end }) = (file.text(), directive.comment.range());
    directive.rules.iter().find(|rule| whole[rule.range()] == *RULE.name)?;
    let text = &whole[start..end];
    let (command, rest) = text.strip_suffix("*/").unwrap_or(text).split_once(']')?;
    let trimmed = |text| str::trim_start_matches(text, [':', '-', ' ', '\t']).trim();
    let (word, after) = trimmed(rest).split_once([':', ' ']).unwrap_or((trimmed(rest), ""));
    let word = word.trim_matches('`');
    let is_address = word
        .split_once('.')
        .is_some_and(|(first, name)| (first == "module" || first.contains('_')) && !name.is_empty());
    let is_apart = starts_line(whole, start) && whole[end..next_line(whole, next_line(whole, end))].trim().is_empty();
    let (scope, reason) = match (is_address, command.contains("ignore-file"), is_apart) {
        (true, ..) => (Scope::Named(word), after),
        (_, true, _) => (Scope::File, rest),
        (.., true) => (Scope::Apart, rest),
        _ => (Scope::Block, rest),
    };
    // At the top of a file, another suppression would cover all of it.
    let next_block = || file.blocks().next().map_or(usize::MAX, |block| block.span().start as usize + 1);
    let covers = if directive.covers.end == usize::MAX { 0..next_block() } else { directive.covers };
    let reason = trimmed(reason);
    (!reason.is_empty()).then_some(Comment { reason, text, start, covers, scope })
}
