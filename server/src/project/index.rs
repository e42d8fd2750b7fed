//! Who calls whom in a project, so that a module's callers can be loaded without loading everything.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::SourceFile;
use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::discover;
use super::folder::Tree;
use super::patterns::Patterns;
use super::source::{Disk, Stamps};
use super::{Progress, map_folders, threads};

/// It keeps no text.
#[derive(Clone, Default)]
pub(crate) struct CallIndex {
    scans: FxHashMap<PathBuf, Arc<Scan>>,
    callers: FxHashMap<PathBuf, BTreeSet<PathBuf>>,
    /// Files that some symlink leads to.
    pub(super) link_targets: FxHashSet<PathBuf>,
}

/// What one folder refers to.
#[derive(Default)]
struct Scan {
    called: FxHashSet<PathBuf>,
    link_targets: Vec<PathBuf>,
    stamps: Stamps,
}

impl CallIndex {
    pub(crate) fn build(root: &Path, excludes: &Patterns, progress: Progress<'_>) -> Self {
        let mut index = Self::default();
        index.update(root, excludes, progress);
        index
    }

    /// Reads only the folders that have changed, and tells whether any call or link has.
    pub(crate) fn update(&mut self, root: &Path, excludes: &Patterns, progress: Progress<'_>) -> bool {
        let rescan = || self.rescanned(&Tree::new(Arc::new(Disk), root), excludes, progress);
        // On threads of its own, it never holds up the loading of a module.
        let new = threads().build().map_or_else(|_| rescan(), |pool| pool.install(rescan));
        let old = std::mem::replace(self, new);
        old.callers != self.callers || old.link_targets != self.link_targets
    }

    fn rescanned(&self, tree: &Tree, excludes: &Patterns, progress: Progress<'_>) -> Self {
        let modules = discover(&tree.root, excludes).modules;
        let scans = map_folders(&Vec::from_iter(&modules), progress, |dir| {
            let known = self.scans.get(dir).filter(|scan| !scan.stamps.are_stale(&*tree.source)).cloned();
            (dir.to_owned(), known.unwrap_or_else(|| Arc::new(Scan::of(tree, dir))))
        });
        let mut index = Self { scans: scans.into_iter().collect(), ..Self::default() };
        for (dir, scan) in &index.scans {
            index.link_targets.extend(scan.link_targets.iter().cloned());
            for callee in &scan.called {
                let callee = if modules.contains(callee) { callee.clone() } else { tree.resolve(callee) };
                index.callers.entry(callee).or_default().insert(dir.clone());
            }
        }
        index
    }

    pub(super) fn callers(&self, dir: &Path) -> Vec<PathBuf> {
        self.callers.get(dir).into_iter().flatten().cloned().collect()
    }
}

impl Scan {
    fn of(tree: &Tree, dir: &Path) -> Self {
        let mut scan = Self::default();
        scan.stamps.watch(&*tree.source, dir);
        for (name, kind) in tree.source.list(dir).unwrap_or_default() {
            let Some((path, Ok(raw))) = tree.read_entry(dir, &name, kind) else { continue };
            let text = String::from_utf8(raw.bytes).unwrap_or_default();
            if may_call_a_folder(&text) {
                scan.called.extend(SourceFile::new(&path, text).called_folders());
            }
            scan.link_targets.extend(raw.target);
            scan.stamps.record(path, raw.stamp);
        }
        scan
    }
}

/// Most files have no local call, and searching is far cheaper than parsing.
fn may_call_a_folder(text: &str) -> bool {
    text.contains("module") && [r#""./"#, r#""../"#, r#"".\"#, r#""..\"#].iter().any(|start| text.contains(start))
}

/// `start` and everything that `next` leads to from there.
pub(super) fn closure(
    start: impl IntoIterator<Item = PathBuf>,
    next: impl Fn(&Path) -> Vec<PathBuf>,
) -> FxHashSet<PathBuf> {
    let mut pending: Vec<_> = start.into_iter().collect();
    let mut seen = FxHashSet::default();
    while let Some(dir) = pending.pop() {
        if !seen.contains(&dir) {
            pending.extend(next(&dir));
            seen.insert(dir);
        }
    }
    seen
}
