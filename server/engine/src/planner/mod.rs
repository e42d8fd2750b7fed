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
mod ignore;
mod moves;
mod plan;
mod predicted;
mod reach;
mod real_plan;
mod removal;
pub(crate) mod supposed;
mod trace;
mod world;

use std::collections::BTreeSet;
use std::path::Path;

pub(crate) use self::changes::collect;
pub(crate) use self::effects::{Effect, effects};
pub(crate) use self::plan::{Plan, Step};
use self::reach::Edits;
pub use self::real_plan::PlanError;
pub(crate) use self::real_plan::read_plan;
pub(crate) use self::world::json_inputs;

use self::world::World;
use crate::finding::Finding;
use crate::graph::Graph;
use crate::syntax::{Location, SourceFile};

/// One version of a root module.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot<'a> {
    /// A root that this version lacks has none.
    pub graph: Option<&'a Graph>,
    pub var_files: &'a [SourceFile],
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

/// Predicts the plan of `after` when `before` is applied and has not drifted. Also gives what was not taken into account.
pub(crate) fn predict<'a>(before: Snapshot<'a>, after: Snapshot<'a>) -> Option<(Plan<'a>, BTreeSet<String>)> {
    let (graph, old_graph) = (after.graph?, before.graph);
    let has_new_inputs = !same_files(after.var_files, before.var_files);
    let mut edits = old_graph.and_then(|old| Edits::between(graph, old, has_new_inputs));
    if let Some((edits, old_graph)) = edits.as_mut().zip(old_graph) {
        let readers = edits.file_readers();
        let mut old = World::applied(before, Some(old_graph));
        old.evaluate(|node| readers.contains(&node.vertex()));
        if old.has_read_other_than(after.files) {
            edits.add_file_readers();
        }
        if edits.is_empty(old_graph) {
            return None;
        }
    }
    let (spared, old_spared) = edits.map(Edits::spared).unwrap_or_default();
    let mut old = World::applied(before, old_graph);
    old.evaluate_objects(old_spared);
    let old = std::rc::Rc::new(old);
    let mut new = World::planned(after, graph, old.clone());
    new.evaluate_objects(spared);
    Some((predicted::predicted(&new, &old, graph.root()), new.notes.iter().chain(&old.notes).cloned().collect()))
}

fn same_files(files: &[SourceFile], others: &[SourceFile]) -> bool {
    files.iter().map(|file| (file.path(), file.text())).eq(others.iter().map(|file| (file.path(), file.text())))
}
