//! The files of the new module.

use std::collections::BTreeMap;
use std::path::Path;

use super::Extraction;
use crate::edit::text::{line_ending, spliced};
use crate::edit::{laid_out, with_comments};
use crate::finding::Edit;
use crate::syntax::{Block, Location, Span};

pub(super) struct NewModule<'s> {
    dir: &'s Path,
    line_ending: &'static str,
    files: BTreeMap<String, String>,
}

/// The text that leaves with a block.
pub(super) fn extent(block: Block<'_>) -> Span {
    if block.file.is_json() { block.braces() } else { with_comments(block) }
}

/// The objects of a JSON file down to the bodies of its blocks, which keep their text.
#[derive(Default)]
struct Tree<'a> {
    labels: BTreeMap<&'a str, Tree<'a>>,
    body: String,
}

impl Tree<'_> {
    fn text(&self, indent: &str, ending: &str) -> String {
        let inner = format!("{indent}  ");
        let member =
            |(label, tree): (&&str, &Self)| format!("{ending}{inner}\"{label}\": {}", tree.text(&inner, ending));
        let members: Vec<_> = self.labels.iter().map(member).collect();
        if members.is_empty() { self.body.clone() } else { format!("{{{}{ending}{indent}}}", members.join(",")) }
    }
}

impl<'s> NewModule<'s> {
    /// With the blocks after `edits`. One whose file's name has a meaning goes to a file of that name.
    pub fn new(extraction: &Extraction<'s, '_>, edits: &[Edit]) -> Self {
        let ending = extraction.blocks.first().map_or("\n", |block| line_ending(block.file.text(), 0));
        let mut module = Self { dir: extraction.into, line_ending: ending, files: BTreeMap::new() };
        let (mut trees, mut ordinary) = (BTreeMap::<_, Tree<'_>>::new(), Vec::new());
        for &block in &extraction.blocks {
            let (file, span) = (block.file, extent(block));
            let own = edits
                .iter()
                .filter(|edit| edit.location.path == *file.path() && span.touches(edit.location.span.start));
            let text =
                spliced(&file.text()[span.range()], span.start as usize, own.map(|it| (it.location.span, &*it.text)));
            if file.is_json() {
                let labels =
                    [block.name()].into_iter().chain((0..2).filter_map(|at| block.label(at)).map(|it| it.as_str()));
                labels
                    .fold(trees.entry(file.name()).or_default(), |tree, it| tree.labels.entry(it).or_default())
                    .body = text;
            } else if extraction.scope.takes_new_blocks(file) && file.name().ends_with(".tf") {
                ordinary.push(text + ending);
            } else {
                module.push(file.name().to_owned(), &(text + ending));
            }
        }
        trees.into_iter().for_each(|(name, tree)| module.push(name.to_owned(), &(tree.text("", ending) + ending)));
        ordinary.iter().for_each(|text| module.push(module.shared_name("main"), text));
        module
    }

    /// The name of a file that both tools read.
    fn shared_name(&self, stem: &str) -> String {
        format!("{stem}{}.tf", if self.files.contains_key(&format!("{stem}.tofu")) { "_shared" } else { "" })
    }

    fn push(&mut self, name: String, text: &str) {
        let file = self.files.entry(name).or_default();
        *file += if file.is_empty() { "" } else { self.line_ending };
        *file += text;
    }

    /// Adds new code, if there is any.
    pub fn add(&mut self, stem: &str, code: &str) -> &mut Self {
        if !code.is_empty() {
            self.push(self.shared_name(stem), &laid_out(code, self.line_ending));
        }
        self
    }

    pub fn edits(self) -> impl Iterator<Item = Edit> {
        let location = move |name| Location { path: self.dir.join(name).into(), span: Span::at(0) };
        self.files.into_iter().map(move |(name, text)| Edit { location: location(name), text })
    }
}
