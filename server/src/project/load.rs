//! Keeps the engine's workspace in step with the files and with unsaved text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Dialect, Folder, Settings, SourceFile, is_config_file};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::Level;
use super::deployments::name_of;
use super::folder::Scanned;
use super::index::{CallIndex, closure};
use super::paths::folder_of;
use super::pins::Pins;
use super::source::Stamps;
use super::{Progress, Project, map_folders};

impl Project {
    /// Loads a folder and all that it calls; with an index, also every caller that bears on its findings.
    pub(crate) fn load(&mut self, dir: &Path) {
        if !self.complete.contains(dir) {
            self.load_all(&[dir.to_owned()], &|_, _| {});
            self.complete.insert(dir.to_owned());
        }
    }

    /// A module whose files are all excluded is read only for a caller, or it would count as a caller itself.
    pub(crate) fn load_unless_excluded(&mut self, dir: &Path) {
        if !self.complete.contains(dir) && self.is_wholly_excluded(dir) {
            self.complete.insert(dir.to_owned());
        }
        self.load(dir);
    }

    fn is_wholly_excluded(&self, dir: &Path) -> bool {
        let names = self.tree.source.list(dir).unwrap_or_default().into_iter().map(|(name, _)| dir.join(name));
        let files: Vec<_> = names.filter(|file| is_config_file(name_of(file))).collect();
        !files.is_empty() && files.iter().all(|file| self.is_excluded(file))
    }

    pub(crate) fn load_all(&mut self, dirs: &[PathBuf], progress: Progress<'_>) {
        self.read_new(dirs.iter().cloned(), progress);
        let Some(index) = self.index.clone() else { return };
        let above = closure(dirs.iter().map(|dir| self.real_folder(dir).to_owned()), |dir| index.callers(dir));
        self.read_new(above.iter().cloned(), progress);
        // A fix can reach any resource under those roots, and is safe only if its module's other callers agree.
        let mut reached = closure(above, |dir| self.called_folders(dir));
        reached.retain(|dir| self.workspace.manages_objects(dir));
        self.read_new(closure(reached, |dir| index.callers(dir)), progress);
    }

    /// Takes effect on the next [`Self::load`].
    pub(crate) fn set_index(&mut self, index: CallIndex) {
        let targets = index.link_targets.iter().cloned().collect();
        self.set_layout(index.layout.clone());
        self.index = Some(Arc::new(index));
        self.complete.clear();
        let shared = self.add_link_targets(targets);
        self.install_all(shared);
    }

    /// The folder that a loaded folder stands for: itself, unless it is a symlink.
    pub(crate) fn real_folder<'a>(&'a self, dir: &'a Path) -> &'a Path {
        self.folders.get(dir).and_then(|contents| contents.folder.real_path.as_deref()).unwrap_or(dir)
    }

    /// Puts unsaved text in place of a file, which need not exist. A module that it newly calls takes a [`Self::load`].
    pub(crate) fn set_overlay(&mut self, path: &Path, text: String) {
        let file = self.keep_overlay(path, text);
        let path = file.path().clone();
        if !is_config_file(name_of(&path)) {
            return self.redeploy(&path);
        }
        let dir = folder_of(&path);
        let called = self.called_folders(dir);
        if self.workspace.file(&path).is_some() {
            self.workspace.set_file(file);
            self.link_fetched(dir);
        } else {
            self.install(dir);
        }
        if called != self.called_folders(dir) {
            self.complete.clear();
        }
        let may_gain_workspaces = || !self.workspace.is_called(dir) && self.workspace.is_indexed_by_workspace(dir);
        if self.deployments.has_workspaces(dir) || self.deployments.units.extend(dir) || may_gain_workspaces() {
            self.redeploy(&path);
        }
    }

    fn redeploy(&mut self, file: &Path) {
        self.widen_layout([file].into_iter());
        self.deployments.forget([file].into_iter());
        self.deployments.forget_root(folder_of(file));
        self.deploy();
    }

    /// The same for many files, with each module built only once.
    pub(super) fn set_overlays(&mut self, texts: Vec<(Arc<Path>, String)>) {
        let files: Vec<_> = texts.into_iter().map(|(path, text)| self.keep_overlay(&path, text)).collect();
        let dirs: FxHashSet<_> = files.iter().map(|file| folder_of(file.path())).collect();
        self.install_all(dirs);
        self.complete.clear();
    }

    /// Records unsaved text without telling the engine.
    fn keep_overlay(&mut self, path: &Path, text: String) -> SourceFile {
        let path = self.in_real_folder(path);
        let known = self.workspace.file(&path).or_else(|| self.unsaved(&path));
        let file = match known {
            Some(file) => file.edited(text),
            None => SourceFile::new(&path, text),
        };
        self.overlays.entry(folder_of(&path).to_owned()).or_default().insert(path, file.clone());
        file
    }

    /// Goes back to the file as it is on disk now.
    pub(crate) fn clear_overlay(&mut self, path: &Path) {
        let path = self.in_real_folder(path);
        if let Some(overlays) = self.overlays.get_mut(folder_of(&path)) {
            overlays.remove(&path);
        }
        self.deployments.forget([path.as_path()].into_iter());
        if self.folders.contains_key(folder_of(&path)) {
            self.complete.clear();
            self.read(vec![folder_of(&path).to_owned()], &|_, _| {});
        }
    }

    /// Reads again whatever has changed on disk, and tells whether anything had.
    pub(crate) fn refresh(&mut self) -> bool {
        let was_fetched = self.refresh_fetched();
        let source = &*self.tree.source;
        let inputs = self.deployments.take_stale(source);
        let stale = self.folders.iter().filter(|(_, contents)| contents.stamps.are_stale(source));
        let stale: Vec<_> = stale.map(|(dir, _)| dir.clone()).collect();
        let settings_changed = self.stamps.are_stale(source) || self.pins.are_stale(source);
        if settings_changed {
            self.reload_settings();
        }
        if stale.is_empty() && inputs.is_empty() && !settings_changed {
            return was_fetched;
        }
        self.deployments.forget(inputs.iter().map(PathBuf::as_path));
        self.complete.clear();
        self.read(stale, &|_, _| {});
        true
    }

    fn reload_settings(&mut self) {
        (self.stamps, self.pins) = (Stamps::default(), Pins::default());
        self.config_error = self.read_settings().err();
        self.deployments.forget_roots();
        let loaded: Vec<_> = self.folders.keys().cloned().collect();
        self.install_all(loaded);
    }

    fn in_real_folder(&self, file: &Path) -> PathBuf {
        self.real_folder(folder_of(file)).join(file.file_name().unwrap_or_default())
    }

    pub(crate) fn called_folders(&self, dir: &Path) -> Vec<PathBuf> {
        self.workspace.called_folders(dir).map(|called| self.real_folder(called).to_owned()).collect()
    }

    fn read_new(&mut self, dirs: impl IntoIterator<Item = PathBuf>, progress: Progress<'_>) {
        let new = dirs.into_iter().filter(|dir| !self.folders.contains_key(dir)).collect();
        self.read(new, progress);
    }

    /// Reads the folders, and then those that the engine finds it lacks.
    pub(super) fn read(&mut self, mut dirs: Vec<PathBuf>, progress: Progress<'_>) {
        loop {
            if !dirs.is_empty() {
                self.read_batch(dirs, progress);
            }
            dirs = self.workspace.missing_folders();
            let rivals = self.folders.keys().flat_map(|dir| self.deployments.layout.rivals(dir));
            dirs.extend(rivals.filter(|dir| !self.folders.contains_key(*dir)).map(Path::to_owned));
            dirs.sort();
            dirs.dedup();
            if dirs.is_empty() {
                return self.deploy();
            }
        }
    }

    fn read_batch(&mut self, mut dirs: Vec<PathBuf>, progress: Progress<'_>) {
        let scanned = Scanned::default();
        let read = map_folders(&dirs, progress, |dir| {
            let previous = self.folders.get(dir).map(|contents| &**contents);
            (dir.to_owned(), Arc::new(self.tree.read_folder(dir, previous, &scanned)))
        });
        let (mut targets, mut real_folders) = (Vec::new(), Vec::new());
        for (dir, contents) in read {
            for (link, _) in self.folders.get(&dir).into_iter().flat_map(|old| &old.links) {
                self.links.remove(link);
            }
            self.links.extend(contents.links.iter().cloned());
            targets.extend(contents.links.iter().map(|(_, target)| target.clone()));
            real_folders.extend(contents.folder.real_path.clone());
            let early = contents.folder.real_path.as_ref().and_then(|_| self.overlays.remove(&dir));
            self.deployments.forget_root(&dir);
            self.folders.insert(dir, contents);
            // Unsaved text that came before the folder was known to be a link.
            early.into_iter().flatten().for_each(|(path, file)| self.set_overlay(&path, file.text().to_owned()));
        }
        dirs.extend(self.add_link_targets(targets));
        self.install_all(dirs);
        real_folders.retain(|dir| !self.folders.contains_key(dir));
        if !real_folders.is_empty() {
            self.read_batch(real_folders, progress);
        }
    }

    /// Returns the folders of the targets that were not known to be shared.
    fn add_link_targets(&mut self, targets: Vec<PathBuf>) -> FxHashSet<PathBuf> {
        let new = targets.into_iter().filter(|target| self.link_targets.insert(target.clone()));
        new.map(|target| folder_of(&target).to_owned()).collect()
    }

    /// Hands a loaded folder to the engine, with its unsaved text and its settings.
    pub(super) fn install(&mut self, dir: &Path) {
        self.install_all([dir]);
    }

    fn install_all(&mut self, dirs: impl IntoIterator<Item: AsRef<Path> + Send>) {
        let dirs = Vec::from_iter(dirs);
        let mut modules: Vec<_> = dirs.iter().map(AsRef::as_ref).collect();
        modules.retain(|&dir| self.has_files(dir) || self.overlays.contains_key(dir));
        self.pins.learn(&*self.tree.source, &modules, &self.tree.boundary.top);
        let index = |dir: &Path| Some(self.assemble(dir)?.indexed(dir));
        let indexed: Vec<_> =
            dirs.into_par_iter().with_max_len(1).filter_map(|dir| Some((index(dir.as_ref())?, dir))).collect();
        for (folder, dir) in indexed {
            self.workspace.set_folder(folder);
            self.link_fetched(dir.as_ref());
        }
    }

    fn assemble(&self, dir: &Path) -> Option<Folder> {
        let contents = self.folders.get(dir)?;
        let mut folder = contents.folder.clone();
        folder.is_extended = self.deployments.units.extend(dir);
        let overlays = self.overlays.get(dir).into_iter().flat_map(BTreeMap::values);
        for overlay in overlays.filter(|overlay| is_config_file(name_of(overlay.path()))) {
            let at = folder.files.partition_point(|file| file.path() < overlay.path());
            let saved = usize::from(folder.files.get(at).is_some_and(|file| file.path() == overlay.path()));
            folder.files.splice(at..at + saved, [overlay.clone()]);
        }
        let is_target = |file: &SourceFile| !self.link_targets.is_empty() && self.link_targets.contains(&**file.path());
        // A folder that only stores files for others to link to is no whole module.
        folder.unreadable |= !folder.files.is_empty() && folder.files.iter().all(is_target);
        // Callers are not sought outside the project, so a module there may have any number of them.
        let is_outside = !dir.starts_with(self.root());
        for file in &mut folder.files {
            if is_outside || is_target(file) || contents.links.iter().any(|(link, _)| **link == **file.path()) {
                *file = file.clone().linked();
            }
        }
        if !folder.files.is_empty() {
            folder.settings = self.settings(dir, &folder.files);
        }
        Some(folder)
    }

    fn settings(&self, dir: &Path, files: &[SourceFile]) -> Settings {
        let paths = || files.iter().map(|file| &**file.path());
        let dialect = self.overrides.dialect.or_else(|| paths().find_map(|file| self.config.dialect(file)));
        let version = self.overrides.version.or_else(|| paths().find_map(|file| self.config.version(file)));
        let mut tool = self.pins.complete(dir, (dialect, version));
        let is_tofu = |file: &Path| [".tofu", ".tofu.json"].iter().any(|end| file.to_string_lossy().ends_with(end));
        if dialect.is_none() && tool.0 == Some(Dialect::Terraform) && paths().any(is_tofu) {
            // The module's own files show that OpenTofu runs it too.
            tool = (dialect, version);
        }
        let is_on = |rule: &str| {
            paths().any(|file| self.config.level(rule, file, &self.overrides).is_some_and(|level| level != Level::Off))
        };
        let opt_in = lifecycle_engine::rules().filter(|rule| rule.is_opt_in() && is_on(rule.name()));
        let mut settings = Settings::default();
        (settings.dialect, settings.version) = tool;
        settings.opt_in = opt_in.map(|rule| rule.name().to_owned()).collect();
        settings.catalog = self.config.catalog.clone();
        settings
    }
}
