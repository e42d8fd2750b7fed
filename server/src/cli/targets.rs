//! Turns the paths on the command line into projects and the modules to check in each.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use lifecycle_engine::NotAnalysed;

use super::terminal::{self, ProgressLine};
use crate::project::paths::{folder_of, relative};
use crate::project::{CallIndex, Layout, Overrides, Project, Unreadable, discover, project_root};

pub(super) fn working_directory() -> anyhow::Result<PathBuf> {
    dunce::canonicalize(".").context("cannot read the working directory")
}

pub(super) fn open_project(root: &Path, overrides: Overrides, cwd: &Path) -> anyhow::Result<Project> {
    Project::open(root, Overrides { working_directory: Some(cwd.to_owned()), ..overrides })
        .map_err(|error| anyhow!("{}:{}: {}", relative(&error.path, cwd), error.line, error.message))
}

pub(super) fn cannot_read(unreadable: &Unreadable, cwd: &Path) -> String {
    format!("cannot read {}: {}", relative(&unreadable.path, cwd), unreadable.reason)
}

/// For a file that deployments need.
pub(super) fn warn_of(fault: &NotAnalysed, cwd: &Path) {
    terminal::warning(&format!(
        "{}: {}, so its values are not used",
        relative(&fault.location.path, cwd),
        fault.reason
    ));
}

/// What to check in one project.
pub(super) struct Job {
    pub(super) project: Project,
    /// Whole modules.
    modules: BTreeSet<PathBuf>,
    /// Files that were named one by one.
    files: BTreeSet<PathBuf>,
    /// Whether `modules` is all that the project has, so that every caller is among them.
    is_whole: bool,
}

impl Job {
    pub(super) fn load(&mut self, progress: &ProgressLine) {
        if !self.is_whole {
            let seeking = |done, total| progress.show("Seeking callers", done, total);
            self.project.set_index(CallIndex::build(self.project.root(), self.project.excludes(), &seeking));
        }
        let folders: Vec<_> = self.folders().into_iter().map(Path::to_owned).collect();
        self.project.load_all(&folders, &|done, total| progress.show("Reading", done, total));
    }

    pub(super) fn targets(&self) -> Vec<PathBuf> {
        self.modules.iter().chain(&self.files).cloned().collect()
    }

    /// The module of each target.
    pub(super) fn folders(&self) -> BTreeSet<&Path> {
        self.modules.iter().map(PathBuf::as_path).chain(self.files.iter().map(|file| folder_of(file))).collect()
    }

    pub(super) fn file_count(&self) -> usize {
        let count = |dir: &Path| {
            let is_whole = self.modules.contains(dir);
            self.project.files(dir).filter(|file| is_whole || self.files.contains(*file)).count()
        };
        self.folders().into_iter().map(count).sum()
    }
}

/// The work for a list of paths.
pub(super) struct Plan<'a> {
    cwd: &'a Path,
    overrides: Overrides,
    /// By the project's root.
    pub(super) jobs: BTreeMap<PathBuf, Job>,
    /// What cannot be checked. The rest still is.
    pub(super) problems: Vec<String>,
}

impl<'a> Plan<'a> {
    /// Fails only on a faulty configuration.
    pub(super) fn new(paths: &[PathBuf], overrides: Overrides, cwd: &'a Path) -> anyhow::Result<Self> {
        let mut plan = Self { cwd, overrides, jobs: BTreeMap::new(), problems: Vec::new() };
        for given in paths {
            match locate(given) {
                Ok(dir) if dir.is_dir() => {
                    if plan.add_folder(&dir)? == 0 {
                        plan.problems.push(format!("{}, outside what `exclude` and .gitignore list", no_files(given)));
                    }
                }
                Ok(file) => drop(plan.job(&file)?.files.insert(file)),
                Err(error) => plan.problems.push(format!("{error:#}")),
            }
        }
        Ok(plan)
    }

    fn job(&mut self, path: &Path) -> anyhow::Result<&mut Job> {
        Ok(match self.jobs.entry(project_root(path, Some(self.cwd))) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let project = open_project(entry.key(), self.overrides.clone(), self.cwd)?;
                entry.insert(Job { project, modules: BTreeSet::new(), files: BTreeSet::new(), is_whole: false })
            }
        })
    }

    /// Returns the number of modules under `dir`.
    fn add_folder(&mut self, dir: &Path) -> anyhow::Result<usize> {
        let cwd = self.cwd;
        let job = self.job(dir)?;
        let found = discover(dir, job.project.excludes());
        let mut nested: Vec<&Path> = Vec::new();
        for marked in found.marked.iter().filter(|&marked| marked != dir && project_root(marked, None) == *marked) {
            if nested.last().is_none_or(|outer| !marked.starts_with(outer)) {
                nested.push(marked);
            }
        }
        let is_own = |path: &Path| path.ancestors().all(|folder| nested.binary_search(&folder).is_err());
        let own: Vec<_> = found.folders().into_iter().filter(|module| is_own(module)).collect();
        let mut modules = own.len();
        job.modules.extend(own);
        if nested.is_empty() && job.project.root() == dir {
            job.is_whole = true;
            job.project.set_layout(Layout::new(found.modules, found.inputs).into());
        }
        self.problems.extend(found.unreadable.iter().filter(|it| is_own(&it.path)).map(|it| cannot_read(it, cwd)));
        for root in nested {
            modules += self.add_folder(root)?;
        }
        Ok(modules)
    }
}

pub(super) fn no_files(dir: &Path) -> String {
    format!("found no Terraform or OpenTofu file in {}", dir.display())
}

/// The absolute path of a folder or configuration file. A symlinked file stays in the module that links to it.
pub(super) fn locate(given: &Path) -> anyhow::Result<PathBuf> {
    let real = dunce::canonicalize(given).with_context(|| format!("cannot read {}", given.display()))?;
    if real.is_dir() {
        return Ok(real);
    }
    let name = given.file_name().unwrap_or_default();
    if !lifecycle_engine::is_config_file(&name.to_string_lossy()) {
        bail!(
            "{} is not a file that Terraform or OpenTofu loads (*.tf, *.tf.json, *.tofu, *.tofu.json)",
            given.display()
        );
    }
    Ok(dunce::canonicalize(folder_of(given).join("."))?.join(name))
}
