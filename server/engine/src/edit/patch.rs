//! Collects the changes of one fix and turns them into edits.

use super::align::aligned;
use super::body::Body;
use super::cut::Cut;
use super::text::{indented, line_ending, line_start, next_line, spliced};
use crate::finding::{Edit, Fix};
use crate::model::{Address, Module};
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Block, Item, Location, SourceFile, Span};

/// New code is given with `\n` and with one tab for each level; the patch adapts it to the file.
///
/// A change that cannot be made correctly, as in most of a JSON file, spoils the patch, and no fix is offered.
#[derive(Default)]
pub(crate) struct Patch<'a> {
    changes: Vec<Change<'a>>,
    pub(super) bodies: Vec<Body<'a>>,
    pub(super) cuts: Vec<Cut<'a>>,
    /// The whole text of each new file.
    created: Vec<Edit>,
    pub(super) declares: Vec<Address>,
    pub(super) spoilt: bool,
}

struct Change<'a> {
    file: &'a SourceFile,
    span: Span,
    text: String,
    /// It may move the column of an `=` or a comment nearby.
    realign: bool,
}

impl<'a> Patch<'a> {
    pub(super) fn push(&mut self, file: &'a SourceFile, span: Span, text: &str, realign: bool) {
        self.spoilt |= !file.is_exact();
        let text = if text.contains('\n') {
            text.replace('\n', line_ending(file.text(), span.start as usize))
        } else {
            text.to_owned()
        };
        self.changes.push(Change { file, span, text, realign });
    }

    /// Replaces native text with code that needs no indenting.
    pub fn replace(&mut self, file: &'a SourceFile, span: Span, text: &str) -> &mut Self {
        self.spoilt |= file.is_json();
        self.push(file, span, text, true);
        self
    }

    /// Replaces a part of an argument's value. In JSON that is the content of a string.
    pub fn replace_part(&mut self, attr: Attr<'a>, part: &Expr, code: &str) -> &mut Self {
        let text = if attr.file.is_json() { serde_json::Value::from(code).to_string() } else { code.to_owned() };
        self.push(attr.file, attr.locate(part).span, &text, !attr.file.is_json());
        self
    }

    /// Replaces a piece of an expression. In JSON that lies within a string.
    pub fn replace_code(&mut self, file: &'a SourceFile, span: Span, code: &str) -> &mut Self {
        let quoted = file.is_json().then(|| serde_json::Value::from(code).to_string());
        self.push(file, span, quoted.as_ref().map_or(code, |text| &text[1..text.len() - 1]), !file.is_json());
        self
    }

    /// Replaces a native top-level block, or `span` around it, by others.
    pub fn replace_block(&mut self, block: Block<'a>, span: Span, code: &str) -> &mut Self {
        self.replace(block.file, span, &aligned(&indented(code, "", super::body::indent_unit(block))))
    }

    /// Changes the last label of a block.
    pub fn relabel(&mut self, block: Block<'a>, name: &str) -> &mut Self {
        self.push(block.file, super::code::last_label(block), name, false);
        self
    }

    /// Changes the name of an argument or a block.
    pub fn rename(&mut self, item: Item<'a>, name: &str) -> &mut Self {
        let text = if item.file().is_json() { format!("\"{name}\"") } else { name.to_owned() };
        self.spoilt |= item.file().is_json() && !item.file().text()[item.key().span.range()].starts_with('"');
        self.push(item.file(), item.key().span, &text, !item.file().is_json());
        self
    }

    /// Puts a top-level block in front of `anchor` and of the comments directly above that.
    pub fn add_before(&mut self, anchor: Block<'a>, declared: Option<Address>, code: &str) -> &mut Self {
        let text = anchor.file.text();
        let mut at = line_start(text, anchor.span().start as usize);
        self.spoilt |= !text[at..anchor.span().start as usize].trim().is_empty();
        while let Some(above) = text[..at].strip_suffix('\n').map(|before| line_start(text, before.len())) {
            let line = text[above..at].trim();
            if !(line.starts_with('#') || line.starts_with("//")) || line.contains("*/") {
                break;
            }
            at = above;
        }
        self.add_top_level(anchor, at, declared, &format!("{code}\n\n"))
    }

    /// Puts a top-level block after `anchor`.
    pub fn add_after(&mut self, anchor: Block<'a>, declared: Option<Address>, code: &str) -> &mut Self {
        let (text, end) = (anchor.file.text(), anchor.span().end as usize);
        let at = next_line(text, end);
        self.spoilt |= !anchor.is_closed() || text[end..at].contains("/*");
        let code = if text[..at].ends_with('\n') { format!("\n{code}\n") } else { format!("\n\n{code}") };
        self.add_top_level(anchor, at, declared, &code)
    }

    /// Puts top-level blocks at the end of `STEM.tf`, which is created if need be. If not both tools read that file, or
    /// other modules do too, the name gets a number.
    pub fn append(&mut self, module: &'a Module, stem: &str, code: &str) -> &mut Self {
        let (code, files) = (laid_out(code, "\n"), &module.folder.files);
        let named = |name: &str| files.iter().find(|file| file.name() == name);
        let is_fit = |stem: &String| {
            named(&format!("{stem}.tofu")).is_none() && !named(&format!("{stem}.tf")).is_some_and(SourceFile::is_linked)
        };
        let mut stems = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        let name = stems.find(is_fit).unwrap_or_default() + ".tf";
        if let Some(file) = named(&name) {
            let gap = if file.text().trim().is_empty() {
                ""
            } else if file.text().ends_with('\n') {
                "\n"
            } else {
                "\n\n"
            };
            self.push(file, Span::at(file.text().len()), &[gap, &code].concat(), false);
        } else {
            let ending = module.files.first().map_or("\n", |file| line_ending(file.text(), 0));
            let location = Location { path: module.dir.join(name).into(), span: Span::at(0) };
            self.created.push(Edit { location, text: code.replace('\n', ending) });
        }
        self
    }

    fn add_top_level(&mut self, anchor: Block<'a>, at: usize, declared: Option<Address>, code: &str) -> &mut Self {
        // The new block nearly always names its anchor.
        self.spoilt |= anchor.file.is_json() || Address::of_block(anchor).is_some_and(|address| !address.is_valid());
        self.declares.extend(declared);
        let code = aligned(&indented(code, "", super::body::indent_unit(anchor)));
        self.push(anchor.file, Span::at(at), &code, false);
        self
    }

    /// A fix after which the configuration plans as before, and the only right one.
    pub fn safe(&mut self, title: impl Into<String>) -> Option<Fix> {
        self.fix(true, title)
    }

    /// A fix that changes the plan or guesses. Its title says so.
    pub fn risky(&mut self, title: impl Into<String>) -> Option<Fix> {
        self.fix(false, title)
    }

    pub fn fix(&mut self, safe: bool, title: impl Into<String>) -> Option<Fix> {
        let edits = self.edits().filter(|edits| !edits.is_empty())?;
        Some(Fix { title: title.into(), safe, edits, declares: std::mem::take(&mut self.declares) })
    }

    pub fn edits(&mut self) -> Option<Vec<Edit>> {
        for body in std::mem::take(&mut self.bodies) {
            body.write(self);
        }
        self.write_cuts();
        let mut changes = std::mem::take(&mut self.changes);
        changes.sort_by_key(|change| (change.file.path().as_os_str(), change.span));
        let same_file = |a: &Change<'_>, b: &Change<'_>| std::ptr::eq(a.file.text(), b.file.text());
        changes.dedup_by(|a, b| same_file(a, b) && a.span.start < a.span.end && (a.span, &a.text) == (b.span, &b.text));
        if self.spoilt
            || changes.windows(2).any(|pair| same_file(&pair[0], &pair[1]) && pair[0].span.end > pair[1].span.start)
        {
            return None;
        }
        let same_block =
            |a: &Change<'_>, b: &Change<'_>| same_file(a, b) && a.block().is_some() && a.block() == b.block();
        let mut edits: Vec<_> = changes.chunk_by(same_block).flat_map(edits_in_block).collect();
        edits.append(&mut self.created);
        edits.sort_by(|a, b| a.location.cmp(&b.location));
        Some(edits)
    }
}

/// New top-level code as the text of a new file.
pub(crate) fn laid_out(code: &str, line_ending: &str) -> String {
    (aligned(&indented(code, "", "  ")) + "\n").replace('\n', line_ending)
}

impl Change<'_> {
    /// The top-level block that it lies inside.
    fn block(&self) -> Option<Span> {
        let block = self.file.block_at(self.span.start)?.span();
        (block.start < self.span.start && self.span.end <= block.end).then_some(block)
    }

    fn edit(&self) -> Edit {
        Edit { location: self.file.locate(self.span), text: self.text.clone() }
    }
}

/// A block that was aligned stays so. One that was not is left as its author had it.
fn edits_in_block(changes: &[Change<'_>]) -> Vec<Edit> {
    let file = changes[0].file;
    if let Some(block) = changes[0].block().filter(|_| changes.iter().any(|change| change.realign)) {
        let old = &file.text()[block.range()];
        let new = spliced(old, block.start as usize, changes.iter().map(|change| (change.span, change.text.as_str())));
        let tidy = aligned(&new);
        if tidy != new && aligned(old) == old {
            return vec![differing_lines(file, block, &tidy)];
        }
    }
    changes.iter().map(Change::edit).collect()
}

/// One edit for the lines from the first to the last that differ.
fn differing_lines(file: &SourceFile, span: Span, new: &str) -> Edit {
    let old = &file.text()[span.range()];
    let lines = |text| str::split_inclusive(text, '\n');
    let equal = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let head: usize = lines(old).zip(lines(new)).map_while(equal).sum();
    let tail: usize = lines(&old[head..]).rev().zip(lines(&new[head..]).rev()).map_while(equal).sum();
    let location = file.locate(Span::new(head, old.len() - tail).shifted(span.start));
    Edit { location, text: new[head..new.len() - tail].to_owned() }
}
