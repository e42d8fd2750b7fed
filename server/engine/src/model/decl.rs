//! One declaration of a module, with its override files merged in.

use super::address::{Address, Borrowed, Kind};
use super::keys::is_meta;
use super::lifecycle::Lifecycle;
use super::links::Entry;
use super::module::Module;
use crate::providers::provider_of;
use crate::syntax::{Attr, Block, Item, Location, Reference};

pub(crate) type DeclId = u32;

#[derive(Clone, Copy)]
pub(crate) struct Decl<'a> {
    pub module: &'a Module,
    pub id: DeclId,
}

/// How many instances a block has.
#[derive(Clone, Copy)]
pub(crate) enum Repetition<'a> {
    Single,
    Count(Attr<'a>),
    ForEach(Attr<'a>),
}

impl<'a> Repetition<'a> {
    pub fn attr(self) -> Option<Attr<'a>> {
        match self {
            Self::Single => None,
            Self::Count(attr) | Self::ForEach(attr) => Some(attr),
        }
    }

    /// What picks the matching instance of a block that is repeated in the same way.
    pub fn own_index(self) -> &'static str {
        match self {
            Self::Single => "",
            Self::Count(_) => "[count.index]",
            Self::ForEach(_) => "[each.key]",
        }
    }
}

impl PartialEq for Decl<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.module, other.module)
    }
}

impl<'a> Decl<'a> {
    fn entry(self) -> &'a Entry {
        &self.module.links.entries[self.id as usize]
    }

    pub fn address(self) -> &'a Address {
        &self.entry().address
    }

    pub fn kind(self) -> Kind {
        self.address().kind
    }

    /// Each place where it is written: the original, then the overrides in order.
    fn sites(self) -> impl DoubleEndedIterator<Item = Item<'a>> + Clone {
        let entry = self.entry();
        std::iter::once(&entry.base).chain(&entry.overrides).map(move |site| site.item(&self.module.files))
    }

    /// The original block, then those that override it. A local value has none.
    pub fn blocks(self) -> impl DoubleEndedIterator<Item = Block<'a>> + Clone {
        self.sites().filter_map(Item::block)
    }

    pub fn block(self) -> Option<Block<'a>> {
        self.blocks().next()
    }

    /// The original block's header, or a local value's name.
    pub fn location(self) -> Location {
        match self.entry().base.item(&self.module.files) {
            Item::Block(block) => block.header(),
            Item::Attr(local) => local.key(),
        }
    }

    /// No syntax fault hides any part of it.
    pub fn is_intact(self) -> bool {
        self.blocks().all(Block::is_intact)
    }

    /// The value of a local or an output.
    pub fn value(self) -> Option<Attr<'a>> {
        self.sites().next_back()?.attr().or_else(|| self.attr("value"))
    }

    pub fn attr(self, name: &str) -> Option<Attr<'a>> {
        self.blocks().rev().find_map(|block| block.attr(name))
    }

    /// Its arguments and nested blocks, less `lifecycle` and all that an override replaces.
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        self.blocks().enumerate().flat_map(move |(number, block)| {
            let later = self.blocks().skip(number + 1);
            let overridden = number < self.entry().overrides.len();
            block.items().filter(move |item| {
                let replaces =
                    |block: Block<'_>| block.items().any(|other| other.effective_name() == item.effective_name());
                !(item.block().is_some_and(|block| block.name() == "lifecycle")
                    || (overridden && later.clone().any(replaces)))
            })
        })
    }

    /// The items that go to the provider.
    pub fn arguments(self) -> impl Iterator<Item = Item<'a>> {
        self.items().filter(|item| !is_meta(item.name()))
    }

    pub fn nested(self, name: &'a str) -> impl Iterator<Item = Block<'a>> {
        self.items().filter_map(Item::block).filter(move |block| block.name() == name)
    }

    /// Everything written at a dotted path without indexes, through static and `dynamic` blocks. Where the path
    /// leads into an argument's value, that argument stands for it.
    pub fn written_at(self, path: &str) -> Vec<Item<'a>> {
        let mut steps = path.split('.');
        let first = steps.next();
        let found = self.items().filter(|item| Some(item.effective_name()) == first).collect();
        steps.fold(found, |found: Vec<Item<'a>>, step| {
            let inside = |item: Item<'a>| match item {
                Item::Attr(_) => vec![item],
                Item::Block(block) => block
                    .content()
                    .into_iter()
                    .flat_map(Block::items)
                    .filter(|item| item.effective_name() == step)
                    .collect(),
            };
            found.into_iter().flat_map(inside).collect()
        })
    }

    pub fn repetition(self) -> Repetition<'a> {
        let for_each = || self.attr("for_each").map_or(Repetition::Single, Repetition::ForEach);
        self.attr("count").map_or_else(for_each, Repetition::Count)
    }

    /// Whether a reference in its module names it.
    pub fn is_named_by(self, reference: Reference<'_>) -> bool {
        Borrowed::of_path(reference.root, reference.steps).is_some_and(|(named, _)| named == self.address().borrowed())
    }

    pub fn lifecycle(self) -> Lifecycle<'a> {
        Lifecycle { decl: self }
    }

    /// Whether it is a resource that writes `create_before_destroy = true`.
    pub fn writes_flag(self) -> bool {
        self.module.flagged().binary_search(&self.id).is_ok()
    }

    /// The provider configuration that a resource, data source or ephemeral resource asks for.
    pub fn provider(self) -> Address {
        let written = self.attr("provider").and_then(|attr| {
            let quoted = || attr.expr().as_str().map(|text| text.split_once('.').unwrap_or((text, "")));
            let bare = attr.references().next().map(|reference| Address::of_provider(reference.root, reference.steps));
            bare.or_else(|| quoted().map(|(name, alias)| Address::new(Kind::Provider, name, alias)))
        });
        written.unwrap_or_else(|| Address::of_provider(provider_of(&self.address().type_name), &[]))
    }
}
