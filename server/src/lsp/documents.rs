//! The files that are open in the editor, and their addresses.

use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;
use std::path::{Component, Path, PathBuf};

use lifecycle_engine::is_config_file;
use rustc_hash::FxBuildHasher;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, Url};

use super::text::Text;
use crate::project::is_input_file;
use crate::project::paths::normalize;

pub(super) struct Document {
    /// As the editor spelt it.
    pub uri: Url,
    pub version: i32,
    pub text: Text,
    /// A change was dropped that the editor may have made, so no edit may be based on `text`.
    pub is_in_doubt: bool,
    first_version: i32,
    /// The latest changes, each as its version and a hash.
    recent: VecDeque<(i32, u64)>,
}

impl Document {
    pub fn new(uri: Url, version: i32, text: Text) -> Self {
        Self { uri, version, text, is_in_doubt: false, first_version: version, recent: VecDeque::new() }
    }

    /// Applies a change if its version is above the one held, and tells whether it was.
    pub fn change(&mut self, version: i32, changes: &[TextDocumentContentChangeEvent]) -> bool {
        const REMEMBERED: usize = 64;
        let parts = changes.iter().map(|change| {
            (change.range.map(|range| [range.start, range.end].map(|at| (at.line, at.character))), &change.text)
        });
        let change = (version, FxBuildHasher.hash_one(Vec::from_iter(parts)));
        if version <= self.version {
            self.is_in_doubt |= version >= self.first_version && !self.recent.contains(&change);
            return false;
        }
        changes.iter().for_each(|change| self.text.apply(change));
        self.is_in_doubt &= changes.iter().all(|change| change.range.is_some());
        self.version = version;
        self.recent.truncate(REMEMBERED - 1);
        self.recent.push_front(change);
        true
    }
}

/// By the path that the engine knows each under, which differs from its URI's in a symlinked folder.
pub(super) type Documents = BTreeMap<PathBuf, Document>;

/// One spelling for each file. Other schemes are refused: `git:` names the same path with an older text.
pub(super) fn path_of(uri: &Url) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok())??;
    let fold = |component: Component<'_>| match component {
        Component::Prefix(drive) => drive.as_os_str().to_ascii_uppercase(),
        other => other.as_os_str().to_owned(),
    };
    Some(normalize(&path.components().map(fold).collect::<PathBuf>()))
}

/// Files are told by name, since editors disagree about language ids.
pub(super) fn served_path_of(uri: &Url) -> Option<PathBuf> {
    path_of(uri).filter(|path| {
        path.file_name().and_then(|name| name.to_str()).is_some_and(|name| is_config_file(name) || is_input_file(name))
    })
}

pub(super) fn uri_of(path: &Path) -> Url {
    Url::from_file_path(path).expect("the engine's paths are absolute")
}
