//! What only one version has, and how alike two such things are.

use std::mem::discriminant;

use rustc_hash::FxHashSet;

use crate::eval::{Pending, Value, fingerprint};
use crate::graph::{Node, Vertex};
use crate::model::{InstanceAddress, Key, Segment};
use crate::planner::{Action, Step};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Item, spelling};

/// An instance of a resource or of a call.
pub(super) struct End<'f, 'a> {
    pub place: InstanceAddress,
    pub node: Node<'a>,
    /// Its own step, or those of all that is in the call, in order of place.
    pub steps: Vec<&'f Step<'a>>,
    /// The resource's type and provider configuration, or the call's source.
    pub kind: u64,
    /// A digest of each argument, or of each entry of an object, as it is spelt.
    pub arguments: Vec<u64>,
}

impl<'f, 'a> End<'f, 'a> {
    /// For the first `length` segments of the steps' places.
    pub fn new(steps: Vec<&'f Step<'a>>, length: usize) -> Option<Self> {
        let step = *steps.first()?;
        let own = if step.action == Action::Create { step.node } else { step.was }?;
        let node = [own].into_iter().chain(own.instance.callers()).nth(step.place.0.len() - length)?;
        let mut arguments = Vec::new();
        node.decl
            .arguments()
            .filter(|it| node.is_resource() || it.name() != "source")
            .for_each(|it| digest(it, 0, &mut arguments));
        arguments.sort_unstable();
        let source = || node.decl.attr("source").map(|it| spelling(it, it.expr()));
        let kind = match node.callee().filter(|callee| !callee.module.folder.downloaded) {
            _ if node.is_resource() => fingerprint((&node.decl.address().type_name, provider(node))),
            Some(callee) => fingerprint(&callee.module.dir),
            None => fingerprint(source()),
        };
        Some(Self { place: InstanceAddress(step.place.0[..length].to_vec()), node, steps, kind, arguments })
    }

    pub fn is_new(&self) -> bool {
        self.steps[0].action == Action::Create
    }

    pub fn key(&self) -> &Key {
        self.place.last_key()
    }

    /// Of a resource.
    pub fn values(&self) -> u64 {
        if self.is_new() { &self.steps[0].after } else { &self.steps[0].before }.fingerprint()
    }

    /// The places of what is in it, as it knows them.
    pub fn contents(&self) -> impl Iterator<Item = &'f [Segment]> {
        self.steps.iter().map(|step| &step.place.0[self.place.0.len()..])
    }

    /// Whether it comes or goes with a whole instance of a module.
    pub fn is_carried(&self) -> bool {
        self.steps[0].depth + 1 < self.place.0.len()
    }

    /// Whether it gained or lost `count` or `for_each`, or went from one to the other.
    pub fn changes_repetition(&self, new: &Self) -> bool {
        discriminant(self.key()) != discriminant(new.key())
    }

    fn shared(&self, other: &Self) -> usize {
        self.arguments.iter().filter(|it| other.arguments.binary_search(it).is_ok()).count()
    }

    /// Whether at least half of the arguments are spelt the same.
    pub fn resembles(&self, new: &Self) -> bool {
        2 * self.shared(new) >= self.arguments.len().max(new.arguments.len()).max(1)
    }

    /// Whether the arguments that refer to nothing are the same.
    pub fn has_literals_of(&self, other: &Self) -> bool {
        let literals = |end: &Self| {
            let attrs = end.node.decl.arguments().filter_map(Item::attr).filter(|it| it.name() != "source");
            let literals = attrs.filter(|attr| attr.references().next().is_none());
            literals.map(|attr| fingerprint((attr.name(), spelling(attr, attr.expr())))).fold(0, u64::wrapping_add)
        };
        literals(self) == literals(other)
    }

    /// Whether `new` has the same values. In a call, that is told of the objects that both have, and not of what these
    /// read from each other. `renewed` are the blocks that the plan creates or replaces.
    pub fn equals(&self, new: &Self, renewed: &FxHashSet<Vertex>) -> bool {
        if self.node.is_resource() {
            return self.values() == new.values();
        }
        let is_inside = |node: Node<'_>| node.instance.callers().any(|call| call == new.node);
        let reads_only_inside =
            |node: Node<'_>| node.dependencies().into_iter().all(|it| is_inside(it) || !renewed.contains(&it.vertex()));
        let counterpart = |(place, old): (&[Segment], &&'f Step<'a>)| {
            let at = new.steps.binary_search_by(|step| step.place.0[new.place.0.len()..].cmp(place)).ok()?;
            Some((*old, new.steps[at]))
        };
        let mut pairs = self.contents().zip(&self.steps).filter_map(counterpart).peekable();
        pairs.peek().is_some()
            && pairs.all(|(old, new)| {
                may_equal(&old.before, &new.after)
                    && (new.after.pending() == Pending::No || new.node.is_some_and(reads_only_inside))
            })
    }
}

/// Whether two values are equal but for what is known only after apply.
fn may_equal(old: &Value, new: &Value) -> bool {
    match new.pending() {
        Pending::No => old == new,
        _ if new.is_unknown() => true,
        _ => old.extent() == new.extent() && old.elements().zip(new.elements()).all(|(old, new)| may_equal(old, new)),
    }
}

/// The configuration that a resource ends up with: the block that has one, or else its name in the root.
fn provider(node: Node<'_>) -> u64 {
    let (instance, name) = (node.instance, node.decl.provider());
    let outermost = || instance.provider_names(&name).last().map(|(_, name)| name.to_string());
    fingerprint(instance.provider(&name).map(|provider| provider.to_string()).or_else(outermost))
}

fn digest(item: Item<'_>, path: u64, found: &mut Vec<u64>) {
    let path = fingerprint((path, item.effective_name()));
    match item {
        Item::Attr(attr) => digest_value(attr, attr.expr(), path, found),
        Item::Block(block) if block.items().next().is_none() => found.push(path),
        Item::Block(block) => block.items().for_each(|inner| digest(inner, path, found)),
    }
}

fn digest_value(attr: Attr<'_>, value: &Expr, path: u64, found: &mut Vec<u64>) {
    match &value.kind {
        ExprKind::Object(entries) if !entries.is_empty() => {
            entries
                .iter()
                .for_each(|(key, it)| digest_value(attr, it, fingerprint((path, spelling(attr, key))), found));
        }
        _ => found.push(fingerprint((path, spelling(attr, value)))),
    }
}
