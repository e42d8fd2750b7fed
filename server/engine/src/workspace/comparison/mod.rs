//! Compares the deployments of two versions, as if each state that others read were applied before they are planned.

mod backend;
mod causes;
mod overlay;
mod pairs;
mod report;
mod states;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use self::pairs::Pair;
use super::Workspace;
use crate::edit::text::{line_start, next_line};
use crate::model::{Deployment, Pattern};
use crate::planner;
use crate::terragrunt::Repository;

/// The number of a version in every array of two.
const OLD: usize = 0;
const NEW: usize = 1;

/// One version of a project.
pub struct ProjectVersion<'a> {
    pub workspace: &'a Workspace,
    pub repository: &'a dyn Repository,
    pub deployments: Vec<Arc<Deployment>>,
}

/// What differs between the versions.
#[derive(Default)]
pub struct Edited {
    pub files: BTreeSet<PathBuf>,
    /// The folders whose module differs.
    pub modules: BTreeSet<PathBuf>,
    /// The folders around each file that differs, other than the inputs of deployments.
    pub folders: FxHashSet<PathBuf>,
    /// Some file may differ that is no configuration, and that `file()` could read.
    pub has_other_files: bool,
}

/// Whether a text may name a path outside its module's folder, other than as the source of a module.
pub fn names_outer_path(text: &str) -> bool {
    let is_source =
        |line: &str| line.trim_start().strip_prefix("source").is_some_and(|it| it.trim_start().starts_with('='));
    let mut climbs = ["../", "..\"", "dirname("].into_iter().flat_map(|word| text.as_bytes().find_iter(word));
    let mut passed = 0..0;
    climbs.any(|at| {
        !passed.contains(&at) && {
            passed = line_start(text, at)..next_line(text, at);
            !is_source(&text[passed.clone()]) || text[passed.clone()].contains('(')
        }
    })
}

/// Its deployments go by their numbers, in order of name. Any of them may be asked about from any thread.
pub struct Comparison<'a> {
    sides: [ProjectVersion<'a>; 2],
    edited: &'a Edited,
    /// The folders from which an edited module can be reached.
    edited_roots: FxHashSet<&'a Path>,
    pairs: Vec<Pair>,
    /// In each version, the deployment of each Terragrunt unit.
    units: [FxHashMap<PathBuf, usize>; 2],
    /// For each deployment, those that read its outputs.
    readers: OnceLock<Vec<Vec<usize>>>,
}

impl<'a> Comparison<'a> {
    /// `name` gives the name of a folder.
    pub fn new(sides: [ProjectVersion<'a>; 2], edited: &'a Edited, name: &dyn Fn(&Path) -> String) -> Self {
        let above = |side: &ProjectVersion<'a>| side.workspace.above(edited.modules.iter().map(PathBuf::as_path));
        let edited_roots = sides.iter().flat_map(above).collect();
        let pairs = pairs::pair(&sides, name);
        let units = [OLD, NEW].map(|version| {
            let all = pairs.iter().enumerate().filter_map(|(at, pair)| Some((pair.found(version)?, at)));
            all.filter(|(deployment, _)| deployment.is_unit()).map(|(unit, at)| (unit.dir.clone(), at)).collect()
        });
        Self { sides, edited, edited_roots, pairs, units, readers: OnceLock::new() }
    }

    /// Each deployment's number, and how the new version has it, or else the old.
    pub fn deployments(&self) -> impl Iterator<Item = (usize, &Deployment)> {
        self.pairs.iter().map(|pair| &**pair.latest()).enumerate()
    }

    /// Whether an edit may change it, other than through the outputs that it reads.
    pub fn is_edited(&self, number: usize) -> bool {
        self.has_edits(number)
            || self.unread_edits(self.pairs[number].latest()).next().is_some()
            || self.reads_edited_file(number)
    }

    fn reads_edited_file(&self, number: usize) -> bool {
        let (Edited { folders, has_other_files, .. }, deployment) = (self.edited, self.pairs[number].latest());
        let graph = (*has_other_files).then(|| self.sides[NEW].workspace.graph_of(&deployment.root)).flatten();
        let modules = || graph.into_iter().flat_map(|graph| graph.modules());
        let mut files = modules().flat_map(|module| &module.files).chain(deployment.var_files());
        let is_near = folders.contains(&deployment.root)
            || modules().any(|module| folders.contains(&*module.dir))
            || (*has_other_files && (deployment.has_text_inputs() || deployment.is_unit()))
            || (*has_other_files && files.any(|file| names_outer_path(file.text())));
        let Some(graph) = is_near.then(|| self.sides[OLD].workspace.graph_for(deployment)).flatten() else {
            return false;
        };
        let [old, new] = [OLD, NEW].map(|version| self.files(version, Some(deployment)));
        // What a unit reads may depend on the outputs of others.
        deployment.dependencies().next().is_some()
            || planner::reads_other_files(planner::Snapshot { graph: &graph, files: &old }, &new)
    }

    /// Whether its modules or its inputs may differ.
    fn has_edits(&self, number: usize) -> bool {
        let pair = &self.pairs[number];
        let Some((old, new)) = pair.found(OLD).zip(pair.found(NEW)) else { return true };
        !(Arc::ptr_eq(old, new) || old.is_like(new))
            || new.folders().iter().any(|dir| self.edited_roots.contains(dir.as_path()))
    }

    /// The edited files that bear on a unit and are not read, each with the reason.
    fn unread_edits<'d>(&'d self, deployment: &'d Deployment) -> impl Iterator<Item = (&'d Path, &'static str)> {
        let unread = deployment.unit.iter().flat_map(|unit| &unit.unread);
        unread.flat_map(|(pattern, why)| {
            let named = self.edited.files.iter().filter(|file| pattern.may_equal(&Pattern::of_path(file)));
            named.map(|file| (file.as_path(), *why))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::names_outer_path;

    #[test]
    fn the_source_of_a_module_is_no_outer_path() {
        let source = "  source = \"../../m\"\r\n";
        assert!(!names_outer_path(&source.repeat(2)));
        for line in ["x = \"../a\"", "x = \"${path.module}/..\"", "x = dirname(y)", "source = file(\"../a\")"] {
            assert!(names_outer_path(&[source, line].concat()) && names_outer_path(line), "{line}");
        }
    }
}
