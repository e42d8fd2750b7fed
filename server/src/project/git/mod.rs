//! A git revision in place of the work tree. No hook, filter or other program that a repository configures runs.

mod checkout;
mod command;
mod differences;
mod history;
mod index;
mod listing;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, anyhow};
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use self::checkout::Conversions;
use self::command::{Git, cut};
use self::history::{Start, Tips};
use self::index::{Index, Likeness};
use self::listing::{Listing, Names};
use super::discover::repository_root;
use super::folder::DATA_FOLDER;
use super::paths::{folder_of, normalize};
use super::source::{Disk, Kind, Source, Stamp, not_a_file};

const MAX_LINKS: usize = 40;

/// What no commit holds comes from the disk, and so is the same in both versions: ignored files, and all that lies
/// outside the work tree. What a sparse checkout leaves out is absent from both.
pub(crate) struct Revision {
    git: Git,
    spec: String,
    tips: Tips,
    start: Start,
    /// What the commit holds.
    tree: Listing<Stored>,
    index: Index,
    conversions: OnceLock<Conversions>,
    /// For each folder of `tree`, the names on disk that git ignores.
    ignored: FxHashMap<PathBuf, OnceLock<BTreeMap<OsString, Kind>>>,
}

/// With the id of the object.
enum Stored {
    Folder,
    File(Box<str>),
    Link(Box<str>),
    Submodule(Box<str>, Submodule),
}

impl Stored {
    /// From the mode, the type and the id, as `ls-tree` prints them.
    fn new(header: &[u8]) -> Self {
        let id = || header.rsplit_str(" ").next().unwrap_or_default().to_str_lossy().into();
        match header.get(..6) {
            Some(b"040000") => Self::Folder,
            Some(b"120000") => Self::Link(id()),
            Some(b"160000") => Self::Submodule(id(), Submodule::default()),
            _ => Self::File(id()),
        }
    }
}

#[derive(Default)]
struct Submodule(OnceLock<Option<Box<Revision>>>);

impl Submodule {
    /// `None` unless it is checked out at `dir` and has the commit `id`.
    fn open(&self, dir: &Path, id: &str) -> Option<&Revision> {
        let open = || {
            let (git, start) = (Git::new(dir), Start { id: id.to_owned(), caveat: None });
            let tips = Tips::read(&git, id).ok()?;
            Revision::at(git, id, tips, start).ok().map(Box::new)
        };
        self.0.get_or_init(|| dir.join(".git").exists().then(open).flatten()).as_deref()
    }
}

/// Who answers for a path.
enum Found<'a> {
    Other(&'a dyn Source),
    Folder,
    File(&'a str),
}

impl Revision {
    /// The merge base of `spec` and `HEAD`, or of the two sides of `A...B`. `dir` is a real path in the work tree.
    pub(crate) fn open(dir: &Path, spec: &str) -> anyhow::Result<Self> {
        let git =
            Git::new(repository_root(dir).with_context(|| format!("{} is not in a git repository", dir.display()))?);
        let tips = Tips::read(&git, spec)?;
        let start = tips.start(&git, spec)?;
        Self::at(git, spec, tips, start)
    }

    fn at(git: Git, spec: &str, tips: Tips, start: Start) -> anyhow::Result<Self> {
        let (listing, index) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| git.output(&["ls-tree", "-r", "-t", "-z", &start.id]));
            let index = Index::read(&git);
            (listing.join().expect("running git does not panic"), index)
        });
        let advice = format!("in a partial clone, `git diff --stat {}` downloads them", start.id);
        let listing = listing.map_err(|error| anyhow!("cannot list the files of `{spec}`; {advice} ({error})"))?;
        let records = listing.split_str("\0").filter_map(|record| cut(record, b'\t'));
        let tree = Listing::new(&git, records.map(|(header, path)| (path, Stored::new(header))));
        let folders = tree.paths(|_, stored| matches!(stored, Stored::Folder)).chain([git.top.clone()]);
        let ignored = folders.map(|dir| (dir, OnceLock::new())).collect();
        Ok(Self { git, spec: spec.to_owned(), tips, start, tree, index: index?, conversions: OnceLock::new(), ignored })
    }

    /// Whether its name, or `HEAD`, has come to stand for another commit.
    pub(crate) fn has_moved(&self) -> bool {
        Tips::read(&self.git, &self.spec).is_ok_and(|tips| tips != self.tips)
    }

    /// What is wrong with the comparison where no merge base was found, and the revision itself stands in for it.
    pub(crate) fn caveat(&self) -> Option<&str> {
        self.start.caveat.as_deref()
    }

    /// The files of the commit whose names `is_wanted`, submodules aside.
    pub(crate) fn files(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = PathBuf> {
        self.tree.paths(move |name, _| name.to_str().is_some_and(&is_wanted))
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = PathBuf> {
        self.tree.paths(|_, stored| matches!(stored, Stored::Link(_)))
    }

    fn short_id(&self) -> &str {
        self.start.id.get(..12).unwrap_or(&self.start.id)
    }

    /// Whether git wrote a link as a file that holds its target, as it does where links cannot be made.
    fn is_plain_link(&self, path: &Path, id: &str) -> bool {
        path.symlink_metadata().is_ok_and(|it| it.is_file()) && self.index.likeness(path, id) >= Likeness::Probable
    }

    /// What a folder of the commit has on disk beside its stored names, and git ignores.
    fn ignored(&self, dir: &Path) -> &BTreeMap<OsString, Kind> {
        self.ignored[dir].get_or_init(|| {
            let mut others = Disk.list(dir).unwrap_or_default();
            others.retain(|(name, _)| {
                name != ".git" && self.tree.get(&dir.join(name)).is_none() && !self.index.tracks(&dir.join(name))
            });
            if !others.is_empty() {
                let walk = ignore::WalkBuilder::new(dir).max_depth(Some(1)).hidden(false).ignore(false).build();
                let seen: FxHashSet<_> =
                    walk.flatten().filter(|it| it.depth() == 1).map(|it| it.file_name().to_owned()).collect();
                others.retain(|(name, _)| !seen.contains(name) || name == DATA_FOLDER);
            }
            others.into_iter().collect()
        })
    }

    /// Follows links, and gives the path that it ends at.
    fn find(&self, path: &Path) -> io::Result<(PathBuf, Found<'_>)> {
        let mut path = path.to_owned();
        'links: for _ in 0..MAX_LINKS {
            let Ok(within) = path.strip_prefix(&self.git.top) else { return Ok((path, Found::Other(&Disk))) };
            let (mut at, mut found, mut rest) = (self.git.top.clone(), Found::Folder, within.components());
            while let Some(Component::Normal(name)) = rest.next() {
                let Found::Folder = found else { return Err(ErrorKind::NotADirectory.into()) };
                at.push(name);
                found = match self.tree.get(&at) {
                    None if self.ignored(folder_of(&at)).contains_key(name) => return Ok((path, Found::Other(&Disk))),
                    None => return Err(ErrorKind::NotFound.into()),
                    Some(Stored::Folder) => Found::Folder,
                    Some(_) if self.index.leaves_out(&at) => return Err(ErrorKind::NotFound.into()),
                    Some(Stored::Link(id)) if !self.is_plain_link(&at, id) => {
                        path = normalize(&folder_of(&at).join(self.link(&at, id)?).join(rest.as_path()));
                        continue 'links;
                    }
                    Some(Stored::File(id) | Stored::Link(id)) => Found::File(id),
                    Some(Stored::Submodule(id, submodule)) => {
                        let inner = submodule.open(&at, id).map_or(&Disk as &dyn Source, |inner| inner);
                        return Ok((path, Found::Other(inner)));
                    }
                };
            }
            return Ok((at, found));
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    fn entries(&self, dir: &Path) -> Vec<(OsString, Kind)> {
        let stored = self.tree.0.get(dir).into_iter().flat_map(Names::iter).filter_map(|(name, stored)| {
            let path = dir.join(name);
            let kind = match stored {
                Stored::Folder | Stored::Submodule(..) => Kind::Folder,
                _ if self.index.leaves_out(&path) => return None,
                Stored::Link(id) if !self.is_plain_link(&path, id) => Kind::Link,
                Stored::File(_) | Stored::Link(_) => Kind::File,
            };
            Some((name.to_owned(), kind))
        });
        stored.chain(self.ignored(dir).clone()).collect()
    }
}

impl Source for Revision {
    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        match self.find(dir)? {
            (dir, Found::Other(source)) => source.list(&dir),
            (dir, Found::Folder) => Ok(self.entries(&dir)),
            (_, Found::File(_)) => Err(ErrorKind::NotADirectory.into()),
        }
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        match self.find(path)? {
            (path, Found::Other(source)) => source.kind(&path),
            (_, Found::Folder) => Ok(Kind::Folder),
            (_, Found::File(_)) => Ok(Kind::File),
        }
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<(Vec<u8>, Stamp)> {
        match self.find(path)? {
            (path, Found::Other(source)) => source.read(&path, limit),
            (path, Found::File(id)) => Ok((self.file(&path, id, limit)?, Stamp::Absent)),
            (_, Found::Folder) => Err(not_a_file()),
        }
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        match self.find(path)? {
            (path, Found::Other(source)) => source.real_path(&path),
            (path, _) => Ok(path),
        }
    }

    /// The files that come from the disk can change.
    fn stamp(&self, path: &Path) -> Stamp {
        match self.find(path) {
            Ok((path, Found::Other(source))) => source.stamp(&path),
            _ => Stamp::Absent,
        }
    }
}
