//! Applies fixes in memory until none is left.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Edit, apply_edits, select_edits};
use rustc_hash::FxHashSet;

use super::Project;

/// Fixes that get in each other's way take a round each. Any that are left after this many stay as findings.
const MAX_ROUNDS: usize = 100;

/// A file before and after fixing.
pub(crate) struct Change {
    /// The file itself, never a link to it.
    pub(crate) path: PathBuf,
    pub(crate) old: String,
    pub(crate) new: String,
}

impl Project {
    /// Fixes the findings in loaded folders and files. Nothing is written: the new texts become overlays.
    pub(crate) fn fix(&mut self, targets: &[PathBuf], allow_unsafe: bool) -> Vec<Change> {
        let names = self.names_of_linked_files();
        let mut changes = BTreeMap::new();
        let mut seen = FxHashSet::default();
        // Fixes that undo each other stop where they began to go round, so that a second run changes nothing.
        while seen.len() < MAX_ROUNDS && seen.insert(digest(&changes)) {
            let edits = self.next_edits(targets, &names, allow_unsafe);
            if edits.is_empty() {
                break;
            }
            let mut texts = Vec::new();
            for edits in edits.chunk_by(|a, b| a.location.path == b.location.path) {
                let file = &edits[0].location.path;
                let (path, Some(old)) = (self.target(file).to_owned(), self.workspace.file(file)) else { continue };
                let new = apply_edits(old, edits);
                let first = || Change { path: path.clone(), old: old.saved(old.text()), new: String::new() };
                changes.entry(path.clone()).or_insert_with(first).new.clone_from(&new);
                for name in names.get(&path).map_or(std::slice::from_ref(file), Vec::as_slice) {
                    texts.push((name.clone(), new.clone()));
                }
            }
            self.set_overlays(texts);
        }
        changes.into_values().filter(|change| change.old != change.new).collect()
    }

    /// Forgets a change that could not be written.
    pub(crate) fn revert(&mut self, change: &Change) {
        let names = self.names_of_linked_files().remove(&change.path);
        for name in names.unwrap_or_else(|| vec![change.path.as_path().into()]) {
            self.clear_overlay(&name);
        }
    }

    /// One round of edits. Those to a linked file all use one of its names, so that clashes between them are seen.
    fn next_edits(&self, targets: &[PathBuf], names: &Names, allow_unsafe: bool) -> Vec<Edit> {
        let mut findings = self.check(targets, &|_, _| {}).findings;
        // Half a conversion would destroy, so those are left to `Self::converted`, whose files are written together.
        findings.retain(|finding| self.workspace.conversion(finding).is_none());
        for edit in findings.iter_mut().flat_map(|finding| &mut finding.fixes).flat_map(|fix| &mut fix.edits) {
            if let Some(names) = names.get(self.target(&edit.location.path)) {
                edit.location.path = names[0].clone();
            }
        }
        select_edits(&self.workspace, &findings, allow_unsafe)
    }

    fn names_of_linked_files(&self) -> Names {
        let mut names = Names::new();
        for (link, target) in &self.links {
            let own_name = || self.workspace.file(target).map(|file| file.path().clone()).into_iter().collect();
            names.entry(target.clone()).or_insert_with(own_name).push(link.as_path().into());
        }
        names
    }
}

/// Stands for the text of every file.
fn digest(changes: &BTreeMap<PathBuf, Change>) -> u64 {
    let mut hasher = DefaultHasher::new();
    changes.values().filter(|it| it.old != it.new).for_each(|it| (&it.path, &it.new).hash(&mut hasher));
    hasher.finish()
}

/// For each file that a link leads to, every name under which it is loaded.
type Names = BTreeMap<PathBuf, Vec<Arc<Path>>>;
