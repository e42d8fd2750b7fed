//! Shows one folder under the name of another, so that two versions of a project go by the same paths.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::DATA_FOLDER;
use super::paths::{normalize, relative};
use super::remote::is_shared_with_base;
use super::source::{Disk, Kind, Source, Stamp};

pub(super) struct Relocated {
    pub(super) source: Arc<dyn Source>,
    /// The folder in `source`.
    pub(super) from: PathBuf,
    /// The name that it goes by.
    pub(super) to: PathBuf,
}

impl Relocated {
    /// Both versions read one cache. A copy in which `init` has not run borrows what it installed in the original.
    fn is_borrowed(&self, path: &Path) -> bool {
        is_shared_with_base(path, |data| self.source.kind(&self.inner(data)).is_err())
    }

    fn inner(&self, path: &Path) -> PathBuf {
        normalize(&self.from.join(relative(path, &self.to)))
    }

    fn at<T>(&self, path: &Path, ask: impl FnOnce(&dyn Source, &Path) -> T) -> T {
        if self.is_borrowed(path) { ask(&Disk, path) } else { ask(&*self.source, &self.inner(path)) }
    }
}

impl Source for Relocated {
    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let (mut entries, data) = (self.at(dir, |source, dir| source.list(dir))?, dir.join(DATA_FOLDER));
        if !entries.iter().any(|(name, _)| name == DATA_FOLDER) && data.is_dir() {
            entries.push((DATA_FOLDER.into(), Kind::Folder));
        }
        Ok(entries)
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        self.at(path, |source, path| source.kind(path))
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<(Vec<u8>, Stamp)> {
        self.at(path, |source, path| source.read(path, limit))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.at(path, |source, inner| {
            let real = source.real_path(inner)?;
            Ok(match real == inner {
                true => path.to_owned(),
                false if inner == path => real,
                false => normalize(&self.to.join(relative(&real, &self.from))),
            })
        })
    }

    fn stamp(&self, path: &Path) -> Stamp {
        self.at(path, |source, path| source.stamp(path))
    }
}
