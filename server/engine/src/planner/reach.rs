//! The blocks that an edit can reach, found from the text and the graph. No other block needs comparing.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Snapshot;
use crate::graph::{Graph, Instance, Node, Vertex};
use crate::model::{Decl, Kind, Module};
use crate::syntax::{Attr, Block, SourceFile};
use crate::values::{Evaluation, Files, may_read_edited_file, reads_state};

/// Blocks that declare nothing, and bear on objects anywhere below their module.
const STATEMENTS: [&str; 3] = ["import", "removed", "terraform"];

/// The declarations of one version that the edit cannot reach.
pub(super) type Unreached = Arc<FxHashSet<Vertex>>;

/// How the declarations of two versions correspond.
struct Edits<'a> {
    graph: &'a Graph,
    /// The new and the old version of each declaration that both have.
    pairs: Vec<(Node<'a>, Node<'a>)>,
    /// In the new version.
    edited: Vec<Vertex>,
    moves_differ: bool,
}

fn same_files(files: &[SourceFile], others: &[SourceFile]) -> bool {
    files.iter().map(|file| (file.path(), file.text())).eq(others.iter().map(|file| (file.path(), file.text())))
}

fn texts(decl: Decl<'_>) -> impl Iterator<Item = &str> {
    decl.blocks().map(Block::text).chain(decl.value().filter(|_| decl.kind() == Kind::Local).map(Attr::text))
}

fn statements(module: &Module) -> impl Iterator<Item = &str> {
    module.blocks().filter(|block| STATEMENTS.contains(&block.name())).map(Block::text)
}

/// Whether a version reads a file that is different in `files`.
pub(crate) fn reads_other_files(version: Snapshot<'_>, files: &dyn Files) -> bool {
    // An evaluation of its own: a module that is not on disk can close a loop, and both versions must enter that loop at
    // the same place.
    let mut values = Evaluation::new(Some(version.graph.root()), version.files);
    values.evaluate(|node| may_read_edited_file(node, files));
    values.has_read_other_than(files)
}

/// What the edit of one deployment leaves alone. Its plan and its outputs both ask, and it is worked out once.
#[derive(Default)]
pub(crate) struct Untouched(OnceLock<Option<(Unreached, Unreached)>>);

impl Untouched {
    /// In the new version, and in the old. Nothing if the edit reaches no block.
    pub(super) fn between(
        &self,
        before: Option<Snapshot<'_>>,
        after: Snapshot<'_>,
        supposed: Option<Vertex>,
    ) -> Option<(Unreached, Unreached)> {
        let find = || {
            let mut edits = before.and_then(|before| Edits::between(after.graph, before.graph, supposed));
            if let Some((edits, before)) = edits.as_mut().zip(before).filter(|_| supposed.is_none()) {
                if reads_other_files(before, after.files) {
                    edits.add_file_readers(after.files);
                }
                if edits.is_empty(before.graph) {
                    return None;
                }
            }
            Some(edits.map(Edits::unreached).unwrap_or_default())
        };
        self.0.get_or_init(find).clone()
    }
}

impl<'a> Edits<'a> {
    /// Nothing if the edit may reach everything.
    pub fn between(graph: &'a Graph, old: &'a Graph, supposed: Option<Vertex>) -> Option<Self> {
        let (is, was) = (&graph.deployment, &old.deployment);
        if graph.is_vast() || old.is_vast() || (&is.workspace, &is.root) != (&was.workspace, &was.root) {
            return None;
        }
        let mut edits = Self { graph, pairs: Vec::new(), edited: Vec::from_iter(supposed), moves_differ: false };
        let has_other_states = is.states != was.states;
        let has_other_input = |name: &str| is.input_digest(name) != was.input_digest(name);
        let (mut pending, mut known) = (vec![(graph.root(), old.root())], FxHashMap::default());
        while let Some((new, old)) = pending.pop() {
            let modules = (std::ptr::from_ref(new.module), std::ptr::from_ref(old.module));
            let is_same = *known.entry(modules).or_insert_with(|| same_files(&new.module.files, &old.module.files));
            if !is_same {
                edits.add_deletions(new, old)?;
            }
            for node in new.module.decls().map(|decl| new.node(decl)) {
                let (was, name) = (old.find(node.decl.address()), node.decl.address().name.as_str());
                let is_input = (new.id == 0 && node.decl.kind() == Kind::Variable && has_other_input(name))
                    || (has_other_states && reads_state(node.decl));
                let is_alike = |was: Node<'_>| {
                    (is_same || texts(node.decl).eq(texts(was.decl)))
                        && node.callee().map(|it| &it.module.dir) == was.callee().map(|it| &it.module.dir)
                };
                if is_input || !was.is_some_and(is_alike) {
                    edits.add(node);
                }
                edits.pairs.extend(was.map(|was| (node, was)));
                pending.extend(node.callee().zip(was.and_then(Node::callee)));
            }
        }
        Some(edits)
    }

    fn add_deletions(&mut self, new: Instance<'a>, old: Instance<'a>) -> Option<()> {
        let deleted: Vec<_> = old.module.decls().filter(|decl| new.find(decl.address()).is_none()).collect();
        self.edited.extend(new.caller().filter(|_| !deleted.is_empty()).map(Node::vertex));
        let [moves, old_moves] = [new, old].map(|it| BTreeSet::from_iter(it.module.moves().map(|(_, own)| own)));
        self.moves_differ |= moves != old_moves;
        // A move that comes or goes bears on the blocks at its ends.
        let ends = moves.symmetric_difference(&old_moves).flat_map(|own| [&own.from, &own.to]);
        ends.filter_map(|end| new.find(&end.0[0].address)).for_each(|node| self.add(node));
        let is_local = deleted.iter().all(|decl| decl.kind() != Kind::Provider);
        // A malformed `moved` block reaches nothing, but fails the plan.
        let written = new.module.blocks().filter(|block| block.name() == "moved").count();
        (is_local && written == moves.len() && statements(new.module).eq(statements(old.module))).then_some(())
    }

    /// An edit to a call reaches all that is in its module.
    fn add(&mut self, node: Node<'a>) {
        self.edited.push(node.vertex());
        self.edited.extend(node.callee().map(|callee| Vertex { instance: callee.id, decl: None }));
    }

    fn add_file_readers(&mut self, files: &dyn Files) {
        let readers: Vec<_> =
            self.pairs.iter().map(|&(node, _)| node).filter(|&node| may_read_edited_file(node, files)).collect();
        readers.into_iter().for_each(|node| self.add(node));
    }

    pub fn is_empty(&self, old: &Graph) -> bool {
        !self.moves_differ
            && self.edited.is_empty()
            && self.pairs.len() == old.instances().map(|it| it.module.decls().count()).sum::<usize>()
    }

    /// In the new version, and in the old.
    pub fn unreached(self) -> (Unreached, Unreached) {
        let dependents = Dependents::new(self.graph);
        let (mut pending, mut reached) = (self.edited, FxHashSet::default());
        while let Some(vertex) = pending.pop() {
            if reached.insert(vertex) {
                pending.extend(dependents.of(vertex));
            }
        }
        let pairs = self.pairs.iter().map(|(node, was)| (node.vertex(), was.vertex()));
        let (new, old) = pairs.filter(|(vertex, _)| !reached.contains(vertex)).unzip();
        (Arc::new(new), Arc::new(old))
    }
}

/// The graph only knows what a vertex depends on, so finding dependents takes one pass over all of it.
pub(crate) struct Dependents<'a> {
    pub graph: &'a Graph,
    /// Each vertex after one that it depends on, sorted.
    edges: Vec<(Vertex, Vertex)>,
}

impl<'a> Dependents<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut edges = Vec::new();
        for instance in graph.instances() {
            let decls = instance.module.decls().map(|decl| Some(decl.id)).chain([None]);
            let own = decls.map(|decl| Vertex { instance: instance.id, decl });
            for from in own.chain(instance.calls().filter_map(Node::unread_call)) {
                edges.extend(graph.targets(from).iter().map(|&(to, _)| (to, from)));
            }
        }
        edges.sort_unstable();
        edges.dedup();
        Self { graph, edges }
    }

    pub fn of(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        let rest = &self.edges[self.edges.partition_point(|&(to, _)| to < vertex)..];
        rest.iter().take_while(move |(to, _)| *to == vertex).map(|&(_, from)| from)
    }
}
