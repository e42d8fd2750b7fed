//! Finds, for what a change destroys, the new block or instance that looks like the same thing.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::end::End;
use crate::eval::fingerprint;
use crate::graph::Vertex;
use crate::model::{InstanceAddress, Kind, Segment};
use crate::planner::{Action, Plan, Step};

/// Ends that share a trait are compared each with each, up to this many pairs.
const MAX_PAIRS: usize = 4096;

#[derive(Clone)]
pub(super) struct Rename<'f, 'a> {
    pub from: InstanceAddress,
    pub to: InstanceAddress,
    pub gone: &'f Step<'a>,
    /// The old block is no longer declared, and the new one was not declared before.
    pub is_whole: bool,
    /// Both ends have the same values.
    pub is_equal: bool,
    /// It may as well be one of a kind that gives way to another.
    pub is_guess: bool,
}

#[derive(Default)]
pub(super) struct Pairs<'f, 'a> {
    pub renames: Vec<Rename<'f, 'a>>,
    /// Each way to pair those that are equal to more than one other.
    pub twins: Vec<Rename<'f, 'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// All that can tell the two apart is alike, so that any ends left over are twins.
    Last,
    Strong,
    Weak,
}

struct Pairing<'f, 'a> {
    plan: &'f Plan<'a>,
    /// The blocks that the plan creates or replaces.
    renewed: FxHashSet<Vertex>,
    ends: Vec<End<'f, 'a>>,
    taken: FxHashSet<Vec<Segment>>,
    found: Pairs<'f, 'a>,
}

impl<'f, 'a> Pairing<'f, 'a> {
    /// Whether it is paired, or lies in a call that is.
    fn is_taken(&self, place: &InstanceAddress) -> bool {
        (1..=place.0.len()).any(|length| self.taken.contains(&place.0[..length]))
    }

    /// Pairs an old end with a new one that shares a trait and `fits`, where neither has another such.
    fn pass(
        &mut self,
        evidence: Evidence,
        trait_of: fn(&End<'f, 'a>) -> u64,
        fits: fn(&Self, &End<'f, 'a>, &End<'f, 'a>) -> bool,
    ) {
        let mut buckets = BTreeMap::<_, [Vec<usize>; 2]>::new();
        for (at, end) in self.ends.iter().enumerate().filter(|(_, end)| !self.is_taken(&end.place)) {
            buckets.entry((end.kind, trait_of(end))).or_default()[usize::from(end.is_new())].push(at);
        }
        for [old, new] in buckets.into_values().filter(|[old, new]| old.len() * new.len() <= MAX_PAIRS) {
            let pairs = old.iter().flat_map(|&old| new.iter().map(move |&new| (old, new)));
            let pairs =
                pairs.map(|(old, new)| (&self.ends[old], &self.ends[new])).filter(|(from, to)| fits(self, from, to));
            let renames: Vec<_> = pairs.filter_map(|(from, to)| self.rename(from, to, evidence)).collect();
            for rename in &renames {
                if renames.iter().filter(|other| other.from == rename.from || other.to == rename.to).nth(1).is_some() {
                    self.found.twins.extend((evidence == Evidence::Last).then(|| rename.clone()));
                } else if !self.is_taken(&rename.from) && !self.is_taken(&rename.to) {
                    self.taken.extend([rename.from.0.clone(), rename.to.0.clone()]);
                    self.found.renames.push(rename.clone());
                }
            }
        }
    }

    fn rename(&self, from: &End<'f, 'a>, to: &End<'f, 'a>, evidence: Evidence) -> Option<Rename<'f, 'a>> {
        // Two instances of a module have much in common without being the same.
        let is_same_module = from.node.instance.module.dir == to.node.instance.module.dir;
        if from.place == to.place || (from.is_carried() && to.is_carried() && is_same_module) {
            return None;
        }
        let is_deleted = from.place.node(self.plan.root).is_none();
        let earlier = to.place.node(from.node.instance.graph.root());
        let is_same_block = from.place.without_keys() == to.place.without_keys();
        // A block that stayed while a move took its object away is at fault in another way.
        ((is_deleted && earlier != Some(from.node)) || earlier.is_none() || is_same_block).then_some(())?;
        let (is_whole, is_equal) = (is_deleted && earlier.is_none(), from.equals(to, &self.renewed));
        let is_small_edit =
            || to.node.is_resource() && from.resembles(to) && self.plan.would_keep(from.steps[0], to.steps[0]);
        let is_likely = evidence != Evidence::Weak || is_equal || is_small_edit();
        let is_guess = !is_likely || !(is_whole || (is_same_block && from.changes_repetition(to)));
        Some(Rename {
            from: from.place.clone(),
            to: to.place.clone(),
            gone: from.steps[0],
            is_whole,
            is_equal,
            is_guess,
        })
    }

    fn pair_calls(&mut self, steps: &[&'f Step<'a>]) {
        let mut calls = BTreeMap::<_, Vec<_>>::new();
        for &step in steps {
            for last in (step.depth..step.place.0.len()).filter(|&at| step.place.0[at].address.kind == Kind::Call) {
                calls.entry((&step.place.0[..=last], step.action)).or_default().push(step);
            }
        }
        self.ends = calls.into_iter().filter_map(|((call, _), steps)| End::new(steps, call.len())).collect();
        self.pass(Evidence::Strong, |end| fingerprint((end.place.module(), end.key(), &end.arguments)), |_, _, _| true);
        self.pass(
            Evidence::Last,
            |end| fingerprint(Vec::from_iter(end.contents())),
            |this, from, to| {
                let is_same_block = from.place.without_keys() == to.place.without_keys();
                (is_same_block || from.place.module() != to.place.module() || from.has_literals_of(to))
                    && from.equals(to, &this.renewed)
            },
        );
        self.pass(
            Evidence::Strong,
            |end| fingerprint(end.place.without_keys()),
            |_, from, to| from.changes_repetition(to),
        );
        self.pass(
            Evidence::Strong,
            |end| fingerprint((end.node.decl.address(), end.key(), &end.arguments)),
            |_, _, _| true,
        );
        self.pass(Evidence::Weak, |end| fingerprint((end.place.module(), end.key())), |_, from, to| from.resembles(to));
    }

    fn pair_resources(&mut self, steps: &[&'f Step<'a>]) {
        let ends = steps.iter().filter_map(|&step| End::new(vec![step], step.place.0.len()));
        self.ends = ends.filter(|end| end.node.is_resource()).collect();
        let any = |_: &Self, _: &End<'f, 'a>, _: &End<'f, 'a>| true;
        self.pass(Evidence::Strong, |end| fingerprint((end.place.module(), end.key(), end.values())), any);
        self.pass(Evidence::Strong, |end| fingerprint((end.key(), end.values())), any);
        self.pass(Evidence::Strong, |end| fingerprint((end.place.module(), end.values())), any);
        self.pass(Evidence::Last, End::values, any);
        self.pass(Evidence::Strong, |end| fingerprint((end.place.module(), end.key(), &end.arguments)), any);
        self.pass(Evidence::Weak, |end| fingerprint((end.node.decl.address(), end.key())), any);
        self.pass(Evidence::Weak, |end| fingerprint((end.place.module(), end.key())), |_, from, to| from.resembles(to));
    }
}

pub(super) fn pairs<'f, 'a>(plan: &'f Plan<'a>) -> Pairs<'f, 'a> {
    let steps: Vec<_> = plan.steps.iter().filter(|it| matches!(it.action, Action::Create | Action::Destroy)).collect();
    if steps.iter().all(|step| step.was.is_none()) || steps.iter().all(|step| step.was.is_some()) {
        return Pairs::default();
    }
    let renewed = plan.steps.iter().filter(|step| matches!(step.action, Action::Create | Action::Replace));
    let renewed = renewed.filter_map(|step| Some(step.node?.vertex())).collect();
    let mut pairing = Pairing { plan, renewed, ends: Vec::new(), taken: FxHashSet::default(), found: Pairs::default() };
    pairing.pair_calls(&steps);
    pairing.pair_resources(&steps);
    let mut twins = std::mem::take(&mut pairing.found.twins);
    twins.retain(|it| !pairing.is_taken(&it.from) && !pairing.is_taken(&it.to));
    Pairs { twins, ..pairing.found }
}
