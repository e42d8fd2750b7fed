//! Finds the inputs of an expression, or of one part of its value.
//!
//! The part that is asked for is carried down as a path, so `local.pool.size` has only the inputs of that field.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use smol_str::{SmolStr, ToSmolStr};

use super::inputs::{Inputs, Key, Source, Weight};
use super::trace_memory::Memory;
use crate::graph::Node;
use crate::model::{DeclId, Module};
use crate::syntax::expr::{Access, Expr, ExprKind, For, Loop, Part};
use crate::syntax::{Attr, Step, VOLATILE_FUNCTIONS};
use crate::values::{Given, Values, twins};

const MAX_PATH: usize = 8;

type Keys = SmallVec<[Key; MAX_PATH]>;

/// The part of [`Inputs`] that a trace is for. The rest of its answers may be wrong, and most of the work is saved.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Focus {
    #[default]
    All,
    /// The resources whose attributes are part of the value.
    Reads,
    /// The data sources that surely leave the value unknown.
    LateReads,
}

#[derive(Default)]
pub(crate) struct Tracer {
    pub values: Values,
    pub(super) focus: Focus,
    pub(super) memory: Memory,
    twins: RefCell<FxHashMap<*const Module, FxHashSet<DeclId>>>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(super) struct Site<'s, 'a> {
    pub node: Node<'a>,
    pub attr: Attr<'a>,
    pub bound: Option<&'s Binding<'s, 'a>>,
}

/// The names that a `for` or a `dynamic` block binds to the elements of `collection`.
pub(super) struct Binding<'s, 'a> {
    pub names: Names<'a>,
    pub collection: &'a Expr,
    pub site: Site<'s, 'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Names<'a> {
    Loop(&'a Loop),
    Iterator(&'a str),
}

pub(super) fn keys_of(steps: &[Step]) -> Vec<Key> {
    let key = |step: &Step| match step {
        Step::Attribute(name) | Step::Key(name) => Some(name.clone()),
        Step::Index(index) => Some(index.to_smolstr()),
    };
    steps.iter().map(key).collect()
}

pub(super) fn prefixed(first: Key, path: &[Key]) -> Keys {
    std::iter::once(first).chain(path.iter().cloned()).collect()
}

impl Tracer {
    pub fn of_reads() -> Self {
        Self { focus: Focus::Reads, ..Self::default() }
    }

    pub fn of_late_reads() -> Self {
        Self { focus: Focus::LateReads, ..Self::default() }
    }

    /// False where a variable chooses another block in its place, or it has no instance by default.
    pub fn is_in_use(&self, node: Node<'_>) -> bool {
        let (module, mut known) = (node.instance.module, self.twins.borrow_mut());
        let is_repeated = node.decl.repetition().attr().is_some();
        let is_twin = is_repeated && known.entry(module).or_insert_with(|| twins(module)).contains(&node.decl.id);
        !is_twin && self.values.exists(node, Given::Defaults) != Some(false)
    }

    /// The inputs of something that steers a value, and is no part of it.
    pub(super) fn steering(&self, find: impl FnOnce() -> Inputs) -> Inputs {
        if self.focus == Focus::Reads { Inputs::default() } else { find().indirect() }
    }

    /// The same, where it does not surely leave the value unknown either.
    pub(super) fn aside(&self, find: impl FnOnce() -> Inputs) -> Inputs {
        if self.focus == Focus::All { find().indirect() } else { Inputs::default() }
    }

    /// For an argument that no `dynamic` block surrounds.
    pub(super) fn attr<'a>(&self, node: Node<'a>, attr: Attr<'a>, path: &[Key]) -> Inputs {
        self.expr(Site { node, attr, bound: None }, attr.expr(), path)
    }

    pub(super) fn expr<'a>(&self, site: Site<'_, 'a>, expr: &'a Expr, path: &[Key]) -> Inputs {
        let (expr, path) = (expr.unwrapped(), &path[..path.len().min(MAX_PATH)]);
        let (first, rest) = path.split_first().map_or((None, path), |(first, rest)| (first.as_ref(), rest));
        self.bounded(|| match &expr.kind {
            ExprKind::Null => Inputs { nullable: true, ..Inputs::default() },
            ExprKind::Unparsed => self.unparsed(site),
            ExprKind::Variable(name) => self.name(site, name, path),
            ExprKind::Traversal(base, accesses) => self.traversal(site, base, accesses, path),
            ExprKind::Tuple(elements) if !path.is_empty() => match first.map(|key| key.parse::<usize>()) {
                Some(Ok(index)) => self.each(site, elements.get(index), rest),
                // JSON writes a nested block as a list of objects, and the facts name its arguments without an index.
                Some(Err(_)) => self.each(site, elements, path),
                None => self.each(site, elements, rest),
            },
            ExprKind::Object(entries) if !path.is_empty() => {
                let may_match = |key: &Expr| first.zip(key.as_str()).is_none_or(|(wanted, key)| wanted == key);
                self.each(site, entries.iter().filter(|(key, _)| may_match(key)).map(|(_, value)| value), rest)
            }
            ExprKind::Conditional(parts) => self.conditional(site, parts, path),
            ExprKind::For(tree) => self.comprehension(site, tree, rest),
            ExprKind::Template(parts) => self.template(site, parts),
            ExprKind::Call { name, arguments, .. } => self.call(site, name, arguments, path),
            _ => {
                let mut found = Inputs::default();
                expr.each_child(&mut |child| found.add(&self.expr(site, child, &[])));
                Inputs { nullable: false, ..found }
            }
        })
    }

    fn each<'a>(&self, site: Site<'_, 'a>, exprs: impl IntoIterator<Item = &'a Expr>, path: &[Key]) -> Inputs {
        exprs.into_iter().fold(Inputs::default(), |found, expr| found.joined(self.expr(site, expr, path)))
    }

    fn unparsed(&self, site: Site<'_, '_>) -> Inputs {
        let named = site.attr.references().map(|reference| self.name(site, reference.root, &keys_of(reference.steps)));
        named.fold(Inputs::default(), |found, inputs| found.with(&inputs))
    }

    fn traversal<'a>(&self, site: Site<'_, 'a>, base: &'a Expr, accesses: &'a [Access], mut path: &[Key]) -> Inputs {
        let (mut keys, mut found) = (Keys::new(), Inputs::default());
        for access in accesses {
            match access {
                Access::Attribute(name) => keys.push(Some(name.clone())),
                Access::Index(key) => keys.push(self.key(site, key, &mut found)),
                Access::FullSplat | Access::AttributeSplat(_) => {
                    keys.push(None);
                    path = path.get(1..).unwrap_or_default();
                }
            }
            if let Access::AttributeSplat(inner) = access {
                keys.extend(keys_of(&inner.iter().filter_map(Access::step).collect::<Vec<_>>()));
            }
        }
        keys.extend(path.iter().cloned());
        self.expr(site, base, &keys).with(&found)
    }

    /// The step that an index takes. What decides it is added to `found`.
    fn key<'a>(&self, site: Site<'_, 'a>, key: &'a Expr, found: &mut Inputs) -> Key {
        match &key.kind {
            ExprKind::String(name) => return Some(name.clone()),
            ExprKind::Number(index) => return Some(index.to_smolstr()),
            _ => found.add(&self.steering(|| self.expr(site, key, &[]))),
        }
        None
    }

    /// An input is sure if it counts whichever way the condition goes, or decides the condition as well.
    fn conditional<'a>(&self, site: Site<'_, 'a>, [condition, yes, no]: &'a [Expr; 3], path: &[Key]) -> Inputs {
        let steering = self.aside(|| self.expr(site, condition, &[]));
        if steering.is_literal()
            && let Ok(taken) = self.values.of(site.node.instance, condition, Given::Nothing).to_bool()
        {
            return self.expr(site, if taken { yes } else { no }, path);
        }
        if self.focus == Focus::LateReads {
            return Inputs::default();
        }
        let (yes, no) = (self.expr(site, yes, path), self.expr(site, no, path));
        let sure = yes.shared_with(&no).with(&yes.shared_with(&steering)).with(&no.shared_with(&steering));
        sure.with(&yes.with(&no).with(&steering).at_most(Weight::Possible))
    }

    /// `path` leads into one element of the result.
    fn comprehension<'a>(&self, site: Site<'_, 'a>, tree: &'a For, path: &[Key]) -> Inputs {
        let binding = Binding { names: Names::Loop(&tree.over), collection: &tree.over.collection, site };
        let inside = Site { bound: Some(&binding), ..site };
        let found = self.expr(inside, &tree.value, if tree.grouped { &[] } else { path });
        found.with(&self.aside(|| self.each(inside, &tree.filter, &[])).at_most(Weight::Latent))
    }

    /// The inputs of the keys of a map that is put together here or in a local. Under `merge`, it may be a list of maps.
    pub(super) fn map_keys<'a>(&self, site: Site<'_, 'a>, map: &'a Expr, is_merged: bool) -> Inputs {
        let all = |maps: &'a [Expr], is_merged| {
            maps.iter().fold(Inputs::default(), |found, map| found.with(&self.map_keys(site, map, is_merged)))
        };
        self.bounded(|| match &map.unwrapped().kind {
            ExprKind::For(tree) => {
                let binding = Binding { names: Names::Loop(&tree.over), collection: &tree.over.collection, site };
                let inside = Site { bound: Some(&binding), ..site };
                match &tree.key {
                    None if is_merged => self.map_keys(inside, &tree.value, true),
                    key => self.each(inside, key, &[]),
                }
            }
            ExprKind::Object(entries) => self.each(site, entries.iter().map(|(key, _)| key), &[]),
            ExprKind::Tuple(maps) if is_merged => all(maps, true),
            ExprKind::Conditional(parts) => all(&parts[1..], is_merged),
            ExprKind::Call { name, arguments, .. } => match name.as_str() {
                "toset" => self.each(site, arguments, &[]),
                "zipmap" => self.each(site, arguments.first(), &[]),
                "merge" => all(arguments, true),
                "flatten" | "concat" | "tomap" => all(arguments, is_merged),
                _ => Inputs::default(),
            },
            _ => match self.aliased(site, map) {
                Some((node, attr)) => self.map_keys(Site { node, attr, bound: None }, attr.expr(), is_merged),
                None => Inputs::default(),
            },
        })
    }

    fn template<'a>(&self, site: Site<'_, 'a>, parts: &'a [Part]) -> Inputs {
        let of_part = |part: &'a Part| match part {
            Part::Literal(_) => Inputs::default(),
            Part::Interpolation(inner) => self.expr(site, inner, &[]),
            Part::If(condition, yes, no) => self
                .aside(|| self.expr(site, condition, &[]))
                .with(&self.template(site, yes))
                .with(&self.template(site, no))
                .at_most(Weight::Possible),
            Part::For(over, body) => {
                let binding = Binding { names: Names::Loop(over), collection: &over.collection, site };
                self.template(Site { bound: Some(&binding), ..site }, body)
            }
        };
        Inputs { nullable: false, ..parts.iter().fold(Inputs::default(), |found, part| found.with(&of_part(part))) }
    }

    fn call<'a>(&self, site: Site<'_, 'a>, name: &SmolStr, arguments: &'a [Expr], path: &[Key]) -> Inputs {
        let any_element = || prefixed(None, path.get(1..).unwrap_or_default());
        let whole = || Inputs { nullable: false, ..self.each(site, arguments, &[]) };
        let first_of = || {
            let fallbacks = self.each(site, arguments.iter().skip(1), path).at_most(Weight::Possible);
            self.each(site, arguments.first(), path).with(&fallbacks)
        };
        match (name.as_str(), arguments) {
            _ if VOLATILE_FUNCTIONS.contains(&name.as_str()) => {
                Inputs::one(Source::EveryRun(name.clone()), &[], Weight::Sure)
            }
            ("formatdate", [format, _]) if format.as_str().is_some_and(|it| it.contains("mm") || it.contains('s')) => {
                whole()
            }
            // `plantimestamp` is known while planning, so a part of it may well stay the same.
            ("formatdate" | "substr" | "split" | "regex" | "timecmp", _) => whole().map(|input| {
                if input.volatile_function() == Some("plantimestamp") {
                    input.weight = Weight::Latent;
                }
            }),
            (_, [file, ..]) if name.starts_with("file") || name == "templatefile" => {
                let source = Source::File(site.attr.text_of(file).split_whitespace().collect());
                Inputs::one(source, path, Weight::Sure).with(&whole())
            }
            ("lookup" | "element", [collection, key, default @ ..]) => {
                let mut found = self.each(site, default, path).at_most(Weight::Possible);
                let key = self.key(site, key, &mut found).filter(|_| name == "lookup");
                self.expr(site, collection, &prefixed(key, path)).with(&found)
            }
            ("one", _) => self.each(site, arguments, &prefixed(None, path)),
            ("try", _) => first_of(),
            ("merge" | "tomap" | "jsondecode" | "yamldecode" | "sensitive" | "nonsensitive", _) => {
                self.each(site, arguments, path)
            }
            ("coalesce", _) => Inputs { nullable: false, ..first_of() },
            ("concat" | "values" | "tolist" | "toset" | "distinct" | "compact" | "coalescelist", _)
                if !path.is_empty() =>
            {
                self.each(site, arguments, &any_element())
            }
            ("length" | "keys" | "can" | "contains", _) => self.steering(whole),
            _ => whole(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn a_chain_past_the_limit_does_not_hide_its_short_end() {
        let chain: String = (1..=70).map(|n| format!("  n{n} = local.n{}\n", n - 1)).collect();
        let group = |name: &str, n: usize| {
            let body = format!("name = \"x\"\nfamily = local.n{n}\nlifecycle {{ create_before_destroy = true }}");
            format!("resource \"aws_db_parameter_group\" \"{name}\" {{\n{body}\n}}\n")
        };
        for groups in [[("far", 70), ("near", 40)], [("near", 40), ("far", 70)]] {
            let blocks: String = groups.iter().map(|&(name, n)| group(name, n)).collect();
            let project = Project::new(&format!("variable \"v\" {{}}\nlocals {{\n  n0 = var.v\n{chain}}}\n{blocks}"));
            assert_eq!(project.finding("cbd-name-collision").address.unwrap(), "aws_db_parameter_group.near");
        }
    }
}
