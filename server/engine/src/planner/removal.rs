//! The objects in the state that the new version no longer has.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::absence::Absence;
use super::explain::prefixed;
use super::missing::missing;
use super::prior::PriorState;
use super::{Action, Step};
use crate::eval::Difference;
use crate::graph::Node;
use crate::model::InstanceAddress;
use crate::syntax::{Block, Location, SourceFile, Span};
use crate::values::Evaluation;

/// Also gives a note for each block whose objects only leave the state.
pub(super) fn removals<'a>(
    new: &Evaluation<'a>,
    state: &PriorState<'a>,
    notes: &mut BTreeSet<String>,
) -> Vec<Step<'a>> {
    let (old, explain) = (&state.values, state.explain(new));
    let (Some(root), Some(old_root)) = (new.root(), old.root()) else { return Vec::new() };
    let successors: FxHashMap<_, _> =
        new.objects.iter().filter_map(|it| Some((it.outcome.prior?, it.extent))).collect();
    let gaps = Gaps { new, old, by_file: RefCell::default() };
    let removal = |(place, id): (&InstanceAddress, &usize)| {
        let object = &old.objects[*id];
        let destroys = state.moves.destroys(place, object.node);
        if successors.get(id).is_some_and(|extent| *extent == object.extent || extent.is_none()) {
            return None;
        }
        if destroys == Difference::None {
            notes.insert(format!("`{}` is forgotten: it leaves the state, and is not destroyed.", object.node));
            return None;
        }
        let (absence, node) = (new.absence(place), place.node(root));
        let mut deleted = object.node;
        let chains = match absence {
            Absence::Key(depth, node, _) => explain.explain_keys(place, depth, node),
            Absence::Hidden(_, call) => explain.explain_hidden(call),
            Absence::Block(depth) => {
                deleted = place.nodes(old_root).nth(depth).filter(|_| *place == object.place).unwrap_or(object.node);
                prefixed(format!("`{deleted}` was deleted"), gaps.left_by(deleted), Vec::new())
            }
        };
        Some(Step {
            is_certain: object.weigh(absence.certainty(place, &state.moves).min(destroys)) == Difference::Certain,

            node,
            was: Some(object.node),
            depth: absence.depth(),
            missing: missing([(new, None), (old, None)], place, &[]),
            before: object.config.clone(),
            chains,
            ..Step::new(
                place.clone(),
                Action::Destroy,
                node.map_or_else(|| gaps.left_by(deleted), |node| node.decl.location()),
            )
        })
    };
    state.objects.iter().filter_map(removal).collect()
}

/// Finds where deleted blocks were.
struct Gaps<'w, 'a> {
    new: &'w Evaluation<'a>,
    old: &'w Evaluation<'a>,
    /// For the start of each old block, an offset in the new text.
    by_file: RefCell<FxHashMap<std::sync::Arc<std::path::Path>, FxHashMap<u32, usize>>>,
}

impl Gaps<'_, '_> {
    fn left_by(&self, block: Node<'_>) -> Location {
        let was = block.decl.location();
        let file = |values: &Evaluation<'_>| values.root()?.graph.file(&was.path).cloned();
        let Some((old, new)) = file(self.old).zip(file(self.new)) else { return was };
        let mut by_file = self.by_file.borrow_mut();
        let gaps = by_file.entry(was.path.clone()).or_insert_with(|| gaps(&old, &new));
        new.locate(Span::at(gaps.get(&was.span.start).copied().unwrap_or(0)))
    }
}

/// A block's gap is on the line before the next block that is still there.
fn gaps(old: &SourceFile, new: &SourceFile) -> FxHashMap<u32, usize> {
    let name = |block: Block<'_>| (block.name().to_owned(), block.label(0).cloned(), block.label(1).cloned());
    let starts: FxHashMap<_, _> = new.blocks().map(|block| (name(block), block.header().span.start as usize)).collect();
    let before =
        |start: usize| new.text()[..start].strip_suffix('\n').map_or(start, |it| it.trim_end_matches('\r').len());
    let mut gap = before(new.text().len());
    let mut blocks: Vec<_> = old.blocks().collect();
    blocks.reverse();
    let place = |block: Block<'_>| {
        gap = starts.get(&name(block)).map_or(gap, |&start| before(start));
        (block.header().span.start, gap)
    };
    blocks.into_iter().map(place).collect()
}
