//! The files that are open in the editor, and their addresses.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use lifecycle_engine::is_config_file;
use tower_lsp::lsp_types::Url;

use super::text::Text;
use crate::project::paths::normalize;

pub(super) struct Document {
    /// As the editor spelt it.
    pub uri: Url,
    pub version: i32,
    pub text: Text,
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
pub(super) fn config_path_of(uri: &Url) -> Option<PathBuf> {
    path_of(uri).filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_config_file))
}

pub(super) fn uri_of(path: &Path) -> Url {
    Url::from_file_path(path).expect("the engine's paths are absolute")
}
