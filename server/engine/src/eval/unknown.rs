//! Values that cannot be read from the source.
//!
//! An *opaque* value is one that a real plan knows and we do not, such as an id in the state. Its fingerprint records
//! how it came about, so two versions of a configuration that compute it alike agree on it. A *pending* value is one
//! that the plan itself shows as "known after apply", and that counts as a change whatever its fingerprint.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::Error;
use super::split::Split;
use super::value::{Fields, Summary, Value};

pub(crate) fn fingerprint(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// Whether a plan shows a value as "known after apply".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Pending {
    No,
    Maybe,
    Yes,
}

#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub(super) summary: Summary,
    shape: Shape,
    /// For a sequence.
    pub(super) split: Option<Box<Split>>,
}

/// What is known of an unknown value. It keeps a change to one part from clouding the others.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Any,
    /// It stands for a value that is past the limits of size.
    TooLarge,
    /// A string or null.
    String,
    /// A string that was drawn at random, and so differs from every other such string.
    Token {
        /// It holds a long run of hexadecimal digits, as a UUID does.
        has_digits: bool,
    },
    /// Known strings and unknown values, joined.
    Text(Vec<Value>),
    /// A string that differs whenever `source` does, such as its hash.
    Encoded {
        encoding: u64,
        source: Value,
    },
    /// An object or map with these fields, and whatever others `rest` has.
    Open {
        fields: Value,
        rest: Value,
    },
    /// The merge of two objects or maps, of which at least the upper one is unknown.
    Over {
        under: Value,
        over: Value,
    },
    /// A collection whose keys are unknown, and identified by `extent`. Each element looks like `element`.
    Each {
        extent: Value,
        element: Value,
    },
    /// The element of `options` that `selector` picks.
    Choice {
        selector: Value,
        options: Value,
    },
}

impl Value {
    fn shaped(shape: Shape, summary: Summary) -> Self {
        let summary = Summary { known: false, ..summary };
        summary.overflow().unwrap_or_else(|| Self::Unknown(Arc::new(Unknown { summary, shape, split: None })))
    }

    pub(crate) fn unknown(fingerprint: u64, pending: Pending) -> Self {
        Self::shaped(Shape::Any, Summary { pending, ..Summary::leaf(fingerprint, 1) })
    }

    pub(super) fn too_large(fingerprint: u64, pending: Pending) -> Self {
        Self::shaped(Shape::TooLarge, Summary { pending, ..Summary::leaf(fingerprint, 1) })
    }

    pub(super) fn with_split(mut self, split: Split) -> Self {
        if let Self::Unknown(unknown) = &mut self
            && !split.known.has_unknown_keys()
            && split.rest.is_unknown()
        {
            Arc::make_mut(unknown).split = Some(Box::new(split));
        }
        self
    }

    pub(crate) fn unknown_string(fingerprint: u64, pending: Pending) -> Self {
        Self::shaped(Shape::String, Summary { pending, ..Summary::leaf(fingerprint, 1) })
    }

    pub(crate) fn token(fingerprint: u64, has_digits: bool) -> Self {
        Self::shaped(Shape::Token { has_digits }, Summary::leaf(fingerprint, 1))
    }

    /// The opaque value of that name.
    pub(crate) fn opaque(name: impl Hash) -> Self {
        Self::unknown(fingerprint(name), Pending::No)
    }

    /// Stands among the options of a choice for one that fails.
    pub(crate) fn missing() -> Self {
        Self::opaque("missing")
    }

    /// The result of an operation that needs all of its operands.
    pub(crate) fn derived<'a>(operation: impl Hash, operands: impl IntoIterator<Item = &'a Value>) -> Self {
        let summary = Summary::of(fingerprint(operation), operands);
        Self::unknown(summary.fingerprint, summary.pending)
    }

    /// The result of an operation that a plan can sometimes finish without a pending operand.
    pub(crate) fn loosely_derived<'a>(operation: impl Hash, operands: impl IntoIterator<Item = &'a Value>) -> Self {
        let summary = Summary::of(fingerprint(operation), operands);
        Self::unknown(summary.fingerprint, summary.pending.min(Pending::Maybe))
    }

    /// This value, unless the plan gives up on it because something else is pending.
    pub(crate) fn unless(self, pending: Pending) -> Self {
        match pending {
            Pending::No => self,
            _ => Self::unknown(self.fingerprint(), pending.max(self.pending())),
        }
    }

    /// Joins primitives as a template does.
    pub(crate) fn text(parts: &[Value]) -> Result<Self, Error> {
        if parts.iter().map(Self::size).sum::<usize>() > super::value::MAX_SIZE {
            return Ok(Self::derived("text", parts));
        }
        let (mut pieces, mut run) = (Vec::new(), String::new());
        for part in parts {
            let inner = match part.shape() {
                Some(Shape::Text(inner)) => inner,
                _ => std::slice::from_ref(part),
            };
            for piece in inner {
                if piece.is_unknown() {
                    pieces.extend((!run.is_empty()).then(|| Self::string(std::mem::take(&mut run))));
                    pieces.push(piece.clone());
                } else {
                    run.push_str(&piece.to_text()?);
                }
            }
        }
        if pieces.is_empty() {
            return Ok(Self::string(run));
        }
        pieces.extend((!run.is_empty()).then(|| Self::string(run)));
        if let [only] = &pieces[..] {
            return Ok(only.clone());
        }
        let summary = Summary::of(fingerprint("text"), &pieces);
        Ok(Self::shaped(Shape::Text(pieces), summary))
    }

    pub(crate) fn encoded(encoding: &str, source: Value) -> Self {
        let encoding = fingerprint(encoding);
        let summary = Summary::of(encoding, [&source]);
        Self::shaped(Shape::Encoded { encoding, source }, summary)
    }

    pub(crate) fn open(mut fields: Fields, mut rest: Value) -> Self {
        if let Some(Shape::Open { fields: inner, rest: inner_rest }) = rest.shape() {
            for (key, value) in inner.fields().into_iter().flatten() {
                fields.entry(key.clone()).or_insert_with(|| value.clone());
            }
            rest = inner_rest.clone();
        }
        if fields.is_empty() {
            return rest;
        }
        let fields = Self::object(fields);
        let summary = Summary::of(fingerprint("open"), [&fields, &rest]);
        match fields.is_unknown() {
            true => Self::unknown(summary.fingerprint, summary.pending),
            false => Self::shaped(Shape::Open { fields, rest }, summary),
        }
    }

    pub(crate) fn over(under: Value, over: Value) -> Self {
        let mut summary = Summary::of(fingerprint("over"), [&under, &over]);
        summary.pending = summary.pending.min(Pending::Maybe);
        Self::shaped(Shape::Over { under, over }, summary)
    }

    /// A collection of some of these elements, where `extent` decides which and in what order.
    pub(super) fn in_unknown_order(extent: Value, elements: Vec<Value>) -> Self {
        Self::each(extent.clone(), Self::choice(extent, Self::tuple(elements)))
    }

    pub(crate) fn each(extent: Value, element: Value) -> Self {
        if extent.pending() == Pending::Yes {
            return Self::derived("each", [&extent, &element]);
        }
        let mut summary = Summary::of(fingerprint("each"), [&extent, &element]);
        summary.pending = summary.pending.min(Pending::Maybe);
        Self::shaped(Shape::Each { extent, element }, summary)
    }

    pub(crate) fn choice(selector: Value, options: Value) -> Self {
        let mut summary = Summary::of(fingerprint("choice"), [&selector, &options]);
        if selector.pending() == Pending::Yes || options.is_unknown() {
            return Self::unknown(summary.fingerprint, summary.pending);
        }
        if let Some(first) = options.elements().next().filter(|_| summary.pending == Pending::No)
            && options.elements().all(|option| option == first)
        {
            return first.clone();
        }
        if options.elements().any(|option| option.pending() != Pending::Yes) {
            summary.pending = summary.pending.min(Pending::Maybe);
        }
        Self::shaped(Shape::Choice { selector, options }, summary)
    }

    /// One of two values, by an unknown condition.
    pub(crate) fn either(condition: Value, yes: Value, no: Value) -> Self {
        if yes == no {
            let pending = yes.pending().max(no.pending());
            let value = if yes.pending() == no.pending() {
                yes
            } else {
                Self::unknown(yes.fingerprint(), pending.min(Pending::Maybe))
            };
            return value.unless(condition.pending().min(Pending::Maybe));
        }
        Self::choice(condition, Self::tuple(vec![yes, no]))
    }

    /// Whether it is a string or a null one, known or not.
    pub(crate) fn is_string(&self) -> bool {
        self.as_str().is_some()
            || matches!(
                self.shape(),
                Some(Shape::String | Shape::Token { .. } | Shape::Text(_) | Shape::Encoded { .. })
            )
    }

    pub(crate) fn shape(&self) -> Option<&Shape> {
        match self {
            Self::Unknown(unknown) => Some(&unknown.shape),
            _ => None,
        }
    }

    /// Whether the value itself, rather than a part of it, is known only after apply.
    pub(crate) fn pending_itself(&self) -> Pending {
        match self.shape() {
            None => Pending::No,
            Some(Shape::Open { rest, .. }) => rest.pending_itself(),
            Some(Shape::Over { under, over }) => under.pending_itself().max(over.pending_itself()),
            Some(Shape::Each { extent, .. }) => extent.pending(),
            Some(Shape::Choice { selector, options }) => {
                let (least, most) = options
                    .elements()
                    .map(Self::pending_itself)
                    .fold((Pending::Yes, Pending::No), |(least, most), next| (least.min(next), most.max(next)));
                selector.pending().max(if least == Pending::Yes { most } else { most.min(Pending::Maybe) })
            }
            Some(_) => self.pending(),
        }
    }

    /// Stands for the keys of a collection, whatever its elements hold.
    pub(crate) fn extent(&self) -> Value {
        match self.shape() {
            Some(Shape::Each { extent, .. }) => extent.clone(),
            Some(Shape::Choice { selector, options }) => {
                Self::choice(selector.clone(), options.map_elements(Self::extent))
            }
            Some(Shape::Open { fields, rest }) => Self::derived("extent", [&fields.extent(), &rest.extent()]),
            Some(Shape::Over { under, over }) => Self::derived("extent", [&under.extent(), &over.extent()]),
            Some(_) => self.clone(),
            None => Self::tuple(self.entries().into_iter().flatten().map(|(key, _)| key).collect()),
        }
    }

    /// A copy whose unknown parts are told apart from those of the copy for any other key.
    pub(crate) fn for_key(&self, key: u64) -> Value {
        let rekey = |value: &Value| value.for_key(key);
        match self.shape() {
            None if self.is_known() => self.clone(),
            None => self.map_elements(rekey),
            Some(Shape::Open { fields, rest }) => {
                Self::open(rekey(fields).fields().cloned().unwrap_or_default(), rekey(rest))
            }
            Some(Shape::Over { under, over }) => Self::over(rekey(under), rekey(over)),
            Some(Shape::Each { extent, element }) => Self::each(rekey(extent), rekey(element)),
            Some(Shape::Choice { selector, options }) => Self::choice(rekey(selector), rekey(options)),
            Some(Shape::Any | Shape::TooLarge) => Self::unknown(fingerprint((self.fingerprint(), key)), self.pending()),
            Some(_) => Self::unknown_string(fingerprint((self.fingerprint(), key)), self.pending()),
        }
    }
}
