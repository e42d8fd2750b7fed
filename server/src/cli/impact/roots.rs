//! Finds and loads the root modules that a change under a folder can reach.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::bail;

use crate::cli::targets::{cannot_read, no_files};
use crate::cli::terminal::ProgressLine;
use crate::project::paths::relative;
use crate::project::{Base, CallIndex, Project, discover};

pub(super) struct Roots {
    pub(super) applied: Vec<PathBuf>,
    /// Modules inside a root module that nothing calls, and that show no sign of being applied by themselves.
    pub(super) unused: Vec<PathBuf>,
    /// Roots of the earlier version only.
    pub(super) deleted: Vec<PathBuf>,
}

impl Roots {
    /// `copy` is the earlier copy of `dir`, unless the base is a revision.
    pub(super) fn find(
        project: &mut Project,
        base: &mut Base,
        dir: &Path,
        copy: Option<&Path>,
        cwd: &Path,
    ) -> anyhow::Result<Self> {
        let found = discover(dir, project.excludes());
        let is_own = |module: &PathBuf| copy.is_none_or(|copy| dir.starts_with(copy) || !module.starts_with(copy));
        let modules: Vec<_> = found.modules.into_iter().filter(is_own).collect();
        let earlier: Vec<_> = base.modules(dir).into_iter().filter(is_own).collect();
        match copy {
            _ if modules.is_empty() => bail!(no_files(Path::new(&relative(dir, cwd)))),
            Some(copy) if earlier.is_empty() => bail!(no_files(Path::new(&relative(copy, cwd)))),
            _ => {}
        }
        let progress = ProgressLine::new();
        // A copy of the folder has no earlier version of the callers outside it.
        if copy.is_none() && project.root() != dir {
            let seeking = |done, total| progress.show("Seeking callers", done, total);
            project.set_index(CallIndex::build(project.root(), project.excludes(), &seeking));
        }
        let all: Vec<_> = BTreeSet::from_iter(modules.iter().chain(&earlier).cloned()).into_iter().collect();
        project.load_all(&all, &|done, total| progress.show("Reading", done, total));
        if let Some(unreadable) =
            found.unreadable.iter().chain(all.iter().flat_map(|dir| project.unreadable(dir))).next()
        {
            bail!(cannot_read(unreadable, cwd));
        }
        let tops: BTreeSet<_> = all.iter().flat_map(|module| project.workspace().roots(module)).collect();
        let needed: Vec<_> = BTreeSet::from_iter(tops.iter().chain(&earlier).cloned()).into_iter().collect();
        base.project.load_all(&needed, &|done, total| progress.show("Reading the base", done, total));
        if let Some(unreadable) = needed.iter().flat_map(|dir| base.project.unreadable(dir)).next() {
            bail!("in the base, {}", cannot_read(unreadable, cwd));
        }

        // A module that lost its last caller has not become a root by that.
        let was_uncalled = |top: &PathBuf| base.project.workspace().roots(top) == [top.clone()];
        let (tops, deleted): (Vec<_>, _) =
            tops.into_iter().filter(was_uncalled).partition(|top| project.has_files(top));
        let is_root_itself = tops.iter().any(|top| top == dir);
        let (applied, unused) = tops.into_iter().partition(|top| {
            !is_root_itself
                || top == dir
                || project.workspace().looks_deployed(top)
                || !project.automatic_var_files(top).is_empty()
        });
        Ok(Self { applied, unused, deleted })
    }
}
