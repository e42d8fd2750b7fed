//! What a plan reads beside the configuration: variable files, and the files that functions name.

use std::io::ErrorKind;
use std::path::Path;

use globset::GlobBuilder;
use lifecycle_engine::{Content, Files, MAX_FILE_BYTES, SourceFile};

use super::Project;
use super::source::Kind;

/// `fileset` gives up after looking at this many names.
const MAX_NAMES: usize = 20_000;

/// How the stand-in starts that a commit holds for a file in Git LFS.
const LFS_POINTER: &[u8] = b"version https://git-lfs.";

impl Project {
    /// Nothing where there is no such file.
    pub(crate) fn var_file(&self, path: &Path) -> Option<SourceFile> {
        let source = &*self.tree.source;
        source.kind(path).ok().filter(|&kind| kind == Kind::File)?;
        Some(SourceFile::from_bytes(path, source.read(path, MAX_FILE_BYTES + 1).ok()?.0))
    }

    /// Those that the real tools load unasked, in their order.
    pub(crate) fn automatic_var_files(&self, root: &Path) -> Vec<SourceFile> {
        let names = self.tree.source.list(root).unwrap_or_default().into_iter();
        let mut names: Vec<_> = names.filter_map(|(name, _)| name.into_string().ok()).collect();
        let stem = |name: &str| name.strip_suffix(".json").unwrap_or(name).to_owned();
        names.retain(|name| stem(name) == "terraform.tfvars" || stem(name).ends_with(".auto.tfvars"));
        names.sort_by_key(|name| (stem(name) != "terraform.tfvars", name.clone()));
        names.iter().filter_map(|name| self.var_file(&root.join(name))).collect()
    }

    /// A configuration cannot have files outside the repository read.
    fn may_read(&self, path: &Path) -> bool {
        self.tree.resolve(path).starts_with(&self.top)
    }
}

impl Files for Project {
    fn read(&self, path: &Path) -> Content {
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
        if !self.may_read(dir) || pattern.starts_with('/') || pattern.contains("../") {
            return None;
        }
        let glob = GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher();
        let depth = if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() };
        // The folders before the first wildcard need no search.
        let literal = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
        let start = literal.rfind('/').map_or("", |at| &literal[..=at]);
        let (source, mut pending, mut found, mut room) =
            (&*self.tree.source, vec![start.to_owned()], Vec::new(), MAX_NAMES);
        while let Some(prefix) = pending.pop() {
            for (name, kind) in source.list(&dir.join(&prefix)).unwrap_or_default() {
                room = room.checked_sub(1)?;
                let name = format!("{prefix}{}", name.to_string_lossy());
                if kind == Kind::Folder {
                    pending
                        .extend((prefix.matches('/').count() < depth && !name.ends_with(".git")).then(|| name + "/"));
                } else if glob.is_match(&name) && source.kind(&dir.join(&name)).is_ok_and(|kind| kind == Kind::File) {
                    found.push(name);
                }
            }
        }
        found.sort();
        Some(found)
    }
}
