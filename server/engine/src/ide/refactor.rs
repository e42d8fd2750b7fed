//! Changes that are offered on any resource, whether or not a finding asks for them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use super::cursor::Argument;
use super::paths::ignore_path;
use crate::edit::Patch;
use crate::finding::Fix;
use crate::graph::Node;
use crate::model::Decl;
use crate::model::keys::FLAG;
use crate::rules::create_before_destroy::propagation::{Propagation, own_blocks};
use crate::rules::shared::words::dependencies;
use crate::syntax::Block;

impl<'a> Analysis<'a> {
    /// For the resource at `offset`, if it has `create_before_destroy`: the fixes of the flag that it comes from.
    pub fn propagations(&self, offset: u32) -> Vec<Fix> {
        let origin = self
            .editable_at(offset)
            .and_then(|(_, resource)| self.telling_node(resource).filter(|node| node.flag().holds())?.flag_origin());
        let Some(origin) = origin else { return Vec::new() };
        let calls = (self.instances_of)(&origin.instance.module.dir);
        let heirs =
            calls.iter().filter_map(|call| call.find(origin.decl.address())).flat_map(|node| node.heirs(false).nodes);
        Propagation::new(&*self.is_always_flagged).fixes(&own_blocks(heirs))
    }

    /// For the resource at `offset`. Each changes what the configuration does.
    pub fn refactorings(&self, offset: u32) -> Vec<Fix> {
        let Some((block, resource)) = self.editable_at(offset) else { return Vec::new() };
        let protect = || Patch::default().switch_on(resource, "prevent_destroy").risky("Add prevent_destroy");
        let all = [
            ignore_argument(block, resource, offset),
            (!resource.writes_flag()).then(|| self.add_flag(resource)).flatten(),
            (!resource.lifecycle().prevents_destroy()).then(protect).flatten(),
        ];
        all.into_iter().flatten().collect()
    }

    /// Whether the block at `offset` calls a remote module that is not on disk.
    pub fn lacks_remote_module(&self, offset: u32) -> bool {
        let Some(decl) = self.file.block_at(offset).and_then(|block| self.decl(block)) else { return false };
        let is_remote = self.module.calls().iter().any(|call| call.decl == decl.id && call.folder.is_none());
        is_remote && self.nodes(decl).any(|call| call.callee().is_none())
    }

    fn editable_at(&self, offset: u32) -> Option<(Block<'a>, Decl<'a>)> {
        let block = self.file.block_at(offset).filter(|_| !self.module.folder.downloaded)?;
        Some((block, self.resource(block)?))
    }

    fn add_flag(&self, resource: Decl<'a>) -> Option<Fix> {
        let reached: Vec<_> = self
            .nodes(resource)
            .flat_map(|node| node.heirs(false).nodes)
            .filter(|heir| heir.decl != resource)
            .collect();
        let mut heirs = own_blocks(reached.iter().copied());
        heirs.retain(|heir| Patch::default().switch_on(heir.decl, FLAG).edits().is_some());
        let mut patch = Patch::default();
        for decl in heirs.iter().map(|heir| heir.decl).chain([resource]) {
            patch.switch_on(decl, FLAG);
        }
        let spread = if heirs.is_empty() {
            String::new()
        } else {
            format!(" and propagate it to {}", dependencies(heirs.len()))
        };
        let note = match self.count_shared(&heirs, &reached) {
            0 => String::new(),
            shared => format!(" ({shared} shared with other callers, which get it too)"),
        };
        patch.risky(format!("Add {FLAG}{spread}{note}"))
    }

    /// How many of the blocks also serve a call of their module in which they are not reached.
    fn count_shared(&self, blocks: &[Node<'a>], reached: &[Node<'a>]) -> usize {
        let id = |node: Node<'a>| (std::ptr::from_ref(node.instance.graph), node.vertex());
        let reached: FxHashSet<_> = reached.iter().copied().map(id).collect();
        let mut calls = FxHashMap::default();
        let is_shared = |block: &&Node<'a>| {
            let dir = &block.instance.module.dir;
            let calls = calls.entry(dir.clone()).or_insert_with(|| (self.instances_of)(dir));
            let mut twins = calls.iter().filter_map(|call| call.find(block.decl.address()));
            block.decl.blocks().any(|block| block.file.is_linked())
                || twins.any(|twin| !twin.flag().holds() && !reached.contains(&id(twin)))
        };
        blocks.iter().filter(is_shared).count()
    }
}

/// Where `ignore_changes` cannot name the argument itself, the nearest block around it that it can name is taken.
fn ignore_argument<'a>(block: Block<'a>, resource: Decl<'a>, offset: u32) -> Option<Fix> {
    let innermost = Argument::at(block, offset).filter(|argument| !resource.lifecycle().ignores(&argument.path()));
    let mut outwards = std::iter::successors(innermost, Argument::outer);
    let path = outwards.find_map(|argument| ignore_path(&argument, resource.facts().schema))?;
    Patch::default().ignore(resource, &path).risky(format!("Ignore changes to {path}"))
}
