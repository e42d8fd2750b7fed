//! Handles on the blocks, arguments and references of a file. Their spans count from the start of the file.

use smol_str::SmolStr;

use super::expr::{Expr, ExprKind};
use super::summary::{Form, RawAttr, RawBlock, RawItem, RawReference, Step};
use super::{Location, SourceFile, Span, lower};

#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    Attr(Attr<'a>),
    Block(Block<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub file: &'a SourceFile,
    base: u32,
    raw: &'a RawBlock,
}

/// An argument: `name = value`.
#[derive(Clone, Copy)]
pub(crate) struct Attr<'a> {
    pub file: &'a SourceFile,
    base: u32,
    raw: &'a RawAttr,
}

/// A name and the steps after it, as far as they are written out.
#[derive(Clone, Copy)]
pub(crate) struct Reference<'a> {
    pub file: &'a SourceFile,
    pub span: Span,
    pub root: &'a SmolStr,
    pub steps: &'a [Step],
}

impl<'a> Item<'a> {
    pub(super) fn new(file: &'a SourceFile, base: u32, raw: &'a RawItem) -> Self {
        match raw {
            RawItem::Attr(raw) => Self::Attr(Attr { file, base, raw }),
            RawItem::Block(raw) => Self::Block(Block { file, base, raw }),
        }
    }

    pub fn attr(self) -> Option<Attr<'a>> {
        if let Self::Attr(attr) = self { Some(attr) } else { None }
    }

    pub fn block(self) -> Option<Block<'a>> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }

    pub fn file(self) -> &'a SourceFile {
        match self {
            Self::Attr(attr) => attr.file,
            Self::Block(block) => block.file,
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Attr(attr) => attr.name(),
            Self::Block(block) => block.name(),
        }
    }

    /// The name, or for `dynamic "x"` the name of the blocks that it makes.
    pub fn effective_name(self) -> &'a str {
        self.block().and_then(Block::generated_name).unwrap_or(self.name())
    }

    /// Where its name is.
    pub fn key(self) -> Location {
        match self {
            Self::Attr(attr) => attr.key(),
            Self::Block(block) => block.key(),
        }
    }

    pub fn span(self) -> Span {
        match self {
            Self::Attr(attr) => attr.span(),
            Self::Block(block) => block.span(),
        }
    }

    pub fn calls_volatile_function(self) -> bool {
        match self {
            Self::Attr(attr) => attr.calls_volatile_function(),
            Self::Block(block) => block.raw.is_volatile,
        }
    }

    /// Visits every argument at any depth.
    pub fn each_attr(self, visit: &mut dyn FnMut(Attr<'a>)) {
        match self {
            Self::Attr(attr) => visit(attr),
            Self::Block(block) => block.items().for_each(|item| item.each_attr(visit)),
        }
    }

    /// Visits every reference at any depth, leaving out the iterators of `dynamic` blocks.
    pub fn each_reference(self, visit: &mut dyn FnMut(Reference<'a>)) {
        let block = match self {
            Self::Attr(attr) => return attr.references().for_each(visit),
            Self::Block(block) => block,
        };
        let iterator = block.iterator();
        for item in block.items() {
            match (iterator, item.name()) {
                (None, _) | (_, "for_each") => item.each_reference(visit),
                (Some(iterator), _) => item.each_reference(&mut |reference| {
                    if reference.root != iterator {
                        visit(reference);
                    }
                }),
            }
        }
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Attr(a), Self::Attr(b)) => a == b,
            (Self::Block(a), Self::Block(b)) => std::ptr::eq(a.raw, b.raw) && a.file.path() == b.file.path(),
            _ => false,
        }
    }
}

impl<'a> Block<'a> {
    pub fn text(self) -> &'a str {
        &self.file.text()[self.span().range()]
    }

    pub fn name(self) -> &'a str {
        &self.raw.name.text
    }

    pub fn key(self) -> Location {
        self.file.locate(self.raw.name.span.shifted(self.base))
    }

    pub fn label(self, number: usize) -> Option<&'a SmolStr> {
        self.raw.labels.get(number).map(|label| &label.text)
    }

    /// The type and the labels. In JSON, where they lie far apart, the last of them.
    pub fn header(self) -> Location {
        let last = self.raw.labels.last().unwrap_or(&self.raw.name).span;
        self.file.locate(if self.file.is_json() { last } else { self.raw.name.span.to(last) }.shifted(self.base))
    }

    /// From the opening brace to just after the closing one.
    pub fn braces(self) -> Span {
        self.raw.braces.shifted(self.base)
    }

    pub fn span(self) -> Span {
        self.header().span.to(self.braces())
    }

    /// It holds no syntax fault, at any depth, so what is absent from it is really absent.
    pub fn is_intact(self) -> bool {
        self.raw.intact
    }

    /// Its closing brace is there, so that something can be added before it.
    pub fn is_closed(self) -> bool {
        self.raw.closed
    }

    pub fn item(self, number: usize) -> Item<'a> {
        Item::new(self.file, self.base, &self.raw.items[number])
    }

    pub fn items(self) -> impl DoubleEndedIterator<Item = Item<'a>> + Clone {
        self.raw.items.iter().map(move |raw| Item::new(self.file, self.base, raw))
    }

    pub fn attrs(self) -> impl Iterator<Item = Attr<'a>> {
        self.items().filter_map(Item::attr)
    }

    pub fn attr(self, name: &str) -> Option<Attr<'a>> {
        self.named(name).find_map(Item::attr)
    }

    /// Whether it holds an argument or a block of that name.
    pub fn has(self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    fn named(self, name: &str) -> impl Iterator<Item = Item<'a>> {
        let items = if self.raw.names.may_hold(name) { &self.raw.items[..] } else { &[] };
        items.iter().filter(move |raw| raw.name().text == name).map(move |raw| Item::new(self.file, self.base, raw))
    }

    pub fn blocks(self, name: &'a str) -> impl Iterator<Item = Block<'a>> {
        self.named(name).filter_map(Item::block)
    }

    /// The `x` of `dynamic "x"`.
    pub fn generated_name(self) -> Option<&'a str> {
        self.label(0).filter(|_| self.name() == "dynamic").map(SmolStr::as_str)
    }

    /// The name that a `dynamic` block binds.
    pub fn iterator(self) -> Option<&'a str> {
        let default = self.generated_name()?;
        Some(self.attr("iterator").and_then(|attr| attr.references().next()).map_or(default, |name| name.root))
    }

    /// The block that holds the arguments: itself, or the `content` of a `dynamic` one.
    pub fn content(self) -> Option<Self> {
        if self.generated_name().is_some() { self.blocks("content").next() } else { Some(self) }
    }
}

impl PartialEq for Attr<'_> {
    fn eq(&self, other: &Self) -> bool {
        // Copies of a file share their blocks.
        std::ptr::eq(self.raw, other.raw) && self.file.path() == other.file.path()
    }
}

impl<'a> Attr<'a> {
    pub fn name(self) -> &'a str {
        &self.raw.name.text
    }

    pub fn key(self) -> Location {
        self.file.locate(self.raw.name.span.shifted(self.base))
    }

    pub fn value_span(self) -> Span {
        self.raw.value.shifted(self.base)
    }

    pub fn span(self) -> Span {
        self.raw.name.span.to(self.raw.value).shifted(self.base)
    }

    pub fn location(self) -> Location {
        self.file.locate(self.span())
    }

    /// The value as it is written.
    pub fn text(self) -> &'a str {
        &self.file.text()[self.value_span().range()]
    }

    /// The scanner proved a fault in the value, and has reported it.
    pub fn is_broken(self) -> bool {
        self.raw.form == Form::Broken
    }

    /// The value, parsed on first use.
    pub fn expr(self) -> &'a Expr {
        self.raw.expr.get_or_init(|| Box::new(lower::parse_value(self.text(), self.raw.form)))
    }

    /// Whether it calls a function that gives a new value on every run.
    pub fn calls_volatile_function(self) -> bool {
        self.raw.is_volatile
    }

    /// Where a part of [`Self::expr`] lies.
    pub fn locate(self, part: &Expr) -> Location {
        self.file.locate(part.span.shifted(self.value_span().start))
    }

    /// A part of [`Self::expr`] as it is written.
    pub fn text_of(self, part: &Expr) -> &'a str {
        &self.text()[part.span.range()]
    }

    /// The entries of a value that must be a list written out, or nothing if it is known to be something else.
    pub fn entries(self) -> Option<&'a [Expr]> {
        match &self.expr().kind {
            _ if self.file.is_json() && !self.text().starts_with('[') => None,
            ExprKind::Unparsed if self.text().starts_with('[') => Some(&[]),
            _ => self.expr().elements(),
        }
    }

    pub fn references(self) -> impl Iterator<Item = Reference<'a>> + Clone {
        self.raw.references.iter().map(move |raw| self.reference(raw))
    }

    /// Its one reference, if the value may be no more than that. Asking is far cheaper than parsing.
    pub fn sole_reference(self) -> Option<Reference<'a>> {
        let [only] = &*self.raw.references else { return None };
        let (only, text, whole) = (self.reference(only), self.file.text(), self.value_span());
        let after = text.get(only.span.end as usize..whole.end as usize).unwrap_or_default().trim_start();
        (!after.starts_with(['?', '[', ',', '=', '!', '<', '>', '&', '|', ']'])).then_some(only)
    }

    /// The references that lie in a part of [`Self::expr`].
    pub fn references_in(self, part: &Expr) -> impl Iterator<Item = Reference<'a>> + Clone + use<'a> {
        let within = part.span.shifted(self.raw.value.start);
        let from = self.raw.references.partition_point(|raw| raw.span.start < within.start);
        self.raw.references[from..]
            .iter()
            .take_while(move |raw| raw.span.end <= within.end)
            .map(move |raw| self.reference(raw))
    }

    fn reference(self, raw: &'a RawReference) -> Reference<'a> {
        Reference { file: self.file, span: raw.span.shifted(self.base), root: &raw.root, steps: &raw.steps }
    }
}

impl Reference<'_> {
    pub fn location(self) -> Location {
        self.file.locate(self.span)
    }
}

impl std::fmt::Display for Reference<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.root)?;
        self.steps.iter().try_for_each(|step| step.fmt(f))
    }
}
