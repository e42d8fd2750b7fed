//! The deployments of one root module. The first source that names any decides.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Deployment, NotAnalysed, Repository};
use rayon::prelude::*;

use super::Found;
use super::entry::{Argument, Entry};
use super::var_files::Guess;
use crate::project::Project;
use crate::project::inputs::Reading;
use crate::project::remote::data_dir;

pub(in crate::project) const SELECTED: &str = "the selected workspace";

impl Project {
    pub(super) fn find_deployments(&self, root: &Path, reading: &Reading<'_>) -> Found {
        let mut found = Found { is_called: self.is_called(root), ..Found::default() };
        let listed = |all: &[Entry]| all.iter().filter(|entry| entry.root == root).cloned().collect::<Vec<_>>();
        let own = listed(self.deployments.earlier_entries.as_deref().unwrap_or_default());
        let mut entries = if own.is_empty() { listed(&self.config.deployments) } else { own };
        if self.has_deployment_flags() {
            let arguments = self.overrides.var_files.iter().cloned().map(Argument::VarFile).collect();
            let entry = Entry {
                root: root.to_owned(),
                workspace: self.overrides.workspace.clone(),
                arguments,
                ..Entry::default()
            };
            entries = Vec::from_iter((!found.is_called).then_some(entry));
        } else if entries.is_empty() && self.deployments.units.use_folder(root) {
            found.deployments = self.deployments.units.of_root(root).to_vec();
            return found;
        } else if entries.is_empty() {
            entries = listed(&self.deployments.atlantis.entries);
        }
        if entries.is_empty() && found.is_called {
            return found;
        }
        let mut plain = Deployment::new(self.name_of(root), root.to_owned());
        for path in
            self.folders.get(root).into_iter().flat_map(|contents| &contents.var_files).map(|name| root.join(name))
        {
            // The real tools follow a link out of the repository here, and so must a prediction.
            match reading.any_file(&path) {
                Ok(file) => plain.add_var_file(file),
                Err(error) => plain.faults.push(NotAnalysed::unreadable(&path, &error)),
            }
            found.watched.insert(path);
        }
        if entries.is_empty() {
            entries = self.guess(&mut plain, reading, &mut found);
        }
        let files =
            entries.iter().flat_map(|entry| entry.var_files().chain(entry.backend_files.iter().map(PathBuf::as_path)));
        found.watched.extend(files.map(Path::to_owned));
        let is_single = entries.len() == 1;
        found.deployments =
            entries.into_par_iter().map(|entry| Arc::new(self.deployment(&plain, entry, is_single, reading))).collect();
        found
    }

    /// From variable files and from the maps that the workspace indexes. There is always one.
    fn guess(&self, plain: &mut Deployment, reading: &Reading<'_>, found: &mut Found) -> Vec<Entry> {
        let (root, layout) = (plain.root.clone(), &self.deployments.layout);
        let files = self.workspace.manages_objects(&root).then(|| layout.files_of(&root, self));
        let guess = Guess {
            root: &root,
            files: files.unwrap_or_default(),
            read: &|path| reading.file(path).ok().or_else(|| self.deployments.stand_ins.get(path).cloned()),
            is_needed: &|file| self.workspace.completes(plain, file),
        };
        found.considered.extend(guess.files.iter().map(|file| file.to_path_buf()));
        let is_present = |entry: &Entry| entry.var_files().next_back().is_some_and(|file| !reading.is_absent(file));
        let mut entries: Vec<_> = guess.entries().into_par_iter().filter(is_present).collect();
        let backend_files: Vec<_> = guess.backend_files().map(Path::to_owned).collect();
        let mut workspaces: BTreeSet<_> = self.workspace.workspaces(plain);
        found.has_workspaces = !workspaces.is_empty();
        for entry in &mut entries {
            entry.workspace = entry.name.as_ref().and_then(|name| workspaces.take(name));
        }
        let bare = Entry { root: root.clone(), backend_files, ..Entry::default() };
        let in_map = Some(("a map that `terraform.workspace` indexes", root.clone()));
        let named = |name: String| Entry {
            workspace: Some(name.clone()),
            name: Some(name),
            found_by: in_map.clone(),
            ..bare.clone()
        };
        entries.extend(workspaces.into_iter().map(named));
        if entries.is_empty() {
            let marker = data_dir(&root).join("environment");
            let selected = std::env::var("TF_WORKSPACE").ok().or_else(|| self.tree.source.text(&marker).ok());
            let workspace =
                selected.map(|name| name.trim().to_owned()).filter(|name| !matches!(&**name, "" | "default"));
            entries.push(Entry { found_by: workspace.as_ref().map(|_| (SELECTED, root)), workspace, ..bare });
            found.considered.insert(marker);
        }
        entries
    }

    fn deployment(&self, plain: &Deployment, entry: Entry, is_single: bool, reading: &Reading<'_>) -> Deployment {
        let mut deployment = plain.clone();
        deployment.name = Deployment::name_of(plain.name.clone(), entry.name.as_deref().filter(|_| !is_single));
        (deployment.environment, deployment.workspace, deployment.found_by) =
            (entry.name, entry.workspace, entry.found_by);
        for argument in entry.arguments {
            let (path, is_required) = match argument {
                Argument::Var(name, text, place) => {
                    deployment.add_var(&name, &text, place);
                    continue;
                }
                Argument::VarFile(path) => (path, true),
                Argument::OptionalVarFile(path) => (path, false),
            };
            let file = match self.overrides.var_files.contains(&path) {
                true => reading.any_file(&path).or_else(|error| {
                    self.deployments
                        .stand_ins
                        .get(&path)
                        .filter(|_| error.kind() == ErrorKind::NotFound)
                        .cloned()
                        .ok_or(error)
                }),
                false => reading.file(&path),
            };
            match file {
                Ok(file) => deployment.add_var_file(file),
                // A base version that lacks a file which only the new one lists was applied without it.
                Err(error)
                    if error.kind() == ErrorKind::NotFound
                        && (!is_required
                            || self.deployments.stand_ins.contains_key(&path) && self.deployments.is_base) => {}
                Err(error) => deployment.faults.push(NotAnalysed::unreadable(&path, &error)),
            }
        }
        deployment.backend_files = entry.backend_files.iter().filter_map(|path| reading.file(path).ok()).collect();
        entry.opaque.into_iter().for_each(|(text, if_changed)| deployment.add_setting("workflow", &text, if_changed));
        deployment
    }
}
