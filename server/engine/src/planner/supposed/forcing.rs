//! The written arguments of a resource, and which of them replace it.

use super::inputs::{Inputs, Key, Weight};
use super::trace::{Binding, Names, Site, Tracer, keys_of};
use crate::eval::Shape;
use crate::graph::Node;
use crate::model::Decl;
use crate::providers::Forces;
use crate::providers::hazards::{Likelihood, lies_in};
use crate::syntax::expr::ExprKind;
use crate::syntax::{Attr, Block, Item, Location, Step};
use crate::values::Given;
use smol_str::SmolStr;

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
    /// How surely a change here replaces the resource.
    pub weight: Weight,
    pub likelihood: Likelihood,
}

impl Cause<'_> {
    pub fn path(&self) -> &str {
        self.argument.as_ref().map_or("replace_triggered_by", |written| &written.path)
    }

    /// Whether it is a literal of its own, and not made from the key of the instance.
    pub fn is_literal(&self) -> bool {
        let mut references = self.argument.iter().flat_map(|written| written.attr.references());
        self.inputs.is_literal() && !references.any(|reference| matches!(reference.root.as_str(), "count" | "each"))
    }

    pub fn is_routine_edit(&self) -> bool {
        self.likelihood == Likelihood::Routine && self.is_literal()
    }

    /// Whether it is at one of these paths, or inside one.
    pub fn is_among<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> bool {
        paths.into_iter().any(|path| lies_in(self.path(), path))
    }
}

impl<'a> Written<'a> {
    /// The part of an argument's value that a longer path names.
    fn narrowed(&self, path: &str) -> Self {
        let inner = path[self.path.len()..].split('.').skip(1).map(|name| Some(name.into())).collect();
        Self { path: path.to_owned(), inner, ..self.clone() }
    }

    /// An argument that no `dynamic` block surrounds.
    pub fn plain(path: &str, attr: Attr<'a>) -> Self {
        Self { path: path.to_owned(), attr, within: Vec::new(), inner: Vec::new() }
    }

    /// It is an argument of its own, and not a part of one or a `dynamic` block.
    pub fn is_whole(&self) -> bool {
        self.inner.is_empty() && self.attr.name() != "for_each"
    }
}

fn written_in<'a>(items: impl Iterator<Item = Item<'a>>) -> Vec<Written<'a>> {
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

/// Each written argument that forces replacement, with how surely it does and how likely it is to change.
fn forcing_arguments<'a>(
    node: Node<'a>,
    wanted: impl Fn(&Written<'a>) -> bool,
) -> Vec<(Written<'a>, Weight, Likelihood)> {
    let Some(facts) = node.facts().resource else { return Vec::new() };
    let mut found = Vec::new();
    for written in written_in(node.decl.arguments().filter(|item| facts.may_force(item.effective_name()))) {
        match facts.forces(&written.path) {
            forces @ (Forces::Always | Forces::Conditional) => found.push((written, forces)),
            _ if written.is_whole() => {
                found.extend(
                    facts.forcing_inside(&written.path).map(|row| (written.narrowed(&row.attribute), row.forces)),
                );
            }
            _ => {}
        }
    }
    let weighed = found.into_iter().filter(|(written, _)| wanted(written)).map(|(written, forces)| {
        // Most changes to a `dynamic` block's collection leave the number of blocks as it is.
        let (is_dynamic, likelihood) = (written.attr.name() == "for_each", facts.likelihood(&written.path));
        match forces {
            Forces::Always if !is_dynamic => (written, Weight::Sure, likelihood),
            _ if facts.is_doubted() && !is_dynamic => (written, Weight::Possible, likelihood),
            _ => (written, Weight::Possible, likelihood.min(Likelihood::Occasional)),
        }
    });
    weighed.collect()
}

impl Tracer {
    pub fn written<'a>(&self, node: Node<'a>, written: &Written<'a>) -> Inputs {
        self.bounded(|| self.inside(Site { node, attr: written.attr, bound: None }, &written.within, &written.inner))
    }

    /// The inputs of the entry `key` of a map argument.
    pub fn entry<'a>(&self, node: Node<'a>, written: &Written<'a>, key: &SmolStr) -> Inputs {
        self.written(node, &Written { inner: vec![Some(key.clone())], ..written.clone() })
    }

    /// The keys that a map argument surely has, and whether it has no others.
    pub fn keys(&self, node: Node<'_>, written: &Written<'_>) -> (Vec<SmolStr>, bool) {
        let value = self.values.of(node.instance, written.attr.expr(), Given::Callers);
        let known = if let Some(Shape::Open { fields, .. }) = value.shape() { fields } else { &value };
        (known.fields().into_iter().flat_map(|fields| fields.keys().cloned()).collect(), value.fields().is_ok())
    }

    /// The inputs of an argument as a plan sees them. Nothing if it is null or ignored, and none of an ignored key.
    fn unignored<'a>(&self, node: Node<'a>, written: &Written<'a>) -> Option<Inputs> {
        let (lifecycle, mut ignored_keys) = (node.decl.lifecycle(), Vec::new());
        if written.attr.expr().kind == ExprKind::Null || lifecycle.ignores(&written.path) {
            return None;
        }
        for mut entry in lifecycle.ignored() {
            if let Some(Step::Key(key)) = entry.path.pop() {
                ignored_keys.extend(entry.covers(&written.path).then_some(key));
            }
        }
        if ignored_keys.is_empty() {
            return Some(self.written(node, written));
        }
        let (keys, is_closed) = self.keys(node, written);
        let entries = |keys: &mut dyn Iterator<Item = &SmolStr>| {
            keys.fold(Inputs::default(), |found, key| found.with(&self.entry(node, written, key)))
        };
        let others = entries(&mut keys.iter().filter(|key| !ignored_keys.contains(key)));
        if is_closed {
            return Some(others);
        }
        let ignored = entries(&mut ignored_keys.iter());
        Some(self.written(node, written).map(|input| input.weight = ignored.lets_through(input)).with(&others))
    }

    /// Each argument at any depth that is `wanted` and that a plan compares, with its inputs.
    pub fn arguments<'a>(&self, node: Node<'a>, wanted: impl Fn(&Written<'a>) -> bool) -> Vec<(Written<'a>, Inputs)> {
        let all = written_in(node.decl.arguments()).into_iter().filter(wanted);
        all.filter_map(|written| self.unignored(node, &written).map(|inputs| (written, inputs))).collect()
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

    /// Whether the value at a path is made to change along with an edit of the literal at `edited`.
    pub(super) fn may_follow_edit(&self, node: Node<'_>, path: &str, edited: &str) -> bool {
        // A name such as "app-mysql8" changes with the family "mysql8.0".
        let text = |path| {
            let written = written_arguments(node.decl, path).into_iter().next()?;
            Some(self.origin(node, written.attr).1.text())
        };
        let version = text(edited).and_then(|text| text.split(|c: char| !c.is_ascii_digit()).find(|it| !it.is_empty()));
        let numbers = |text: &str| {
            text.split(|c: char| !c.is_ascii_digit()).any(|it| version.is_some_and(|own| it.starts_with(own)))
        };
        let repeats_version =
            ["family", "version"].iter().any(|word| edited.ends_with(word)) && text(path).is_some_and(numbers);
        let has_keepers = |read: Node<'_>| {
            let generator = read.facts().resource.and_then(|facts| facts.suffix_generator());
            generator.is_some_and(|row| read.decl.attr(&row.keepers_argument).is_some())
        };
        let inputs = self.at_path(node, path);
        repeats_version
            || inputs.is_open_ended()
            || !inputs.shared_with(&self.at_path(node, edited)).all.is_empty()
            || inputs.reads.iter().filter_map(|&(read, _)| node.instance.graph.node(read)).any(has_keepers)
    }

    /// The arguments that are `wanted` and replace the resource, in the order in which they are written.
    pub fn forcing<'a>(&self, node: Node<'a>, wanted: impl Fn(&Written<'a>) -> bool) -> Vec<Cause<'a>> {
        let cause = |(written, weight, likelihood): (Written<'a>, _, _)| {
            let inputs = self.unignored(node, &written)?.at_most(weight).through(likelihood);
            Some(Cause { location: written.attr.location(), argument: Some(written), inputs, weight, likelihood })
        };
        forcing_arguments(node, wanted).into_iter().filter_map(cause).collect()
    }

    /// All that replaces the resource: arguments that are not ignored, and then triggers.
    pub fn causes<'a>(&self, node: Node<'a>) -> Vec<Cause<'a>> {
        let (mut causes, lifecycle) = (self.forcing(node, |_| true), node.decl.lifecycle());
        for trigger in lifecycle.triggers() {
            let Some(target) = node.instance.find(&trigger.target).filter(|target| *target != node) else { continue };
            let inputs = self.bounded(|| self.trigger(target, &keys_of(&trigger.attribute)));
            let (weight, likelihood) = (Weight::Sure, Likelihood::Input);
            causes.push(Cause { argument: None, location: trigger.location(), inputs, weight, likelihood });
        }
        causes
    }
}

impl Node<'_> {
    /// Whether one of its own arguments or triggers is apt to replace it, going by the text alone.
    pub fn has_routine_cause(self) -> bool {
        let is_routine = |(written, _, likelihood): &(Written<'_>, _, _)| {
            let least =
                if written.attr.references().next().is_some() { Likelihood::Input } else { Likelihood::Routine };
            *likelihood >= least && !self.decl.lifecycle().ignores(&written.path)
        };
        self.decl.lifecycle().triggers().next().is_some() || forcing_arguments(self, |_| true).iter().any(is_routine)
    }
}
