//! `init` installs a remote module under the names of its calls. This finds it after a call has moved.

use std::path::Path;
use std::sync::Arc;

use lifecycle_engine::{Installed, RemoteSource};

use crate::project::Project;

#[derive(Debug)]
struct Rekeyed {
    installed: Arc<dyn Installed>,
    /// Old and new, each between dots.
    calls: Vec<(String, String)>,
}

impl Installed for Rekeyed {
    fn folder(&self, key: &str, source: &RemoteSource) -> Option<&Path> {
        let dotted = &format!(".{key}.");
        let mut earlier = self.calls.iter().flat_map(|(old, new)| {
            dotted.match_indices(new).map(move |(at, _)| [&dotted[..at], old, &dotted[at + new.len()..]].concat())
        });
        self.installed
            .folder(key, source)
            .or_else(|| earlier.find_map(|key| self.installed.folder(key.trim_matches('.'), source)))
    }

    fn folders(&self) -> Vec<&Path> {
        self.installed.folders()
    }
}

impl Project {
    /// For the old and the new names of some calls in `dir`.
    pub(super) fn follow_calls(&mut self, dir: &Path, calls: &[(String, String)]) {
        let calls: Vec<_> = calls.iter().map(|(old, new)| (format!(".{old}."), format!(".{new}."))).collect();
        for root in self.workspace.roots(dir).into_iter().filter(|_| !calls.is_empty()) {
            let Some(contents) = self.folders.get_mut(&root) else { continue };
            if let Some(installed) = contents.folder.installed.clone() {
                Arc::make_mut(contents).folder.installed = Some(Arc::new(Rekeyed { installed, calls: calls.clone() }));
                self.install(&root);
            }
        }
    }
}
