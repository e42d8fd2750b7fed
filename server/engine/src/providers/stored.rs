//! The format of `data/generated/*.bin`. `cargo xtask` compiles this file too, so it stands alone.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// Raised whenever a type in this file changes shape.
pub(crate) const FORMAT: u8 = 3;

/// One provider's file, in postcard.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pack<'a> {
    pub format: u8,
    pub version: &'a str,
    /// A deflated `Vec<Listing>`, in the order of the entries.
    pub index: &'a [u8],
    /// Deflated runs of `Entry`. Neighbours share a chunk because they share their words.
    pub chunks: Vec<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Listing<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub chunk: usize,
    /// Where the entry starts in the inflated chunk.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Kind {
    Resource,
    DataSource,
    Ephemeral,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub schema: Schema,
    /// Set if its arguments were examined. One with no row then updates in place.
    pub examined: Option<Method>,
    /// Sorted by path.
    pub forcing: Vec<Forcing>,
}

/// Which changes to a path force replacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Always,
    /// Some, by a rule that was not found.
    Conditional,
    Decreased,
    Enabled,
    Disabled,
    SetOrUnset,
    /// The provider gave no answer.
    Unknown,
    /// It was not asked about this block, nor about anything in it.
    Unexamined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    Probe,
    Source,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Forcing {
    pub path: String,
    pub verdict: Verdict,
    pub method: Method,
}

/// Each distinct object once, sorted by member name. An object refers only to earlier ones, and the last is the root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schema {
    pub objects: Vec<Vec<Member>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Member<Object = usize> {
    pub name: SmolStr,
    pub ty: Type<Object>,
    /// False for an attribute of object type, though some of those may be written as blocks.
    pub is_block: bool,
    pub required: bool,
    pub optional: bool,
    /// Never set on a block, since the schema does not say whether a provider fills one in.
    pub computed: bool,
    pub sensitive: bool,
    pub observed: Observed,
}

/// What the provider was seen to plan for an attribute.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Observed {
    /// Its value where it is left out, as text. Empty if it then stays null.
    pub default: Option<SmolStr>,
    /// Whether an update in place can make it unknown.
    pub recomputed: Option<bool>,
    /// It keeps its value when it is no longer written.
    pub kept: bool,
    /// Another case, or a dot at the end, is no change.
    pub ignores_case: bool,
    pub ignores_dot: bool,
}

impl<Object> Member<Object> {
    /// Whether a configuration may write it.
    pub(crate) fn is_settable(&self) -> bool {
        self.required || self.optional
    }
}

/// A list-nested block is `List(Object)`, even with at most one item, and a single one is `Object`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Type<Object = usize> {
    String,
    Number,
    Bool,
    Dynamic,
    List(Box<Self>),
    Set(Box<Self>),
    Map(Box<Self>),
    Tuple(Vec<Self>),
    /// In a file, an index into `Schema::objects`.
    Object(Object),
}
