//! Where `moved`, `removed` and `import` blocks take the objects in the state.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::place::{Key, Place, Segment};
use crate::eval::constant_bool;
use crate::graph::{Graph, Instance};
use crate::model::{Address, Dialect, Kind, Repetition};
use crate::syntax::Block;

struct Move {
    from: Place,
    to: Place,
    /// Neither end names an instance, so every instance moves and keeps its key.
    is_whole: bool,
}

/// The statements of one module.
#[derive(Default)]
struct Statements {
    moves: Vec<Move>,
    /// Positions in `moves` by `from`.
    by_source: FxHashMap<Vec<Segment>, usize>,
    /// The blocks for which a move names an instance, which switches off the move that is implied by `count`.
    keyed: FxHashSet<Address>,
    forgotten: FxHashSet<Place>,
    imported: FxHashSet<Place>,
}

pub(super) struct Moves<'a> {
    root: Instance<'a>,
    by_module: BTreeMap<&'a std::path::Path, Statements>,
}

fn endpoint(block: Block<'_>, name: &str) -> Option<Place> {
    Place::parse(block.attr(name)?.expr()).filter(|place| !place.0.is_empty())
}

impl Statements {
    fn of(instance: Instance<'_>) -> Self {
        let mut statements = Self::default();
        for block in instance.module.blocks() {
            match block.name() {
                "moved" => statements.add_move(block),
                "import" => statements.imported.extend(endpoint(block, "to").map(|to| to.without_keys())),
                "removed" => {
                    let written = block.blocks("lifecycle").find_map(|lifecycle| lifecycle.attr("destroy"));
                    let by_default = instance.module.tool().dialect != Some(Dialect::OpenTofu);
                    if !written.and_then(|destroy| constant_bool(destroy.expr()).ok()).unwrap_or(by_default) {
                        statements.forgotten.extend(endpoint(block, "from"));
                    }
                }
                _ => {}
            }
        }
        statements
    }

    fn add_move(&mut self, block: Block<'_>) {
        let (Some(from), Some(to)) = (endpoint(block, "from"), endpoint(block, "to")) else { return };
        let is_whole = [&from, &to].iter().all(|end| end.0.last().is_some_and(|last| last.key == Key::None));
        self.keyed.extend([&from, &to].iter().filter(|end| end.0.len() == 1).map(|end| end.0[0].address.clone()));
        self.by_source.insert(from.0.clone(), self.moves.len());
        self.moves.push(Move { from, to, is_whole });
    }

    /// The most specific move that applies to a place within this module, and the place afterwards.
    fn apply(&self, place: &[Segment]) -> Option<(usize, Vec<Segment>)> {
        (1..=place.len()).rev().find_map(|length| {
            let (mut from, rest) = (place[..length].to_vec(), &place[length..]);
            let exact = self.by_source.get(&from);
            let key = std::mem::replace(&mut from[length - 1].key, Key::None);
            let number = *exact.or_else(|| self.by_source.get(&from).filter(|&&number| self.moves[number].is_whole))?;
            let Move { from, to, is_whole } = &self.moves[number];
            let mut moved = to.0.clone();
            if *is_whole && let Some(last) = moved.last_mut() {
                last.key = key;
            }
            // A call cannot become a resource, nor a resource a call.
            let is_call = |end: &Place| end.0.last().is_some_and(|last| last.address.kind == Kind::Call);
            (is_call(from) == is_call(to)).then(|| (number, [&moved, rest].concat()))
        })
    }
}

impl<'a> Moves<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        let mut by_module = BTreeMap::new();
        for instance in graph.instances() {
            by_module.entry(&*instance.module.dir).or_insert_with(|| Statements::of(instance));
        }
        Self { root: graph.root(), by_module }
    }

    /// The statements of each module that encloses a place, from the root down, with their depth.
    fn along(&self, place: &Place) -> Vec<(usize, u32, &Statements)> {
        let modules = [self.root].into_iter().chain(place.nodes(self.root).map_while(|node| node.callee()));
        modules.enumerate().map(|(depth, at)| (depth, at.id, &self.by_module[&*at.module.dir])).collect()
    }

    /// Where the object at `place` ends up, if nothing is in its way.
    pub(super) fn destination(&self, place: &Place) -> Place {
        let (mut place, mut applied) = (place.clone(), FxHashSet::default());
        loop {
            let next = self.along(&place).into_iter().rev().find_map(|(depth, module, statements)| {
                let (number, moved) = statements.apply(&place.0[depth..])?;
                applied.insert((module, number)).then(|| [&place.0[..depth], &moved].concat())
            });
            match next {
                Some(moved) => place = Place(moved),
                None => return self.with_implied_move(place),
            }
        }
    }

    /// Adding or dropping `count` moves a resource to or from `[0]`.
    fn with_implied_move(&self, mut place: Place) -> Place {
        let Some(node) = place.node(self.root).filter(|node| node.is_resource()) else { return place };
        let is_explicit = self.by_module[&*node.instance.module.dir].keyed.contains(node.decl.address());
        if let Some(last) = place.0.last_mut().filter(|_| !is_explicit) {
            match (&last.key, node.decl.repetition()) {
                (Key::None, Repetition::Count(_)) => last.key = Key::Index(0),
                (Key::Index(0), Repetition::Single) => last.key = Key::None,
                _ => {}
            }
        }
        place
    }

    /// Whether the object only leaves the state.
    pub(super) fn forgets(&self, place: &Place) -> bool {
        let block = place.without_keys();
        let is_kept =
            place.node(self.root).is_some_and(|node| node.decl.lifecycle().constant("destroy") == Some(false));
        is_kept
            || self.along(place).into_iter().any(|(depth, _, statements)| {
                (depth + 1..=block.0.len())
                    .any(|end| statements.forgotten.contains(&Place(block.0[depth..end].to_vec())))
            })
    }

    pub(super) fn imports(&self, place: &Place) -> bool {
        let imported = &self.by_module[&*self.root.module.dir].imported;
        !imported.is_empty() && imported.contains(&place.without_keys())
    }
}
