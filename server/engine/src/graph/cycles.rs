//! Dependency cycles that pass through a lifecycle reference.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Graph;
use super::edges::{Edge, Vertex};
use super::node::{Instance, Node};
use crate::model::{Decl, Kind};

/// For each knot of the graph, one lifecycle reference in it: where it is written and what it names.
pub(super) struct Cycles {
    by_instance: FxHashMap<u32, Vec<(Vertex, Vertex)>>,
    components: FxHashMap<Vertex, usize>,
}

/// A self reference has rules of its own, and an `import` orders a resource only until it is imported.
fn each_binding_edge<'a>(graph: &'a Graph, from: Vertex, visit: &mut dyn FnMut(Edge<'a>)) {
    graph.each_edge(from, &mut |edge| {
        if edge.certain && edge.to != from && edge.key != "import" {
            visit(edge);
        }
    });
}

impl Cycles {
    fn new(graph: &Graph) -> Self {
        let mut edges = Vec::new();
        for module in &graph.modules {
            let has_references = |decl: &Decl<'_>| {
                let mut found = decl.kind() == Kind::Output && decl.lifecycle().conditions().next().is_some();
                decl.lifecycle().each_dependency(&mut |_, _| found = true);
                found
            };
            for decl in module.with_lifecycle().filter(has_references) {
                for node in graph.instances_of(&module.dir).map(|instance| instance.node(decl)) {
                    let from = node.callee_id().map_or(node.vertex(), |instance| Vertex { instance, decl: None });
                    each_binding_edge(graph, from, &mut |edge| {
                        edges.extend(edge.is_lifecycle().then_some((node.instance.id, from, edge.to)))
                    });
                }
            }
        }
        let components = components(graph, edges.iter().map(|&(_, from, _)| from));
        let (mut by_instance, mut reported) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        for (instance, from, to) in edges {
            if components[&from] == components[&to] && reported.insert(components[&from]) {
                by_instance.entry(instance).or_default().push((from, to));
            }
        }
        Self { by_instance, components }
    }
}

/// The strongly connected components of all that `starts` reach, by Gabow's path-based method without recursion.
fn components(graph: &Graph, starts: impl Iterator<Item = Vertex>) -> FxHashMap<Vertex, usize> {
    enum Work {
        Enter(Vertex),
        Leave(usize),
    }
    let (mut positions, mut components) = (FxHashMap::default(), FxHashMap::default());
    let (mut path, mut boundaries) = (Vec::new(), Vec::new());
    let mut work: Vec<_> = starts.map(Work::Enter).collect();
    while let Some(next) = work.pop() {
        match next {
            Work::Enter(vertex) if components.contains_key(&vertex) => {}
            Work::Enter(vertex) => match positions.get(&vertex) {
                Some(&position) => while boundaries.pop_if(|boundary| *boundary > position).is_some() {},
                None => {
                    positions.insert(vertex, path.len());
                    boundaries.push(path.len());
                    work.push(Work::Leave(path.len()));
                    path.push(vertex);
                    each_binding_edge(graph, vertex, &mut |edge| work.push(Work::Enter(edge.to)));
                }
            },
            Work::Leave(position) => {
                if boundaries.pop_if(|boundary| *boundary == position).is_some() {
                    let number = components.len();
                    components.extend(path.drain(position..).map(|vertex| (vertex, number)));
                }
            }
        }
    }
    components
}

/// One step of a cycle: a declaration and its edge to the next.
pub(crate) type CycleStep<'a> = (Node<'a>, Edge<'a>);

impl<'a> Instance<'a> {
    /// A shortest cycle for each knot whose reported lifecycle reference is written in this module. That reference is
    /// the first step.
    pub fn cycles(self) -> impl Iterator<Item = Vec<CycleStep<'a>>> {
        let graph = self.graph;
        let cycles = graph.shape.cycles.get_or_init(|| Cycles::new(graph));
        cycles.by_instance.get(&self.id).into_iter().flatten().map(move |&(from, to)| cycles.trace(graph, from, to))
    }
}

impl Cycles {
    fn trace<'a>(&self, graph: &'a Graph, start: Vertex, second: Vertex) -> Vec<CycleStep<'a>> {
        let (mut arrivals, mut pending) = (FxHashMap::default(), VecDeque::from([start]));
        while let Some(vertex) = pending.pop_front_if(|_| !arrivals.contains_key(&start)) {
            each_binding_edge(graph, vertex, &mut |edge| {
                let allowed = vertex != start || (edge.to == second && edge.is_lifecycle());
                if allowed && self.components[&edge.to] == self.components[&start] && !arrivals.contains_key(&edge.to) {
                    arrivals.insert(edge.to, (vertex, edge));
                    pending.push_back(edge.to);
                }
            });
        }
        let backwards =
            std::iter::successors(arrivals.get(&start), |(from, _)| arrivals.get(from).filter(|_| *from != start));
        let step = |&(from, edge): &(Vertex, Edge<'a>)| {
            Some((graph.node(from).or_else(|| graph.caller_of(from.instance))?, edge))
        };
        let mut steps: Vec<_> = backwards.filter_map(step).collect();
        steps.reverse();
        steps
    }
}
