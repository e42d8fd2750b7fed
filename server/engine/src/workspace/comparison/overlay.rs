//! The files that a plan of one deployment reads. Terragrunt lays a unit's own files over those of its root module.

use std::path::{Path, PathBuf};

use super::{Comparison, Edited};
use crate::model::Deployment;
use crate::values::{Content, Files};

pub(super) struct Overlay<'a> {
    files: &'a dyn Files,
    edited: &'a Edited,
    /// The root module, and the unit's folder if that is another.
    folders: Option<(&'a Path, PathBuf)>,
}

impl Comparison<'_> {
    pub(super) fn files<'a>(&'a self, version: usize, deployment: Option<&'a Deployment>) -> Overlay<'a> {
        let folders = deployment.and_then(|it| Some((it.root.as_path(), it.unit.as_ref()?.place.on_disk(&it.dir))));
        Overlay {
            files: self.sides[version].repository,
            edited: self.edited,
            folders: folders.filter(|(root, unit)| root != unit),
        }
    }
}

impl Overlay<'_> {
    fn in_unit(&self, path: &Path) -> Option<PathBuf> {
        let (root, unit) = self.folders.as_ref()?;
        Some(unit.components().chain(path.strip_prefix(root).ok()?.components()).collect())
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path) -> Content {
        let own = self.in_unit(path).map(|path| self.files.read(&path));
        own.filter(|content| !matches!(content, Content::Absent)).unwrap_or_else(|| self.files.read(path))
    }

    fn find(&self, dir: &Path, pattern: &str) -> Option<Vec<String>> {
        let mut names = self.files.find(dir, pattern)?;
        if let Some(dir) = self.in_unit(dir) {
            names.extend(self.files.find(&dir, pattern)?);
            names.sort();
            names.dedup();
        }
        Some(names)
    }

    fn may_differ(&self, end: &str) -> bool {
        let mut names = self.edited.files.iter().flat_map(|file| file.iter());
        self.edited.has_other_files || names.any(|name| name.to_string_lossy().ends_with(end))
    }
}
