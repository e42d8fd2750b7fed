//! Compares the project, with its unsaved text, with an earlier version of itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lifecycle_engine::{Deployment, Finding, Impact, NotAnalysed, Snapshot, SourceFile, is_config_file};
use rayon::prelude::*;

use super::discover::is_skipped;
use super::git::Revision;
use super::inputs::Reading;
use super::paths::relative;
use super::relocated::Relocated;
use super::source::{Disk, Kind, Source};
use super::{Overrides, Progress, Project, Unreadable};

/// The earlier version. It has the paths and the settings of the current one.
pub(crate) struct Base {
    pub(crate) project: Project,

    revision: Option<Arc<Revision>>,
}

/// What to compare.
#[derive(Default)]
pub(crate) struct Request<'a> {
    /// The roots that reach these modules are compared. They may exist in one version only.
    pub(crate) modules: BTreeSet<PathBuf>,
    /// A folder that the user asked about counts as a root even inside another.
    pub(crate) named: Option<&'a Path>,
    /// These win over the inputs of every deployment, in both versions.
    pub(crate) var_files: Vec<SourceFile>,
    pub(crate) workspace: Option<String>,
    /// Once it is set, the result is no longer wanted and may be partial.
    pub(crate) cancelled: Option<&'a AtomicBool>,
}

#[derive(Default)]
pub(crate) struct Compared {
    /// One for each deployment, in order of name.
    pub(crate) impacts: Vec<Impact>,
    /// In order of place. It holds those of `impacts` too, each once.
    pub(crate) not_analysed: Vec<NotAnalysed>,
    pub(crate) notes: Vec<String>,
    /// The files of either version that could not be read.
    pub(crate) unreadable: Vec<Unreadable>,
}

impl Base {
    /// A project as it is now, with its unsaved text.
    pub(super) fn of(project: Project) -> Self {
        Self { project, revision: None }
    }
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
                } else if !is_skipped(&dir.join(&name)) {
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
        Ok(Base { project: self.reading_from(Arc::new(source)), revision: Some(revision) })
    }

    /// The project with the folder `copy` in place of `dir`.
    pub(crate) fn base_in(&mut self, copy: &Path, dir: &Path) -> Base {
        self.base_copy = (!dir.starts_with(copy)).then(|| copy.to_owned());
        let source = Relocated { source: Arc::new(Disk), from: copy.to_owned(), to: dir.to_owned() };
        Base { project: self.reading_from(Arc::new(source)), revision: None }
    }

    /// An earlier copy that lies inside the project is no part of the present version.
    pub(crate) fn is_in_base_copy(&self, path: &Path) -> bool {
        self.base_copy.as_ref().is_some_and(|copy| path.starts_with(copy))
    }

    fn reading_from(&self, source: Arc<dyn Source>) -> Self {
        let overrides = Overrides { no_baseline: true, ..self.overrides.clone() };
        Self { config: self.config.clone(), ..Self::open_in(source, self.root(), overrides) }
    }

    /// What a plan of each deployment would do, if `base` is what was applied.
    pub(crate) fn compare(&mut self, base: &mut Base, request: &Request<'_>, progress: Progress<'_>) -> Compared {
        if !Arc::ptr_eq(&base.project.config, &self.config) {
            base.project = self.reading_from(base.project.tree.source.clone());
        }
        base.project.refresh();
        self.load_all(&Vec::from_iter(request.modules.iter().cloned()), progress);
        let roots: BTreeSet<_> = request.modules.iter().flat_map(|module| self.workspace.roots(module)).collect();
        let earlier = Vec::from_iter(&roots | &request.modules);
        base.project.load_all(&earlier, progress);

        let (mut compared, old) = (Compared::default(), &base.project);
        compared
            .unreadable
            .extend(earlier.iter().flat_map(|dir| self.unreadable(dir).chain(old.unreadable(dir))).cloned());
        // A module that lost its last caller has not become a root by that.
        let (roots, deleted): (Vec<_>, _) =
            roots.iter().filter(|root| !old.workspace.is_called(root)).partition(|root| self.has_files(root));
        let deployments: Vec<_> = roots.iter().flat_map(|root| self.deployments_of(root)).collect();
        let wanted = deployments
            .par_iter()
            .with_max_len(1)
            .filter(|_| request.cancelled.is_none_or(|it| !it.load(Ordering::Relaxed)));
        for impact in wanted.map(|new| self.impact(old, new, request)).collect::<Vec<_>>() {
            let Deployment { root, name, .. } = &*impact.deployment;
            if request.named == Some(root) || !self.is_spare(root) {
                compared.not_analysed.extend(impact.not_analysed.iter().cloned());
                compared.impacts.push(impact);
            } else if !impact.changes.is_empty() {
                compared
                    .notes
                    .push(format!("`{name}` changed, but nothing calls it; give that folder to see it as a root."));
            }
        }
        for name in deleted.iter().filter(|dir| old.has_files(dir)).map(|dir| relative(dir, self.root())) {
            compared
                .notes
                .push(format!("`{name}` was deleted. If it was applied, its objects stay, and nothing manages them."));
        }
        compared
    }

    fn impact(&self, old: &Self, deployment: &Deployment, request: &Request<'_>) -> Impact {
        let requested = |project: &Self, deployment: &Deployment| {
            let mut deployment = deployment.clone();
            deployment.workspace = request.workspace.clone().or(deployment.workspace);
            request
                .var_files
                .iter()
                .for_each(|file| deployment.add_var_file(project.file(file.path()).unwrap_or_else(|| file.clone())));
            Arc::new(deployment)
        };
        let earlier = old.deployments_of(&deployment.root).first().map(|it| requested(old, it));
        let [new_files, old_files] = [self, old].map(|project| Reading { project, withheld: Default::default() });
        let before = Snapshot { workspace: &old.workspace, files: &old_files };
        let after = Snapshot { workspace: &self.workspace, files: &new_files };
        let mut impact = after.impact_since(before, earlier.as_ref(), &requested(self, deployment));
        if impact.notes.is_empty()
            && [new_files, old_files]
                .into_iter()
                .any(|it| it.withheld.into_inner().is_ok_and(|paths| !paths.is_empty()))
        {
            impact.notes.push(
                "It reads files that were not compared: outside the project, unreadable, or past a limit.".into(),
            );
        }
        if !impact.is_broken {
            self.configure(&mut impact.findings);
        }
        impact
    }

    /// Gives findings their configured severity, and drops those that are switched off.
    pub(crate) fn configure(&self, findings: &mut Vec<Finding>) {
        findings.iter_mut().for_each(|finding| finding.fixes.retain(|fix| self.may_apply(fix)));
        findings.retain_mut(|finding| self.severity(finding).map(|severity| finding.severity = severity).is_some());
    }
}
