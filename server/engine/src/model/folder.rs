//! What the engine is told about one folder.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Dialect, Version};
use crate::providers::Catalog;
use crate::syntax::SourceFile;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Without it, the folder's own files decide.
    pub dialect: Option<Dialect>,
    /// Without it, `required_version` decides.
    pub version: Option<Version>,
    /// The rules that are off by default and were switched on.
    pub opt_in: Vec<String>,
    pub catalog: Arc<Catalog>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Folder {
    /// With none, a call to this folder is opaque.
    pub files: Vec<SourceFile>,
    pub settings: Settings,
    /// The text of `.terraform.lock.hcl`.
    pub lock_file: Option<String>,
    /// From `.terraform/modules/modules.json`: the key of each call, such as `a.b`, and its folder.
    pub installed: Vec<(String, PathBuf)>,
    /// Read for the graph, but never reported on or edited.
    pub downloaded: bool,
    /// Some file could not be read, so a missing declaration proves nothing.
    pub unreadable: bool,
    /// The folder is a symbolic link and stands for that one; all else here is ignored.
    pub real_path: Option<PathBuf>,
}
