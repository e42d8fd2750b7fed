//! Finds the deployments of a project, for every command and the editor, and keeps them in step with the files.

mod atlantis;
mod entry;
mod layout;
mod roots;
mod units;
mod var_files;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Deployment, NotAnalysed, Repository, SourceFile};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::entry::{Argument, Entry};
use self::layout::ATLANTIS_FILES;
pub(crate) use self::layout::{Layout, defines_units, is_input_file, name_of};
pub(super) use self::roots::SELECTED;
use self::units::Units;
use super::Project;
use super::inputs::Reading;
use super::paths::relative;
use super::source::{Source, Stamp};

#[derive(Clone, Default)]
pub(super) struct Deployments {
    pub layout: Arc<Layout>,
    pub units: Units,
    /// The input files that have been read.
    pub files: Arc<FxHashMap<PathBuf, SourceFile>>,
    /// Each of them that is a link, and its target.
    pub links: FxHashMap<PathBuf, PathBuf>,
    /// In a comparison, the variable files that only the other version has.
    pub stand_ins: FxHashMap<PathBuf, SourceFile>,
    pub is_base: bool,
    /// In the base version, its own `[[deployments]]`.
    pub earlier_entries: Option<Vec<Entry>>,
    /// Of every path that was read or looked for. Only an editor keeps them.
    pub stamps: Option<Arc<FxHashMap<PathBuf, Stamp>>>,
    atlantis: Arc<Atlantis>,
    /// For each loaded module.
    roots: FxHashMap<PathBuf, Arc<Found>>,
}

#[derive(Default)]
struct Atlantis {
    is_read: bool,
    entries: Vec<Entry>,
    fault: Option<NotAnalysed>,
}

#[derive(Default)]
struct Found {
    deployments: Vec<Arc<Deployment>>,
    /// The files that they read, or would if those existed.
    watched: BTreeSet<PathBuf>,
    /// Other files on which the guess rests.
    considered: BTreeSet<PathBuf>,
    is_called: bool,
    has_workspaces: bool,
}

impl Deployments {
    /// Drops what rests on these files, or on a folder around one. The next [`Project::deploy`] makes it anew.
    pub fn forget<'a>(&mut self, files: impl Iterator<Item = &'a Path>) {
        let mut changed = FxHashSet::default();
        // It stops at the first folder that is known, since those above it are too.
        files.for_each(|file| _ = file.ancestors().all(|path| changed.insert(path.to_owned())));
        let links = self.links.iter().filter(|(_, target)| changed.contains(*target));
        changed.extend(links.map(|(link, _)| link.clone()).collect::<Vec<_>>());
        if self.files.keys().any(|file| changed.contains(file)) {
            Arc::make_mut(&mut self.files).retain(|file, _| !changed.contains(file));
        }
        if changed.iter().any(|file| ATLANTIS_FILES.contains(&name_of(file))) {
            (self.atlantis, self.roots) = Default::default();
        }
        self.roots.retain(|_, found| !found.watched.iter().chain(&found.considered).any(|file| changed.contains(file)));
        self.units.forget(|path| changed.contains(path));
    }

    pub fn forget_root(&mut self, root: &Path) {
        self.roots.remove(root);
    }

    pub fn forget_roots(&mut self) {
        self.roots.clear();
    }

    pub fn has_workspaces(&self, root: &Path) -> bool {
        self.roots.get(root).is_some_and(|found| found.has_workspaces)
    }

    /// Every path that some deployment reads or looks for.
    pub fn watched(&self) -> impl Iterator<Item = &PathBuf> {
        let roots = self.roots.values().flat_map(|found| &found.watched);
        roots.chain(self.units.watched()).chain(self.links.values())
    }

    /// The paths that have changed on disk.
    pub fn take_stale(&mut self, source: &dyn Source) -> Vec<PathBuf> {
        let Some(stamps) = &mut self.stamps else { return Vec::new() };
        let stale = stamps.iter().filter(|(path, stamp)| **stamp == Stamp::Fresh || **stamp != source.stamp(path));
        let stale: Vec<_> = stale.map(|(path, _)| path.clone()).collect();
        for path in &stale {
            Arc::make_mut(stamps).remove(path);
        }
        stale
    }
}

impl Project {
    /// Tells where the modules and input files are. Without that, each root has one deployment.
    pub(crate) fn set_layout(&mut self, layout: Arc<Layout>) {
        let deployments = &mut self.deployments;
        if (&layout.modules, &layout.inputs) != (&deployments.layout.modules, &deployments.layout.inputs) {
            let old = std::mem::replace(&mut deployments.layout, layout.clone());
            deployments.forget(old.inputs.symmetric_difference(&layout.inputs).map(PathBuf::as_path));
            deployments.forget_roots();
        }
    }

    /// Adds what the walk of a folder does not see: deleted, ignored and unsaved files.
    pub(super) fn widen_layout<'a>(&mut self, files: impl Iterator<Item = &'a Path>) {
        let layout = &self.deployments.layout;
        let is_lacking = |file: &&Path| is_input_file(name_of(file)) && !layout.inputs.contains(*file);
        let lacking: BTreeSet<_> =
            files.filter(is_lacking).filter(|file| self.is_own(file)).map(Path::to_owned).collect();
        if !lacking.is_empty() {
            self.set_layout(Arc::new(Layout::new(layout.modules.clone(), &layout.inputs | &lacking)));
        }
    }

    /// Finds the deployments that are lacking, and hands those of the loaded modules to the engine.
    pub(super) fn deploy(&mut self) {
        let reading = Reading::new(self);
        let atlantis = (!self.deployments.atlantis.is_read).then(|| self.read_atlantis(&reading));
        let (units, read) = (self.find_units(&reading), reading.into_read());
        self.keep(read);
        self.deployments.atlantis = atlantis.map_or_else(|| self.deployments.atlantis.clone(), Arc::new);
        if let Some((units, news)) = units {
            let old = std::mem::replace(&mut self.deployments.units, units);
            for dir in &news {
                self.deployments.forget_root(dir);
                if old.extend(dir) != self.deployments.units.extend(dir) {
                    self.install(dir);
                }
            }
            self.watch_unit_sources();
        }
        let is_current =
            |dir: &Path| self.deployments.roots.get(dir).is_some_and(|it| it.is_called == self.is_called(dir));
        let is_own = |dir: &Path| {
            self.folders.get(dir).is_some_and(|it| !it.folder.downloaded) || self.deployments.units.use_folder(dir)
        };
        let lacking: Vec<_> = self.folders.keys().filter(|dir| !is_current(dir) && is_own(dir)).collect();
        let reading = Reading::new(self);
        let find = |dir: &Path| match self.has_files(dir) {
            true => self.find_deployments(dir, &reading),
            false => Found { is_called: self.is_called(dir), ..Found::default() },
        };
        let found: Vec<_> = lacking.into_par_iter().map(|dir| (dir.clone(), find(dir))).collect();
        let read = reading.into_read();
        self.keep(read);
        let is_news = !found.is_empty();
        for (dir, found) in found {
            self.workspace.set_deployments(&dir, found.deployments.clone());
            self.deployments.roots.insert(dir, Arc::new(found));
        }
        if let Some(mut stamps) = self.deployments.stamps.take() {
            let considered = self.deployments.roots.values().flat_map(|found| &found.considered).filter(|_| is_news);
            let all = self.deployments.watched().chain(considered).chain(self.deployments.files.keys());
            for path in all.filter(|path| !stamps.contains_key(*path)).collect::<Vec<_>>() {
                Arc::make_mut(&mut stamps).insert(path.clone(), self.tree.source.stamp(path));
            }
            self.deployments.stamps = Some(stamps);
        }
    }

    fn keep(&mut self, read: Vec<(SourceFile, Option<PathBuf>)>) {
        for (file, target) in read {
            self.deployments.links.extend(target.map(|target| (file.path().to_path_buf(), target)));
            Arc::make_mut(&mut self.deployments.files).insert(file.path().to_path_buf(), file);
        }
    }

    fn read_atlantis(&self, reading: &Reading<'_>) -> Atlantis {
        let folders = [self.root(), reading.top()].into_iter().filter(|_| !self.has_deployment_flags());
        let file =
            folders.flat_map(|dir| ATLANTIS_FILES.map(|name| dir.join(name))).find_map(|path| reading.file(&path).ok());
        let entries = file.map_or(Ok(Vec::new()), |file| atlantis::entries(&file));
        Atlantis { is_read: true, fault: entries.as_ref().err().cloned(), entries: entries.unwrap_or_default() }
    }

    fn has_deployment_flags(&self) -> bool {
        !self.overrides.var_files.is_empty() || self.overrides.workspace.is_some()
    }

    /// A folder as the names of deployments have it.
    pub(super) fn name_of(&self, dir: &Path) -> String {
        relative(dir, self.overrides.working_directory.as_deref().unwrap_or(self.root()))
    }

    /// Those of the loaded roots and every Terragrunt unit, in no order.
    pub(crate) fn deployments(&self) -> impl Iterator<Item = &Arc<Deployment>> {
        let roots = self.deployments.roots.values().flat_map(|found| &found.deployments);
        let is_listed = |unit: &&Arc<Deployment>| self.config.deployments.iter().any(|entry| entry.root == unit.dir);
        roots.filter(|it| !it.is_unit()).chain(self.deployments.units.all().iter().filter(move |it| !is_listed(it)))
    }

    /// The files that deployments need and that cannot be read or parsed, in order.
    pub(crate) fn deployment_faults(&self) -> BTreeSet<NotAnalysed> {
        self.deployments().flat_map(|it| it.all_faults()).chain(self.atlantis_fault().cloned()).collect()
    }

    pub(crate) fn atlantis_fault(&self) -> Option<&NotAnalysed> {
        self.deployments.atlantis.fault.as_ref()
    }

    /// The roots that may read an input file, or whose deployments it lists.
    pub(super) fn roots_for(&self, file: &Path) -> Vec<PathBuf> {
        let listed = self.config.deployments.iter().chain(self.deployments.earlier_entries.iter().flatten());
        let names = |entry: &&Entry| {
            let own = entry.found_by.iter().map(|(_, list)| list).chain(&entry.backend_files);
            own.map(PathBuf::as_path).chain(entry.var_files()).any(|own| own == file)
        };
        let entries = listed.chain(&self.deployments.atlantis.entries).filter(names).map(|entry| entry.root.as_path());
        let claimants = is_input_file(name_of(file)).then(|| self.deployments.layout.claimants(file));
        entries.chain(claimants.into_iter().flatten()).map(Path::to_owned).collect()
    }

    /// The variable files that no loaded deployment reads.
    pub(crate) fn unread_var_files(&self) -> Vec<&Path> {
        let read: FxHashSet<_> = self.deployments.watched().collect();
        let all = self
            .deployments
            .layout
            .inputs
            .iter()
            .filter(|file| lifecycle_engine::var_file_stem(name_of(file)).is_some());
        all.filter(|file| !read.contains(file)).map(PathBuf::as_path).collect()
    }

    fn only_stores_files(&self, dir: &Path) -> bool {
        self.folders.contains_key(dir) && !self.workspace.manages_objects(dir)
    }

    /// The text of a loaded caller wins over what the index has seen on disk.
    pub(super) fn is_called(&self, dir: &Path) -> bool {
        let is_unloaded = |caller: &PathBuf| !self.folders.contains_key(caller);
        self.workspace.is_called(dir)
            || self.index.as_ref().is_some_and(|index| index.callers(dir).iter().any(is_unloaded))
    }

    /// Whether a module that nothing calls lies inside a root module, and shows no sign of being applied by itself.
    pub(crate) fn is_spare(&self, deployment: &Deployment) -> bool {
        let mut outer = deployment.dir.ancestors().skip(1).take_while(|outer| outer.starts_with(self.root()));
        deployment.found_by.as_ref().is_none_or(|(why, _)| *why == SELECTED)
            && deployment.var_files().is_empty()
            && !self.workspace.looks_deployed(&deployment.root)
            && outer.any(|outer| !self.is_called(outer) && self.may_hold_a_module(outer))
    }
}
