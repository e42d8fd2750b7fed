//! Attributes and indexes.

use super::{Error, SequenceKind, Shape, Value};

impl Value {
    /// `self[key]`, or `self.key` for a string.
    pub(crate) fn get(&self, key: &Value) -> Result<Value, Error> {
        match self {
            _ if key.is_null() => Err(Error::Invalid),
            Self::Unknown(_) => Ok(self.get_unknown(key)),
            Self::Sequence(..) | Self::Mapping(..) if key.is_unknown() => Ok(Self::choice(key.clone(), self.clone())),
            Self::Sequence(SequenceKind::Tuple | SequenceKind::List, items) => {
                items.get(key.to_index()?).cloned().ok_or(Error::Invalid)
            }
            _ => self.fields()?.get(&key.to_text()?).cloned().ok_or(Error::Invalid),
        }
    }

    pub(crate) fn get_path(&self, path: &[Value]) -> Result<Value, Error> {
        path.iter().try_fold(self.clone(), |value, key| value.get(key))
    }

    /// Whether `get` gives an unknown value where the real tools might fail instead.
    pub(super) fn may_lack(&self, key: &Value) -> bool {
        key.is_unknown() || (self.is_unknown() && self.has(key) != Self::Bool(true))
    }

    /// Whether there is an element for `key`. An unknown answer rests on nothing but what could decide it.
    pub(super) fn has(&self, key: &Value) -> Value {
        let either = |first: Value, second: Value| match (first, second) {
            (Self::Bool(true), _) | (_, Self::Bool(true)) => Self::Bool(true),
            (Self::Bool(false), other) | (other, Self::Bool(false)) => other,
            (first, second) => Self::loosely_derived("||", [&first, &second]),
        };
        match self.shape() {
            _ if key.is_unknown() => Self::derived("has", [&self.extent(), key]),
            None => Self::Bool(self.get(key).is_ok()),
            Some(Shape::Open { fields: first, rest: second } | Shape::Over { under: second, over: first }) => {
                either(first.has(key), second.has(key))
            }
            Some(Shape::Choice { selector, options }) => {
                Self::choice(selector.clone(), options.map_elements(|option| option.has(key)))
            }
            Some(_) => Self::derived("has", [&self.extent(), key]),
        }
    }

    fn get_unknown(&self, key: &Value) -> Value {
        match self.shape() {
            Some(Shape::Open { fields, rest }) if key.is_known() => {
                fields.get(key).or_else(|_| rest.get(key)).unwrap_or_else(|_| Self::missing())
            }
            Some(Shape::Over { under, over }) if key.is_known() => {
                let part = |layer: &Value| layer.get(key).unwrap_or_else(|_| Self::missing());
                match (over.has(key), under.has(key)) {
                    (Self::Bool(false), _) => part(under),
                    (Self::Bool(true), _) | (_, Self::Bool(false)) => part(over),
                    (is_above, _) => Self::either(is_above, part(over), part(under)),
                }
            }
            Some(Shape::Open { fields: first, rest: second } | Shape::Over { under: second, over: first }) => {
                let parts = [first, second].map(|layer| layer.get(key).unwrap_or_else(|_| Self::missing()));
                Self::choice(first.has(key), Self::tuple(parts.into()))
            }
            Some(Shape::Each { extent, element }) => {
                let present = Self::derived("index", [extent, key]);
                Self::either(present, element.for_key(key.fingerprint()), Self::missing())
            }
            Some(Shape::Choice { selector, options }) => {
                let options = options.map_elements(|option| option.get(key).unwrap_or_else(|_| Self::missing()));
                Self::choice(selector.clone(), options)
            }
            _ if *self == Self::missing() => Self::missing(),
            _ => Self::derived("index", [self, key]),
        }
    }

    /// A key and an element that stand for all those of an unknown collection. `level` tells nested loops apart.
    pub(crate) fn typical_entry(&self, level: usize) -> (Value, Value) {
        let key = Self::derived(("key", level), [&self.extent()]);
        let element = match self.shape() {
            Some(Shape::Each { element, .. }) => element.for_key(level as u64),
            _ => self.get(&key).unwrap_or_else(|_| Self::missing()),
        };
        (key, element)
    }

    /// Whether going through it needs keys that are unknown.
    pub(crate) fn has_unknown_keys(&self) -> bool {
        match self {
            Self::Sequence(SequenceKind::Set, items) => items.len() > 1 && !self.is_known(),
            _ => self.is_unknown(),
        }
    }
}
