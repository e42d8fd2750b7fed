//! Where `moved`, `removed` and `import` blocks take the objects in the state.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::diff::alterations;
use super::{Plan, Step};
use crate::eval::{Difference, constant_bool};
use crate::graph::{Graph, Instance, Node};
use crate::model::moves::{Move, endpoint};
use crate::model::{Address, Dialect, InstanceAddress, Key, Kind, Repetition, Segment, Since, Tool};

/// Since when a call gets the move that `count` implies, as a resource does.
const IMPLIED_FOR_CALLS: Since = Since::opentofu(11);

/// The statements of one module.
#[derive(Default)]
struct Statements {
    by_source: FxHashMap<InstanceAddress, Vec<Move>>,
    /// The blocks that a move names, which switches off the one that is implied by `count`.
    named: FxHashSet<Address>,
    /// Whether each is surely only forgotten.
    forgotten: FxHashMap<InstanceAddress, bool>,
    imported: FxHashSet<InstanceAddress>,
}

pub(super) struct Moves<'a> {
    root: Instance<'a>,
    tool: Tool,
    by_module: BTreeMap<&'a std::path::Path, Statements>,
}

impl Statements {
    fn of(instance: Instance<'_>) -> Self {
        let mut statements = Self::default();
        for (_, own) in instance.module.moves() {
            let ends = [&own.from, &own.to].into_iter().filter(|end| end.0.len() == 1);
            statements.named.extend(ends.map(|end| end.0[0].address.clone()));
            statements.by_source.entry(own.from.clone()).or_default().push(own);
        }
        for block in instance.module.blocks() {
            match block.name() {
                "import" => statements.imported.extend(endpoint(block, "to").map(|to| to.without_keys())),
                "removed" => {
                    let written = block.blocks("lifecycle").find_map(|lifecycle| lifecycle.attr("destroy"));
                    // Left unsaid, Terraform destroys and OpenTofu forgets.
                    let dialect = instance.graph.root().module.tool().dialect;
                    let by_default = dialect.map(|dialect| dialect == Dialect::Terraform);
                    let destroys = written.and_then(|destroy| constant_bool(destroy.expr()).ok()).or(by_default);
                    let from = endpoint(block, "from").filter(|_| destroys != Some(true));
                    statements.forgotten.extend(from.map(|from| (from, destroys.is_some())));
                }
                _ => {}
            }
        }
        statements
    }

    /// The most specific move that applies to a place within this module, and the place afterwards.
    fn apply(&self, place: &[Segment]) -> Option<(&Move, InstanceAddress)> {
        let starts = (1..=place.len()).rev().map(|length| InstanceAddress(place[..length].to_vec()));
        let sources = starts.flat_map(|start| [start.clone(), start.with_key(Key::None)]);
        sources.filter_map(|from| self.by_source.get(&from)).find_map(|moves| {
            moves.iter().filter_map(|own| Some((own, own.apply(place)?))).min_by_key(|(own, _)| own.is_whole())
        })
    }
}

impl<'a> Moves<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        let mut by_module = BTreeMap::new();
        for instance in graph.instances() {
            by_module.entry(&*instance.module.dir).or_insert_with(|| Statements::of(instance));
        }
        Self { root: graph.root(), tool: graph.root().module.tool(), by_module }
    }

    /// The statements of each module that encloses a place, from the root down, with their depth.
    fn along(&self, place: &InstanceAddress) -> Vec<(usize, u32, &Statements)> {
        let modules = [self.root].into_iter().chain(place.nodes(self.root).map_while(|node| node.callee()));
        modules.enumerate().map(|(depth, at)| (depth, at.id, &self.by_module[&*at.module.dir])).collect()
    }

    /// Where the object at `start` ends up, if nothing is in its way.
    pub(super) fn destination(&self, start: &InstanceAddress) -> InstanceAddress {
        let (mut place, mut applied) = (start.clone(), FxHashSet::default());
        loop {
            let next = self.along(&place).into_iter().rev().find_map(|(depth, module, statements)| {
                let (own, moved) = statements.apply(&place.0[depth..])?;
                applied.insert((module, std::ptr::from_ref(own))).then(|| [&place.0[..depth], &moved.0].concat())
            });
            match next {
                Some(moved) => place = InstanceAddress(moved),
                None => return self.with_implied_moves(start, place),
            }
        }
    }

    /// Adding or dropping `count` moves a block to or from `[0]`, unless it has a new address too.
    fn with_implied_moves(&self, start: &InstanceAddress, mut place: InstanceAddress) -> InstanceAddress {
        let nodes: Vec<_> = place.nodes(self.root).collect();
        let stayed = place.0.iter_mut().zip(&start.0).take_while(|(own, was)| own.address == was.address);
        for ((segment, _), node) in stayed.zip(nodes) {
            if (node.is_resource() || !self.tool.may_lack(IMPLIED_FOR_CALLS))
                && let Some(key) = self.implied(node, &segment.key)
            {
                segment.key = key;
            }
        }
        place
    }

    fn implied(&self, node: Node<'_>, key: &Key) -> Option<Key> {
        match (key, node.decl.repetition()) {
            _ if self.by_module[&*node.instance.module.dir].named.contains(node.decl.address()) => None,
            (Key::None, Repetition::Count(_)) => Some(Key::Index(0)),
            (Key::Index(0), Repetition::Single) => Some(Key::None),
            _ => None,
        }
    }

    /// Whether the first instance of a call, which has `key` in one version only, stays under some of the tools that
    /// may be in use.
    pub(super) fn may_keep_call(&self, call: &Address, key: &Key, others: &BTreeMap<Key, usize>) -> bool {
        let counterpart = match key {
            Key::None => Key::Index(0),
            Key::Index(0) => Key::None,
            _ => return false,
        };
        call.kind == Kind::Call && others.contains_key(&counterpart) && self.tool.may_have(IMPLIED_FOR_CALLS)
    }

    /// Whether an object that the configuration no longer has is destroyed, rather than only leaving the state.
    /// `was` is its block in the old version.
    pub(super) fn destroys(&self, place: &InstanceAddress, was: Node<'_>) -> Difference {
        let node = place.node(self.root);
        if node.is_some_and(|node| node.decl.lifecycle().forgets()) {
            return Difference::None;
        }
        // OpenTofu keeps `destroy = false` in the state, where it outlasts the block.
        let unstated = match self.tool.dialect {
            _ if node.is_some() || !was.decl.lifecycle().forgets() => Difference::Certain,
            Some(Dialect::OpenTofu) => Difference::None,
            _ => Difference::Possible,
        };
        let block = place.without_keys();
        let statement = self.along(place).into_iter().find_map(|(depth, _, statements)| {
            (depth + 1..=block.0.len())
                .find_map(|end| statements.forgotten.get(&InstanceAddress(block.0[depth..end].to_vec())))
        });
        // Of a module that is not on disk, the statements may or may not name all that it holds.
        let names_a_part = |(depth, _, statements): (usize, u32, &Statements)| {
            block.is_call() && statements.forgotten.keys().any(|from| from.0.starts_with(&block.0[depth..]))
        };
        match statement {
            Some(true) => Difference::None,
            None if !self.along(place).into_iter().any(names_a_part) => unstated,
            _ => Difference::Possible,
        }
    }

    pub(super) fn imports(&self, place: &InstanceAddress) -> bool {
        let is_imported = |(depth, _, statements): (usize, u32, &Statements)| {
            !statements.imported.is_empty()
                && statements.imported.contains(&InstanceAddress(place.0[depth..].to_vec()).without_keys())
        };
        self.along(place).into_iter().any(is_imported)
    }
}

impl<'a> Plan<'a> {
    /// Whether the object that one step destroys would at most be updated, if it moved to where another creates one.
    pub fn would_keep(&self, gone: &Step<'a>, new: &Step<'a>) -> bool {
        alterations(self.facts(new), &gone.before, &new.after).iter().all(|it| it.replace == Difference::None)
    }
}
