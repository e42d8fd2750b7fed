//! Adds items to a block and takes them out.

use super::patch::Patch;
use super::text::{copied, has_comment, indent_at, indented, line_start, next_line};
use crate::syntax::{Block, Item, SourceFile, Span};

/// All that one patch does to the items of one block.
pub(super) struct Body<'a> {
    block: Block<'a>,
    /// Each with whether its trailing comment goes too.
    removed: Vec<(Item<'a>, bool)>,
    arguments: Vec<String>,
    blocks: Vec<String>,
}

impl<'a> Patch<'a> {
    fn body(&mut self, block: Block<'a>) -> &mut Body<'a> {
        self.spoilt |= block.file.is_json() || !block.is_closed();
        let known = self.bodies.iter().position(|body| Item::Block(body.block) == Item::Block(block));
        let at = known.unwrap_or_else(|| {
            self.bodies.push(Body { block, removed: Vec::new(), arguments: Vec::new(), blocks: Vec::new() });
            self.bodies.len() - 1
        });
        &mut self.bodies[at]
    }

    /// Adds `name = value` after the block's leading arguments.
    pub fn add_argument(&mut self, block: Block<'a>, code: &str) -> &mut Self {
        self.body(block).arguments.push(code.to_owned());
        self
    }

    /// Adds a nested block at the end.
    pub fn add_block(&mut self, block: Block<'a>, code: &str) -> &mut Self {
        self.body(block).blocks.push(code.to_owned());
        self
    }

    /// Removes an item of `block`. A comment after it stays.
    pub fn remove(&mut self, block: Block<'a>, item: Item<'a>) -> &mut Self {
        self.body(block).removed.push((item, false));
        self
    }

    /// Removes an item of `block` with the comment after it, and gives both as code to add elsewhere.
    pub fn take(&mut self, block: Block<'a>, item: Item<'a>) -> String {
        self.body(block).removed.push((item, true));
        let (text, span) = (block.file.text(), item.span());
        let inside = block.braces().end as usize - usize::from(block.is_closed());
        let rest = &text[span.end as usize..next_line(text, span.end as usize).min(inside).max(span.end as usize)];
        copied(text, Span::new(span.start as usize, span.end as usize + rest.trim_end().len()), 0)
    }
}

/// One level of indentation, as the block or else its file has it.
pub(super) fn indent_unit(block: Block<'_>) -> &str {
    let text = block.file.text();
    let own = |block: Block<'_>| {
        let outer = indent_at(text, block.span().start as usize);
        let inner = indent_at(text, block.items().next()?.span().start as usize);
        inner.strip_prefix(outer).filter(|unit| !unit.is_empty())
    };
    own(block).or_else(|| block.file.blocks().take(16).find_map(own)).unwrap_or("  ")
}

impl<'a> Body<'a> {
    pub fn write(self, patch: &mut Patch<'a>) {
        if patch.spoilt {
            return;
        }
        let text = self.block.file.text();
        let close = self.block.braces().end as usize - 1;
        if text[line_start(text, close)..close].trim().is_empty() {
            self.removed.iter().for_each(|&(item, comment)| remove_lines(patch, item, comment));
            self.extend_lines(patch);
        } else {
            self.rewrite_one_line(patch);
        }
    }

    fn kept(&self) -> impl Iterator<Item = Item<'a>> {
        self.block.items().filter(|item| !self.removed.iter().any(|(removed, _)| removed == item))
    }

    fn lay_out(&self, code: &str) -> String {
        let unit = indent_unit(self.block);
        indented(code, &[indent_at(self.block.file.text(), self.block.span().start as usize), unit].concat(), unit)
    }

    /// In a damaged block, a new line may end up inside the damage. A trial shows whether it would be an item.
    fn takes_item_at(&self, at: usize) -> bool {
        let (file, span) = (self.block.file, self.block.span().range());
        self.block.is_intact() || {
            let start = line_start(file.text(), span.start);
            let trial =
                [&file.text()[start..at], &self.lay_out("trial {\n\ttrial = 1\n}"), "\n", &file.text()[at..span.end]];
            let trial = SourceFile::new(file.path(), trial.concat());
            let grown = |block: Block<'_>| block.is_closed() && block.blocks("trial").any(Block::is_intact);
            trial.blocks().next().is_some_and(grown)
        }
    }

    fn extend_lines(&self, patch: &mut Patch<'a>) {
        let (file, braces) = (self.block.file, self.block.braces());
        let text = file.text();
        if !self.arguments.is_empty() {
            let last = self.kept().map_while(Item::attr).last();
            let after = last.map_or(braces.start, |attr| attr.span().end) as usize;
            let at = next_line(text, after);
            patch.spoilt |= text[after..at].contains("/*") && !text[after..at].contains("*/");
            patch.spoilt |= !self.takes_item_at(at);
            let gap = if last.is_none() && self.kept().next().is_some() { "\n" } else { "" };
            patch.push(file, Span::at(at), &format!("{}\n{gap}", self.lay_out(&self.arguments.join("\n"))), true);
        }
        if !self.blocks.is_empty() {
            let at = line_start(text, braces.end as usize - 1);
            patch.spoilt |= !self.takes_item_at(at);
            let after_blank = text[line_start(text, at - 1)..at].trim().is_empty();
            let follows = self.kept().next().is_some() || !self.arguments.is_empty();
            let gap = if follows && !after_blank { "\n" } else { "" };
            let code = self.blocks.join("\n\n");
            patch.push(file, Span::at(at), &format!("{gap}{}\n", self.lay_out(&code)), code.matches('=').count() > 1);
        }
    }

    /// `{ a = 1 }` holds one argument at most, so anything more puts the block on several lines.
    fn rewrite_one_line(&self, patch: &mut Patch<'a>) {
        let (file, braces) = (self.block.file, self.block.braces());
        let inside = Span { start: braces.start + 1, end: braces.end - 1 };
        let old = &file.text()[inside.range()];
        patch.spoilt |= !self.block.is_intact() || (!self.removed.is_empty() && has_comment(old));
        let kept = Some(copied(file.text(), inside, 0)).filter(|_| self.removed.is_empty());
        let arguments: Vec<_> = kept
            .iter()
            .map(|kept| kept.trim())
            .filter(|kept| !kept.is_empty())
            .chain(self.arguments.iter().map(String::as_str))
            .collect();
        let paragraphs: Vec<_> = Some(arguments.join("\n"))
            .filter(|lines| !lines.is_empty())
            .into_iter()
            .chain(self.blocks.iter().cloned())
            .collect();
        let indent = indent_at(file.text(), self.block.span().start as usize);
        let new = if paragraphs.is_empty() {
            String::new()
        } else {
            format!("\n{}\n{indent}", self.lay_out(&paragraphs.join("\n\n")))
        };
        patch.push(file, inside, &new, true);
    }
}

/// Also takes a blank line that would be left doubled, or at the edge of the block.
pub(super) fn remove_lines<'a>(patch: &mut Patch<'a>, item: Item<'a>, with_comment: bool) {
    let (file, span) = (item.file(), item.span());
    let text = file.text();
    let (mut start, mut end) = (line_start(text, span.start as usize), next_line(text, span.end as usize));
    let rest = &text[span.end as usize..end];
    let open_comment = rest.contains("/*") && !rest.contains("*/");
    if !text[start..span.start as usize].trim().is_empty() || open_comment || !(with_comment || rest.trim().is_empty())
    {
        let spaces = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        return patch.push(file, Span { end: span.end + spaces as u32, ..span }, "", true);
    }
    let above = line_start(text, start.saturating_sub(1));
    let (before, after) = (text[above..start].trim(), text[end..next_line(text, end)].trim());
    if before.is_empty() && after.starts_with('}') {
        start = above;
    } else if after.is_empty() && (before.is_empty() || before.ends_with('{')) {
        end = next_line(text, end);
    }
    patch.push(file, Span::new(start, end), "", true);
}
