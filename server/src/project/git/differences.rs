//! The paths that differ between a revision and the work tree.

use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use lifecycle_engine::MAX_FILE_BYTES;
use rayon::prelude::*;

use super::checkout::on_disk;
use super::index::Likeness;
use super::listing::Listing;
use super::{Revision, Stored};
use crate::project::folder::DATA_FOLDER;
use crate::project::paths::{folder_of, relative};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Difference {
    /// Absolute, and without links on the way. For a submodule that cannot be entered, its folder.
    pub(crate) path: PathBuf,

    /// Why the two versions cannot be compared, and the command that helps.
    pub(crate) obstacle: Option<String>,
}

impl Revision {
    /// In the whole repository and its submodules, by path. Files that git ignores are left out.
    pub(crate) fn differences(&self) -> anyhow::Result<Vec<Difference>> {
        let stored =
            self.tree.0.par_iter().flat_map_iter(|(dir, names)| names.iter().map(|(name, it)| (dir.join(name), it)));
        let (added, found) =
            rayon::join(|| self.added(), || stored.map(|(path, it)| self.compare(path, it)).collect::<Vec<_>>());
        let mut all = Vec::new();
        for found in found {
            all.extend(found?);
        }
        all.extend(added?);
        all.sort();
        // A file with a conflict is listed once for each side.
        all.dedup_by(|a, b| a.path == b.path);
        Ok(all)
    }

    fn added(&self) -> io::Result<Vec<Difference>> {
        let downloads = format!("--exclude={DATA_FOLDER}/");
        let listed = self.git.output(&["ls-files", "-z", "--cached", "--others", "--exclude-standard", &downloads])?;
        let listed = Listing::new(&self.git, listed.split_str("\0").filter(|it| !it.is_empty()).map(|path| (path, ())));
        let lacking = listed.0.iter().flat_map(|(dir, names)| {
            let stored = self.tree.0.get(dir);
            let is_new = move |name| matches!(stored.and_then(|stored| stored.get(name)), None | Some(Stored::Folder));
            names.iter().filter(move |(name, ())| is_new(name)).map(|(name, ())| dir.join(name))
        });
        let added = lacking.filter_map(|path| {
            let obstacle = self.index.leaves_out(&path).then(|| self.not_checked_out(&path));
            (obstacle.is_some() || path.symlink_metadata().is_ok()).then_some(Difference { path, obstacle })
        });
        Ok(added.collect())
    }

    fn compare(&self, path: PathBuf, stored: &Stored) -> anyhow::Result<Vec<Difference>> {
        let is_same = match stored {
            Stored::Folder => Ok(true),
            Stored::File(id) | Stored::Link(id) | Stored::Submodule(id, _) if self.index.leaves_out(&path) => {
                if self.index.has(&path, id) { Ok(true) } else { Err(self.not_checked_out(&path)) }
            }
            Stored::File(id) | Stored::Link(id) if self.index.likeness(&path, id) == Likeness::Certain => Ok(true),
            Stored::Link(id) if !self.is_plain_link(&path, id) => {
                self.link(&path, id).map(|target| path.read_link().ok() == Some(target)).map_err(|it| it.to_string())
            }
            Stored::File(id) | Stored::Link(id) => self.is_same_file(&path, id).map_err(|error| error.to_string()),
            Stored::Submodule(id, submodule) => match submodule.open(&path, id) {
                Some(inner) => return inner.differences(),
                None if self.index.has(&path, id) => Ok(true),
                None => Err(self.submodule_obstacle(&path, id)),
            },
        };
        if is_same == Ok(true) {
            return Ok(Vec::new());
        }
        Ok(vec![Difference { path, obstacle: is_same.err() }])
    }

    fn is_same_file(&self, path: &Path, id: &str) -> io::Result<bool> {
        let earlier = self.file(path, id, MAX_FILE_BYTES + 1)?;
        // Of a larger file only the start is read.
        let is_trusted = earlier.len() <= MAX_FILE_BYTES || self.index.likeness(path, id) >= Likeness::Probable;
        Ok(is_trusted && on_disk(path, MAX_FILE_BYTES + 1) == Some(earlier))
    }

    fn not_checked_out(&self, path: &Path) -> String {
        let folder = relative(folder_of(path), &self.git.top);
        format!("it is outside the sparse checkout; `git sparse-checkout add {folder}` brings it in")
    }

    fn submodule_obstacle(&self, path: &Path, id: &str) -> String {
        let name = relative(path, &self.git.top);
        if path.join(".git").exists() {
            format!("the submodule lacks its earlier commit; `git -C {name} fetch origin {id}` gets it")
        } else if self.index.tracks(path) {
            format!("the submodule is not checked out; `git submodule update --init {name}` does that")
        } else {
            "the submodule was removed, so its earlier files cannot be read".to_owned()
        }
    }
}
