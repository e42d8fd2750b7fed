//! Git's index, which tells without opening a file that it is still as git last saw it.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::command::{Git, cut};
use super::listing::Listing;
use crate::project::paths::folder_of;

pub(super) struct Index {
    entries: Listing<Entry>,
    /// Every folder above an entry.
    folders: FxHashSet<PathBuf>,
    /// The folders of the entries that a sparse checkout leaves out.
    sparse_folders: FxHashSet<PathBuf>,
    written: Option<Duration>,
}

#[derive(Default)]
struct Entry {
    /// Empty for a file with a conflict.
    id: Box<str>,
    is_sparse: bool,
    modified: Option<Duration>,
    changed: Option<Duration>,
    size: Option<u32>,
}

/// What a file's times and size say about whether it holds a given object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Unknown,
    /// It has the recorded size and time of writing, but it was copied, or written in the same instant as the index.
    Probable,
    Certain,
}

impl Index {
    pub(super) fn read(git: &Git) -> io::Result<Self> {
        let file = git.top.join(git.line(&["rev-parse", "--git-path", "index"])?);
        let written = fs::metadata(file).ok().and_then(|it| since_epoch(it.modified()));
        // No other command gives the recorded times. If its layout changes, files are compared by content instead.
        let listing = git.output(&["ls-files", "-z", "-t", "--stage", "--debug"])?;
        let mut rest = &listing[..];
        let entries = Listing::new(git, std::iter::from_fn(|| Entry::read(&mut rest)));
        let folders = entries.0.keys().flat_map(|dir| dir.ancestors()).collect::<FxHashSet<_>>();
        let folders = folders.into_iter().map(Path::to_owned).collect();
        let sparse = entries.0.iter().filter(|(_, names)| names.iter().any(|(_, entry)| entry.is_sparse));
        let sparse_folders = sparse.map(|(dir, _)| dir.clone()).collect();
        Ok(Self { entries, folders, sparse_folders, written })
    }

    pub(super) fn tracks(&self, path: &Path) -> bool {
        self.entries.get(path).is_some() || self.folders.contains(path)
    }

    pub(super) fn has(&self, path: &Path, id: &str) -> bool {
        self.entries.get(path).is_some_and(|entry| *entry.id == *id)
    }

    /// Whether a file is absent because of a sparse checkout.
    pub(super) fn leaves_out(&self, path: &Path) -> bool {
        !self.sparse_folders.is_empty()
            && self.sparse_folders.contains(folder_of(path))
            && match self.entries.get(path) {
                Some(entry) => entry.is_sparse && path.symlink_metadata().is_err(),
                None => !folder_of(path).exists(),
            }
    }

    pub(super) fn likeness(&self, path: &Path, id: &str) -> Likeness {
        let Some(entry) = self.entries.get(path).filter(|entry| *entry.id == *id) else { return Likeness::Unknown };
        let Ok(file) = path.symlink_metadata() else { return Likeness::Unknown };
        // Git keeps the low 32 bits of a size.
        if entry.size != Some(file.len() as u32) || entry.modified != since_epoch(file.modified()) {
            Likeness::Unknown
        } else if entry.changed == changed(&file) && entry.modified < self.written {
            Likeness::Certain
        } else {
            Likeness::Probable
        }
    }
}

impl Entry {
    /// Takes the next path and its entry off the listing.
    fn read<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8], Self)> {
        let (record, after) = cut(rest, 0)?;
        *rest = after;
        let (header, path) = cut(record, b'\t')?;
        // A tag, the mode, the id and the stage.
        let id = header.strip_suffix(b" 0").and_then(|it| it.rsplit_str(" ").next()).unwrap_or_default();
        let mut entry = Self { id: id.to_str_lossy().into(), is_sparse: header.starts_with(b"S "), ..Self::default() };
        // The indented lines after a path belong to it.
        while let Some((line, after)) = rest.strip_prefix(b"  ").and_then(|it| cut(it, b'\n')) {
            entry.note(line);
            *rest = after;
        }
        Some((path, entry))
    }

    /// Takes a line such as `mtime: 1700000000:250` or `size: 12\tflags: 0`.
    fn note(&mut self, line: &[u8]) {
        let time = |text: &str| {
            let (seconds, nanoseconds) = text.split_once(':')?;
            Some(Duration::new(seconds.parse::<u32>().ok()?.into(), nanoseconds.parse().ok()?))
        };
        match cut(line, b' ').and_then(|(name, text)| Some((name, text.to_str().ok()?))) {
            Some((b"mtime:", text)) => self.modified = time(text),
            Some((b"ctime:", text)) => self.changed = time(text),
            Some((b"size:", text)) => self.size = text.split('\t').next().and_then(|size| size.parse().ok()),
            _ => {}
        }
    }
}

fn since_epoch(time: io::Result<SystemTime>) -> Option<Duration> {
    time.ok()?.duration_since(UNIX_EPOCH).ok()
}

#[cfg(unix)]
fn changed(file: &Metadata) -> Option<Duration> {
    use std::os::unix::fs::MetadataExt;
    Some(Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?))
}

/// Git for Windows records the time of creation instead.
#[cfg(not(unix))]
fn changed(file: &Metadata) -> Option<Duration> {
    since_epoch(file.created())
}
