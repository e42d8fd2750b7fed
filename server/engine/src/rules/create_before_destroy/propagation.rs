//! Writes `create_before_destroy` on the dependencies that inherit it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::Patch;
use crate::finding::{Edit, Fix};
use crate::graph::Node;
use crate::model::keys::FLAG;
use crate::model::{DeclId, Module};
use crate::rules::shared::words::dependencies;

/// Why writing the flag on a resource is more than saying what already holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Risk {
    /// Some call of its module does not inherit the flag, or other modules may share its file.
    OtherCallers,
    WrittenFalse,
}

struct Written {
    edits: Vec<Edit>,
    risk: Option<Risk>,
}

type BlockId = (*const Module, DeclId);

fn block_id(node: Node<'_>) -> BlockId {
    (node.instance.module, node.decl.id)
}

/// Remembers the edit for each block, since many flags share their dependencies.
pub(crate) struct Propagation<'a> {
    is_always_flagged: &'a dyn Fn(Node<'_>) -> bool,
    written: FxHashMap<BlockId, Option<Written>>,
}

/// One node for each block, of those in modules that are the user's to edit.
pub(crate) fn own_blocks<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Node<'a>> {
    let mut seen = FxHashSet::default();
    nodes.into_iter().filter(|&node| !node.instance.module.folder.downloaded && seen.insert(block_id(node))).collect()
}

impl<'a> Propagation<'a> {
    pub fn new(is_always_flagged: &'a dyn Fn(Node<'_>) -> bool) -> Self {
        Self { is_always_flagged, written: FxHashMap::default() }
    }

    fn write(&self, node: Node<'a>) -> Option<Written> {
        let edits = Patch::default().switch_on(node.decl, FLAG).edits()?;
        let everywhere = (self.is_always_flagged)(node);
        let risk = match node.decl.lifecycle().attr(FLAG) {
            Some(_) => Some(Risk::WrittenFalse),
            None => {
                (!everywhere || node.decl.blocks().any(|block| block.file.is_linked())).then_some(Risk::OtherCallers)
            }
        };
        Some(Written { edits, risk })
    }

    /// The fix for all of `heirs`, as [`own_blocks`] gives them. If that is unsafe, a second one covers the safe part.
    pub fn fixes(&mut self, heirs: &[Node<'a>]) -> Vec<Fix> {
        for &node in heirs {
            if !self.written.contains_key(&block_id(node)) {
                let written = self.write(node);
                self.written.insert(block_id(node), written);
            }
        }
        let all: Vec<_> = heirs.iter().filter_map(|&node| self.written[&block_id(node)].as_ref()).collect();
        let safe: Vec<_> = all.iter().copied().filter(|written| written.risk.is_none()).collect();
        let count = |risk| all.iter().filter(|written| written.risk == Some(risk)).count();
        let risks = [
            (count(Risk::OtherCallers), "shared with other callers, which get it too"),
            (count(Risk::WrittenFalse), "changed from false to true"),
        ];
        let risks: Vec<_> =
            risks.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
        if risks.is_empty() {
            return Vec::from_iter(fix(&all, true, ""));
        }
        let whole = fix(&all, false, &format!(" (unsafe: {})", risks.join("; ")));
        whole.into_iter().chain(fix(&safe, true, " (only where nothing else changes)")).collect()
    }
}

fn fix(blocks: &[&Written], safe: bool, note: &str) -> Option<Fix> {
    let mut edits: Vec<_> = blocks.iter().flat_map(|written| written.edits.iter().cloned()).collect();
    edits.sort_by(|a, b| a.location.cmp(&b.location));
    let title = format!("Propagate {FLAG} to {}{note}", dependencies(blocks.len()));
    (!edits.is_empty()).then_some(Fix { title, safe, edits, declares: Vec::new() })
}
