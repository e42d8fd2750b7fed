//! Unknown collections of which some members are known, so that one more of those leaves the others alone.

use super::{Fields, Pending, Shape, Value};

/// A collection has the members of `known` and those of `rest`. That tells nothing of their order or number.
#[derive(Clone, Debug)]
pub(crate) struct Split {
    pub known: Value,
    pub rest: Value,
}

impl Value {
    pub(crate) fn split(&self) -> Option<Split> {
        let Self::Unknown(unknown) = self else { return None };
        match self.shape() {
            _ if self.pending_itself() != Pending::No => None,
            Some(Shape::Open { .. } | Shape::Over { .. }) => {
                let mut known = Fields::new();
                // A merge of unknown maps alone has nothing to split off.
                let rest = self.unknown_layers(&mut known).filter(|rest| rest.fingerprint() != self.fingerprint())?;
                // A layer above may override a key.
                known.iter_mut().for_each(|(key, value)| {
                    *value = self.get(&Self::String(key.clone())).unwrap_or_else(|_| Self::missing());
                });
                let known = Self::object(known);
                (!known.is_unknown()).then_some(Split { known, rest })
            }
            _ => unknown.split.as_deref().cloned(),
        }
    }

    /// Gathers the keys that a merge is known to have, and gives the merge of its other layers.
    fn unknown_layers(&self, known: &mut Fields) -> Option<Value> {
        match self.shape() {
            None => {
                known.extend(self.fields().ok()?.clone());
                None
            }
            Some(Shape::Open { fields: over, rest: under } | Shape::Over { under, over }) => {
                [under, over].into_iter().filter_map(|layer| layer.unknown_layers(known)).reduce(Self::over)
            }
            Some(_) => Some(self.clone()),
        }
    }

    /// For a sequence that was worked out from `source` member by member: the same work on each part of that.
    pub(super) fn split_like(self, source: &Value, mut work: impl FnMut(&Value) -> Option<Value>) -> Value {
        let parts = source.split().filter(|_| self.is_unknown());
        match parts.and_then(|parts| work(&parts.known).zip(work(&parts.rest))) {
            Some((known, rest)) => self.with_split(Split { known, rest }),
            None => self,
        }
    }
}
