//! What is shown without being asked for: inlay hints and code lenses.

use std::collections::BTreeSet;

use super::Analysis;
use super::cursor::Argument;
use crate::graph::Flag;
use crate::model::Decl;
use crate::providers::Forces;
use crate::syntax::{Block, Location, SourceFile, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    pub offset: u32,
    /// Plain text on one line.
    pub label: String,
}

/// The resources that inherit one written `create_before_destroy`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lens {
    pub span: Span,
    pub title: String,
    pub locations: Vec<Location>,
}

impl Hint {
    /// Goes after an argument or a block, or at the end of its first line.
    pub(super) fn after(file: &SourceFile, span: Span, label: &str) -> Self {
        let first_line = file.text()[span.range()].lines().next().unwrap_or_default().trim_end();
        Self { offset: span.start + first_line.len() as u32, label: label.replace(char::is_control, " ") }
    }
}

impl<'a> Analysis<'a> {
    /// A hint on each resource in `span` that inherits `create_before_destroy`.
    pub fn inheritance_hints(&self, span: Span) -> Vec<Hint> {
        let hint = |(block, resource): (Block<'a>, Decl<'a>)| {
            let node = self.telling_node(resource).filter(|node| node.flag() != Flag::Written)?;
            let from = if node.flag().holds() { "from" } else { "likely from" };
            let label = format!("create_before_destroy, {from} {}", node.flag_origin()?.name_from(node.instance));
            Some(Hint::after(self.file, block.span(), &label))
        };
        self.resources_in(span).filter_map(hint).collect()
    }

    /// A hint on each argument in `span` whose change always replaces its resource.
    pub fn forcing_hints(&self, span: Span) -> Vec<Hint> {
        let mut hints = Vec::new();
        for (block, resource) in self.resources_in(span) {
            let Some(facts) = resource.facts().resource else { continue };
            let forces = |path: &str| facts.forces(path) == Forces::Always && !resource.lifecycle().ignores(path);
            let forcing = Argument::all(block).into_iter().filter(|argument| forces(&argument.path()));
            let values = forcing.filter_map(|argument| argument.item.attr());
            hints.extend(values.map(|value| Hint::after(self.file, value.span(), "forces replacement")));
        }
        hints
    }

    pub fn lenses(&self) -> Vec<Lens> {
        let lens = |(block, resource): (Block<'a>, Decl<'a>)| {
            let heirs: Vec<_> = self.nodes(resource).map(|node| node.heirs(false)).collect();
            let locations: BTreeSet<_> =
                heirs.iter().flat_map(|heirs| &heirs.nodes).map(|heir| heir.decl.location()).collect();
            let at_least = if heirs.iter().all(|heirs| heirs.complete) { "" } else { "At least " };
            let title = match locations.len() {
                0 => return None,
                1 => "1 resource inherits create_before_destroy".to_owned(),
                count => format!("{at_least}{count} resources inherit create_before_destroy"),
            };
            Some(Lens { span: block.header().span, title, locations: locations.into_iter().collect() })
        };
        let whole = Span::new(0, self.file.text().len());
        self.resources_in(whole).filter(|(_, resource)| resource.writes_flag()).filter_map(lens).collect()
    }
}
