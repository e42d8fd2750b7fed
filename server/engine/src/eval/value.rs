//! Values. They are cheap to clone, and one that would grow past the limits becomes opaque instead.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use smol_str::SmolStr;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::unknown::{Pending, Unknown, fingerprint};
use super::{Error, Number, Type, sets};

/// Counted in elements and bytes of text, with shared parts counted each time.
pub(super) const MAX_SIZE: usize = 1 << 20;
const MAX_DEPTH: usize = 48;

pub(crate) type Fields = BTreeMap<SmolStr, Value>;

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// The bare `null`. Ask [`Value::is_null`] to cover typed ones too.
    Null,
    NullOf(Arc<Type>),
    Bool(bool),
    Number(Number),
    /// In Unicode's composed form, which [`Value::string`] sees to.
    String(SmolStr),
    Sequence(SequenceKind, Arc<Summed<Vec<Value>>>),
    Mapping(MappingKind, Arc<Summed<Fields>>),
    Unknown(Arc<Unknown>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SequenceKind {
    Tuple,
    List,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MappingKind {
    Object,
    Map,
}

/// The contents of a collection, with their summary.
#[derive(Debug)]
pub(crate) struct Summed<T> {
    contents: T,
    summary: Summary,
    /// The type of the elements that an empty collection would have, unless that is `any`.
    vacant: Option<Box<Type>>,
}

impl<T> Deref for Summed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.contents
    }
}

/// What is asked of a whole value often enough to be worked out once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub fingerprint: u64,
    /// A digest of the types that the fingerprint leaves out: those of nulls and of empty collections.
    pub typing: u32,
    pub size: usize,
    pub depth: usize,
    pub known: bool,
    pub pending: Pending,
}

impl Summary {
    pub(super) fn leaf(fingerprint: u64, size: usize) -> Self {
        Self { fingerprint, typing: 0, size, depth: 0, known: true, pending: Pending::No }
    }

    pub(super) fn of<'a>(seed: u64, parts: impl IntoIterator<Item = &'a Value>) -> Self {
        parts.into_iter().map(Value::summary).fold(Self::leaf(seed, 1), |whole, part| Self {
            fingerprint: fingerprint((whole.fingerprint, part.fingerprint)),
            typing: whole.typing.wrapping_mul(31).wrapping_add(part.typing),
            size: whole.size.saturating_add(part.size),
            depth: whole.depth.max(part.depth + 1),
            known: whole.known && part.known,
            pending: whole.pending.max(part.pending),
        })
    }

    /// The stand-in for a value that is past the limits.
    pub(super) fn overflow(self) -> Option<Value> {
        (self.size > MAX_SIZE || self.depth > MAX_DEPTH)
            .then(|| Value::too_large(self.fingerprint, self.pending.min(Pending::Maybe)))
    }
}

impl Value {
    pub(crate) fn string(text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        match text.len() {
            length if length > MAX_SIZE => Self::opaque(text),
            _ if text.is_ascii() || is_nfc(text) => Self::String(text.into()),
            _ => Self::String(text.nfc().collect()),
        }
    }

    /// Like [`Self::string`], but shares the text where it can.
    pub(super) fn literal(text: &SmolStr) -> Self {
        if text.is_ascii() { Self::String(text.clone()) } else { Self::string(text) }
    }

    pub(crate) fn count(number: usize) -> Self {
        Self::Number(Number::count(number as i64))
    }

    /// A number from its digits. One that is out of range is opaque.
    pub(crate) fn number(text: &str) -> Result<Self, Error> {
        match Number::parse(text) {
            Err(Error::Undecided) => Ok(Self::opaque(("number", text))),
            number => number.map(Self::Number),
        }
    }

    pub(crate) fn null_of(ty: Type) -> Self {
        if ty == Type::Any { Self::Null } else { Self::NullOf(Arc::new(ty)) }
    }

    pub(crate) fn sequence(kind: SequenceKind, mut contents: Vec<Value>) -> Self {
        if kind == SequenceKind::Set {
            sets::arrange(&mut contents);
        }
        let summary = Summary::of(fingerprint(kind), &contents);
        summary.overflow().unwrap_or_else(|| Self::Sequence(kind, Arc::new(Summed { contents, summary, vacant: None })))
    }

    pub(crate) fn mapping(kind: MappingKind, contents: Fields) -> Self {
        let seed = contents.keys().fold(fingerprint(("mapping", kind)), |seed, key| fingerprint((seed, key)));
        let mut summary = Summary::of(seed, contents.values());
        summary.size += contents.keys().map(SmolStr::len).sum::<usize>();
        summary.overflow().unwrap_or_else(|| Self::Mapping(kind, Arc::new(Summed { contents, summary, vacant: None })))
    }

    /// Gives an empty list, set or map the type of its elements. Any other value stays as it is.
    pub(crate) fn or_empty_of(self, element: impl FnOnce() -> Type) -> Self {
        fn vacant<T: Default>(empty: &Summed<T>, element: Type) -> Arc<Summed<T>> {
            let vacant = (element != Type::Any).then(|| Box::new(element));
            let summary = Summary { typing: vacant.as_ref().map_or(0, |ty| fingerprint(ty) as u32), ..empty.summary };
            Arc::new(Summed { contents: T::default(), summary, vacant })
        }
        match self {
            Self::Sequence(kind, items) if items.is_empty() && kind != SequenceKind::Tuple => {
                Self::Sequence(kind, vacant(&items, element()))
            }
            Self::Mapping(MappingKind::Map, fields) if fields.is_empty() => {
                Self::Mapping(MappingKind::Map, vacant(&fields, element()))
            }
            other => other,
        }
    }

    /// Of a list, a set or a map.
    pub(super) fn element_type(&self) -> Type {
        let vacant = match self {
            _ if self.elements().next().is_some() => return Type::shared_by(self.elements()).unwrap_or(Type::Unknown),
            Self::Sequence(_, items) => items.vacant.as_deref(),
            Self::Mapping(_, fields) => fields.vacant.as_deref(),
            _ => None,
        };
        vacant.cloned().unwrap_or(Type::Any)
    }

    pub(crate) fn tuple(items: Vec<Value>) -> Self {
        Self::sequence(SequenceKind::Tuple, items)
    }

    pub(crate) fn list(items: Vec<Value>) -> Self {
        Self::sequence(SequenceKind::List, items)
    }

    pub(crate) fn object(fields: Fields) -> Self {
        Self::mapping(MappingKind::Object, fields)
    }

    pub(crate) fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => Self::number(&number.to_string()).unwrap_or_else(|_| Self::opaque(number)),
            Json::String(text) => Self::string(text),
            Json::Array(items) => Self::tuple(items.iter().map(Self::from_json).collect()),
            Json::Object(fields) => Self::object(fields.iter().map(|(k, v)| (k.into(), Self::from_json(v))).collect()),
        }
    }

    pub(super) fn summary(&self) -> Summary {
        match self {
            Self::Null => Summary::leaf(0, 1),
            Self::NullOf(ty) => Summary { typing: fingerprint(ty) as u32, ..Summary::leaf(0, 1) },
            Self::Bool(value) => Summary::leaf(1 + u64::from(*value), 1),
            Self::Number(number) => Summary::leaf(fingerprint(number), number.size()),
            Self::String(text) => Summary::leaf(fingerprint(("string", text)), text.len().max(1)),
            Self::Sequence(_, items) => items.summary,
            Self::Mapping(_, fields) => fields.summary,
            Self::Unknown(unknown) => unknown.summary,
        }
    }

    /// Equal for equal values, and for unknown ones that come about in the same way.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.summary().fingerprint
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::String(text) => text.len(),
            _ => self.summary().size,
        }
    }

    /// Whether no part of it is unknown.
    pub(crate) fn is_known(&self) -> bool {
        matches!(self, Self::String(_)) || self.summary().known
    }

    /// Whether some part of it is known only after apply.
    pub(crate) fn pending(&self) -> Pending {
        if self.is_known() { Pending::No } else { self.summary().pending }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null | Self::NullOf(_))
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn items(&self) -> Result<&[Value], Error> {
        match self {
            Self::Sequence(_, items) => Ok(items),
            _ => Err(Error::Invalid),
        }
    }

    pub(crate) fn fields(&self) -> Result<&Fields, Error> {
        match self {
            Self::Mapping(_, fields) => Ok(fields),
            _ => Err(Error::Invalid),
        }
    }

    /// The keys and values that `for` goes through.
    pub(crate) fn entries(&self) -> Result<Vec<(Value, Value)>, Error> {
        Ok(match self {
            Self::Sequence(SequenceKind::Set, items) => items.iter().map(|item| (item.clone(), item.clone())).collect(),
            Self::Sequence(_, items) => (0..).map(Self::count).zip(items.iter().cloned()).collect(),
            _ => self.fields()?.iter().map(|(key, value)| (Self::String(key.clone()), value.clone())).collect(),
        })
    }

    /// The same kind of collection with each element replaced. Any other value stays as it is.
    pub(crate) fn map_elements(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        match self {
            _ if self.elements().next().is_none() => self.clone(),
            Self::Sequence(kind, items) => Self::sequence(*kind, items.iter().map(change).collect()),
            Self::Mapping(kind, fields) => {
                Self::mapping(*kind, fields.iter().map(|(key, value)| (key.clone(), change(value))).collect())
            }
            other => other.clone(),
        }
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = &Value> {
        self.items().into_iter().flatten().chain(self.fields().into_iter().flat_map(Fields::values))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String(left), Self::String(right)) => left == right,
            _ => self.fingerprint() == other.fingerprint(),
        }
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint().hash(state);
    }
}
