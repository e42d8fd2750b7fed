//! What the engine is told about one folder.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Dialect, RemoteSource, Version};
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
    /// It counts when this folder is the root, for calls at any depth, and comes before `fetched`.
    pub installed: Option<Arc<dyn Installed>>,
    /// The folders in the cache of `fetch` for this module's own calls.
    pub fetched: BTreeMap<RemoteSource, PathBuf>,
    /// Read for the graph, but never reported on or edited.
    pub downloaded: bool,
    /// For a downloaded folder: the top of the repository or archive that it came in.
    pub package: Option<PathBuf>,
    /// Some file could not be read, so a missing declaration proves nothing.
    pub unreadable: bool,
    /// Terragrunt adds declarations to it, so a missing one proves nothing either.
    pub is_extended: bool,
    /// The folder is a symbolic link and stands for that one; all else here is ignored.
    pub real_path: Option<PathBuf>,
}

/// The remote modules that `init` has installed for a root module.
pub trait Installed: Debug + Send + Sync {
    /// The folder for the call with a key such as `a.b`, if what is installed fits the call's source and version.
    fn folder(&self, key: &str, source: &RemoteSource) -> Option<&Path>;

    fn folders(&self) -> Vec<&Path>;
}

impl Folder {
    /// Every folder that a remote call may lead to.
    pub(crate) fn remote_folders(&self) -> impl Iterator<Item = &Path> {
        let installed = self.installed.iter().flat_map(|installed| installed.folders());
        installed.chain(self.fetched.values().map(PathBuf::as_path))
    }
}
