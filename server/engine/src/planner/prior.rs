//! The state that a predicted plan starts from.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::deferral;
use super::explain::{Explainer, Memo};
use super::moves::Moves;
use super::reach::Unreached;
use crate::eval::Difference;
use crate::graph::{Graph, Vertex};
use crate::model::{InstanceAddress, Key};
use crate::syntax::Location;
use crate::values::{Evaluation, Instances, ModuleId, ObjectId};

/// An earlier version, evaluated as if it had been applied, and what has been worked out against it so far.
pub(super) struct PriorState<'a> {
    pub values: Evaluation<'a>,
    pub moves: Moves<'a>,
    /// Its objects, at the addresses to which the new version moves them.
    pub objects: BTreeMap<InstanceAddress, ObjectId>,
    /// The blocks of the new version that are the same in both, and are evaluated only for their readers.
    pub unreached: Unreached,
    /// A resource that is replaced whatever its arguments are.
    pub supposed: Option<Vertex>,
    /// For each trigger on all the instances of a block, the instance that most surely fires it.
    pub firings: RefCell<FxHashMap<(ModuleId, Location), Option<Firing>>>,
    pub awaited: RefCell<deferral::Cache>,
    explained: RefCell<Memo>,
}

type Firing = (Difference, ObjectId);

impl<'a> PriorState<'a> {
    /// `unreached` holds the blocks of the new version, then those of `old`.
    pub fn new(
        old: Evaluation<'a>,
        graph: &'a Graph,
        unreached: (Unreached, Unreached),
        supposed: Option<Vertex>,
    ) -> Self {
        let moves = Moves::new(graph);
        let managed = old
            .objects
            .iter()
            .enumerate()
            .filter(|(_, object)| object.is_managed() && !unreached.1.contains(&object.node.vertex()));
        let mut wishes: Vec<_> =
            managed.map(|(id, object)| (id, &object.place, moves.destination(&object.place))).collect();
        // An object that stays is in the way of one that is moved onto it.
        wishes.sort_by_key(|(_, from, to)| *from != to);
        let mut objects = BTreeMap::new();
        for (id, from, to) in wishes {
            objects.insert(if objects.contains_key(&to) { from.clone() } else { to }, id);
        }
        let (firings, awaited, explained) = Default::default();
        Self { values: old, moves, objects, unreached: unreached.0, supposed, firings, awaited, explained }
    }

    pub fn explain<'e>(&'e self, new: &'e Evaluation<'a>) -> Explainer<'e, 'a> {
        Explainer { old: &self.values, new, explained: &self.explained }
    }

    /// Whether the state has an instance of a block that the new version lacks.
    /// `block` has `Key::None`, which sorts before the keys of its instances.
    pub(super) fn shrinks(&self, block: InstanceAddress, group: &Instances) -> Difference {
        let keys = self.objects.range(&block..).map_while(|(place, _)| {
            let (own, wanted) = (place.0.last()?, block.0.last()?);
            (place.module() == block.module() && own.address == wanted.address).then_some(&own.key)
        });
        let loss = |key: &Key| match group.extent.is_some() || *key == Key::Unknown {
            true => Difference::Possible,
            false => Difference::Certain,
        };
        keys.filter(|key| !group.members.contains_key(key)).map(loss).max().unwrap_or_default()
    }
}
