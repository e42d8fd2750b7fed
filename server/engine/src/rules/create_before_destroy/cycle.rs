use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::Patch;
use crate::finding::Severity;
use crate::graph::{Flag, Node, Vertex};
use crate::model::keys::FLAG;
use crate::planner::{Action, Plan, Step};
use crate::rules::shared::change::{failure, own_block, own_key};
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule = Rule::of_change("cbd-cycle", Severity::Error, include_str!("cycle.md"), check);

/// How many pairs of instances are tried for two blocks.
const MAX_PAIRS: usize = 4096;

/// The block that decides the order: a removed object keeps what the state says.
fn ordered_by<'a>(step: &Step<'a>) -> Option<Node<'a>> {
    if step.action == Action::Replace { step.node } else { step.was }
}

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    // The planner adds the new dependencies of an object that stays to those in the state.
    search(plan, report, |step| step.was.filter(|&was| is_flagged(step) || !has_moved(step, was)));
    search(plan, report, |step| step.node.filter(|_| step.action == Action::Replace || !is_flagged(step)));
}

/// The state goes on naming a dependency by its old address, and so loses it.
fn has_moved(step: &Step<'_>, was: Node<'_>) -> bool {
    let old = [was].into_iter().chain(was.instance.callers()).map(|node| node.decl.address());
    !old.eq(step.place.0.iter().rev().map(|segment| &segment.address))
}

fn is_flagged(step: &Step<'_>) -> bool {
    ordered_by(step).is_some_and(|node| node.flag() != Flag::Absent)
}

/// Walks one version's graph from all the flagged objects that go, to the unflagged ones that go.
fn search<'a>(plan: &Plan<'a>, report: &mut Report<'_>, block_of: fn(&Step<'a>) -> Option<Node<'a>>) {
    let (mut flagged, mut unflagged) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    let (mut pending, mut graph) = (VecDeque::new(), None);
    for step in plan.losses().filter(|step| step.was.is_some()) {
        let Some(node) = block_of(step).filter(|node| node.is_resource()) else { continue };
        graph = Some(node.instance.graph);
        if is_flagged(step) {
            flagged.entry(node.vertex()).or_default().push(step);
            pending.push_back(Walk { at: node.vertex(), origin: node.vertex(), is_certain: step.is_certain });
        } else {
            unflagged.entry(node.vertex()).or_default().push(step);
        }
    }
    let Some(graph) = graph.filter(|_| !unflagged.is_empty()) else { return };
    let mut seen = FxHashSet::default();
    while let Some(walk) = pending.pop_front() {
        graph.each_edge(walk.at, &mut |edge| {
            let next = Walk { at: edge.to, is_certain: walk.is_certain && edge.certain, ..walk };
            if !seen.insert((next.at, next.is_certain)) {
                return;
            }
            pending.push_back(next);
            let dependencies = unflagged.get(&next.at).map_or(&[][..], Vec::as_slice);
            let pairs = dependencies.iter().flat_map(|&to| flagged[&walk.origin].iter().map(move |&from| (from, to)));
            let ordered = pairs.take(MAX_PAIRS).filter(|(from, to)| are_ordered(from, to));
            if let Some((from, to)) = ordered.min_by_key(|(from, to)| !(from.is_certain && to.is_certain)) {
                tell(report, from, to, next.is_certain);
            }
        });
    }
}

#[derive(Clone, Copy)]
struct Walk {
    at: Vertex,
    origin: Vertex,
    is_certain: bool,
}

/// Objects in different instances of one module do not wait for each other.
fn are_ordered(dependent: &Step<'_>, dependency: &Step<'_>) -> bool {
    let (own, other) = (dependent.place.module(), dependency.place.module());
    own == other || !own.iter().map(|call| &call.address).eq(other.iter().map(|call| &call.address))
}

fn tell(report: &mut Report<'_>, dependent: &Step<'_>, dependency: &Step<'_>, is_linked: bool) {
    let Some(flagged) = ordered_by(dependent) else { return };
    let is_certain = is_linked && dependent.is_certain && dependency.is_certain && flagged.flag().holds();
    let ((severity, will), first, second) = (failure(is_certain), &dependent.place, &dependency.place);
    let opening = format!("the plan {will} fail with `Cycle`");
    let Some(replaced) = dependency.node.filter(|_| dependency.action == Action::Replace) else {
        let message = format!("{opening}, because `{first}` and the destroyed `{second}` wait for each other");
        let draft = report.graded(severity, own_key(flagged, FLAG), message).about(own_block(flagged).decl.address());
        let why = format!("`{first}` {}, and its old object stays until the new one is there", dependent.verb());
        (draft.help(format!("apply `{FLAG}` by itself first")).related(dependent.location.clone(), why))
            .all_related(dependency.causes())
            .all_related(dependent.causes());
        return;
    };
    let message =
        format!("{opening}, because `{second}` is replaced destroy-first while the old `{first}` depends on it");
    let block = own_block(replaced);
    let title = format!("Set {FLAG} on {replaced} (its old and new objects will coexist)");
    report
        .graded(severity, block.decl.location(), message)
        .about(block.decl.address())
        .help(format!("set `{FLAG}` on `{second}`, or apply the two changes one at a time"))
        .related(dependent.location.clone(), format!("`{first}` {}, and with `{FLAG}` it goes last", dependent.verb()))
        .all_related(dependency.causes())
        .fix(|| Patch::default().switch_on(replaced.decl, FLAG).risky(title).filter(|_| block == replaced));
}
