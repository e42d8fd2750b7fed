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
        let check_with = Box::new(|other| {
            let mut trial = self.clone();
            trial.set_file(other);
            trial.check_file(file.path())
        });
        Some(Analysis {
            file,
            module,
            instances: self.instances(&module.dir),
            instances_of,
            is_always_flagged: Box::new(|node| self.is_always_flagged(node)),
            check_with,
        })
    }

    /// The same, for the calls of one deployment. Nothing if that does not reach the file.
    pub fn analysis_in(&self, path: &Path, deployment: &str) -> Option<Analysis<'_>> {
        let analysis = self.analysis(path)?;
        let roots = self.deployed_above(&analysis.module.dir);
        let graph =
            roots.iter().flat_map(|root| self.deployed(root)).find(|graph| graph.deployment.name == deployment)?;
        Some(Analysis { instances: graph.instances_of(&analysis.module.dir).collect(), ..analysis })
    }
}
