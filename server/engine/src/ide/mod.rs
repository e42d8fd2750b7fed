//! What an editor asks about one file, answered in byte offsets and plain data.

mod completion;
mod consequence;
mod cursor;
pub(crate) mod effects;
mod entries;
mod hierarchy;
mod hints;
mod hover;
mod links;
mod list;
mod markdown;
mod navigation;
mod paths;
mod refactor;
#[cfg(test)]
mod tests;
mod typing;

use std::path::Path;

pub use completion::{Completion, CompletionKind};
pub use consequence::{Consequence, consequences, diagnostic_text};
pub use hierarchy::{Neighbour, Resource};
pub use hints::{Hint, Lens};
pub use hover::Hover;
pub use markdown::plain_text;

use crate::finding::Finding;
use crate::graph::{Flag, Instance, Node};
use crate::model::{Decl, Kind, Module, Tool};
use crate::syntax::{Block, SourceFile, Span};

/// One file, with its module and every loaded call of that module.
pub struct Analysis<'a> {
    pub(crate) file: &'a SourceFile,
    pub(crate) module: &'a Module,
    pub(crate) instances: Vec<Instance<'a>>,
    /// The same for any module.
    pub(crate) instances_of: InstancesOf<'a>,
    pub(crate) is_always_flagged: Box<dyn Fn(crate::graph::Node<'_>) -> bool + 'a>,
    /// The findings that the file would have with another text.
    pub(crate) check_with: Box<dyn Fn(SourceFile) -> Vec<Finding> + 'a>,
}

type InstancesOf<'a> = Box<dyn Fn(&Path) -> Vec<Instance<'a>> + 'a>;

impl<'a> Analysis<'a> {
    fn tool(&self) -> Tool {
        self.module.tool_under(&Vec::from_iter(self.instances.iter().map(|instance| instance.graph.root().module)))
    }

    fn decl(&self, block: Block<'a>) -> Option<Decl<'a>> {
        self.module.declared_by(block)
    }

    fn resource(&self, block: Block<'a>) -> Option<Decl<'a>> {
        self.decl(block).filter(|decl| decl.kind() == Kind::Resource)
    }

    fn resources_in(&self, span: Span) -> impl Iterator<Item = (Block<'a>, Decl<'a>)> {
        let blocks =
            self.file.blocks().filter(move |block| block.span().start <= span.end && span.start <= block.span().end);
        blocks.filter_map(|block| Some((block, self.resource(block)?)))
    }

    /// The declaration in each call of the module.
    fn nodes(&self, decl: Decl<'a>) -> impl Iterator<Item = Node<'a>> {
        self.instances.iter().map(move |instance| instance.node(decl))
    }

    /// The first call in which the resource most surely has `create_before_destroy`.
    fn telling_node(&self, resource: Decl<'a>) -> Option<Node<'a>> {
        self.nodes(resource).min_by_key(|node| (!node.flag().holds(), node.flag() == Flag::Absent))
    }
}
