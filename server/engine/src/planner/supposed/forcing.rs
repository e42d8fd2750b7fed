//! The written arguments of a resource, and which of them replace it.

use super::inputs::{Inputs, Key, Weight};
use super::trace::{Binding, Names, Site, Tracer, keys_of};
use crate::graph::Node;
use crate::model::Decl;
use crate::providers::Forces;
use crate::syntax::expr::ExprKind;
use crate::syntax::{Attr, Block, Item, Location};

/// One argument at any depth, or the `for_each` of a `dynamic` block, which stands for that block.
#[derive(Clone)]
pub(crate) struct Written<'a> {
    /// Dotted, without indexes.
    pub path: String,
    pub attr: Attr<'a>,
    /// The `dynamic` blocks whose iterators it can use, outermost first.
    pub within: Vec<Block<'a>>,
    /// Where the path goes on inside the value.
    inner: Vec<Key>,
}

/// Something that replaces a resource when it changes: an argument, or an entry of `replace_triggered_by`.
pub(crate) struct Cause<'a> {
    /// Nothing for a trigger.
    pub argument: Option<Written<'a>>,
    pub location: Location,
    pub inputs: Inputs,
}

impl Cause<'_> {
    pub fn path(&self) -> &str {
        self.argument.as_ref().map_or("replace_triggered_by", |written| &written.path)
    }

    /// Another value then makes another instance, and replaces none.
    pub fn follows_instance_key(&self) -> bool {
        let mut references = self.argument.iter().flat_map(|written| written.attr.references());
        references.any(|reference| matches!(reference.root.as_str(), "count" | "each"))
    }

    /// Whether it is at one of these paths, or inside one.
    pub fn is_among<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> bool {
        paths.into_iter().any(|path| lies_in(self.path(), path))
    }
}

pub(super) fn lies_in(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl<'a> Written<'a> {
    /// The part of an argument's value that a longer path names.
    fn narrowed(&self, path: &str) -> Self {
        let inner = path[self.path.len()..].split('.').skip(1).map(|name| Some(name.into())).collect();
        Self { path: path.to_owned(), inner, ..self.clone() }
    }

    /// It is an argument of its own, and not a part of one or a `dynamic` block.
    pub fn is_whole(&self) -> bool {
        self.inner.is_empty() && self.attr.name() != "for_each"
    }
}

pub(super) fn written_in<'a>(items: impl Iterator<Item = Item<'a>>) -> Vec<Written<'a>> {
    fn collect<'a>(item: Item<'a>, parent: &str, within: &mut Vec<Block<'a>>, found: &mut Vec<Written<'a>>) {
        let path = [parent, item.effective_name()].concat();
        let (outer, is_dynamic) = (within.len(), item.block().and_then(Block::generated_name).is_some());
        let attr = item.attr().or_else(|| item.block()?.attr("for_each").filter(|_| is_dynamic));
        found.extend(attr.map(|attr| Written { path: path.clone(), attr, within: within.clone(), inner: Vec::new() }));
        if let Some(block) = item.block() {
            within.extend(is_dynamic.then_some(block));
            let parent = path + ".";
            block.content().into_iter().flat_map(Block::items).for_each(|item| collect(item, &parent, within, found));
            within.truncate(outer);
        }
    }
    let mut found = Vec::new();
    items.for_each(|item| collect(item, "", &mut Vec::new(), &mut found));
    found
}

/// All that is written at a dotted path or below it, less a plain `null`.
pub(crate) fn written_arguments<'a>(decl: Decl<'a>, path: &str) -> Vec<Written<'a>> {
    let all = written_in(decl.arguments().filter(|item| lies_in(path, item.effective_name())));
    let at_path = |written: Written<'a>| match lies_in(&written.path, path) {
        true => Some(written),
        false => (written.is_whole() && lies_in(path, &written.path)).then(|| written.narrowed(path)),
    };
    all.into_iter().filter_map(at_path).filter(|written| written.attr.expr().kind != ExprKind::Null).collect()
}

impl Tracer {
    pub fn written<'a>(&self, node: Node<'a>, written: &Written<'a>) -> Inputs {
        self.bounded(|| self.inside(Site { node, attr: written.attr, bound: None }, &written.within, &written.inner))
    }

    fn inside<'a>(&self, site: Site<'_, 'a>, blocks: &[Block<'a>], path: &[Key]) -> Inputs {
        let Some((block, inner)) = blocks.split_first() else { return self.expr(site, site.attr.expr(), path) };
        let Some((iterator, attr)) = block.iterator().zip(block.attr("for_each")) else { return Inputs::cut_short() };
        let binding =
            Binding { names: Names::Iterator(iterator), collection: attr.expr(), site: Site { attr, ..site } };
        self.inside(Site { bound: Some(&binding), ..site }, inner, path)
    }

    /// The inputs of all that is written at a dotted path.
    pub(super) fn at_path(&self, node: Node<'_>, path: &str) -> Inputs {
        self.remembered(node, &[Some(Default::default()), Some(path.into())], || {
            let written = written_arguments(node.decl, path);
            written.iter().fold(Inputs::default(), |found, written| found.with(&self.written(node, written)))
        })
    }

    /// Whether the value at a path is made to change with each replacement, as a random suffix with `keepers` is.
    pub(super) fn may_follow_edits(&self, node: Node<'_>, path: &str) -> bool {
        let has_keepers = |read: Node<'_>| {
            let generator = read.facts().resource.and_then(|facts| facts.suffix_generator());
            generator.is_some_and(|row| read.decl.attr(&row.keepers_argument).is_some())
        };
        let inputs = self.at_path(node, path);
        inputs.is_open_ended()
            || inputs.reads.iter().filter_map(|&(read, _)| node.instance.graph.node(read)).any(has_keepers)
    }

    /// What replaces the resource, in the order in which it is written. Ignored arguments do not.
    pub fn causes<'a>(&self, node: Node<'a>) -> Vec<Cause<'a>> {
        let (mut causes, lifecycle) = (Vec::new(), node.decl.lifecycle());
        let facts = node.facts().resource.filter(|_| !lifecycle.ignores_all());
        let ignored: Vec<_> = lifecycle.ignored().collect();
        let mut add = |written: Written<'a>, forces| {
            if !ignored.iter().any(|entry| entry.covers(&written.path)) && written.attr.expr().kind != ExprKind::Null {
                // Most changes to a `dynamic` block's collection leave the number of blocks as it is.
                let is_sure = forces == Forces::Always && written.attr.name() != "for_each";
                let inputs =
                    self.written(node, &written).at_most(if is_sure { Weight::Sure } else { Weight::Possible });
                causes.push(Cause { location: written.attr.location(), argument: Some(written), inputs });
            }
        };
        for (facts, written) in
            facts.iter().flat_map(|facts| std::iter::repeat(facts).zip(written_in(node.decl.arguments())))
        {
            match facts.forces(&written.path) {
                forces @ (Forces::Always | Forces::Conditional) => add(written, forces),
                _ if written.is_whole() => {
                    let inside = facts.forcing_inside(&written.path);
                    inside.for_each(|row| add(written.narrowed(&row.attribute), row.forces));
                }
                _ => {}
            }
        }
        for trigger in lifecycle.triggers() {
            let Some(target) = node.instance.find(&trigger.target).filter(|target| *target != node) else { continue };
            let inputs = self.bounded(|| self.trigger(target, &keys_of(&trigger.attribute)));
            causes.push(Cause { argument: None, location: trigger.location(), inputs });
        }
        causes
    }
}
