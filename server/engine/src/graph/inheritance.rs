//! Who has `create_before_destroy`: each resource that writes it, and all that such a resource depends on.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::PoisonError;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Graph;
use super::edges::Vertex;
use super::node::Node;
use crate::syntax::Location;

/// Listing the heirs of every flag is quadratic when many flags share many dependencies. So the walks share this many
/// steps, or a few passes over the graph if that is more.
const STEPS: usize = 1 << 18;
/// The same for the heirs that they list, each of which costs a place and an edit.
const HEIRS: usize = 1 << 14;
const PASSES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    Absent,
    /// Inherited only through a module that is not on disk.
    Uncertain,
    Inherited,
    Written,
}

impl Flag {
    /// Whether the planner surely creates the replacement first.
    pub fn holds(self) -> bool {
        matches!(self, Self::Inherited | Self::Written)
    }
}

#[derive(Clone, Copy)]
struct Reached {
    /// The dependent that is one step nearer to a written flag. For a written flag, the vertex itself.
    from: Vertex,
    /// The nearest written flag.
    origin: Vertex,
    certain: bool,
}

pub(super) struct Inheritance {
    reached: FxHashMap<Vertex, Reached>,
    written: usize,
    /// The written flags that another one reaches too.
    redundant: FxHashSet<Vertex>,
}

/// The resources that inherit one written flag without writing it.
pub(crate) struct Heirs<'a> {
    /// Nearest first.
    pub nodes: Vec<Node<'a>>,
    /// False if the walk was cut short.
    pub complete: bool,
}

impl Inheritance {
    /// Breadth first, so that each chain is a shortest one. Likely edges wait until the certain ones are exhausted.
    fn new(graph: &Graph) -> Self {
        let written = graph
            .instances()
            .flat_map(|at| at.module.flagged().iter().map(move |&id| Vertex { instance: at.id, decl: Some(id) }));
        let mut certain: VecDeque<_> =
            written.map(|vertex| (vertex, Reached { from: vertex, origin: vertex, certain: true })).collect();
        let (mut likely, mut reached, written) = (VecDeque::new(), FxHashMap::default(), certain.len());
        let mut redundant = FxHashSet::default();
        while let Some((vertex, how)) = certain.pop_front().or_else(|| likely.pop_front()) {
            match reached.entry(vertex) {
                Entry::Vacant(entry) => entry.insert(how),
                Entry::Occupied(first) => {
                    redundant
                        .extend((first.get().from == vertex && how.certain && how.origin != vertex).then_some(vertex));
                    continue;
                }
            };
            for &(to, is_certain) in &*graph.targets(vertex) {
                let next = Reached { from: vertex, origin: how.origin, certain: how.certain && is_certain };
                if next.certain { &mut certain } else { &mut likely }.push_back((to, next));
            }
        }
        Self { reached, written, redundant }
    }
}

impl Graph {
    fn inheritance(&self) -> &Inheritance {
        self.shape.inheritance.get_or_init(|| Inheritance::new(self))
    }

    /// Where `from` first refers to `to`. Many chains can pass through one long list, so that is read only once.
    fn reference(&self, from: Vertex, to: Vertex) -> Option<Location> {
        let mut known = self.references.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || {
            let mut first = FxHashMap::default();
            self.each_edge(from, &mut |edge| {
                edge.reference.into_iter().for_each(|it| _ = first.entry(edge.to).or_insert_with(|| it.location()));
            });
            first
        };
        known.entry(from).or_insert_with(read).get(&to).cloned()
    }
}

impl<'a> Node<'a> {
    fn reached(self) -> Option<Reached> {
        self.instance.graph.inheritance().reached.get(&self.vertex()).copied()
    }

    pub fn flag(self) -> Flag {
        match self.reached() {
            None => Flag::Absent,
            Some(reached) if reached.from == self.vertex() => Flag::Written,
            Some(reached) if reached.certain => Flag::Inherited,
            Some(_) => Flag::Uncertain,
        }
    }

    /// Whether it would have the flag even if it did not write it.
    pub fn inherits_flag(self) -> bool {
        self.flag() == Flag::Inherited || self.instance.graph.inheritance().redundant.contains(&self.vertex())
    }

    /// The nearest resource that writes the flag which this one has; itself, if it does.
    pub fn flag_origin(self) -> Option<Self> {
        self.instance.graph.node(self.reached()?.origin)
    }

    /// The dependents through which the flag arrives, nearest first and ending at the one that writes it. Each comes
    /// with the place where it refers to the one before it.
    pub fn flag_chain(self) -> impl Iterator<Item = (Self, Location)> {
        let graph = self.instance.graph;
        let step =
            |to: Vertex| graph.inheritance().reached.get(&to).map(|how| (how.from, to)).filter(|(from, to)| from != to);
        std::iter::successors(step(self.vertex()), move |&(from, _)| step(from)).filter_map(|(from, to)| {
            let node = graph.node(from).or_else(|| graph.caller_of(from.instance))?;
            Some((node, graph.reference(from, to).unwrap_or_else(|| node.decl.location())))
        })
    }

    /// For a resource that writes the flag, or would: the dependencies that get it from there without writing it.
    /// With `likely`, also those behind a module that is not on disk.
    pub fn heirs(self, likely: bool) -> Heirs<'a> {
        let graph = self.instance.graph;
        let inheritance = graph.inheritance();
        let [mut steps, most] = [STEPS, HEIRS].map(|shared| match self.flag() {
            Flag::Written => shared.max(PASSES * inheritance.reached.len()) / inheritance.written,
            _ => usize::MAX,
        });
        let (mut seen, mut pending, mut nodes) =
            (FxHashSet::from_iter([self.vertex()]), VecDeque::from([self.vertex()]), Vec::new());
        while let Some(vertex) = pending.pop_front() {
            let edges = graph.targets(vertex);
            for &(to, _) in edges.iter().filter(|&&(to, certain)| (certain || likely) && seen.insert(to)) {
                let Some(left) = steps.checked_sub(1).filter(|_| nodes.len() < most) else {
                    return Heirs { nodes, complete: false };
                };
                steps = left;
                pending.push_back(to);
                nodes.extend(graph.node(to).filter(|node| node.is_resource() && !node.decl.writes_flag()));
            }
        }
        Heirs { nodes, complete: true }
    }
}
