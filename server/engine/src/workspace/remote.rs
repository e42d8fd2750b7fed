//! The remote modules that the loaded folders call.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Workspace;
use crate::model::{Dialect, Folder, RemoteSource};
use crate::syntax::Location;

pub struct RemoteCall {
    pub source: RemoteSource,
    pub location: Location,
    /// It decides which registry a source without a host means.
    pub dialect: Option<Dialect>,
}

impl Workspace {
    /// Asks `locate` for the folder of each remote source that the module in `dir` calls. Tells whether any changed.
    pub fn link_fetched(&mut self, dir: &Path, mut locate: impl FnMut(&RemoteSource) -> Option<PathBuf>) -> bool {
        let Some(module) = self.module(dir).cloned() else { return false };
        let sources = module.calls().iter().filter_map(|call| call.remote.as_ref());
        let fetched: BTreeMap<_, _> = sources.filter_map(|it| locate(it).map(|dir| (it.clone(), dir))).collect();
        let changed = fetched != module.folder.fetched;
        if changed {
            self.set_folder(Folder { fetched, ..module.folder.clone() }.indexed(&module.dir));
        }
        changed
    }

    /// The remote calls of the modules in `dirs`, and of the local and fetched modules that they lead to.
    pub fn remote_calls(&self, dirs: &[PathBuf]) -> Vec<RemoteCall> {
        let mut pending: Vec<_> = dirs.iter().rev().map(|dir| (dir.as_path(), None)).collect();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some((dir, inherited)) = pending.pop() {
            let Some(module) = self.module(dir).filter(|_| seen.insert(dir)) else { continue };
            let dialect = inherited.or(module.tool().dialect);
            let local = module.calls().iter().filter_map(|call| call.folder.as_deref());
            pending.extend(local.chain(module.folder.fetched.values().map(PathBuf::as_path)).map(|it| (it, dialect)));
            found.extend(module.calls().iter().filter_map(|call| {
                Some(RemoteCall { source: call.remote.clone()?, location: module.decl(call.decl).location(), dialect })
            }));
        }
        found
    }
}
