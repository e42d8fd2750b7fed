//! The format of `data/generated/*.bin`. `cargo xtask` compiles this file too, so it stands alone.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// Raised whenever a type in this file changes shape.
pub(crate) const FORMAT: u8 = 2;

/// One provider's file, in postcard.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pack<'a> {
    pub format: u8,
    pub version: &'a str,
    /// A deflated `Vec<Listing>`.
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
    pub coverage: Option<(Coverage, Method)>,
    /// Sorted by path.
    pub forcing: Vec<Forcing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Coverage {
    None,
    Partial,
    Full,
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
    pub conditional: bool,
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
    /// The provider was seen to plan it as unknown in an update in place.
    pub recomputed: bool,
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
