//! Dependency cycles. Each belongs to the outermost module that it touches.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::edges::{Edge, Vertex};
use super::node::{Instance, Node};
use crate::model::Kind;
use crate::syntax::Item;

/// The strongly connected components of more than one vertex, each sorted, for each call that was asked about.
#[derive(Default)]
pub(super) struct Cycles(Mutex<FxHashMap<u32, Arc<[Vec<Vertex>]>>>);

/// The edges that stay within one call and the calls below it. A self reference has rules of its own, and an `import`
/// orders a resource only until it is imported.
fn each_binding_edge<'a>(within: Instance<'a>, from: Vertex, visit: &mut dyn FnMut(Edge<'a>)) {
    let is_variable = within.graph.node(from).is_some_and(|node| node.decl.kind() == Kind::Variable);
    within.graph.each_edge(from, &mut |edge| {
        let is_passed_in = is_variable && from.instance == within.id && edge.key != "validation";
        let leaves = is_passed_in || edge.to <= Vertex { instance: within.id, decl: None };
        if edge.certain && !leaves && edge.to != from && edge.key != "import" {
            visit(edge);
        }
    });
}

/// Each of a module's cycles has one of these vertices. A call is entered only as far as its outputs are read.
fn starts(instance: Instance<'_>) -> Vec<Vertex> {
    let mut starts = Vec::new();
    for decl in instance.module.decls() {
        match decl.kind() {
            Kind::Output => {}
            Kind::Call => decl.blocks().for_each(|block| {
                Item::Block(block).each_reference(&mut |reference| starts.extend(instance.target(reference)));
            }),
            _ => starts.push(instance.node(decl).vertex()),
        }
    }
    starts
}

/// By Gabow's path-based method, without recursion.
fn components(instance: Instance<'_>) -> Arc<[Vec<Vertex>]> {
    enum Work {
        Enter(Vertex),
        Leave(usize),
    }
    // A vertex whose component is complete has no position.
    let mut positions = FxHashMap::<_, Option<usize>>::default();
    let (mut path, mut boundaries, mut components) = (Vec::new(), Vec::new(), Vec::new());
    let mut work: Vec<_> = starts(instance).into_iter().map(Work::Enter).collect();
    while let Some(next) = work.pop() {
        match next {
            Work::Enter(vertex) => match positions.get(&vertex) {
                Some(None) => {}
                Some(&Some(position)) => while boundaries.pop_if(|boundary| *boundary > position).is_some() {},
                None => {
                    positions.insert(vertex, Some(path.len()));
                    boundaries.push(path.len());
                    work.push(Work::Leave(path.len()));
                    path.push(vertex);
                    each_binding_edge(instance, vertex, &mut |edge| work.push(Work::Enter(edge.to)));
                }
            },
            Work::Leave(position) if boundaries.pop_if(|boundary| *boundary == position).is_some() => {
                positions.extend(path[position..].iter().map(|&vertex| (vertex, None)));
                path[position..].sort_unstable();
                components.extend((path.len() > position + 1).then(|| path[position..].to_vec()));
                path.truncate(position);
            }
            Work::Leave(_) => {}
        }
    }
    components.into()
}

/// One step of a cycle: a declaration and its edge to the next.
pub(crate) type CycleStep<'a> = (Node<'a>, Edge<'a>);

impl<'a> Instance<'a> {
    /// A shortest cycle for each group of blocks that depend on each other through a reference in this module. It
    /// starts at the first such reference in a `lifecycle` block, or else at the first by file and line.
    pub fn cycles(self) -> Vec<Vec<CycleStep<'a>>> {
        let known = &self.graph.shape.cycles.get_or_init(Cycles::default).0;
        let lock = || known.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = lock().get(&self.id).cloned();
        let found = cached.unwrap_or_else(|| components(self));
        lock().insert(self.id, found.clone());
        found.iter().filter_map(|members| self.shortest_cycle(members)).collect()
    }

    fn shortest_cycle(self, members: &[Vertex]) -> Option<Vec<CycleStep<'a>>> {
        let edges = |from: Vertex| {
            let mut found = Vec::new();
            each_binding_edge(self, from, &mut |edge| {
                found.extend(members.binary_search(&edge.to).ok().map(|_| (from, edge)))
            });
            found
        };
        let placed =
            members.iter().flat_map(|&from| edges(from)).filter_map(|step| Some((step.1.reference?.location(), step)));
        let own = placed.filter(|(place, _)| place.path.parent() == Some(&*self.module.dir));
        let (_, (start, first)) = own.min_by_key(|(place, (_, edge))| (!edge.is_lifecycle(), place.clone()))?;
        let (mut arrivals, mut pending) =
            (FxHashMap::from_iter([(first.to, (start, first))]), VecDeque::from([first.to]));
        while let Some(vertex) = pending.pop_front_if(|_| !arrivals.contains_key(&start)) {
            for step in edges(vertex) {
                arrivals.entry(step.1.to).or_insert_with(|| {
                    pending.push_back(step.1.to);
                    step
                });
            }
        }
        let backwards =
            std::iter::successors(arrivals.get(&start), |(from, _)| arrivals.get(from).filter(|_| *from != start));
        let step = |&(from, edge): &(Vertex, Edge<'a>)| {
            Some((self.graph.node(from).or_else(|| self.graph.caller_of(from.instance))?, edge))
        };
        let mut steps: Vec<_> = backwards.filter_map(step).collect();
        steps.reverse();
        Some(steps)
    }
}
