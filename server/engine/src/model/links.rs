//! The index of a module's declarations. It holds no span, so it outlives every edit that changes no fact.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::address::{Address, Kind};
use super::decl::DeclId;
use super::module::is_override;
use crate::syntax::{Item, SourceFile};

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
    pub index: FxHashMap<Address, DeclId>,
    pub imports: Vec<Site>,
}

/// A `module` block, with the folder of its source if that is local.
#[derive(Debug)]
pub(crate) struct Call {
    pub decl: DeclId,
    pub folder: Option<Arc<Path>>,
}

impl Links {
    /// `files` has the override files last.
    pub fn new(files: &[SourceFile]) -> Self {
        let mut links = Self::default();
        let items = files.iter().map(|file| file.items().count()).sum();
        links.entries.reserve(items);
        links.index.reserve(items);
        for (number, file) in files.iter().enumerate() {
            let overriding = is_override(file);
            for (item, block) in file.numbered_items().filter_map(|(item, found)| Some((item, found.block()?))) {
                let site = Site { file: number as u32, item: item as u32, local: None };
                match block.name() {
                    "import" => links.imports.push(site),
                    "locals" => {
                        for (local, found) in block.items().enumerate().filter(|(_, found)| found.attr().is_some()) {
                            let site = Site { local: Some(local as u32), ..site };
                            links.add(Address::untyped(Kind::Local, found.name()), site, overriding);
                        }
                    }
                    _ => Address::of_block(block).into_iter().for_each(|address| links.add(address, site, overriding)),
                }
            }
        }
        links
    }

    /// Of two ordinary declarations of one address, which the real tools refuse, the first counts.
    fn add(&mut self, address: Address, site: Site, overriding: bool) {
        let next = self.entries.len() as DeclId;
        let id = *self.index.entry(address.clone()).or_insert(next);
        if id == next {
            self.entries.push(Entry { address, base: site, overrides: Vec::new() });
        } else if overriding {
            self.entries[id as usize].overrides.push(site);
        }
    }
}
