//! Finds the remote sources that the projects, and their base, call.

use std::path::{Path, PathBuf};

use lifecycle_engine::{Dialect, RemoteSource, SourceFile};

use crate::cli::targets::{Plan, cannot_read, locate};
use crate::cli::terminal::ProgressLine;
use crate::project::Project;
use crate::project::paths::relative;

pub(super) struct Wanted {
    pub(super) source: RemoteSource,
    pub(super) dialect: Option<Dialect>,
    /// The call, as `file:line`.
    pub(super) place: String,
}

pub(super) struct Callers(Vec<Version>);

/// A project as it is now, or as the base has it.
struct Version {
    project: Project,
    modules: Vec<PathBuf>,
    is_base: bool,
}

impl Callers {
    /// Also gives what could not be read.
    pub(super) fn load(
        plan: Plan<'_>,
        paths: &[PathBuf],
        base: Option<&str>,
        cwd: &Path,
    ) -> anyhow::Result<(Self, Vec<String>)> {
        let paths: Vec<_> = paths.iter().filter_map(|path| locate(path).ok()).collect();
        let (mut versions, mut problems) = (Vec::new(), plan.problems);
        for (root, job) in plan.jobs {
            let modules: Vec<_> = job.folders().into_iter().map(Path::to_owned).collect();
            let base = base.map(|revision| job.project.base_at(revision)).transpose()?;
            let earlier = base.map(|base| {
                let deleted = paths.iter().filter(|path| path.starts_with(&root)).flat_map(|path| base.modules(path));
                Version { modules: deleted.chain(modules.clone()).collect(), project: base.project, is_base: true }
            });
            versions.push(Version { project: job.project, modules, is_base: false });
            versions.extend(earlier);
        }
        let progress = ProgressLine::new();
        for Version { project, modules, .. } in &mut versions {
            modules.sort();
            modules.dedup();
            project.load_all(modules, &|done, total| progress.show("Reading", done, total));
            problems.extend(modules.iter().flat_map(|dir| project.unreadable(dir)).map(|it| cannot_read(it, cwd)));
        }
        Ok((Self(versions), problems))
    }

    /// Every remote call that can be reached through what the cache holds now.
    pub(super) fn wanted(&mut self, cwd: &Path) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        for Version { project, modules, is_base } in &mut self.0 {
            project.refresh_fetched();
            let workspace = project.workspace();
            wanted.extend(workspace.remote_calls(modules).into_iter().map(|call| {
                let text = workspace.file(&call.location.path).map_or("", SourceFile::text);
                let line =
                    text.bytes().take(call.location.span.range().start).filter(|&byte| byte == b'\n').count() + 1;
                let side = if *is_base { " in the base" } else { "" };
                let place = format!("{}:{line}{side}", relative(&call.location.path, cwd));
                Wanted { source: call.source, dialect: call.dialect, place }
            }));
        }
        wanted
    }
}
