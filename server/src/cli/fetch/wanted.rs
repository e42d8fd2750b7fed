//! Finds the remote sources that the projects, and their base, call.

use std::path::{Path, PathBuf};

use std::sync::Arc;

use lifecycle_engine::{Deployment, Dialect, RemoteCall, RemoteSource, SourceFile};

use crate::cli::targets::{Plan, cannot_read, locate};
use crate::cli::terminal::ProgressLine;
use crate::project::Project;
use crate::project::paths::{folder_of, relative};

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
        let progress = ProgressLine::new();
        for mut job in plan.jobs.into_values() {
            job.load(&progress);
            let modules: Vec<_> = job.folders().into_iter().map(Path::to_owned).collect();
            if let Some(mut base) = base.map(|revision| job.project.base_at(revision)).transpose()? {
                let edited = job.project.load_base(&mut base, &|_, _| {});
                let deleted = edited.modules.into_iter().filter(|dir| paths.iter().any(|path| dir.starts_with(path)));
                versions.push(Version {
                    modules: deleted.chain(modules.clone()).collect(),
                    project: base.project,
                    is_base: true,
                });
            }
            versions.push(Version { project: job.project, modules, is_base: false });
        }
        versions.sort_by_key(|version| version.is_base);
        for Version { project, modules, .. } in &versions {
            problems.extend(modules.iter().flat_map(|dir| project.unreadable(dir)).map(|it| cannot_read(it, cwd)));
        }
        Ok((Self(versions), problems))
    }

    /// Every remote call that can be reached through what the cache holds now.
    pub(super) fn wanted(&mut self, cwd: &Path) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        for Version { project, modules, is_base } in &mut self.0 {
            project.refresh_fetched();
            let is_asked = |unit: &&Arc<Deployment>| {
                unit.found_by.iter().any(|(_, file)| modules.iter().any(|dir| dir == folder_of(file)))
            };
            let units: Vec<_> = project.deployments().filter(|it| it.is_unit()).filter(is_asked).cloned().collect();
            let folders: Vec<_> = units.iter().flat_map(|unit| unit.folders()).chain(modules.iter().cloned()).collect();
            project.load_all(&folders, &|_, _| {});
            let sources = units.iter().filter_map(|unit| unit.remote_source());
            let sources =
                sources.map(|(source, at)| RemoteCall { source: source.clone(), location: at.clone(), dialect: None });
            wanted.extend(sources.chain(project.workspace().remote_calls(&folders)).map(|call| {
                let file = project.file(&call.location.path);
                let text = file.as_ref().map_or("", SourceFile::text);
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
