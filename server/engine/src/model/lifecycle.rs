//! The `lifecycle` settings that are in force for a declaration.

use super::decl::Decl;
use super::keys::FLAG;
use super::trigger::Trigger;
use crate::eval::constant_bool;
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Block, Item, Location, Reference, Step, parse_expression};

#[derive(Clone, Copy)]
pub(crate) struct Lifecycle<'a> {
    pub(super) decl: Decl<'a>,
}

/// One entry of `ignore_changes` that is a path.
pub(crate) struct Ignored<'a> {
    pub list: Attr<'a>,
    pub entry: &'a Expr,
    /// The first step is the attribute of the resource.
    pub path: Vec<Step>,
}

impl<'a> Ignored<'a> {
    pub fn read(list: Attr<'a>, entry: &'a Expr) -> Option<Self> {
        let unquoted = entry.as_str().map(|text| parse_expression(text));
        let (root, mut path) = unquoted.as_ref().unwrap_or(entry).path()?;
        path.insert(0, Step::Attribute(root.clone()));
        Some(Self { list, entry, path })
    }

    pub fn location(&self) -> Location {
        self.list.locate(self.entry)
    }

    /// Whether the entry is a dotted path without indexes, or a parent of it.
    pub fn covers(&self, dotted: &str) -> bool {
        let mut wanted = dotted.split('.');
        self.path.iter().all(|step| match step {
            Step::Attribute(name) => wanted.next() == Some(name),
            Step::Index(_) => true,
            Step::Key(_) => false,
        })
    }
}

impl<'a> Lifecycle<'a> {
    /// The original declaration's block. An override file cannot change triggers, conditions or `enabled`.
    pub fn block(self) -> Option<Block<'a>> {
        self.decl.block()?.blocks("lifecycle").next()
    }

    /// Each place where `key` is written, the last override first.
    fn written(self, key: &'a str) -> impl Iterator<Item = Attr<'a>> {
        self.decl.blocks().rev().filter_map(move |block| block.blocks("lifecycle").next()?.attr(key))
    }

    /// The argument that is in force.
    pub fn attr(self, key: &'a str) -> Option<Attr<'a>> {
        match key {
            "replace_triggered_by" | "enabled" => self.block()?.attr(key),
            _ => self.written(key).next(),
        }
    }

    /// The value of a key that takes a constant, if it is written and is one.
    pub fn constant(self, key: &'a str) -> Option<bool> {
        constant_bool(self.attr(key)?.expr()).ok()
    }

    /// `create_before_destroy` as it is written.
    pub fn flag(self) -> Option<bool> {
        self.constant(FLAG)
    }

    pub fn prevents_destroy(self) -> bool {
        self.constant("prevent_destroy") == Some(true)
    }

    /// Whether an object only leaves the state where it would otherwise be destroyed.
    pub fn forgets(self) -> bool {
        self.constant("destroy") == Some(false)
    }

    pub fn ignores_all(self) -> bool {
        self.written("ignore_changes")
            .any(|attr| matches!(&attr.expr().kind, ExprKind::Variable(name) if name == "all"))
    }

    /// The list that is in force: an override's counts only if it has entries.
    pub fn ignore_list(self) -> Option<Attr<'a>> {
        self.written("ignore_changes").find(|attr| attr.expr().elements().is_some_and(|entries| !entries.is_empty()))
    }

    pub fn ignored(self) -> impl Iterator<Item = Ignored<'a>> {
        let entries = |list: Attr<'a>| {
            list.expr().elements().into_iter().flatten().filter_map(move |entry| Ignored::read(list, entry))
        };
        self.ignore_list().into_iter().flat_map(entries)
    }

    /// Whether changes at a dotted path without indexes are ignored.
    pub fn ignores(self, dotted: &str) -> bool {
        self.ignores_all() || self.ignored().any(|ignored| ignored.covers(dotted))
    }

    /// The entries of `replace_triggered_by` that are well-formed.
    pub fn triggers(self) -> impl Iterator<Item = Trigger<'a>> {
        let entries = |list: Attr<'a>| {
            list.expr().elements().into_iter().flatten().filter_map(move |entry| Trigger::read(list, entry).ok())
        };
        self.attr("replace_triggered_by").into_iter().flat_map(entries)
    }

    /// `precondition` and `postcondition` blocks; an output has them directly in its body.
    pub fn conditions(self) -> impl Iterator<Item = Block<'a>> {
        let holder = if self.decl.kind() == super::Kind::Output { self.decl.block() } else { self.block() };
        let blocks = holder.into_iter().flat_map(Block::items).filter_map(Item::block);
        blocks.filter(|block| matches!(block.name(), "precondition" | "postcondition"))
    }

    /// Visits the references that make the declaration depend on something, each with its key.
    pub fn each_dependency(self, visit: &mut dyn FnMut(&'a str, Reference<'a>)) {
        for item in self.block().into_iter().flat_map(Block::items) {
            if matches!(item.name(), "replace_triggered_by" | "enabled" | "precondition" | "postcondition") {
                item.each_reference(&mut |reference| visit(item.name(), reference));
            }
        }
    }
}
