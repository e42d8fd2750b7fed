//! The projects that open files and workspace folders belong to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::Finding;
use rustc_hash::FxHashMap;

use super::callers::Callers;
use super::comparison::Comparison;
use super::documents::Documents;
use crate::project::paths::folder_of;
use crate::project::{Disk, Overrides, Project, project_root};

pub(super) struct OpenProject {
    pub project: Project,
    pub callers: Callers,
    /// For hints and findings. It is quick, since each pause in the typing starts it.
    pub comparison: Comparison,
    /// For the list of pending changes. It also loads each module that may read an edited file of any other kind.
    pub overview: Comparison,
}

impl OpenProject {
    pub fn comparisons(&mut self) -> [&mut Comparison; 2] {
        [&mut self.comparison, &mut self.overview]
    }

    /// Those of the text alone, and those of its difference from git.
    pub fn findings(&self, dir: &Path) -> Vec<Finding> {
        let mut findings = self.project.findings(dir);
        self.comparison.predictions.merge_into(dir, &mut findings);
        findings
    }

    pub fn file_findings(&self, path: &Path) -> Vec<Finding> {
        let mut findings = self.project.file_findings(path);
        self.comparison.predictions.merge_into(folder_of(path), &mut findings);
        findings.retain(|finding| *finding.location.path == *path);
        findings
    }
}

#[derive(Default)]
pub(super) struct Projects {
    /// The editor's workspace folders.
    pub folders: BTreeSet<PathBuf>,
    /// The editor has asked for the pending changes. Each workspace folder is then a project, even with no file open.
    pub lists_changes: bool,
    overrides: Overrides,
    /// Each folder's project root, remembered because finding it reads the disk.
    roots: FxHashMap<PathBuf, PathBuf>,
    open: BTreeMap<PathBuf, OpenProject>,
}

impl Projects {
    /// The project of a folder, with that folder loaded.
    pub fn of(&mut self, dir: &Path, documents: &Documents) -> &mut OpenProject {
        let root = self.root(dir);
        self.load(&root, dir, documents)
    }

    pub fn load(&mut self, root: &Path, dir: &Path, documents: &Documents) -> &mut OpenProject {
        let open = self.at(root, documents);
        open.project.load_unless_excluded(dir);
        open.comparison.predictions.follow(&open.project);
        open
    }

    fn at(&mut self, root: &Path, documents: &Documents) -> &mut OpenProject {
        self.open.entry(root.to_owned()).or_insert_with(|| {
            let mut project = Project::open_in(Arc::new(Disk), root, self.overrides.clone());
            documents.iter().for_each(|(path, document)| project.set_overlay(path, document.text.contents()));
            OpenProject {
                project,
                callers: Callers::default(),
                comparison: Comparison::default(),
                overview: Comparison::default(),
            }
        })
    }

    pub fn root(&mut self, dir: &Path) -> PathBuf {
        self.roots.entry(dir.to_owned()).or_insert_with(|| find_root(&self.folders, dir)).clone()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut OpenProject> {
        self.open.values_mut()
    }

    pub fn set_overrides(&mut self, overrides: Overrides) {
        if self.overrides != overrides {
            self.overrides = overrides;
            self.open.clear();
        }
    }

    /// Reads again what has changed on disk, drops the projects that are not needed, and tells whether anything changed.
    pub fn refresh(&mut self, documents: &Documents) -> bool {
        let kept = self.folders.iter().map(PathBuf::as_path).filter(|_| self.lists_changes);
        let dirs: BTreeSet<_> = documents.keys().map(|path| folder_of(path)).chain(kept).collect();
        let roots: FxHashMap<_, _> = dirs.iter().map(|&dir| (dir.to_owned(), find_root(&self.folders, dir))).collect();
        let moved = roots.iter().any(|(dir, root)| self.roots.get(dir).is_some_and(|old| old != root));
        self.open.retain(|root, _| roots.values().any(|used| used == root));
        roots.values().for_each(|root| _ = self.at(root, documents));
        self.roots = roots;
        self.iter_mut().fold(moved, |changed, open| open.project.refresh() | changed)
    }

    /// The folders whose findings are shown, each with its project's root: those of the open files, the modules
    /// that they call within their project, and any in which an edit causes a finding.
    pub fn watched(&mut self, documents: &Documents) -> BTreeMap<PathBuf, PathBuf> {
        let mut watched: BTreeMap<_, _> =
            documents.keys().map(|path| (folder_of(path).to_owned(), self.root(folder_of(path)))).collect();
        let mut pending: Vec<_> = watched.clone().into_iter().collect();
        while let Some((dir, root)) = pending.pop() {
            for called in self.load(&root, &dir, documents).project.called_folders(&dir) {
                if !watched.contains_key(&called) && root_of(&called, Some(&root)) == root {
                    watched.insert(called.clone(), root.clone());
                    pending.push((called, root.clone()));
                }
            }
        }
        for (root, open) in &self.open {
            for dir in open.comparison.predictions.folders() {
                watched.entry(dir.to_owned()).or_insert_with(|| root.clone());
            }
        }
        watched
    }

    /// Starts the comparisons that are due. Which roots an edit reaches is only known with the callers.
    pub fn compare(
        &mut self,
        documents: &Documents,
        revision: &str,
        chosen: Option<&str>,
        with_overview: bool,
        finished: impl Fn() + Clone + Send + 'static,
    ) {
        documents.keys().for_each(|path| _ = self.of(folder_of(path), documents));
        for open in self.iter_mut().filter(|open| open.callers.are_known()) {
            let is_quick = open.comparison.is_due();
            let next = if is_quick {
                &mut open.comparison
            } else if with_overview && open.comparison.is_current() && open.overview.is_due() {
                &mut open.overview
            } else {
                continue;
            };
            next.start(
                open.project.clone(),
                revision.to_owned(),
                chosen.map(str::to_owned),
                is_quick,
                finished.clone(),
            );
        }
    }

    pub fn comparisons(&mut self) -> impl Iterator<Item = &mut Comparison> {
        self.iter_mut().flat_map(OpenProject::comparisons)
    }
}

/// Of nested workspace folders the outer one counts, since it sees more callers.
fn find_root(folders: &BTreeSet<PathBuf>, dir: &Path) -> PathBuf {
    root_of(dir, folders.iter().find(|folder| dir.starts_with(folder)).map(PathBuf::as_path))
}

/// Asks for a file in the folder, since the folder of an unsaved file need not exist.
fn root_of(dir: &Path, enclosing: Option<&Path>) -> PathBuf {
    project_root(&dir.join("main.tf"), enclosing)
}
