//! All reading and writing: finds a project's files and settings and hands them to the engine.

mod base;
mod baseline;
mod boundary;
mod config;
mod deployments;
mod discover;
mod edits;
mod findings;
mod fix;
mod folder;
mod git;
mod impact;
mod index;
mod inputs;
mod load;
mod mentions;
mod omissions;
pub(crate) mod paths;
mod patterns;
mod pins;
pub(crate) mod refactor;
mod relocated;
pub(crate) mod remote;
mod source;
mod transaction;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lifecycle_engine::{SourceFile, Workspace};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::base::Base;
use self::baseline::Baseline;
pub(crate) use self::baseline::Identity;
use self::config::Config;
pub(crate) use self::config::{ConfigError, FailOn, Overrides, config_schema, find_rule, nearest, parse_version};
pub(crate) use self::deployments::{Layout, is_input_file};
pub(crate) use self::discover::{Discovered, discover, project_root, repository_root};
pub(crate) use self::fix::Change;
pub(crate) use self::folder::Unreadable;
use self::folder::{Contents, Tree};
pub(crate) use self::impact::{Compared, Request};
pub(crate) use self::index::CallIndex;
pub(crate) use self::patterns::Patterns;
use self::pins::Pins;
use self::source::Stamps;
pub(crate) use self::source::{Disk, Source};

/// What the engine needs on any thread that runs it.
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// Told how many of how many folders are done, from any thread.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// A pool that the engine can run on.
pub(crate) fn threads() -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES)
}

/// Works on folders in parallel, starting them in the order given. The results keep that order.
fn map_folders<T: Send>(
    dirs: &[impl AsRef<Path> + Sync],
    progress: Progress<'_>,
    work: impl Fn(&Path) -> T + Sync,
) -> Vec<T> {
    let done = AtomicUsize::new(0);
    let results = dirs.iter().enumerate().par_bridge().map(|(number, dir)| (number, work(dir.as_ref())));
    let mut results: Vec<_> =
        results.inspect(|_| progress(done.fetch_add(1, Ordering::Relaxed) + 1, dirs.len())).collect();
    results.sort_unstable_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The loaded part of a project. A clone shares all text, so fixes can be tried on one.
#[derive(Clone)]
pub(crate) struct Project {
    tree: Tree,

    overrides: Overrides,
    config: Arc<Config>,
    baseline: Arc<Baseline>,
    /// Of the configuration, the files that it names and the baseline.
    stamps: Stamps,
    /// Why the configuration on disk is not the one in use.
    config_error: Option<ConfigError>,
    pins: Pins,
    fetched: remote::Fetched,
    index: Option<Arc<CallIndex>>,
    /// The folder of `--base-dir`.
    base_copy: Option<PathBuf>,
    folders: FxHashMap<PathBuf, Arc<Contents>>,
    /// Folders for which [`Self::load`] has nothing left to do.
    complete: FxHashSet<PathBuf>,
    deployments: deployments::Deployments,
    /// Each loaded symlinked file and its target.
    links: FxHashMap<PathBuf, PathBuf>,
    link_targets: FxHashSet<PathBuf>,
    /// Unsaved text, by folder and file.
    overlays: FxHashMap<PathBuf, BTreeMap<PathBuf, SourceFile>>,
    workspace: Workspace,
}

impl Project {
    /// Reads the configuration and the baseline, and no module yet.
    pub(crate) fn open(root: &Path, overrides: Overrides) -> Result<Self, ConfigError> {
        let mut project = Self::open_in(Arc::new(Disk), root, overrides);
        project.deployments.stamps = None;
        project.config_error.take().map_or(Ok(project), Err)
    }

    /// Falls back on the default settings where [`Self::open`] fails; see [`Self::config_error`].
    pub(crate) fn open_in(source: Arc<dyn Source>, root: &Path, overrides: Overrides) -> Self {
        let mut project = Self::unloaded(source, root, overrides);
        project.deployments.stamps = Some(Arc::default());
        project.config_error = project.read_settings().err();
        project
    }

    fn unloaded(source: Arc<dyn Source>, root: &Path, overrides: Overrides) -> Self {
        Self {
            tree: Tree::new(source, root),
            deployments: deployments::Deployments::default(),
            overrides,
            config: Arc::default(),
            baseline: Arc::default(),
            stamps: Stamps::default(),
            config_error: None,
            complete: FxHashSet::default(),
            pins: Pins::default(),
            fetched: remote::Fetched::default(),
            index: None,
            base_copy: None,
            folders: FxHashMap::default(),
            links: FxHashMap::default(),
            link_targets: FxHashSet::default(),
            overlays: FxHashMap::default(),
            workspace: Workspace::default(),
        }
    }

    fn read_settings(&mut self) -> Result<(), ConfigError> {
        self.config = Arc::new(Config::read(&self.tree, &mut self.stamps)?);
        if !self.overrides.no_baseline {
            self.baseline = Arc::new(Baseline::read(&self.tree, &self.config.baseline, &mut self.stamps)?);
        }
        Ok(())
    }

    pub(crate) fn root(&self) -> &Path {
        &self.tree.root
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub(crate) fn excludes(&self) -> &Patterns {
        &self.config.excludes
    }

    pub(crate) fn fail_on(&self) -> FailOn {
        self.config.fail_on
    }

    pub(crate) fn fail_on_data_loss(&self) -> bool {
        self.config.fail_on_data_loss
    }

    /// While the configuration or the baseline is faulty, the last good one stays in use.
    pub(crate) fn config_error(&self) -> Option<&ConfigError> {
        self.config_error.as_ref()
    }

    /// Whether a loaded folder has a configuration file, excluded or not.
    pub(crate) fn has_files(&self, dir: &Path) -> bool {
        self.folders.get(dir).is_some_and(|contents| !contents.folder.files.is_empty())
    }

    /// The configuration files of a loaded folder that are not excluded.
    pub(crate) fn files(&self, dir: &Path) -> impl Iterator<Item = &Path> {
        let files = self.folders.get(dir).into_iter().flat_map(|contents| &contents.folder.files);
        files.map(|file| &**file.path()).filter(|path| !self.is_excluded(path))
    }

    /// What could not be read of a loaded folder, and is not excluded.
    pub(crate) fn unreadable(&self, dir: &Path) -> impl Iterator<Item = &Unreadable> {
        let all = self.folders.get(dir).into_iter().flat_map(|contents| &contents.unreadable);
        all.filter(|unreadable| !self.is_excluded(&unreadable.path))
    }

    /// Whether a search of the project would come upon a file, `.gitignore` aside.
    fn is_own(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root());
        file.starts_with(self.root()) && !self.is_excluded(file) && !folders.any(discover::is_skipped)
    }

    fn is_excluded(&self, file: &Path) -> bool {
        self.config.excludes.matches(file, false)
    }

    /// The file that a loaded path leads to.
    pub(crate) fn target<'a>(&'a self, file: &'a Path) -> &'a Path {
        self.links.get(file).map_or(file, PathBuf::as_path)
    }

    fn text(&self, file: &Path) -> &str {
        self.workspace.file(file).map_or("", SourceFile::text)
    }
}
