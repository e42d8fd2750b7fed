//! Opens a file for an editor's questions.

use std::path::Path;

use super::Workspace;
use crate::ide::Analysis;

impl Workspace {
    /// Nothing for a file that is not loaded, or that the tool in use does not read.
    pub fn analysis(&self, path: &Path) -> Option<Analysis<'_>> {
        let module = self.module(path.parent()?)?;
        let file = module.files.iter().find(|file| **file.path() == *path)?;
        let instances_of = Box::new(|dir: &Path| self.instances(dir));
        Some(Analysis {
            file,
            module,
            instances: self.instances(&module.dir),
            instances_of,
            is_always_flagged: Box::new(|node| self.is_always_flagged(node)),
        })
    }
}
