//! A git revision in place of the work tree. It is read in-process, so no hook, filter or other program runs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, anyhow};
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::object::tree::EntryKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::folder::DATA_FOLDER;
use super::source::{Disk, Kind, Source, Stamp, not_a_file};

const MAX_LINKS: usize = 40;

/// What no commit holds comes from the disk, and so is the same in both versions: ignored files, submodules, and all
/// that lies outside the work tree.
pub(super) struct Revision {
    repository: Mutex<gix::Repository>,
    top: PathBuf,
    spec: String,
    tree: ObjectId,
    /// Git writes files to the work tree with CRLF.
    converts_line_endings: bool,
    folders: Mutex<FxHashMap<PathBuf, Arc<Entries>>>,
}

type Entries = BTreeMap<OsString, Entry>;

#[derive(Clone, Copy)]
enum Entry {
    Stored(Kind, ObjectId),
    OnDisk(Kind),
}

fn tree_of(repository: &gix::Repository, spec: &str) -> Option<ObjectId> {
    Some(repository.rev_parse_single(spec).ok()?.object().ok()?.peel_to_tree().ok()?.id)
}

impl Revision {
    /// `dir` is a real path in the work tree.
    pub(super) fn open(dir: &Path, spec: &str) -> anyhow::Result<Self> {
        let repository = gix::discover(dir).map_err(|_| anyhow!("{} is not in a git repository", dir.display()))?;
        let top = dunce::canonicalize(repository.workdir().context("the git repository has no work tree")?)?;
        let advice =
            if repository.is_shallow().unwrap_or(false) { "; this clone is shallow, so fetch it first" } else { "" };
        let tree = tree_of(&repository, spec).with_context(|| format!("git has no revision `{spec}`{advice}"))?;
        let converts_line_endings = repository.config_snapshot().boolean("core.autocrlf") == Some(true);
        let (repository, spec) = (Mutex::new(repository), spec.to_owned());
        Ok(Self { repository, top, spec, tree, converts_line_endings, folders: Mutex::default() })
    }

    /// Whether its name has come to stand for other files.
    pub(super) fn has_moved(&self) -> bool {
        tree_of(&self.repository.lock().unwrap_or_else(PoisonError::into_inner), &self.spec) != Some(self.tree)
    }

    fn blob(&self, id: ObjectId) -> io::Result<Vec<u8>> {
        let repository = self.repository.lock().unwrap_or_else(PoisonError::into_inner);
        repository
            .find_object(id)
            .map(|object| object.detach().data)
            .map_err(|error| io::Error::other(error.to_string()))
    }

    fn entries(&self, dir: &Path, id: ObjectId) -> io::Result<Arc<Entries>> {
        let folders = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = folders().get(dir) {
            return Ok(known.clone());
        }
        let (data, mut entries) = (self.blob(id)?, Entries::new());
        for entry in gix::objs::TreeRefIter::from_bytes(&data, id.kind()) {
            let entry = entry.map_err(|error| io::Error::other(error.to_string()))?;
            let stored = |kind| Entry::Stored(kind, entry.oid.to_owned());
            let found = match entry.mode.kind() {
                EntryKind::Tree => stored(Kind::Folder),
                EntryKind::Blob | EntryKind::BlobExecutable => stored(Kind::File),
                EntryKind::Link => stored(Kind::Link),
                EntryKind::Commit => Entry::OnDisk(Kind::Folder),
            };
            entries.insert(entry.filename.to_os_str_lossy().into_owned(), found);
        }
        let ignored = ignored(dir, &entries);
        entries.extend(ignored.into_iter().map(|(name, kind)| (name, Entry::OnDisk(kind))));
        Ok(folders().entry(dir.to_owned()).or_insert(Arc::new(entries)).clone())
    }

    /// Follows links. Gives the path that it ends at, and what is stored there unless the disk has to answer.
    fn find(&self, path: &Path) -> io::Result<(PathBuf, Option<(Kind, ObjectId)>)> {
        let mut path = path.to_owned();
        'links: for _ in 0..MAX_LINKS {
            let Ok(within) = path.strip_prefix(&self.top) else { return Ok((path, None)) };
            let (mut at, mut stored, mut rest) = (self.top.clone(), (Kind::Folder, self.tree), within.components());
            while let Some(Component::Normal(name)) = rest.next() {
                let (Kind::Folder, id) = stored else { return Err(ErrorKind::NotADirectory.into()) };
                match *self.entries(&at, id)?.get(name).ok_or(ErrorKind::NotFound)? {
                    Entry::OnDisk(_) => return Ok((path, None)),
                    Entry::Stored(Kind::Link, id) => {
                        path = super::paths::normalize(&at.join(self.blob(id)?.to_path_lossy()).join(rest.as_path()));
                        continue 'links;
                    }
                    Entry::Stored(kind, id) => stored = (kind, id),
                }
                at.push(name);
            }
            return Ok((at, Some(stored)));
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

/// What the folder on disk has beside `stored`, and git ignores.
fn ignored(dir: &Path, stored: &Entries) -> Vec<(OsString, Kind)> {
    let mut others = Disk.list(dir).unwrap_or_default();
    others.retain(|(name, _)| !stored.contains_key(name) && name != ".git");
    if !others.is_empty() {
        let walk = ignore::WalkBuilder::new(dir).max_depth(Some(1)).hidden(false).ignore(false).build();
        let seen: FxHashSet<_> =
            walk.flatten().filter(|it| it.depth() == 1).map(|it| it.file_name().to_owned()).collect();
        others.retain(|(name, _)| !seen.contains(name) || name == DATA_FOLDER);
    }
    others
}

impl Source for Revision {
    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let kind = |&(Entry::Stored(kind, _) | Entry::OnDisk(kind)): &Entry| kind;
        match self.find(dir)? {
            (dir, None) => Disk.list(&dir),
            (dir, Some((Kind::Folder, id))) => {
                Ok(self.entries(&dir, id)?.iter().map(|(name, entry)| (name.clone(), kind(entry))).collect())
            }
            _ => Err(ErrorKind::NotADirectory.into()),
        }
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        let (path, stored) = self.find(path)?;
        stored.map_or_else(|| Disk.kind(&path), |(kind, _)| Ok(kind))
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<(Vec<u8>, Stamp)> {
        let (path, mut bytes) = match self.find(path)? {
            (path, None) => return Disk.read(&path, limit),
            (path, Some((Kind::File, id))) => (path, self.blob(id)?),
            _ => return Err(not_a_file()),
        };
        if self.converts_line_endings && Disk.kind(&path).is_ok_and(|kind| kind == Kind::File) {
            let checked_out = Disk.read(&path, limit)?.0;
            if checked_out.replace("\r\n", "\n") == bytes {
                bytes = checked_out;
            }
        }
        bytes.truncate(limit);
        Ok((bytes, Stamp::Absent))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let (path, stored) = self.find(path)?;
        if stored.is_some() { Ok(path) } else { Disk.real_path(&path) }
    }

    /// The files that come from the disk can change.
    fn stamp(&self, path: &Path) -> Stamp {
        match self.find(path) {
            Ok((path, None)) => Disk.stamp(&path),
            _ => Stamp::Absent,
        }
    }
}
