//! The comments that accept a loss of data: `# lifecycle-ls: ignore[data-loss] REASON`.
//!
//! They differ from other suppressions in three ways. The reason is required. One can stand for a block that is gone.
//! And one that was left behind by a deleted block must not come to cover its neighbour.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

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

/// The comments of one version.
#[derive(Default)]
struct Index<'a> {
    /// By the address that they start with, each with the folder of its module.
    named: FxHashMap<&'a str, Vec<(&'a Path, Comment<'a>)>>,
    whole_files: FxHashMap<&'a Path, Comment<'a>>,
    /// All others, in order of position.
    placed: FxHashMap<&'a Path, Vec<Comment<'a>>>,
    texts: FxHashSet<(&'a Path, &'a str)>,
    /// The variable files and the Terragrunt unit's file.
    inputs: FxHashSet<&'a Path>,
}

pub(super) struct Comments<'p, 'a> {
    plan: &'p Plan<'a>,
    new: OnceCell<Index<'a>>,
    old: OnceCell<Index<'a>>,
    /// The addresses in memory of those that belong to a block which has a loss of its own.
    taken: OnceCell<FxHashSet<*const u8>>,
}

impl<'p, 'a> Comments<'p, 'a> {
    pub fn new(plan: &'p Plan<'a>) -> Self {
        Self { plan, new: OnceCell::new(), old: OnceCell::new(), taken: OnceCell::new() }
    }

    /// Why the loss of this instance is intended, if a comment says so.
    pub fn reason(&self, step: &Step<'a>) -> Option<&'a str> {
        let new = self.new.get_or_init(|| Index::of(self.plan.root.graph));
        let found = new
            .naming(step, &self.plan.root.module.dir)
            .or_else(|| step.place.nodes(self.plan.root).find_map(|node| new.on_block(node)));
        let for_deleted = || {
            let was = step.was.filter(|_| step.node.is_none())?;
            let old = self.old.get_or_init(|| Index::of(was.instance.graph));
            let (path, gap) = (&*step.location.path, step.location.span.start as usize);
            let is_free = |it: &Comment<'_>| it.scope == Scope::Apart || !self.is_taken(new, it);
            let stands_in =
                |it: &&Comment<'a>| it.covers.contains(&gap) && !old.texts.contains(&(path, it.text)) && is_free(it);
            let in_place = new.whole_files.get(path).or_else(|| new.near(path, gap..gap + 1).find(stands_in));
            in_place.or_else(|| [was].into_iter().chain(was.instance.callers()).find_map(|node| old.on_block(node)))
        };
        found.or_else(|| new.on_input(step)).or_else(for_deleted).map(|comment| comment.reason)
    }

    fn is_taken(&self, new: &Index<'a>, comment: &Comment<'_>) -> bool {
        let all = || self.plan.losses().filter_map(|step| Some(new.on_block(step.node?)?.text.as_ptr())).collect();
        self.taken.get_or_init(all).contains(&comment.text.as_ptr())
    }
}

impl<'a> Index<'a> {
    /// The author of a downloaded module cannot accept a loss for its user.
    fn of(graph: &'a Graph) -> Self {
        let (mut index, root, unit) = (Self::default(), graph.root().module, graph.deployment.unit.as_deref());
        let is_own = |file: &&SourceFile| !root.folder.downloaded || !file.path().starts_with(&root.dir);
        let inputs = graph.deployment.var_files().iter().filter(is_own).chain(unit.and_then(|unit| unit.file.as_ref()));
        for file in inputs {
            index.inputs.insert(file.path());
            index.add(file, &root.dir);
        }
        for module in graph.modules().filter(|module| !module.folder.downloaded) {
            module.files.iter().for_each(|file| index.add(file, &module.dir));
        }
        index
    }

    fn add(&mut self, file: &'a SourceFile, module: &'a Path) {
        let path = &**file.path();
        for comment in directives(file).into_iter().filter_map(|it| read(file, it)) {
            self.texts.insert((path, comment.text));
            match comment.scope {
                Scope::Named(name) => self.named.entry(name).or_default().push((module, comment)),
                Scope::File => _ = self.whole_files.entry(path).or_insert(comment),
                Scope::Block | Scope::Apart => self.placed.entry(path).or_default().push(comment),
            }
        }
    }

    /// One on an edited input, which accepts all that the edit causes.
    fn on_input(&self, step: &Step<'_>) -> Option<&Comment<'a>> {
        let places = step.chains.iter().flatten().map(|cause| &cause.location);
        places.filter(|it| self.inputs.contains(&*it.path)).find_map(|place| {
            let at = place.span.start as usize;
            let is_on = |it: &&Comment<'_>| it.scope == Scope::Block && it.covers.contains(&at);
            self.near(&place.path, at..at + 1).find(is_on).or_else(|| self.whole_files.get(&*place.path))
        })
    }

    /// One that names the instance, its block or a call around it. In a module, the block's own address does too.
    fn naming(&self, step: &Step<'_>, root: &Path) -> Option<&Comment<'a>> {
        let starting = |address: String, folder: Option<&Path>| {
            let ends = address.match_indices(['.', '[']).map(|(at, _)| at).chain([address.len()]);
            let mut found = ends.rev().filter_map(|end| self.named.get(&address[..end])).flatten();
            found.find(|(dir, _)| folder.is_none_or(|folder| folder == *dir)).map(|(_, comment)| comment)
        };
        if self.named.is_empty() {
            return None;
        }
        // In another module, the address of a resource of the root would mean that module's own.
        let folder = step.place.module().is_empty().then_some(root);
        starting(step.place.to_string(), folder)
            .or_else(|| starting(step.place.without_keys().to_string(), folder))
            .or_else(|| {
                step.node
                    .or(step.was)
                    .and_then(|node| starting(node.decl.address().to_string(), Some(&node.instance.module.dir)))
            })
    }

    /// Those that stand in `span` or cover its start.
    fn near(&self, path: &Path, span: Range<usize>) -> impl Iterator<Item = &Comment<'a>> {
        let all = self.placed.get(path).map_or(&[][..], Vec::as_slice);
        let before = &all[..all.partition_point(|it| it.start.min(it.covers.start) < span.end)];
        before.iter().rev().take_while(move |it| it.start.max(it.covers.end) > span.start)
    }

    fn on_block(&self, node: Node<'_>) -> Option<&Comment<'a>> {
        node.decl.blocks().find_map(|block| {
            let (path, span) = (&**block.file.path(), block.span().range());
            let is_on = |it: &&Comment<'_>| {
                span.contains(&it.start) || (it.scope == Scope::Block && it.covers.contains(&span.start))
            };
            self.near(path, span.clone()).find(is_on).or_else(|| self.whole_files.get(path))
        })
    }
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
