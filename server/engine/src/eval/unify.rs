//! Which types convert to which, and the one that several of them share.

use std::cmp::Ordering;

use super::types::Attribute;
use super::{Type, Value};

/// Choosing among types of mixed kinds takes quadratic time.
const MAX_MIXED: usize = 32;

impl Type {
    /// The type that all the values convert to.
    pub(super) fn shared_by<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Self> {
        let mut types: Vec<Self> = Vec::new();
        for ty in values.into_iter().map(Self::of) {
            if types.last() != Some(&ty) {
                types.push(ty);
            }
        }
        if types.len() == 1 { types.pop() } else { Self::unify(&types) }
    }

    /// A type that is unknown is taken to agree with the others. Nothing has a share in no types at all.
    pub(super) fn unify<'a>(types: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        Self::unify_all(types.into_iter().collect())
    }

    fn unify_all(mut types: Vec<&Self>) -> Option<Self> {
        let has_unknown = types.contains(&&Self::Unknown);
        types.retain(|ty| **ty != Self::Unknown && !(has_unknown && **ty == Self::Any));
        let mut seen = rustc_hash::FxHashSet::default();
        types.retain(|ty| seen.insert(super::fingerprint(ty)));
        let first = match types[..] {
            [] => return has_unknown.then_some(Self::Unknown),
            [only] => return Some(only.clone()),
            _ => types[0],
        };
        let all = |test: fn(&Self) -> bool| types.iter().all(|ty| test(ty) || **ty == Self::Any);
        let wrap = match () {
            () if all(|ty| matches!(ty, Self::Map(_) | Self::Object(_))) => Self::Map,
            () if all(|ty| matches!(ty, Self::List(_) | Self::Tuple(_))) => Self::List,
            () if all(|ty| matches!(ty, Self::Set(_))) => Self::Set,
            () => return Self::most_general(&types),
        };
        let (collections, structures): (Vec<&Self>, Vec<&Self>) = types
            .iter()
            .filter(|ty| ***ty != Self::Any)
            .partition(|ty| !matches!(ty, Self::Tuple(_) | Self::Object(_)));
        let collect = |types: &[&Self]| {
            let element = Self::unify(types.iter().flat_map(|ty| ty.parts()))?;
            Some(wrap(Box::new(element))).filter(|shared| types.iter().all(|ty| ty.converts_to(shared)))
        };
        let has_any = types.contains(&&Self::Any);
        if !collections.is_empty() && !structures.is_empty() {
            let collected = collect(&structures).filter(|_| !has_any);
            let shared = collected.and_then(|collected| Self::unify(collections.into_iter().chain([&collected])));
            shared.or_else(|| Self::most_general(&types))
        } else if has_any {
            Some(Self::Any)
        } else if types.iter().all(|ty| ty.has_layout_of(first)) {
            let shared = Self::unify_by_part(&types)?;
            if types.iter().all(|ty| ty.converts_to(&shared)) { Some(shared) } else { collect(&types) }
        } else {
            collect(&types)
        }
    }

    fn unify_by_part(types: &[&Self]) -> Option<Self> {
        let rows: Vec<Vec<&Self>> = types.iter().map(|ty| ty.parts().collect()).collect();
        let parts = (0..rows[0].len()).map(|at| Self::unify(rows.iter().map(|row| row[at])));
        let parts: Vec<Self> = parts.collect::<Option<_>>()?;
        Some(match types[0] {
            Self::Object(names) => {
                Self::Object(names.keys().cloned().zip(parts.into_iter().map(Attribute::from)).collect())
            }
            _ => Self::Tuple(parts),
        })
    }

    /// One of the types themselves.
    fn most_general(types: &[&Self]) -> Option<Self> {
        let has = |test: fn(&Self) -> bool| types.iter().any(|ty| test(ty));
        if has(|ty| matches!(ty, Self::Object(_))) && has(|ty| matches!(ty, Self::Tuple(_))) {
            return None;
        }
        if types.len() > MAX_MIXED {
            return Some(Self::Unknown);
        }
        let fitting = types.iter().filter(|wanted| types.iter().all(|ty| ty.converts_to(wanted)));
        fitting.reduce(|best, next| if next.preference(best).is_lt() { next } else { best }).map(|ty| (*ty).clone())
    }

    /// `Less` if this type is the better one to convert both to.
    fn preference(&self, other: &Self) -> Ordering {
        let rank = |ty: &Self| match ty {
            Self::String | Self::List(_) | Self::Map(_) => 0,
            Self::Number | Self::Bool | Self::Tuple(_) | Self::Object(_) => 1,
            Self::Set(_) => 2,
            Self::Any | Self::Unknown => 3,
        };
        rank(self).cmp(&rank(other)).then_with(|| {
            let mut votes = self.parts().zip(other.parts()).map(|(own, other)| own.preference(other));
            let first = votes.find(|vote| vote.is_ne()).unwrap_or(Ordering::Equal);
            if votes.any(|vote| vote == first.reverse()) { Ordering::Equal } else { first }
        })
    }

    /// Whether some values of this type convert to the other.
    pub(super) fn converts_to(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Any | Self::Unknown, _) | (_, Self::Any | Self::Unknown) => true,
            (Self::String, other) | (other, Self::String) => other.is_primitive(),
            (Self::List(own) | Self::Set(own), Self::List(element) | Self::Set(element))
            | (Self::Map(own), Self::Map(element)) => own.converts_to(element),
            (Self::Tuple(_), Self::List(element) | Self::Set(element)) | (Self::Object(_), Self::Map(element)) => {
                self.element_for(element).is_some_and(|element| self.parts().all(|part| part.converts_to(&element)))
            }
            (Self::Tuple(parts), Self::Tuple(others)) => {
                parts.len() == others.len() && parts.iter().zip(others).all(|(part, other)| part.converts_to(other))
            }
            (Self::Object(own), Self::Object(attributes)) => attributes.iter().all(|(name, wanted)| {
                own.get(name).map_or(wanted.default.is_some(), |own| own.ty.converts_to(&wanted.ty))
            }),
            (Self::Map(own), Self::Object(attributes)) => {
                attributes.values().all(|wanted| wanted.default.is_some() || own.converts_to(&wanted.ty))
            }
            _ => self == wanted,
        }
    }

    /// The type that the parts of this one take in a collection of `wanted`.
    pub(super) fn element_for(&self, wanted: &Self) -> Option<Self> {
        if *wanted != Self::Any || self.parts().next().is_none() {
            return Some(wanted.clone());
        }
        let is_decided = |shared: &Self| {
            *shared != Self::Any || !matches!(self, Self::Tuple(_)) || self.parts().all(|part| *part == Self::Any)
        };
        Self::unify(self.parts()).filter(is_decided)
    }

    fn has_layout_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tuple(parts), Self::Tuple(others)) => parts.len() == others.len(),
            (Self::Object(attributes), Self::Object(others)) => attributes.keys().eq(others.keys()),
            _ => false,
        }
    }
}
