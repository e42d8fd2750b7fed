//! Whether a plan sees a difference between the value in the state and the configured one.

use super::{Fields, Pending, SequenceKind, Shape, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Difference {
    #[default]
    None,
    Possible,
    Certain,
}

impl From<Pending> for Difference {
    fn from(pending: Pending) -> Self {
        match pending {
            Pending::No => Self::None,
            Pending::Maybe => Self::Possible,
            Pending::Yes => Self::Certain,
        }
    }
}

impl From<Difference> for Pending {
    fn from(difference: Difference) -> Self {
        match difference {
            Difference::None => Self::No,
            Difference::Possible => Self::Maybe,
            Difference::Certain => Self::Yes,
        }
    }
}

impl Difference {
    pub(crate) fn between(old: &Value, new: &Value) -> Self {
        if new.pending() == Pending::Yes || old == new {
            new.pending().into()
        } else if are_unequal(old, new) {
            Self::Certain
        } else {
            Self::Possible
        }
    }
}

/// Whether two values differ whatever their unknown parts turn out to be.
pub(super) fn are_unequal(left: &Value, right: &Value) -> bool {
    if left == right {
        return false;
    }
    if left.is_known() && right.is_known() {
        return true;
    }
    match (left.shape(), right.shape()) {
        (None, None) => collections_are_unequal(left, right),
        (Some(Shape::Choice { selector, options }), Some(Shape::Choice { selector: other, options: others })) => {
            selector == other
                && options.extent() == others.extent()
                && options.elements().zip(others.elements()).all(|(left, right)| are_unequal(left, right))
        }
        (Some(Shape::Choice { options, .. }), None) => options.elements().all(|option| are_unequal(option, right)),
        (Some(Shape::Open { fields, .. }), Some(Shape::Open { fields: others, .. })) => {
            fields.fields().is_ok_and(|fields| others.fields().is_ok_and(|others| share_unequal(fields, others)))
        }
        (Some(Shape::Encoded { encoding, source }), Some(Shape::Encoded { encoding: other, source: others })) => {
            encoding == other && are_unequal(source, others)
        }
        (Some(Shape::Text(pieces)), Some(Shape::Text(others))) => texts_are_unequal(pieces, others),
        (Some(Shape::Text(pieces)), None) => {
            right.as_str().is_none() || texts_are_unequal(pieces, std::slice::from_ref(right))
        }
        (Some(Shape::Text(pieces)), Some(_)) => texts_are_unequal(pieces, std::slice::from_ref(right)),
        (None, Some(_)) | (Some(_), Some(Shape::Text(_))) => are_unequal(right, left),
        _ => false,
    }
}

fn collections_are_unequal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Sequence(SequenceKind::Set, items), Value::Sequence(SequenceKind::Set, others)) => {
            has_stranger(items, others) || has_stranger(others, items)
        }
        (Value::Sequence(kind, items), Value::Sequence(other, others)) => {
            kind != other || items.len() != others.len() || items.iter().zip(&***others).any(|(a, b)| are_unequal(a, b))
        }
        (Value::Mapping(kind, fields), Value::Mapping(other, others)) => {
            kind != other || !fields.keys().eq(others.keys()) || share_unequal(fields, others)
        }
        _ => true,
    }
}

/// Whether one of `items` equals none of `others`. Large sets are left undecided, since this takes quadratic time.
fn has_stranger(items: &[Value], others: &[Value]) -> bool {
    items.len() * others.len() <= 4096 && items.iter().any(|item| others.iter().all(|other| are_unequal(item, other)))
}

fn share_unequal(fields: &Fields, others: &Fields) -> bool {
    fields.iter().any(|(key, value)| others.get(key).is_some_and(|other| are_unequal(value, other)))
}

/// With the same unknown pieces, the known bytes must add up alike; and no two texts differ at a known end.
fn texts_are_unequal(left: &[Value], right: &[Value]) -> bool {
    #[derive(PartialEq)]
    enum Atom {
        Byte(u8),
        Hole(u64),
    }
    fn atoms(pieces: &[Value]) -> Vec<Atom> {
        let mut atoms = Vec::new();
        for piece in pieces {
            match piece.as_str() {
                Some(text) => atoms.extend(text.bytes().map(Atom::Byte)),
                None => atoms.push(Atom::Hole(piece.fingerprint())),
            }
        }
        atoms
    }
    let (left, right) = (atoms(left), atoms(right));
    let clash = |pair: Option<(&Atom, &Atom)>| matches!(pair, Some((Atom::Byte(_), Atom::Byte(_))));
    let is_hole = |atom: &&Atom| matches!(atom, Atom::Hole(_));
    clash(left.iter().zip(&right).find(|(a, b)| a != b))
        || clash(left.iter().rev().zip(right.iter().rev()).find(|(a, b)| a != b))
        || (left.len() != right.len() && left.iter().filter(is_hole).eq(right.iter().filter(is_hole)))
}
