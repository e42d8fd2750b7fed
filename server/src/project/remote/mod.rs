//! Finds remote modules on disk: in the cache of `fetch`, and where `init` has installed them. It uses no network.

pub(crate) mod address;
pub(crate) mod cache;
pub(crate) mod constraint;
mod installed;

use std::path::{Path, PathBuf};

use lifecycle_engine::RemoteSource;
use rustc_hash::FxHashMap;

use self::address::Address;
use self::cache::{CACHE_FOLDER, Cache};
use self::installed::is_filled_by_init;
pub(super) use self::installed::{data_dir, read_installed};
use super::Project;
use super::folder::DATA_FOLDER;
use super::source::{Disk, Stamps};

/// The folder of a fetched module. `stamps` go stale when the answer changes.
pub(super) fn locate(source: &RemoteSource, stamps: &mut Stamps) -> Option<PathBuf> {
    let (cache, address) = (Cache::get()?, Address::parse(&source.source, source.version.as_deref()).ok()?);
    stamps.watch(&Disk, &cache.entry_path(&address.package));
    cache.module(&cache.entry(&address.package)?, &address.subdir).ok()
}

/// Whether `init` or `fetch` fills this folder with other people's modules.
pub(super) fn holds_downloads(folder: &Path) -> bool {
    folder.ends_with(CACHE_FOLDER) || is_filled_by_init(folder)
}

/// The outermost such folder around a path. What lies in it is read, but never reported on or edited.
pub(crate) fn downloads_around(path: &Path) -> Option<&Path> {
    path.ancestors().filter(|folder| holds_downloads(folder)).last()
}

/// The top of the repository or archive in which a downloaded folder came.
pub(super) fn package_of(dir: &Path) -> Option<PathBuf> {
    let downloads = downloads_around(dir)?;
    let depth = downloads.iter().count() + if downloads.ends_with(DATA_FOLDER) { 2 } else { 1 };
    Some(dir.iter().take(depth).collect())
}

/// Whether a path with no link in it lies in the cache.
pub(super) fn is_cached(path: &Path) -> bool {
    let root = || dunce::canonicalize(Cache::get()?.root()).ok();
    path.iter().any(|name| name == CACHE_FOLDER) && root().is_some_and(|root| path.starts_with(root))
}

/// Whether an earlier version of the project reads a path from the disk: one in the cache, or one that `init` has
/// installed while that version `lacks` an installation of its own.
pub(super) fn is_shared_with_base(path: &Path, lacks: impl FnOnce(&Path) -> bool) -> bool {
    downloads_around(path).is_some_and(|folder| folder.ends_with(CACHE_FOLDER) || lacks(folder))
}

/// What the cache has answered so far, so that a keystroke reads no file.
#[derive(Clone, Default)]
pub(super) struct Fetched {
    folders: FxHashMap<RemoteSource, Option<PathBuf>>,
    stamps: Stamps,
}

impl Fetched {
    fn locate(&mut self, source: &RemoteSource) -> Option<PathBuf> {
        if let Some(known) = self.folders.get(source) {
            return known.clone();
        }
        self.folders.entry(source.clone()).or_insert(locate(source, &mut self.stamps)).clone()
    }
}

impl Project {
    /// Tells the engine where the cache has the modules that a loaded folder calls, and whether that is news.
    pub(super) fn link_fetched(&mut self, dir: &Path) -> bool {
        let changed = self.workspace.link_fetched(dir, |source| self.fetched.locate(source));
        if self.workspace.lacks_folders() {
            self.complete.clear();
        }
        changed
    }

    pub(super) fn watch_unit_sources(&mut self) {
        for (source, _) in self.deployments.units.all().iter().filter_map(|unit| unit.remote_source()) {
            self.fetched.locate(source);
        }
    }

    /// Loads the modules that the cache has gained, forgets those that it has lost, and tells whether there were any.
    pub(crate) fn refresh_fetched(&mut self) -> bool {
        if !self.fetched.stamps.are_stale(&Disk) {
            return false;
        }
        self.fetched = Fetched::default();
        self.deployments.units.forget(|_| true);
        let loaded: Vec<_> = self.folders.keys().cloned().collect();
        let changed = loaded.iter().fold(false, |changed, dir| self.link_fetched(dir) | changed);
        self.read(Vec::new(), &|_, _| {});
        changed
    }
}
