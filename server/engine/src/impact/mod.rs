//! What a plan would do after an edit, predicted from the two versions of the source.
//!
//! The old version is evaluated first and stands for the state. The new one is then evaluated against it, resource by
//! resource, so that what a replacement leaves unknown reaches its readers as it does in a real plan. Both start only
//! from the blocks that the edit can reach.

mod attributes;
mod changes;
mod diff;
mod effects;
mod explain;
mod forecast;
mod ignore;
mod moves;
mod place;
mod reach;
mod removal;
#[cfg(test)]
mod tests;
mod trace;
mod world;

use std::collections::BTreeSet;
use std::path::Path;

pub(crate) use self::effects::{Effect, effects};
pub(crate) use self::forecast::{Forecast, Step};
pub(crate) use self::place::{Key, Place};
use self::reach::Edits;
pub(crate) use self::trace::spelling;
use self::world::World;
use crate::finding::{Finding, Location, Severity};
use crate::graph::Graph;
use crate::model::Module;
use crate::syntax::{Block, SourceFile, Span};
use crate::workspace::Workspace;

/// One version of a project.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub workspace: &'a Workspace,
    /// The root module's `.tfvars` and `.tfvars.json` files. A later one wins.
    pub var_files: &'a [SourceFile],
    /// The value of `terraform.workspace`, if it is known.
    pub workspace_name: Option<&'a str>,
    pub files: &'a dyn Files,
}

/// The files that `file()` and its kin read. Both versions of a project go by the same absolute paths.
pub trait Files {
    fn read(&self, path: &Path) -> Content;

    /// The files under `dir` that match a `fileset` pattern, relative to it and with `/`, if they can be listed.
    fn find(&self, dir: &Path, pattern: &str) -> Option<Vec<String>>;
}

/// What is at a path.
pub enum Content {
    Bytes(Vec<u8>),
    Absent,
    /// It cannot or may not be read, and is taken to be the same in both versions.
    Withheld,
}

/// From the least destructive to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Create,
    Update,
    Destroy,
    Replace,
}

impl Action {
    /// The lower-case name used in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Destroy => "destroy",
            Self::Replace => "replace",
        }
    }

    /// Such as "will be replaced" or "may be destroyed".
    pub fn verb(self, certain: bool) -> String {
        let participle = match self {
            Self::Create => "created",
            Self::Update => "updated",
            Self::Destroy => "destroyed",
            Self::Replace => "replaced",
        };
        format!("{} be {participle}", if certain { "will" } else { "may" })
    }

    /// Whether an existing object goes away.
    pub fn is_destructive(self) -> bool {
        self >= Self::Destroy
    }
}

/// One step from a change back towards the edit behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// Plain text on one line, with names in backticks. It never holds a value other than an instance key.
    pub message: String,
    pub location: Location,
}

/// What happens to one instance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstanceChange {
    /// With its keys; `[?]` stands for keys that are unknown.
    pub address: String,
    pub action: Action,
    pub certain: bool,
}

/// What happens to one `resource` block, or to a module whose source is not on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// With the module path and without instance keys.
    pub address: String,
    /// The most destructive among its instances.
    pub action: Action,
    /// For a replacement: the new object is created before the old one is destroyed.
    pub create_first: bool,
    /// False when it rests on an unknown value or on missing provider facts.
    pub certain: bool,
    /// It is a call whose module is not on disk, and stands for any of the objects in that.
    pub is_module: bool,
    /// The block, or the place where it was.
    pub location: Location,
    pub instances: Vec<InstanceChange>,
    /// At least one. Each leads from the resource back to an edit, which is its last cause.
    pub chains: Vec<Vec<Cause>>,
}

impl Change {
    /// What follows its address in a sentence.
    pub fn verb(&self) -> String {
        let part = if self.is_module && self.action == Action::Replace { ", in whole or in part" } else { "" };
        self.action.verb(self.certain) + part
    }
}

/// The difference between two versions of one root module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Impact {
    /// In order of address.
    pub changes: Vec<Change>,
    /// In order of position.
    pub findings: Vec<Finding>,
    /// What could not be taken into account.
    pub notes: Vec<String>,
    /// An edited file does not parse. `findings` then holds its errors, and nothing is predicted.
    pub is_broken: bool,
}

impl Snapshot<'_> {
    /// What a plan of `root` would do if `before` were applied and had not drifted.
    ///
    /// Locations lie in this version's files, or in those of `before` where a whole file was deleted.
    pub fn impact_since(self, before: Snapshot<'_>, root: &Path) -> Impact {
        let Some(graph) = self.workspace.graph_of(root) else { return Impact::default() };
        let old_graph = before.workspace.graph_of(root);
        let has_new_inputs = !same_files(self.var_files, before.var_files);
        let mut edits = old_graph.and_then(|old| Edits::between(graph, old, has_new_inputs));
        if let Some((edits, old_graph)) = edits.as_mut().zip(old_graph) {
            let readers = edits.file_readers();
            // A world of its own: a module that is not on disk can close a loop, and both versions must enter that
            // at the same place.
            let mut old = World::applied(before, Some(old_graph));
            old.evaluate(|node| readers.contains(&node.vertex()));
            if old.has_read_other_than(self.files) {
                edits.add_file_readers();
            }
            if edits.is_empty(old_graph) {
                return Impact::default();
            }
        }
        let errors = syntax_errors(self, graph, before);
        if !errors.is_empty() {
            let notes = vec!["Nothing is predicted while an edited file has errors.".to_owned()];
            return Impact { findings: errors, notes, is_broken: true, ..Impact::default() };
        }
        let (spared, old_spared) = edits.map(Edits::spared).unwrap_or_default();
        let mut old = World::applied(before, old_graph);
        old.evaluate_objects(old_spared);
        let mut new = World::planned(self, graph, &old);
        new.evaluate_objects(spared);
        let forecast = Forecast::predicted(&new, &old, graph.root());
        let mut notes: BTreeSet<String> = new.notes.iter().chain(&old.notes).cloned().collect();
        if old_graph.into_iter().flat_map(modules).any(|module| !module.is_complete()) {
            notes.insert("Part of the base version could not be read, so what it declared there counts as new.".into());
        }
        Impact {
            changes: changes::collect(&forecast),
            findings: crate::rules::judge(&forecast),
            notes: notes.into_iter().collect(),
            is_broken: false,
        }
    }
}

impl Workspace {
    /// Whether the module in `dir` shows signs of being applied by itself: a provider's configuration, a backend or a
    /// lock file.
    pub fn looks_deployed(&self, dir: &Path) -> bool {
        let is_sign = |block: Block<'_>| {
            block.name() == "provider"
                || (block.name() == "terraform" && block.items().any(|item| matches!(item.name(), "backend" | "cloud")))
        };
        self.module(dir).is_some_and(|module| module.folder.lock_file.is_some() || module.blocks().any(is_sign))
    }
}

/// Each module once.
fn modules(graph: &Graph) -> impl Iterator<Item = &Module> {
    let mut seen = BTreeSet::new();
    graph.instances().map(|instance| instance.module).filter(move |module| seen.insert(module.dir.clone()))
}

fn same_files(files: &[SourceFile], others: &[SourceFile]) -> bool {
    files.iter().map(|file| (file.path(), file.text())).eq(others.iter().map(|file| (file.path(), file.text())))
}

/// Half-typed text would read as deleted blocks and changed values.
fn syntax_errors(new: Snapshot<'_>, graph: &Graph, old: Snapshot<'_>) -> Vec<Finding> {
    let is_edited = |file: &SourceFile| old.workspace.file(file.path()).is_none_or(|old| old.text() != file.text());
    let is_suspect = |file: &SourceFile| file.problems().next().is_some() && is_edited(file);
    let suspects = modules(graph).filter(|module| module.files.iter().any(is_suspect));
    let findings = suspects.flat_map(|module| new.workspace.check(&module.dir));
    let is_fault = |finding: &Finding| match finding.rule {
        "syntax" => finding.severity == Severity::Error,
        rule => rule == "limit-exceeded",
    };
    let in_modules = findings
        .filter(|finding| is_fault(finding) && new.workspace.file(&finding.location.path).is_some_and(is_edited));
    in_modules.chain(new.var_files.iter().filter_map(var_file_fault)).collect()
}

fn var_file_fault(file: &SourceFile) -> Option<Finding> {
    let span = match file.is_json() {
        true => world::json_inputs(file).is_none().then(|| Span::at(0)),
        false => file.problems().map(|(span, _)| span).next(),
    };
    Some(Finding {
        rule: "syntax",
        severity: Severity::Error,
        message: "this variable file cannot be parsed".to_owned(),
        address: None,
        location: file.locate(span?),
        related: Vec::new(),
        fixes: Vec::new(),
    })
}
