//! Reads one folder as Terraform does: every configuration file in it, ignored by git or not.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use lifecycle_engine::{Folder, MAX_FILE_BYTES, SourceFile, automatic_order};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::boundary::Boundary;

use super::paths::folder_of;
use super::remote;
use super::source::{Kind, Source, Stamp, Stamps, not_a_file};

pub(super) const LOCK_FILE: &str = ".terraform.lock.hcl";
pub(super) const DATA_FOLDER: &str = ".terraform";

/// A file or folder that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Unreadable {
    pub(crate) path: PathBuf,
    pub(crate) reason: String,
}

/// A tree of files, and the name by which the user knows its root.
#[derive(Clone)]
pub(super) struct Tree {
    pub(super) source: Arc<dyn Source>,
    pub(super) root: PathBuf,
    pub(super) boundary: Boundary,
    real_top: PathBuf,
    real_root: PathBuf,
}

/// A folder as its source has it, before settings and unsaved text.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub(super) folder: Folder,
    /// Each symlinked file and its target.
    pub(super) links: Vec<(PathBuf, PathBuf)>,
    pub(super) unreadable: Vec<Unreadable>,
    /// The names of the variable files that load unasked, in the order of loading.
    pub(super) var_files: Vec<String>,
    pub(super) stamps: Stamps,
}

impl Contents {
    pub(super) fn bytes(&self) -> usize {
        self.folder.files.iter().map(|file| file.text().len()).sum()
    }
}

/// The files of one round of reading, by name and length. Many are copied from root to root, and share one scan.
#[derive(Default)]
pub(super) struct Scanned(Mutex<FxHashMap<(OsString, usize), SourceFile>>);

impl Scanned {
    fn scan(&self, path: &Path, bytes: Vec<u8>, previous: Option<&SourceFile>) -> SourceFile {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (path.file_name().unwrap_or_default().to_owned(), bytes.len());
        let like = previous.or(lock().get(&key)).cloned();
        let file = SourceFile::from_bytes_like(path, bytes, like.as_ref());
        lock().insert(key, file.clone());
        file
    }
}

/// A configuration file as it was read.
pub(super) struct Raw {
    pub(super) bytes: Vec<u8>,
    pub(super) stamp: Stamp,
    /// Where it leads, if it is a link.
    pub(super) target: Option<PathBuf>,
}

impl Tree {
    pub(super) fn new(source: Arc<dyn Source>, root: &Path) -> Self {
        let boundary = Boundary::around(root);
        let real_top = source.real_path(&boundary.top).unwrap_or_else(|_| boundary.top.clone());
        let real_root = source.real_path(root).unwrap_or_else(|_| root.to_owned());
        Self { source, root: root.to_owned(), boundary, real_top, real_root }
    }

    /// Resolves links, except those on the way to the root: paths keep the spelling that the user opened.
    pub(super) fn resolve(&self, path: &Path) -> PathBuf {
        let real = match (self.source.real_path(path), path.file_name()) {
            (Ok(real), _) => real,
            // What does not exist yet would be created in the real folder.
            (Err(_), Some(name)) => return self.resolve(folder_of(path)).join(name),
            (Err(_), None) => return path.to_owned(),
        };
        let respelt =
            |from: &Path, to: &Path| Some(to.components().chain(real.strip_prefix(from).ok()?.components()).collect());
        respelt(&self.real_root, &self.root).or_else(|| respelt(&self.real_top, &self.boundary.top)).unwrap_or(real)
    }

    pub(super) fn encloses(&self, path: &Path) -> bool {
        self.boundary.contains(&self.resolve(path))
    }

    /// `None` for an entry that is no configuration file.
    pub(super) fn read_entry(&self, dir: &Path, name: &OsStr, kind: Kind) -> Option<(PathBuf, io::Result<Raw>)> {
        if !lifecycle_engine::is_config_file(&name.to_string_lossy()) {
            return None;
        }
        let path = dir.join(name);
        let raw = match if kind == Kind::Link { self.source.kind(&path) } else { Ok(kind) } {
            Ok(Kind::Folder) => return None,
            Ok(Kind::File) => self.source.read(&path, MAX_FILE_BYTES + 1),
            Ok(_) => Err(not_a_file()),
            Err(error) => Err(error),
        };
        let target = (kind == Kind::Link).then(|| self.resolve(&path));
        let admit = |(bytes, stamp): (Vec<u8>, Stamp)| {
            let is_configuration = || SourceFile::from_bytes(&path, bytes.clone()).is_plain_configuration();
            let leaves_package = |target: &&PathBuf| {
                remote::package_of(dir).is_none_or(|top| !target.starts_with(top) || !remote::is_cached(target))
            };
            target
                .as_ref()
                .filter(leaves_package)
                .map_or(Ok(()), |target| self.boundary.admit_link(target, is_configuration))?;
            Ok(Raw { bytes, stamp, target })
        };
        let raw = raw.and_then(admit);
        Some((path, raw))
    }

    /// Blocks that are the same as in `previous` are not parsed again.
    pub(super) fn read_folder(&self, dir: &Path, previous: Option<&Contents>, scanned: &Scanned) -> Contents {
        let mut contents = Contents::default();
        contents.stamps.watch(&*self.source, dir);
        contents.folder.downloaded = remote::downloads_around(dir).is_some();
        contents.folder.package = remote::package_of(dir);
        let real = self.resolve(dir);
        if real != dir {
            contents.folder.real_path = Some(real);
            return contents;
        }
        match self.source.list(dir) {
            Ok(mut entries) => {
                entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
                let files = previous.map_or(&[][..], |previous| &previous.folder.files);
                let scan = |path: &Path, bytes| {
                    let old = files.binary_search_by(|file| (**file.path()).cmp(path)).ok().map(|at| &files[at]);
                    scanned.scan(path, bytes, old)
                };
                self.read_files(dir, &entries, scan, &mut contents);
                self.read_init_files(dir, &entries, &mut contents);
                let mut names: Vec<_> =
                    entries.iter().filter_map(|(name, _)| automatic_order(name.to_str()?)).collect();
                names.sort_unstable();
                contents.var_files = names.into_iter().map(|(_, name)| name.to_owned()).collect();
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => contents.unreadable.push(Unreadable { path: dir.to_owned(), reason: error.to_string() }),
        }
        contents.folder.unreadable = !contents.unreadable.is_empty();
        contents
    }

    fn read_files(
        &self,
        dir: &Path,
        entries: &[(OsString, Kind)],
        scan: impl Fn(&Path, Vec<u8>) -> SourceFile + Sync,
        into: &mut Contents,
    ) {
        let read = entries.par_iter().filter_map(|(name, kind)| {
            let (path, raw) = self.read_entry(dir, name, *kind)?;
            let file = raw.map(|raw| (scan(&path, raw.bytes), raw.stamp, raw.target));
            Some((path, file))
        });
        for (path, file) in read.collect::<Vec<_>>() {
            match file {
                Ok((file, stamp, target)) => {
                    into.folder.files.push(file);
                    into.links.extend(target.map(|target| (path.clone(), target)));
                    into.stamps.record(&path, stamp);
                }
                Err(error) => {
                    into.stamps.watch(&*self.source, &path);
                    into.unreadable.push(Unreadable { path, reason: error.to_string() });
                }
            }
        }
    }

    /// What `init` leaves behind. It only adds knowledge, so a damaged file counts as a missing one.
    fn read_init_files(&self, dir: &Path, entries: &[(OsString, Kind)], into: &mut Contents) {
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if has(LOCK_FILE) {
            into.folder.lock_file = into.stamps.text(&*self.source, &dir.join(LOCK_FILE)).ok();
        }
        into.folder.installed = remote::read_installed(&*self.source, dir, has(DATA_FOLDER), &mut into.stamps);
    }
}
