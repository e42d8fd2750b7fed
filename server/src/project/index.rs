//! Who calls whom in a project, so that a module's callers can be loaded without loading everything.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{SourceFile, State, names_outer_path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::deployments::Layout;
use super::discover::discover;
use super::folder::{Scanned, Tree};
use super::mentions::is_worth_parsing;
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
    pub(super) layout: Arc<Layout>,
}

/// What one folder refers to.
#[derive(Default)]
struct Scan {
    called: FxHashSet<PathBuf>,
    link_targets: Vec<PathBuf>,
    /// The states that it writes and reads, as far as each file alone says.
    written: Vec<State>,
    read: Vec<State>,
    /// Some line names a path outside the folder, other than as the source of a module.
    climbs: bool,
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
        old.callers != self.callers || old.link_targets != self.link_targets || old.layout.inputs != self.layout.inputs
    }

    fn rescanned(&self, tree: &Tree, excludes: &Patterns, progress: Progress<'_>) -> Self {
        let found = discover(&tree.root, excludes);
        let layout = Arc::new(Layout::new(found.modules, found.inputs));
        let modules = &layout.modules;
        let scans = map_folders(&Vec::from_iter(modules), progress, |dir| {
            let known = self.scans.get(dir).filter(|scan| !scan.stamps.are_stale(&*tree.source)).cloned();
            (dir.to_owned(), known.unwrap_or_else(|| Arc::new(Scan::of(tree, dir))))
        });
        let mut index = Self { scans: scans.into_iter().collect(), layout: layout.clone(), ..Self::default() };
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

    fn folders(&self, is_wanted: impl Fn(&Path, &Scan) -> bool) -> impl Iterator<Item = PathBuf> {
        self.scans.iter().filter(move |(dir, scan)| is_wanted(dir, scan)).map(|(dir, _)| dir.clone())
    }

    /// The folders with a link to one of these files.
    pub(super) fn linking_to(&self, files: &BTreeSet<PathBuf>) -> impl Iterator<Item = PathBuf> {
        self.folders(|_, scan| scan.link_targets.iter().any(|target| files.contains(target)))
    }

    /// The folders that may read one of these files: those around it, and those that name a path outside themselves.
    pub(super) fn reading(&self, files: &[&Path]) -> impl Iterator<Item = PathBuf> {
        let around: FxHashSet<_> = files.iter().flat_map(|file| file.ancestors()).collect();
        self.folders(move |dir, scan| around.contains(dir) || (scan.climbs && !around.is_empty()))
    }

    pub(super) fn has_state_readers(&self) -> bool {
        self.scans.values().any(|scan| !scan.read.is_empty())
    }

    /// The folders that may write a state in `read`, or read one in `written`.
    pub(super) fn sharing_states(&self, read: &[&State], written: &[&State]) -> impl Iterator<Item = PathBuf> {
        self.folders(|dir, scan| {
            let local = (scan.written.is_empty() && !read.is_empty()).then(|| State::local(dir));
            scan.written
                .iter()
                .chain(&local)
                .any(|own| read.iter().any(|reader| reader.has_key() && own.may_be_read_by(reader)))
                || scan.read.iter().any(|reader| written.iter().any(|writer| writer.may_be_read_by(reader)))
        })
    }
}

impl Scan {
    fn of(tree: &Tree, dir: &Path) -> Self {
        let (mut scan, mut computes_source) = (Self::default(), false);
        scan.stamps.watch(&*tree.source, dir);
        for (name, kind) in tree.source.list(dir).unwrap_or_default() {
            let Some((path, Ok(raw))) = tree.read_entry(dir, &name, kind) else { continue };
            let text = String::from_utf8(raw.bytes).unwrap_or_default();
            scan.climbs |= names_outer_path(&text);
            if is_worth_parsing(&text) {
                let file = SourceFile::new(&path, text);
                let (written, read) = file.states();
                scan.called.extend(file.called_folders());
                computes_source |= file.computes_source();
                scan.written.extend(written);
                scan.read.extend(read);
            }
            scan.link_targets.extend(raw.target);
            scan.stamps.record(&path, raw.stamp);
        }
        if computes_source {
            let folder = tree.read_folder(dir, None, &Scanned::default()).folder;
            scan.called.extend(folder.indexed(dir).called_folders().map(Path::to_owned));
        }
        scan
    }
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
