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
        if new.pending() == Pending::Yes {
            Self::Certain
        } else if old == new {
            // Only an argument that takes any type tells an empty list of strings from one of numbers.
            let is_retyped = old.is_known() && !have_same_types(old, new);
            if is_retyped { Self::Possible } else { new.pending().into() }
        } else if are_unequal(old, new) {
            Self::Certain
        } else {
            Self::Possible
        }
    }
}

/// For values that are otherwise equal. Every null equals every other.
pub(super) fn have_same_types(left: &Value, right: &Value) -> bool {
    !matches!(left, Value::Sequence(..) | Value::Mapping(..)) || left.summary().typing == right.summary().typing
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
        (Some(_), None) if left.is_string() && right.as_str().is_none() => !right.is_null() || !left.may_be_null(),
        (Some(Shape::Text(_) | Shape::Token { .. }), _) => texts_are_unequal(pieces_of(left), pieces_of(right)),
        (None, Some(_)) | (Some(_), Some(Shape::Text(_) | Shape::Token { .. })) => are_unequal(right, left),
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

fn pieces_of(text: &Value) -> &[Value] {
    match text.shape() {
        Some(Shape::Text(pieces)) => pieces,
        _ => std::slice::from_ref(text),
    }
}

/// Whether a literal could be a text with these pieces, pasted from the state.
fn may_spell(literal: &str, pieces: &[Value]) -> bool {
    const DIGITS: usize = 8;
    pieces.iter().all(|piece| match piece.shape() {
        Some(Shape::Token { has_digits: true }) => {
            literal.split(|c: char| !c.is_ascii_hexdigit()).any(|run| run.len() >= DIGITS)
        }
        Some(Shape::Token { .. }) => !literal.is_empty(),
        _ => true,
    })
}

/// With the same unknown pieces, the known bytes must add up alike; and no two texts differ at a known end.
fn texts_are_unequal(left: &[Value], right: &[Value]) -> bool {
    #[derive(PartialEq)]
    enum Atom {
        Byte(u8),
        Token(u64),
        Hole(u64),
    }
    fn atoms(pieces: &[Value]) -> Vec<Atom> {
        let mut atoms = Vec::new();
        for piece in pieces {
            match (piece.as_str(), piece.shape()) {
                (Some(text), _) => atoms.extend(text.bytes().map(Atom::Byte)),
                (_, Some(Shape::Token { .. })) => atoms.push(Atom::Token(piece.fingerprint())),
                _ => atoms.push(Atom::Hole(piece.fingerprint())),
            }
        }
        atoms
    }
    if matches!(right, [Value::String(literal)] if !may_spell(literal, left)) {
        return true;
    }
    let (left, right) = (atoms(left), atoms(right));
    let clash = |pair| matches!(pair, Some((&Atom::Byte(_), &Atom::Byte(_)) | (&Atom::Token(_), &Atom::Token(_))));
    let is_hole = |atom: &&Atom| !matches!(atom, Atom::Byte(_));
    clash(left.iter().zip(&right).find(|(a, b)| a != b))
        || clash(left.iter().rev().zip(right.iter().rev()).find(|(a, b)| a != b))
        || (left.len() != right.len() && left.iter().filter(is_hole).eq(right.iter().filter(is_hole)))
}
