//! Git's index, which tells without opening a file that it is still as git last saw it.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::command::{Git, cut};
use crate::project::paths::folder_of;

pub(super) struct Index {
    entries: FxHashMap<PathBuf, Entry>,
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
        let (mut entries, mut rest) = (FxHashMap::default(), &listing[..]);
        let (mut folders, mut last) = (FxHashSet::default(), PathBuf::new());
        while let Some((record, after)) = cut(rest, 0) {
            rest = after;
            let Some((header, path)) = cut(record, b'\t') else { continue };
            let [tag, _mode, id, stage] = header.split(|&byte| byte == b' ').collect::<Vec<_>>()[..] else { continue };
            let id = if stage == b"0" { id.to_str_lossy().into() } else { Box::default() };
            let (path, mut entry) = (git.path(path), Entry { id, is_sparse: tag == b"S", ..Entry::default() });
            // The indented lines after a path belong to it.
            while let Some((line, after)) = rest.strip_prefix(b"  ").and_then(|it| cut(it, b'\n')) {
                entry.note(line);
                rest = after;
            }
            if last.as_os_str() != folder_of(&path) {
                folder_of(&path).clone_into(&mut last);
                folders.extend(last.ancestors().map(Path::to_owned));
            }
            entries.insert(path, entry);
        }
        let sparse = entries.iter().filter(|(_, entry)| entry.is_sparse);
        let sparse_folders = sparse.map(|(path, _)| folder_of(path).to_owned()).collect();
        Ok(Self { entries, folders, sparse_folders, written })
    }

    pub(super) fn tracks(&self, path: &Path) -> bool {
        self.entries.contains_key(path) || self.folders.contains(path)
    }

    pub(super) fn has(&self, path: &Path, id: &str) -> bool {
        self.entries.get(path).is_some_and(|entry| *entry.id == *id)
    }

    /// Whether a file is absent because of a sparse checkout.
    pub(super) fn leaves_out(&self, path: &Path) -> bool {
        let folder = folder_of(path);
        self.sparse_folders.contains(folder)
            && match self.entries.get(path) {
                Some(entry) => entry.is_sparse && path.symlink_metadata().is_err(),
                None => !folder.exists(),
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
