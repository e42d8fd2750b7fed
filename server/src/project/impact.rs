//! Compares the project, with its unsaved text, with an earlier version of itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Finding, Impact, Snapshot, SourceFile, is_config_file};

use super::discover::SKIPPED;
use super::git::Revision;
use super::relocated::Relocated;
use super::source::{Disk, Kind, Source};
use super::{Overrides, Project};

/// The earlier version. It has the paths and the settings of the current one.
pub(crate) struct Base {
    pub(crate) project: Project,
    /// The workspace in which it was applied, if that is known.
    pub(crate) workspace_name: Option<String>,
    revision: Option<Arc<Revision>>,
}

impl Base {
    /// Whether the revision's name has come to stand for other files, as `HEAD` does after a commit.
    pub(crate) fn is_outdated(&self) -> bool {
        self.revision.as_ref().is_some_and(|revision| revision.has_moved())
    }

    /// The folders under `dir` that have a configuration file.
    pub(crate) fn modules(&self, dir: &Path) -> BTreeSet<PathBuf> {
        let (mut pending, mut modules) = (vec![dir.to_owned()], BTreeSet::new());
        while let Some(dir) = pending.pop() {
            for (name, kind) in self.project.tree.source.list(&dir).unwrap_or_default() {
                if kind != Kind::Folder {
                    modules.extend(is_config_file(&name.to_string_lossy()).then(|| dir.clone()));
                } else if !SKIPPED.iter().any(|skipped| name == *skipped) {
                    pending.extend(Some(dir.join(name)).filter(|inner| !self.project.excludes().matches(inner, true)));
                }
            }
        }
        modules
    }
}

impl Project {
    /// The project as a git revision has it.
    pub(crate) fn base_at(&self, revision: &str) -> anyhow::Result<Base> {
        let real_root = dunce::canonicalize(self.root())?;
        let revision = Arc::new(Revision::open(&real_root, revision)?);
        let source = Relocated { source: revision.clone(), from: real_root, to: self.root().to_owned() };
        Ok(Base { project: self.reading_from(Arc::new(source)), workspace_name: None, revision: Some(revision) })
    }

    /// The project with the folder `copy` in place of `dir`.
    pub(crate) fn base_in(&self, copy: &Path, dir: &Path) -> Base {
        let source = Relocated { source: Arc::new(Disk), from: copy.to_owned(), to: dir.to_owned() };
        Base { project: self.reading_from(Arc::new(source)), workspace_name: None, revision: None }
    }

    fn reading_from(&self, source: Arc<dyn Source>) -> Self {
        let overrides = Overrides { no_baseline: true, ..self.overrides.clone() };
        Self { config: self.config.clone(), ..Self::open_in(source, self.root(), overrides) }
    }

    /// What a plan of the loaded module `root` would do. `var_files` count for both versions.
    pub(crate) fn impact(&self, base: &mut Base, root: &Path, var_files: &[SourceFile]) -> Impact {
        if !Arc::ptr_eq(&base.project.config, &self.config) {
            base.project = self.reading_from(base.project.tree.source.clone());
        }
        base.project.refresh();
        base.project.load(root);
        self.loaded_impact(base, root, var_files)
    }

    /// For a root that both versions have loaded. Of `var_files`, the base takes its own version where it has one.
    pub(crate) fn loaded_impact(&self, base: &Base, root: &Path, var_files: &[SourceFile]) -> Impact {
        let (mut own, mut earlier) = (self.automatic_var_files(root), base.project.automatic_var_files(root));
        own.extend_from_slice(var_files);
        earlier.extend(var_files.iter().map(|file| base.project.var_file(file.path()).unwrap_or_else(|| file.clone())));
        let workspace_name = base.workspace_name.as_deref();
        let before =
            Snapshot { workspace: base.project.workspace(), var_files: &earlier, workspace_name, files: &base.project };
        let mut impact = Snapshot { workspace: self.workspace(), var_files: &own, workspace_name, files: self }
            .impact_since(before, root);
        if !impact.is_broken {
            self.configure(&mut impact.findings);
        }
        impact
    }

    /// Gives findings their configured severity, and drops those that are switched off.
    pub(crate) fn configure(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| self.severity(finding).map(|severity| finding.severity = severity).is_some());
    }
}
