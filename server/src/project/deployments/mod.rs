//! Finds the deployments of a project, for every command and the editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::Deployment;

use super::Project;
use super::paths::relative;
use super::source::Stamps;

/// The deployments of one root, and the files that they were made from.
#[derive(Default)]
pub(super) struct Deployed {
    pub all: Vec<Arc<Deployment>>,
    pub stamps: Stamps,
}

/// `prod` for `prod.tfvars` and `prod.tfvars.json`; nothing for any other kind of file.
pub(super) fn var_file_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".json").unwrap_or(name).strip_suffix(".tfvars")
}

impl Project {
    /// Hands the engine the deployments of each loaded root that lacks them.
    pub(super) fn deploy(&mut self) {
        let is_new_root =
            |dir: &&PathBuf| !self.deployed.contains_key(*dir) && self.has_files(dir) && !self.is_called(dir);
        let roots: Vec<_> = self.folders.keys().filter(is_new_root).cloned().collect();
        for root in roots {
            let deployed = self.find_deployments(&root);
            self.workspace.set_deployments(&root, deployed.all.clone());
            self.deployed.insert(root, Arc::new(deployed));
        }
    }

    pub(super) fn deployments_of(&self, root: &Path) -> &[Arc<Deployment>] {
        self.deployed.get(root).map_or(&[], |deployed| &deployed.all)
    }

    fn find_deployments(&self, root: &Path) -> Deployed {
        let (mut deployment, mut stamps) =
            (Deployment::new(relative(root, self.root()), root.to_owned()), Stamps::default());
        for path in self.automatic_var_files(root) {
            stamps.watch(&*self.tree.source, &path);
            self.file(&path).into_iter().for_each(|file| deployment.add_var_file(file));
        }
        Deployed { all: vec![Arc::new(deployment)], stamps }
    }

    /// Those that the real tools load unasked, in their order.
    fn automatic_var_files(&self, root: &Path) -> Vec<PathBuf> {
        let names = self.folders.get(root).into_iter().flat_map(|contents| &contents.var_files);
        let (first, rest): (Vec<_>, Vec<_>) = names.partition(|name| var_file_stem(name) == Some("terraform"));
        let automatic = rest.into_iter().filter(|name| var_file_stem(name).is_some_and(|stem| stem.ends_with(".auto")));
        first.into_iter().chain(automatic).map(|name| root.join(name)).collect()
    }

    pub(super) fn is_called(&self, dir: &Path) -> bool {
        self.workspace.is_called(dir) || self.index.as_ref().is_some_and(|index| !index.callers(dir).is_empty())
    }

    /// Whether a module that nothing calls lies inside a root module, and shows no sign of being applied by itself.
    pub(super) fn is_spare(&self, dir: &Path) -> bool {
        let mut outer = dir.ancestors().skip(1).take_while(|outer| outer.starts_with(self.root()));
        !self.workspace.looks_deployed(dir)
            && self.deployments_of(dir).iter().all(|deployment| deployment.var_files().is_empty())
            && outer.any(|outer| !self.is_called(outer) && self.may_hold_a_module(outer))
    }
}
