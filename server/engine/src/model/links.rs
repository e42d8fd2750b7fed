//! The index of a module's declarations. It holds no span, so it outlives every edit that leaves
//! the outline of its file as it is.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::address::{Address, Borrowed, Kind};
use super::decl::DeclId;
use super::module::is_override;
use crate::syntax::{Block, Item, SourceFile};

/// Where something is written: a top-level block, or one argument of a `locals` block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    file: u32,
    item: u32,
    local: Option<u32>,
}

impl Site {
    pub fn item(self, files: &[SourceFile]) -> Item<'_> {
        let item =
            files[self.file as usize].item(self.item as usize).expect("links are dropped when their facts change");
        match (item, self.local) {
            (Item::Block(locals), Some(local)) => locals.item(local as usize),
            _ => item,
        }
    }
}

#[derive(Debug)]
pub(super) struct Entry {
    pub address: Address,
    pub base: Site,
    /// In the order in which they apply.
    pub overrides: Vec<Site>,
}

#[derive(Debug, Default)]
pub(super) struct Links {
    pub entries: Vec<Entry>,
    index: HashTable<DeclId>,
    pub imports: Vec<Site>,
    /// The `terraform` blocks.
    pub settings: Vec<Site>,
    /// The declarations with a `lifecycle` or `precondition`, in order.
    pub with_lifecycle: Vec<DeclId>,
    /// For each file, and for the end, the next declaration.
    pub starts: Vec<DeclId>,
}

impl Links {
    /// `files` has the override files last.
    pub fn new(files: &[SourceFile]) -> Self {
        let mut links = Self::default();
        let declared = |block: Block<'_>| if block.name() == "locals" { block.items().count() } else { 1 };
        let room = files.iter().flat_map(SourceFile::blocks).map(declared).sum();
        (links.entries, links.index) = (Vec::with_capacity(room), HashTable::with_capacity(room));
        for (number, file) in files.iter().enumerate() {
            let overriding = is_override(file);
            links.starts.push(links.entries.len() as DeclId);
            for (item, block) in file.numbered_items().filter_map(|(item, found)| Some((item, found.block()?))) {
                let site = Site { file: number as u32, item: item as u32, local: None };
                match block.name() {
                    "import" => links.imports.push(site),
                    "terraform" | "language" => links.settings.push(site),
                    "locals" => {
                        for (local, found) in block.items().enumerate().filter(|(_, found)| found.attr().is_some()) {
                            let site = Site { local: Some(local as u32), ..site };
                            links.add(Address::untyped(Kind::Local, found.name()), site, overriding);
                        }
                    }
                    _ => links.add_block(block, site, overriding),
                }
            }
        }
        links.starts.push(links.entries.len() as DeclId);
        links.with_lifecycle.sort_unstable();
        links.with_lifecycle.dedup();
        links
    }

    pub fn find(&self, address: Borrowed<'_>) -> Option<DeclId> {
        let is_it = |&id: &DeclId| self.entries[id as usize].address.borrowed() == address;
        self.index.find(FxBuildHasher.hash_one(address), is_it).copied()
    }

    fn add_block(&mut self, block: Block<'_>, site: Site, overriding: bool) {
        let Some(id) = Address::of_block(block).map(|address| self.add(address, site, overriding)) else { return };
        if block.has("lifecycle") || block.has("precondition") {
            self.with_lifecycle.push(id);
        }
    }

    /// Of two ordinary declarations of one address, which the real tools refuse, the first counts.
    fn add(&mut self, address: Address, site: Site, overriding: bool) -> DeclId {
        let next = self.entries.len() as DeclId;
        let id = self.find(address.borrowed()).unwrap_or(next);
        if id == next {
            let hash = |address: &Address| FxBuildHasher.hash_one(address.borrowed());
            self.index.insert_unique(hash(&address), id, |&id| hash(&self.entries[id as usize].address));
            self.entries.push(Entry { address, base: site, overrides: Vec::new() });
        } else if overriding {
            self.entries[id as usize].overrides.push(site);
        }
        id
    }
}
