//! Something for each path that git prints. It is kept by folder, since a repository has far fewer of those.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::command::Git;

pub(super) struct Listing<T>(pub(super) FxHashMap<PathBuf, Names<T>>);

/// What one folder holds, in order of name.
pub(super) struct Names<T>(Box<[(Box<OsStr>, T)]>);

impl<T> Listing<T> {
    pub(super) fn new<'a>(git: &Git, printed: impl Iterator<Item = (&'a [u8], T)>) -> Self {
        let mut by_folder = FxHashMap::<_, Vec<(Box<OsStr>, T)>>::default();
        for (path, value) in printed {
            let path = path.strip_suffix(b"/").unwrap_or(path);
            let (folder, name) = path.rfind_byte(b'/').map_or((&path[..0], path), |at| (&path[..at], &path[at + 1..]));
            by_folder.entry(folder).or_default().push((name.to_os_str_lossy().into(), value));
        }
        let sorted = |(folder, mut names): (_, Vec<(Box<OsStr>, T)>)| {
            names.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            (git.path(folder), Names(names.into()))
        };
        Self(by_folder.into_iter().map(sorted).collect())
    }

    pub(super) fn get(&self, path: &Path) -> Option<&T> {
        self.0.get(path.parent()?)?.get(path.file_name()?)
    }

    pub(super) fn paths(&self, is_wanted: impl Fn(&OsStr, &T) -> bool) -> impl Iterator<Item = PathBuf> {
        let all = self.0.iter().flat_map(|(dir, names)| names.iter().map(move |entry| (dir, entry)));
        all.filter(move |(_, (name, value))| is_wanted(name, value)).map(|(dir, (name, _))| dir.join(name))
    }
}

impl<T> Names<T> {
    pub(super) fn get(&self, name: &OsStr) -> Option<&T> {
        self.0.binary_search_by(|(own, _)| (**own).cmp(name)).ok().map(|at| &self.0[at].1)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&OsStr, &T)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }
}
