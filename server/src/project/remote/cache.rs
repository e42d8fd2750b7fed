//! The folder in which `fetch` keeps modules, and that every other command reads.
//!
//! A package's folder is named after its content and never changes. An entry in `sources/` says which folder a source
//! stands for. Each appears by one rename, so neither readers nor other runs of `fetch` need a lock.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::address::Package;
use super::constraint::Constraint;
use crate::project::paths::normalize;

/// The cache's own folder. Its name marks what lies in it as downloaded, even inside a project.
pub(super) const CACHE_FOLDER: &str = "lifecycle-ls-modules";
const ENTRIES: &str = "sources";
const UNFINISHED: &str = "unfinished";
/// No download takes this long, so the run that left it has ended.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Cache {
    root: PathBuf,
}

/// What a source stood for when it was fetched.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The name of the package's folder.
    pub(crate) folder: String,
    /// Where in it the registry or the web page said that the module lies.
    pub(crate) subdir: String,
    /// The source names one release, not a branch or a range of versions.
    pub(crate) is_pinned: bool,
}

impl Cache {
    /// `None` without `LIFECYCLE_LS_CACHE` and without a home folder.
    pub(crate) fn get() -> Option<&'static Self> {
        static CACHE: LazyLock<Option<Cache>> = LazyLock::new(|| {
            let chosen = env::var_os("LIFECYCLE_LS_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
            let platform = || Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir());
            Some(Cache { root: normalize(&std::path::absolute(chosen.or_else(platform)?).ok()?).join(CACHE_FOLDER) })
        });
        CACHE.as_ref()
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// It is the same for two sources if one download serves both.
    pub(crate) fn entry_path(&self, package: &Package) -> PathBuf {
        let mut key = package.identity();
        if let Package::Registry { version: Some(version), .. } = package {
            let exact = Constraint::parse(Some(version)).ok().and_then(|it| it.exact().map(ToString::to_string));
            key = format!("{key} {}", exact.unwrap_or_else(|| version.replace(' ', "")));
        }
        self.root.join(ENTRIES).join(format!("{:x}.json", Sha256::digest(key)))
    }

    /// A damaged entry, or one whose folder is gone, counts as missing.
    pub(crate) fn entry(&self, package: &Package) -> Option<Entry> {
        let entry: Entry = serde_json::from_slice(&fs::read(self.entry_path(package)).ok()?).ok()?;
        self.root.join(&entry.folder).is_dir().then_some(entry)
    }

    /// The folder of the module that lies at `subdir` of what the entry stands for.
    pub(crate) fn module(&self, entry: &Entry, subdir: &str) -> Result<PathBuf> {
        let mut dir = self.root.join(&entry.folder);
        for name in entry.subdir.split('/').chain(subdir.split('/')).filter(|name| !name.is_empty()) {
            dir = if name.contains('*') { only_match(&dir, name)? } else { dir.join(name) };
            if !dir.is_dir() {
                bail!("the package has no folder `{name}`");
            }
        }
        Ok(dunce::canonicalize(dir)?)
    }

    /// Makes the cache ready for writing, and clears away what interrupted runs have left.
    pub(crate) fn prepare(&self) -> std::io::Result<()> {
        fs::create_dir_all(self.root.join(ENTRIES))?;
        fs::create_dir_all(self.root.join(UNFINISHED))?;
        // Some CI systems can only keep a cache that lies inside the checkout.
        fs::write(self.root.join(".gitignore"), "*\n")?;
        for left in fs::read_dir(self.root.join(UNFINISHED))?.flatten() {
            let age = left.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                // Another run may be removing it too.
                let _ = fs::remove_dir_all(left.path());
            }
        }
        Ok(())
    }

    /// A new folder on the cache's file system, which is removed when it is dropped.
    pub(crate) fn scratch(&self) -> Result<TempDir> {
        tempfile::tempdir_in(self.root.join(UNFINISHED)).context("cannot write to the cache")
    }

    /// Has `fill` write a package, unless it is there. `digest` is of its content, in hexadecimal. Gives its folder.
    pub(crate) fn add(&self, name: &str, digest: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<String> {
        let name: String = name.chars().filter(|&c| c.is_ascii_alphanumeric() || "-_.".contains(c)).take(40).collect();
        let folder = format!("{name}-{digest:.32}");
        let path = self.root.join(&folder);
        if !path.is_dir() {
            let scratch = self.scratch()?;
            fill(scratch.path())?;
            // If another run was faster, its folder has the same files.
            let moved = fs::rename(scratch.path(), &path);
            moved
                .or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
                .context("cannot write to the cache")?;
        }
        Ok(folder)
    }

    pub(crate) fn set_entry(&self, package: &Package, entry: &Entry) -> Result<()> {
        let scratch = self.scratch()?;
        let written = scratch.path().join("entry");
        fs::write(&written, serde_json::to_vec(entry)?)
            .and_then(|()| fs::rename(&written, self.entry_path(package)))
            .context("cannot write to the cache")
    }
}

/// Archives often wrap their files in one folder of unknown name, which `//*` stands for.
fn only_match(dir: &Path, pattern: &str) -> Result<PathBuf> {
    let glob = globset::Glob::new(pattern)?.compile_matcher();
    let mut matches = fs::read_dir(dir)?.flatten().filter(|it| glob.is_match(it.file_name()));
    match (matches.next(), matches.next()) {
        (Some(only), None) => Ok(only.path()),
        _ => bail!("`{pattern}` does not match exactly one folder of the package"),
    }
}
