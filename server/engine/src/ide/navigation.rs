//! Definitions and references, for what `lifecycle` blocks name. General navigation is left to other servers.

use super::Analysis;
use super::cursor::{Argument, items_at, reference_at};
use crate::model::{Address, Decl, Ignored, Kind};
use crate::syntax::{Attr, Block, Item, Location, Reference, Step};

/// A declaration, or one of its arguments by its dotted path.
struct Symbol<'a> {
    decl: Decl<'a>,
    argument: Option<String>,
}

/// A place in a `lifecycle` block, with the declaration that it names and the dotted path that goes on from there.
struct Mention<'a> {
    location: Location,
    decl: Decl<'a>,
    path: String,
}

impl Symbol<'_> {
    fn definitions(&self) -> Vec<Location> {
        let written =
            self.argument.iter().flat_map(|path| self.decl.written_at(path)).map(Item::key).collect::<Vec<_>>();
        if written.is_empty() { vec![self.decl.location()] } else { written }
    }

    fn is_named_by(&self, mention: &Mention<'_>) -> bool {
        let leads_to = |path: &String| {
            mention.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let is_own = self.decl.blocks().any(|block| {
            *block.file.path() == mention.location.path && block.span().touches(mention.location.span.start)
        });
        mention.decl == self.decl && self.argument.as_ref().map_or(!is_own, leads_to)
    }
}

impl<'a> Analysis<'a> {
    /// Where the thing is declared that a `lifecycle` block names at `offset`.
    pub fn definitions(&self, offset: u32) -> Vec<Location> {
        let output = || {
            let instance = self.instances.first()?;
            let target = instance.graph.node(instance.target(reference_at(self.file.block_at(offset)?, offset)?)?)?;
            (target.decl.kind() == Kind::Output).then(|| vec![target.decl.location()])
        };
        self.mentioned_at(offset).map(|symbol| output().unwrap_or_else(|| symbol.definitions())).unwrap_or_default()
    }

    /// Where the module's `lifecycle` blocks name the declaration or argument at `offset`.
    pub fn references(&self, offset: u32, with_declaration: bool) -> Vec<Location> {
        let Some(symbol) = self.mentioned_at(offset).or_else(|| self.declared_at(offset)) else { return Vec::new() };
        let mentions = self.module.blocks().flat_map(|block| self.mentions(block));
        let mut found: Vec<_> =
            mentions.filter(|mention| symbol.is_named_by(mention)).map(|mention| mention.location).collect();
        if with_declaration && !found.is_empty() {
            found.splice(..0, symbol.definitions());
        }
        found
    }

    fn declared_at(&self, offset: u32) -> Option<Symbol<'a>> {
        let block = self.file.block_at(offset)?;
        if block.name() == "locals" {
            let local = items_at(block, offset).pop().filter(|local| local.key().span.touches(offset))?;
            return Some(Symbol {
                decl: self.module.find(&Address::untyped(Kind::Local, local.name()))?,
                argument: None,
            });
        }
        let argument = Argument::at(block, offset).filter(|argument| argument.item.key().span.touches(offset));
        let symbol = Symbol { decl: self.decl(block)?, argument: argument.map(|argument| argument.path()) };
        (symbol.argument.is_some() || block.header().span.touches(offset)).then_some(symbol)
    }

    /// On the address in `a.b.c` it is the declaration, and on `c` the argument, if that is written.
    fn mentioned_at(&self, offset: u32) -> Option<Symbol<'a>> {
        let mention = self
            .mentions(self.file.block_at(offset)?)
            .into_iter()
            .find(|mention| mention.location.span.touches(offset))?;
        let span = mention.location.span;
        let (text, address) = (&self.file.text()[span.range()], mention.decl.address().to_string());
        let on_address =
            text.find(&address).is_some_and(|start| offset as usize <= span.range().start + start + address.len());
        let argument = Some(mention.path).filter(|path| !on_address && !path.is_empty());
        Some(Symbol { decl: mention.decl, argument })
    }

    fn mentions(&self, host: Block<'a>) -> Vec<Mention<'a>> {
        let mut found = Vec::new();
        for item in host.blocks("lifecycle").flat_map(Block::items) {
            match item {
                Item::Attr(list) if list.name() == "ignore_changes" => found.extend(self.ignored(host, list)),
                _ => item.each_reference(&mut |reference| found.extend(self.referred(host, reference))),
            }
        }
        found
    }

    fn ignored(&self, host: Block<'a>, list: Attr<'a>) -> impl Iterator<Item = Mention<'a>> {
        let decl = self.decl(host);
        list.expr().elements().into_iter().flatten().filter_map(move |entry| {
            Some(Mention { location: list.locate(entry), decl: decl?, path: dotted(&Ignored::read(list, entry)?.path) })
        })
    }

    fn referred(&self, host: Block<'a>, reference: Reference<'a>) -> Option<Mention<'a>> {
        let (decl, rest) = if reference.root == "self" {
            (self.decl(host)?, reference.steps)
        } else {
            self.module.resolve(reference)?
        };
        let path = if decl.kind().has_type() { dotted(rest) } else { String::new() };
        Some(Mention { location: reference.location(), decl, path })
    }
}

fn dotted(steps: &[Step]) -> String {
    let names =
        steps.iter().filter_map(|step| if let Step::Attribute(name) = step { Some(name.as_str()) } else { None });
    names.collect::<Vec<_>>().join(".")
}
