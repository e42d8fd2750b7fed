//! The one seam through which a project reads files, so that a git revision can stand in for the disk.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// What a name in a folder is, without following a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device. Opening one can block for ever.
    Special,
}

/// A tree of files. All paths are absolute.
pub(crate) trait Source: Send + Sync {
    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    /// What `path` is after following links.
    fn kind(&self, path: &Path) -> io::Result<Kind>;

    /// At most `limit` bytes of a path that is known to be a regular file, and its stamp from before the read.
    fn read(&self, path: &Path, limit: usize) -> io::Result<(Vec<u8>, Stamp)>;

    /// `path` with every link resolved.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf>;

    /// A tree that cannot change keeps this default.
    fn stamp(&self, _path: &Path) -> Stamp {
        Stamp::Absent
    }

    /// The whole text of a supporting file, without a byte order mark.
    fn text(&self, path: &Path) -> io::Result<String> {
        if self.kind(path)? != Kind::File {
            return Err(not_a_file());
        }
        let text = String::from_utf8(self.read(path, usize::MAX)?.0)
            .map_err(|_| io::Error::other("it is not UTF-8; save it with that encoding"))?;
        Ok(lifecycle_engine::without_mark(&text).to_owned())
    }
}

pub(super) fn not_a_file() -> io::Error {
    io::Error::other("it is not a regular file")
}

/// Tells whether a file has changed without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stamp {
    Absent,
    /// Written so recently that another write could get the same time.
    Fresh,
    /// With a digest of its time of writing, its length and whether it is read-only.
    Settled(u64),
}

impl Stamp {
    /// Longer than a tick of the clock that common file systems use.
    const TICK: Duration = Duration::from_millis(20);

    fn of(metadata: &fs::Metadata) -> Self {
        let modified = metadata.modified().ok();
        if modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < Self::TICK) {
            return Self::Fresh;
        }
        let marks = (modified, metadata.len(), metadata.permissions().readonly());
        Self::Settled(BuildHasherDefault::<DefaultHasher>::new().hash_one(marks))
    }
}

/// The paths that something was built from, as they were then. The server has one for every file of a project, so
/// neighbours share their folder.
#[derive(Clone, Default)]
pub(super) struct Stamps(Vec<(Arc<Path>, Box<OsStr>, Stamp)>);

impl Stamps {
    pub(super) fn record(&mut self, path: &Path, stamp: Stamp) {
        let (folder, name) = path.parent().zip(path.file_name()).unwrap_or((path, OsStr::new("")));
        let shared = self.0.last().map(|(last, ..)| last).filter(|last| last.as_os_str() == folder.as_os_str());
        self.0.push((shared.map_or_else(|| folder.into(), Arc::clone), name.into(), stamp));
    }

    pub(super) fn watch(&mut self, source: &dyn Source, path: &Path) {
        self.record(path, source.stamp(path));
    }

    /// Reads a supporting file, and watches it whether or not it exists.
    pub(super) fn text(&mut self, source: &dyn Source, path: &Path) -> io::Result<String> {
        let text = source.text(path);
        match &text {
            Err(error) if error.kind() == io::ErrorKind::NotFound => self.record(path, Stamp::Absent),
            _ => self.watch(source, path),
        }
        text
    }

    pub(super) fn are_stale(&self, source: &dyn Source) -> bool {
        self.0
            .iter()
            .any(|(folder, name, stamp)| *stamp == Stamp::Fresh || *stamp != source.stamp(&folder.join(&**name)))
    }
}

/// The real file system.
pub(crate) struct Disk;

impl Source for Disk {
    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        fs::read_dir(dir)?.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?.into())))).collect()
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        Ok(fs::metadata(path)?.file_type().into())
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<(Vec<u8>, Stamp)> {
        let file = fs::File::open(path)?;
        let metadata = file.metadata()?;
        let mut bytes = Vec::with_capacity(metadata.len().min(limit as u64) as usize);
        file.take(limit as u64).read_to_end(&mut bytes)?;
        Ok((bytes, Stamp::of(&metadata)))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn stamp(&self, path: &Path) -> Stamp {
        fs::metadata(path).map_or(Stamp::Absent, |metadata| Stamp::of(&metadata))
    }
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match (kind.is_file(), kind.is_dir(), kind.is_symlink()) {
            (true, ..) => Self::File,
            (_, true, _) => Self::Folder,
            (.., true) => Self::Link,
            _ => Self::Special,
        }
    }
}
