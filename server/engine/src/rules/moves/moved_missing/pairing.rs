//! Finds, for what a change destroys, the new block or instance that looks like the same thing.

use std::collections::BTreeMap;
use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::fingerprint;
use crate::graph::Node;
use crate::model::{InstanceAddress, Key, Kind};
use crate::planner::{Action, Plan, Step};
use crate::syntax::{Item, spelling};

pub(crate) struct Rename<'f, 'a> {
    pub from: InstanceAddress,
    pub to: InstanceAddress,
    pub gone: &'f Step<'a>,
    /// The old block is no longer declared, and the new one was not declared before.
    pub is_whole: bool,
    /// Its arguments changed too, or it may as well be one of a kind that gives way to another.
    pub is_guess: bool,
}

/// An instance of a resource or of a call that only one version has.
struct End<'f, 'a> {
    place: InstanceAddress,
    node: Node<'a>,
    step: &'f Step<'a>,
    /// The resource's type, or the call's source.
    kind: u64,
    /// A digest of each argument as it is spelt.
    arguments: Vec<u64>,
}

impl<'f, 'a> End<'f, 'a> {
    fn new(step: &'f Step<'a>, length: usize) -> Option<Self> {
        let own = if step.action == Action::Create { step.node } else { step.was }?;
        let node = [own].into_iter().chain(own.instance.callers()).nth(step.place.0.len() - length)?;
        let source = node.decl.attr("source").filter(|_| !node.is_resource()).map(|it| spelling(it, it.expr()));
        let mut arguments: Vec<_> =
            node.decl.arguments().filter(|it| source.is_none() || it.name() != "source").map(digest).collect();
        arguments.sort_unstable();
        let kind = fingerprint((&node.decl.address().type_name, source));
        Some(Self { place: InstanceAddress(step.place.0[..length].to_vec()), node, step, kind, arguments })
    }

    fn is_new(&self) -> bool {
        self.step.action == Action::Create
    }

    fn key(&self) -> Option<&Key> {
        self.place.0.last().map(|last| &last.key)
    }

    fn values(&self) -> u64 {
        if self.is_new() { &self.step.after } else { &self.step.before }.fingerprint()
    }

    /// Whether it comes or goes with a whole instance of a module.
    fn is_carried(&self) -> bool {
        self.step.depth + 1 < self.place.0.len()
    }

    fn resembles(&self, other: &Self) -> bool {
        let shared = self.arguments.iter().filter(|it| other.arguments.binary_search(it).is_ok()).count();
        2 * shared > self.arguments.len().max(other.arguments.len())
    }
}

/// Whether it gained or lost `count` or `for_each`, or went from one to the other.
fn changes_repetition(from: &End<'_, '_>, to: &End<'_, '_>) -> bool {
    from.key().map(discriminant) != to.key().map(discriminant)
}

fn digest(item: Item<'_>) -> u64 {
    match item {
        Item::Attr(attr) => fingerprint((attr.name(), spelling(attr, attr.expr()))),
        Item::Block(block) => {
            fingerprint((item.effective_name(), block.items().map(digest).fold(0, u64::wrapping_add)))
        }
    }
}

struct Pairing<'f, 'a> {
    plan: &'f Plan<'a>,
    ends: Vec<Option<End<'f, 'a>>>,
    found: Vec<Rename<'f, 'a>>,
}

impl<'f, 'a> Pairing<'f, 'a> {
    /// Pairs an old end with a new one where they alone have a trait, and `fits` agrees.
    fn pass(
        &mut self,
        is_guess: bool,
        trait_of: fn(&End<'f, 'a>) -> u64,
        fits: fn(&End<'f, 'a>, &End<'f, 'a>) -> bool,
    ) {
        let mut buckets = FxHashMap::<_, [Vec<usize>; 2]>::default();
        for (at, end) in self.ends.iter().enumerate().filter_map(|(at, end)| Some((at, end.as_ref()?))) {
            buckets.entry((end.kind, trait_of(end))).or_default()[usize::from(end.is_new())].push(at);
        }
        for [old, new] in buckets.into_values() {
            let (&[old], &[new]) = (&old[..], &new[..]) else { continue };
            let (Some(from), Some(to)) = (&self.ends[old], &self.ends[new]) else { continue };
            // Two instances of a module have much in common without being the same.
            if !fits(from, to) || from.place == to.place || (from.is_carried() && to.is_carried()) {
                continue;
            }
            let is_deleted = from.place.node(self.plan.root).is_none();
            let earlier = to.place.node(from.node.instance.graph.root());
            let is_added = earlier.is_none();
            let is_same_block = from.place.without_keys() == to.place.without_keys();
            // A block that stayed while a move took its object away is at fault in another way.
            if (is_deleted && earlier != Some(from.node)) || is_added || is_same_block {
                let is_whole = is_deleted && is_added;
                let is_guess = is_guess || !(is_whole || (is_same_block && changes_repetition(from, to)));
                self.found.push(Rename {
                    from: from.place.clone(),
                    to: to.place.clone(),
                    gone: from.step,
                    is_whole,
                    is_guess,
                });
                (self.ends[old], self.ends[new]) = (None, None);
            }
        }
    }
}

pub(crate) fn renames<'f, 'a>(plan: &'f Plan<'a>) -> Vec<Rename<'f, 'a>> {
    let steps: Vec<_> = plan.steps.iter().filter(|it| matches!(it.action, Action::Create | Action::Destroy)).collect();
    if steps.iter().all(|step| step.was.is_none()) || steps.iter().all(|step| step.was.is_some()) {
        return Vec::new();
    }
    let in_calls = steps.iter().filter(|step| step.place.0[step.depth].address.kind == Kind::Call);
    let calls: BTreeMap<_, _> = in_calls.map(|&step| (&step.place.0[..=step.depth], step)).collect();
    let ends = calls.into_iter().map(|(call, step)| End::new(step, call.len())).collect();
    let mut pairing = Pairing { plan, ends, found: Vec::new() };
    pairing.pass(false, |end| fingerprint((end.place.module(), end.key(), &end.arguments)), |_, _| true);
    pairing.pass(false, |end| fingerprint((end.place.module(), end.node.decl.address())), changes_repetition);
    pairing.pass(true, |end| fingerprint((end.place.module(), end.key())), End::resembles);

    let moved: FxHashSet<_> = pairing.found.iter().flat_map(|it| [it.from.0.clone(), it.to.0.clone()]).collect();
    let rest = steps.into_iter().filter(|step| !moved.contains(&step.place.0[..=step.depth]));
    pairing.ends = rest.map(|step| End::new(step, step.place.0.len()).filter(|end| end.node.is_resource())).collect();
    pairing.pass(false, |end| fingerprint((end.place.module(), end.key(), end.values())), |_, _| true);
    pairing.pass(false, |end| fingerprint((end.key(), end.values())), |_, _| true);
    pairing.pass(false, |end| fingerprint((end.place.module(), end.values())), |_, _| true);
    pairing.pass(false, End::values, |_, _| true);
    pairing.pass(false, |end| fingerprint((end.place.module(), end.key(), &end.arguments)), |_, _| true);
    pairing.pass(true, |end| fingerprint((end.node.decl.address(), end.key())), |_, _| true);
    pairing.pass(true, |end| fingerprint((end.place.module(), end.key())), End::resembles);
    pairing.found
}
