//! What a plan reads beside the configuration: variable files, and the files that functions name.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use globset::GlobBuilder;
use lifecycle_engine::{Content, Files, MAX_FILE_BYTES, RemoteSource, Repository, SourceFile};
use rustc_hash::FxHashMap;

use super::Project;
use super::deployments::name_of;
use super::paths::folder_of;
use super::remote::is_cached;
use super::source::{Kind, not_a_file};

/// `fileset` gives up after looking at this many names.
const MAX_NAMES: usize = 20_000;

/// How the stand-in starts that a commit holds for a file in Git LFS.
const LFS_POINTER: &[u8] = b"version https://git-lfs.";

impl Project {
    /// Any file, with its unsaved text. Nothing where there is no such file.
    pub(crate) fn file(&self, path: &Path) -> Option<SourceFile> {
        self.file_in_memory(path).cloned().or_else(|| self.read_file(path).ok())
    }

    pub(crate) fn file_in_memory(&self, path: &Path) -> Option<&SourceFile> {
        self.workspace.file(path).or_else(|| self.unsaved(path)).or_else(|| self.deployments.files.get(path))
    }

    pub(super) fn unsaved(&self, path: &Path) -> Option<&SourceFile> {
        self.overlays.get(folder_of(path))?.get(path)
    }

    pub(super) fn read_file(&self, path: &Path) -> io::Result<SourceFile> {
        let source = &*self.tree.source;
        if source.kind(path)? != Kind::File {
            return Err(not_a_file());
        }
        Ok(SourceFile::from_bytes(path, source.read(path, MAX_FILE_BYTES + 1)?.0))
    }
}

/// What the engine reads of a project beside its modules. Each file and folder is read once.
pub(super) struct Reading<'a> {
    project: &'a Project,
    /// The files and folders that it asked for in vain.
    pub withheld: Mutex<BTreeSet<PathBuf>>,
    /// Each with its target if it is a link.
    files: Memo<(SourceFile, Option<PathBuf>)>,
    listings: Memo<Arc<[String]>>,
    existing: Memo<bool>,
}

type Memo<T> = Mutex<FxHashMap<PathBuf, T>>;

fn remembered<T: Clone, E>(memo: &Memo<T>, path: &Path, find: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let lock = || memo.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().get(path).cloned();
    known.map_or_else(|| find().map(|found| lock().entry(path.to_owned()).or_insert(found).clone()), Ok)
}

impl<'a> Reading<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (withheld, files, listings, existing) = Default::default();
        Self { project, withheld, files, listings, existing }
    }

    /// The files that came from the source, each with its target if it is a link.
    pub fn into_read(self) -> Vec<(SourceFile, Option<PathBuf>)> {
        self.files.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect()
    }

    /// Also one that lies outside the project.
    pub fn any_file(&self, path: &Path) -> io::Result<SourceFile> {
        self.file_and_target(path).map(|(file, _)| file)
    }

    pub fn is_absent(&self, path: &Path) -> bool {
        self.any_file(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }

    fn file_and_target(&self, path: &Path) -> io::Result<(SourceFile, Option<PathBuf>)> {
        let project = self.project;
        if let Some(known) = project.unsaved(path).or_else(|| project.deployments.files.get(path)) {
            return Ok((known.clone(), project.deployments.links.get(path).cloned()));
        }
        remembered(&self.files, path, || {
            let (file, target) = (project.read_file(path)?, project.tree.resolve(path));
            Ok((
                project.unsaved(&target).map_or(file.clone(), |it| file.edited(it.text().to_owned())),
                Some(target).filter(|target| target != path),
            ))
        })
    }
}

impl Repository for Reading<'_> {
    fn top(&self) -> &Path {
        &self.project.tree.boundary.top
    }

    fn file(&self, path: &Path) -> io::Result<SourceFile> {
        let is_inside = |real: &Path| self.project.tree.boundary.contains(real) || is_cached(real);
        let outside = || io::Error::other("it lies outside the repository");
        let (file, target) = is_inside(path).then(|| self.file_and_target(path)).ok_or_else(outside)??;
        target.is_none_or(|target| is_inside(&target)).then_some(file).ok_or_else(outside)
    }

    fn exists(&self, path: &Path) -> bool {
        let project = self.project;
        let find = || {
            Ok(project.unsaved(path).is_some() || (project.tree.source.kind(path).is_ok() && project.may_read(path)))
        };
        remembered::<_, ()>(&self.existing, path, find).unwrap_or_default()
    }

    fn names(&self, dir: &Path) -> Arc<[String]> {
        let list = || {
            let saved =
                self.project.tree.source.list(dir).ok().filter(|_| self.project.may_read(dir)).unwrap_or_default();
            let saved = saved
                .into_iter()
                .filter(|(_, kind)| *kind != Kind::Folder)
                .filter_map(|(name, _)| name.into_string().ok());
            let unsaved =
                self.project.overlays.get(dir).into_iter().flatten().map(|(path, _)| name_of(path).to_owned());
            Ok(saved.chain(unsaved).collect::<BTreeSet<_>>().into_iter().collect())
        };
        remembered::<_, ()>(&self.listings, dir, list).unwrap_or_default()
    }

    fn fetched(&self, source: &RemoteSource) -> Option<PathBuf> {
        super::remote::locate(source, &mut Default::default())
    }
}

impl Reading<'_> {
    fn withhold(&self, path: &Path) {
        self.withheld.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
    }
}

impl Files for Reading<'_> {
    fn read(&self, path: &Path) -> Content {
        let content = self.project.content(path);
        if matches!(content, Content::Withheld) {
            self.withhold(path);
        }
        content
    }

    fn find(&self, dir: &Path, pattern: &str) -> Option<Vec<String>> {
        let names = self.project.find(dir, pattern);
        if names.is_none() {
            self.withhold(dir);
        }
        names
    }
}

impl Project {
    fn may_read(&self, path: &Path) -> bool {
        self.encloses(path) || is_cached(&self.tree.resolve(path))
    }

    fn content(&self, path: &Path) -> Content {
        let source = &*self.tree.source;
        match source.kind(path) {
            _ if !self.may_read(path) => Content::Withheld,
            _ if let Some(unsaved) = self.unsaved(path) => Content::Bytes(unsaved.saved(unsaved.text()).into_bytes()),
            Ok(Kind::File) => match source.read(path, MAX_FILE_BYTES + 1) {
                Ok((bytes, _)) if bytes.len() <= MAX_FILE_BYTES && !bytes.starts_with(LFS_POINTER) => {
                    Content::Bytes(bytes)
                }
                _ => Content::Withheld,
            },
            Err(error) if error.kind() == ErrorKind::NotFound => Content::Absent,
            _ => Content::Withheld,
        }
    }

    fn find(&self, dir: &Path, pattern: &str) -> Option<Vec<String>> {
        let pattern = pattern.trim_start_matches("./");
        if pattern.starts_with('/') || pattern.contains("../") {
            return None;
        }
        let glob =
            GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build().ok()?.compile_matcher();
        let depth = if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() };
        // The folders before the first wildcard need no search.
        let literal = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
        let start = literal.rfind('/').map_or("", |at| &literal[..=at]);
        if !self.may_read(&dir.join(start)) {
            return None;
        }
        let (source, mut pending, mut found, mut room) =
            (&*self.tree.source, vec![start.to_owned()], Vec::new(), MAX_NAMES);
        while let Some(prefix) = pending.pop() {
            for (name, kind) in source.list(&dir.join(&prefix)).unwrap_or_default() {
                room = room.checked_sub(1)?;
                let name = format!("{prefix}{}", name.to_string_lossy());
                let path = dir.join(&name);
                let own = if kind == Kind::Link { source.kind(&path).ok() } else { Some(kind) };
                let may_match_below = prefix.matches('/').count() < depth;
                match own {
                    _ if self.is_in_base_copy(&path) => {}
                    Some(Kind::Folder) if may_match_below && kind == Kind::Link && !self.encloses(&path) => {
                        return None;
                    }
                    Some(Kind::Folder)
                        if may_match_below && self.tree.boundary.contains(&self.tree.boundary.top.join(&name)) =>
                    {
                        pending.push(name + "/");
                    }
                    Some(Kind::File) if glob.is_match(&name) => found.push(name),
                    _ => {}
                }
            }
        }
        found.sort();
        Some(found)
    }
}
