//! What a plan reads beside the configuration: variable files, and the files that functions name.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use globset::GlobBuilder;
use lifecycle_engine::{Content, Files, MAX_FILE_BYTES, SourceFile};

use super::Project;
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
        let known = self.workspace.file(path).or_else(|| self.overlays.get(folder_of(path))?.get(path));
        known.cloned().or_else(|| self.read_file(path).ok())
    }

    pub(super) fn read_file(&self, path: &Path) -> io::Result<SourceFile> {
        let source = &*self.tree.source;
        if source.kind(path)? != Kind::File {
            return Err(not_a_file());
        }
        Ok(SourceFile::from_bytes(path, source.read(path, MAX_FILE_BYTES + 1)?.0))
    }
}

/// What one deployment reads of a project.
pub(super) struct Reading<'a> {
    pub project: &'a Project,
    /// The files and folders that it asked for in vain.
    pub withheld: Mutex<BTreeSet<PathBuf>>,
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
