//! What lies at an offset in a top-level block.

use crate::model::keys::is_meta;
use crate::syntax::{Block, Item, Reference};

/// The items that hold `offset`, from the outermost in.
pub(super) fn items_at(block: Block<'_>, offset: u32) -> Vec<Item<'_>> {
    fn inside(block: Block<'_>, offset: u32) -> Option<Item<'_>> {
        block.items().find(|item| item.span().touches(offset))
    }
    std::iter::successors(inside(block, offset), |item| inside(item.block()?, offset)).collect()
}

pub(super) fn reference_at(block: Block<'_>, offset: u32) -> Option<Reference<'_>> {
    items_at(block, offset).last()?.attr()?.references().find(|reference| reference.span.touches(offset))
}

/// One of the provider's arguments or nested blocks, at any depth.
pub(super) struct Argument<'a> {
    resource: Block<'a>,
    /// From the resource inwards. A `dynamic` block stands for the blocks that it makes.
    pub items: Vec<Item<'a>>,
    pub item: Item<'a>,
}

impl<'a> Argument<'a> {
    /// The innermost one at `offset`.
    pub fn at(resource: Block<'a>, offset: u32) -> Option<Self> {
        let mut items = Vec::new();
        let mut body = Some(resource);
        while let Some(item) = body.and_then(|body| body.items().find(|item| item.span().touches(offset))) {
            items.push(item);
            body = item.block().and_then(Block::content);
        }
        let item = *items.last()?;
        (!is_meta(items[0].name())).then_some(Self { resource, items, item })
    }

    /// Every one in a resource's block, in order.
    pub fn all(resource: Block<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        resource
            .items()
            .filter(|item| !is_meta(item.name()))
            .for_each(|item| Self::collect(resource, &[], item, &mut found));
        found
    }

    fn collect(resource: Block<'a>, outer: &[Item<'a>], item: Item<'a>, found: &mut Vec<Self>) {
        let items = [outer, &[item]].concat();
        found.push(Self { resource, items: items.clone(), item });
        let inner = item.block().and_then(Block::content).into_iter().flat_map(Block::items);
        inner.for_each(|inner| Self::collect(resource, &items, inner, found));
    }

    /// The block around it, unless that is the resource.
    pub fn outer(&self) -> Option<Self> {
        let items = self.items[..self.items.len() - 1].to_vec();
        Some(Self { resource: self.resource, item: *items.last()?, items })
    }

    /// How many blocks of the same type come before the one at `depth`. A `dynamic` block makes that unknown.
    pub fn position(&self, depth: usize) -> Option<u32> {
        let item = self.items[depth];
        let parent = depth.checked_sub(1).map_or(Some(self.resource), |outer| self.items[outer].block()?.content())?;
        let namesakes = parent.items().filter(|other| other.effective_name() == item.effective_name());
        namesakes.take_while(|other| other.name() != "dynamic").position(|other| other == item).map(|at| at as u32)
    }

    /// Without indexes, as the provider facts have it.
    pub fn path(&self) -> String {
        self.items.iter().map(|item| item.effective_name()).collect::<Vec<_>>().join(".")
    }
}
