//! `moved` statements: what they say, and how they get in each other's way.

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::{InstanceAddress, Key, Kind, Module, Segment};
use crate::syntax::{Block, SourceFile};

/// Both ends are relative to the module that holds the statement.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Move {
    pub from: InstanceAddress,
    pub to: InstanceAddress,
}

/// Why a plan refuses a statement, with the position of another that takes part.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Conflict {
    SameSource(usize),
    SameTarget(usize),
    Cycle(usize),
}

/// The address in `from` or `to` of a `moved`, `removed` or `import` block.
pub(crate) fn endpoint(block: Block<'_>, name: &str) -> Option<InstanceAddress> {
    InstanceAddress::parse(block.attr(name)?.expr()).filter(|address| !address.0.is_empty())
}

impl InstanceAddress {
    pub(crate) fn is_call(&self) -> bool {
        self.0.last().is_some_and(|last| last.address.kind == Kind::Call)
    }

    pub(crate) fn last_key(&self) -> &Key {
        self.0.last().map_or(&Key::None, |last| &last.key)
    }

    /// Another instance of the same block.
    pub(crate) fn with_key(&self, key: Key) -> Self {
        let mut address = self.clone();
        address.0.last_mut().into_iter().zip([key]).for_each(|(last, key)| last.key = key);
        address
    }

    pub(crate) fn has_unknown_key(&self) -> bool {
        self.0.iter().any(|segment| segment.key == Key::Unknown)
    }
}

impl Module {
    /// Whether only one of the tools reads a file: it is a `.tofu` file beside a `.tf` file, or that `.tf` file.
    pub fn has_twin(&self, file: &SourceFile) -> bool {
        let twins = ["tf", "tofu"].map(|extension| file.path().with_extension(extension));
        twins.iter().all(|twin| self.folder.files.iter().any(|other| **other.path() == **twin))
    }

    /// Its well-formed `moved` blocks.
    pub fn moves(&self) -> impl Iterator<Item = (Block<'_>, Move)> {
        self.blocks().filter(|block| block.name() == "moved").filter_map(|block| {
            let (from, to) = (endpoint(block, "from")?, endpoint(block, "to")?);
            let is_valid = from.is_call() == to.is_call() && !from.has_unknown_key() && !to.has_unknown_key();
            is_valid.then_some((block, Move { from, to }))
        })
    }
}

impl Move {
    /// Neither end names an instance, so every instance moves and keeps its key.
    pub fn is_whole(&self) -> bool {
        *self.from.last_key() == Key::None && *self.to.last_key() == Key::None
    }

    /// Where it takes the object at `address`, if it applies to that.
    pub fn apply(&self, address: &[Segment]) -> Option<InstanceAddress> {
        let (start, rest) = address.split_at_checked(self.from.0.len())?;
        let start = InstanceAddress(start.to_vec());
        let to = match self.is_whole() {
            true => (start.with_key(Key::None) == self.from).then(|| self.to.with_key(start.last_key().clone()))?,
            false => (start == self.from).then(|| self.to.clone())?,
        };
        Some(InstanceAddress([&to.0, rest].concat()))
    }

    /// The same statement as a caller sees it, to which `calls` lead.
    pub fn inside(&self, calls: &[Segment]) -> Self {
        let [from, to] = [&self.from, &self.to].map(|end| InstanceAddress([calls, &end.0].concat()));
        Self { from, to }
    }
}

/// The statements that clash with others, by position.
pub(crate) fn conflicts(moves: &[Move]) -> Vec<(usize, Conflict)> {
    let [mut sources, mut targets] = [(); 2].map(|()| FxHashMap::<_, Vec<usize>>::default());
    for (at, own) in moves.iter().enumerate() {
        sources.entry((own.from.clone(), own.is_whole())).or_default().push(at);
        targets.entry((own.to.clone(), own.is_whole())).or_default().push(at);
    }
    let (mut found, mut order) = (Vec::new(), Vec::new());
    for (at, own) in moves.iter().enumerate() {
        let [from, to] = [&own.from, &own.to].map(|end| (end.clone(), own.is_whole()));
        let other = |sharing: &[usize]| sharing.iter().copied().find(|&other| moves[other] != *own);
        found.extend(other(&sources[&from]).map(|other| (at, Conflict::SameSource(other))));
        found.extend(other(&targets[&to]).map(|other| (at, Conflict::SameTarget(other))));
        // It runs after a move to its source, or to what holds either end, and before a move of what holds them.
        order.extend(targets.get(&from).into_iter().flatten().map(|&earlier| (earlier, at)));
        for holder in holders(&own.from, own.is_whole()).chain(holders(&own.to, own.is_whole())) {
            order.extend(targets.get(&holder).into_iter().flatten().map(|&earlier| (earlier, at)));
            order.extend(sources.get(&holder).into_iter().flatten().map(|&later| (at, later)));
        }
    }
    for cycle in petgraph::algo::kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(order)) {
        let neighbours = cycle.iter().zip(cycle.iter().cycle().skip(1)).filter(|(own, next)| own != next);
        found.extend(neighbours.map(|(own, next)| (own.index(), Conflict::Cycle(next.index()))));
    }
    found
}

/// The instances of calls and the whole blocks that an end lies in, each with whether it is a whole block.
fn holders(end: &InstanceAddress, is_whole: bool) -> impl Iterator<Item = (InstanceAddress, bool)> {
    let calls = (1..end.0.len()).map(|length| InstanceAddress(end.0[..length].to_vec()));
    let own_block = (!is_whole).then(|| (end.with_key(Key::None), true));
    calls.flat_map(|call| [(call.with_key(Key::None), true), (call, false)]).chain(own_block)
}
