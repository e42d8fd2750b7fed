//! What the scanner keeps of a top-level block. Spans count from the block's first byte, so a summary stays valid
//! wherever the block moves.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::Span;
use super::expr::Expr;
use super::fault::{Fault, Problem};

/// One top-level item, or a stretch of text that is none.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Chunk {
    pub item: Option<RawItem>,
    pub faults: Box<[Fault]>,
    pub len: usize,
    /// How many bytes the scanner read to get this result. More than `len` when it had to recover.
    pub reach: usize,
}

#[derive(Debug, PartialEq)]
pub(super) enum RawItem {
    Attr(RawAttr),
    Block(RawBlock),
}

#[derive(Debug, PartialEq)]
pub(super) struct Name {
    pub text: SmolStr,
    pub span: Span,
}

#[derive(Debug, PartialEq)]
pub(super) struct RawBlock {
    pub name: Name,
    pub labels: Box<[Name]>,
    /// From the opening brace to just after the closing one.
    pub braces: Span,
    pub items: Box<[RawItem]>,
    pub names: Names,
    /// Its closing brace is there.
    pub closed: bool,
    /// It holds no fault, at any depth.
    pub intact: bool,
    /// Some argument is, at any depth.
    pub is_volatile: bool,
}

impl RawBlock {
    pub fn new(
        name: Name,
        labels: Box<[Name]>,
        braces: Span,
        items: Box<[RawItem]>,
        closed: bool,
        intact: bool,
    ) -> Self {
        let (names, is_volatile) = (Names::of(&items), items.iter().any(RawItem::is_volatile));
        Self { name, labels, braces, items, names, closed, intact, is_volatile }
    }
}

/// A rough set of the names in a block. Most searches are for one that is absent, and this ends them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Names(u32);

impl Names {
    fn of(items: &[RawItem]) -> Self {
        Self(items.iter().fold(0, |all, item| all | Self::bit(&item.name().text)))
    }

    pub fn may_hold(self, name: &str) -> bool {
        self.0 & Self::bit(name) != 0
    }

    fn bit(name: &str) -> u32 {
        1 << (sketch(name) % 32)
    }
}

/// A hash that takes no time.
fn sketch(name: &str) -> usize {
    let [first, last] = [name.bytes().next(), name.bytes().last()].map(|byte| usize::from(byte.unwrap_or_default()));
    name.len() * 11 + first * 5 + last
}

/// Moves parts that were gathered on the stack to the heap, with no room to spare.
pub(super) fn boxed<T>(parts: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Box<[T]> {
    let parts = parts.into_iter();
    let mut all = Vec::with_capacity(parts.len());
    all.extend(parts);
    all.into()
}

#[derive(Debug)]
pub(super) struct RawAttr {
    pub name: Name,
    pub value: Span,
    pub form: Form,
    /// It calls a function that gives a new value on every run.
    pub is_volatile: bool,
    pub references: Box<[RawReference]>,
    pub expr: OnceLock<Box<Expr>>,
}

impl PartialEq for RawAttr {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.value, self.form, self.is_volatile, &self.references)
            == (&other.name, other.value, other.form, other.is_volatile, &other.references)
    }
}

/// How the text of a value is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Native,
    /// The scanner proved a fault in it.
    Broken,
    Json(Strings),
}

/// What the strings of a JSON value stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strings {
    Templates,
    Expressions,
    Literals,
}

/// A name and the steps after it, as far as they are written out: `a.b[0].c`, but only `a.b` of `a.b[*].c`.
#[derive(Debug, PartialEq)]
pub(super) struct RawReference {
    pub span: Span,
    pub root: SmolStr,
    pub steps: Box<[Step]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Step {
    /// `.name`
    Attribute(SmolStr),
    /// `["name"]`
    Key(SmolStr),
    /// `[0]` or `.0`
    Index(u32),
}

impl Step {
    /// The name of `.name` or `["name"]`.
    pub fn name(&self) -> Option<&SmolStr> {
        match self {
            Self::Attribute(name) | Self::Key(name) => Some(name),
            Self::Index(_) => None,
        }
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Attribute(name) => write!(f, ".{name}"),
            Self::Key(key) => write!(f, "[{}]", super::template::quote(key)),
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}

/// A fault for each argument that is set again. Each item comes with the offset that its spans count from.
pub(super) fn repeats<'a>(items: impl Iterator<Item = (u32, &'a RawItem)> + Clone) -> Vec<Fault> {
    let names = items.filter(|(_, item)| matches!(item, RawItem::Attr(_))).map(|(base, item)| (base, item.name()));
    let bit = |name: &Name| 1u128 << (sketch(&name.text) % 128);
    let (_, twice) = names.clone().fold((0, 0), |(once, twice), (_, it)| (once | bit(it), twice | once & bit(it)));
    let mut seen = FxHashSet::default();
    names
        .filter(|(_, name)| twice & bit(name) != 0 && !seen.insert(name.text.as_str()))
        .map(|(base, name)| Fault { span: name.span.shifted(base), problem: Problem::Redefined(name.text.clone()) })
        .collect()
}

/// The arguments whose values, and not just their references, shape the graph.
const SHAPING_VALUES: [&str; 6] = ["create_before_destroy", "source", "alias", "providers", "provider", "version"];

impl RawItem {
    pub fn name(&self) -> &Name {
        match self {
            Self::Attr(attr) => &attr.name,
            Self::Block(block) => &block.name,
        }
    }

    pub fn is_volatile(&self) -> bool {
        match self {
            Self::Attr(attr) => attr.is_volatile,
            Self::Block(block) => block.is_volatile,
        }
    }

    /// Feeds `state` what a top-level item adds to its module's index.
    pub fn hash_outline(&self, text: &str, state: &mut impl Hasher) {
        let Self::Block(block) = self else { return };
        let kind = block.name.text.as_str();
        if matches!(kind, "module" | "terraform" | "language" | "provider" | "import") {
            return self.hash_facts(text, false, state);
        }
        (kind, block.labels.len()).hash(state);
        block.labels.iter().for_each(|label| label.text.hash(state));
        for (number, name) in block.items.iter().map(|item| item.name().text.as_str()).enumerate() {
            match name {
                _ if kind == "locals" => (number, name, matches!(block.items[number], Self::Attr(_))).hash(state),
                "lifecycle" | "precondition" => name.hash(state),
                _ => {}
            }
        }
    }

    /// Feeds `state` all that the graph depends on, and no position. `text` starts where the chunk does.
    pub fn hash_facts(&self, text: &str, every_value: bool, state: &mut impl Hasher) {
        let name = self.name().text.as_str();
        name.hash(state);
        match self {
            Self::Attr(attr) => {
                attr.references.len().hash(state);
                attr.references.iter().for_each(|reference| (&reference.root, &reference.steps).hash(state));
                if every_value || SHAPING_VALUES.contains(&name) {
                    text[attr.value.range()].hash(state);
                }
            }
            Self::Block(block) => {
                (block.labels.len(), block.items.len()).hash(state);
                block.labels.iter().for_each(|label| label.text.hash(state));
                block.items.iter().for_each(|item| {
                    item.hash_facts(text, every_value || matches!(name, "terraform" | "language"), state)
                });
            }
        }
    }
}
