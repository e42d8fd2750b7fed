//! Conversions between types.

use std::collections::BTreeMap;

use smol_str::{SmolStr, ToSmolStr};

use super::types::Attribute;
use super::{Error, Fields, MappingKind, Number, SequenceKind, Shape, Type, Value};

impl Value {
    pub(crate) fn to_bool(&self) -> Result<bool, Error> {
        match (self, self.as_str()) {
            (Self::Bool(value), _) => Ok(*value),
            (_, Some("true" | "1")) => Ok(true),
            (_, Some("false" | "0")) => Ok(false),
            _ => Err(Error::Invalid),
        }
    }

    pub(crate) fn to_number(&self) -> Result<Number, Error> {
        match self {
            Self::Number(number) => Ok(number.clone()),
            Self::String(text) => Number::parse(text),
            _ => Err(Error::Invalid),
        }
    }

    pub(crate) fn to_integer(&self) -> Result<i64, Error> {
        self.to_number()?.to_i64().ok_or(Error::Invalid)
    }

    pub(crate) fn to_index(&self) -> Result<usize, Error> {
        usize::try_from(self.to_integer()?).map_err(|_| Error::Invalid)
    }

    pub(crate) fn to_text(&self) -> Result<SmolStr, Error> {
        match self {
            Self::String(text) => Ok(text.clone()),
            Self::Number(number) => Ok(number.text()),
            Self::Bool(value) => Ok(value.to_smolstr()),
            _ => Err(Error::Invalid),
        }
    }

    /// Converts as a module does with its arguments, filling in the defaults of optional attributes.
    pub(crate) fn convert(&self, ty: &Type) -> Result<Value, Error> {
        match (ty, self) {
            (Type::Any | Type::Unknown, _) => Ok(self.clone()),
            (_, Self::Null | Self::NullOf(_)) => self.hollow_type(ty).map(Self::null_of),
            (Type::List(_) | Type::Set(_), Self::Unknown(_)) => {
                Ok(self.convert_unknown(ty).split_like(self, |part| part.convert(ty).ok()))
            }
            (_, Self::Unknown(_)) => Ok(self.convert_unknown(ty)),
            (Type::String, _) => self.to_text().map(Self::String),
            (Type::Number, Self::String(text)) => Self::number(text),
            (Type::Number, _) => self.to_number().map(Self::Number),
            (Type::Bool, _) => self.to_bool().map(Self::Bool),
            (Type::List(element), Self::Sequence(_, items)) if self.has_unknown_keys() => {
                let items = items.iter().map(|item| item.convert(element)).collect::<Result<_, _>>()?;
                Ok(Self::in_unknown_order(Self::derived("list", [self]), items))
            }
            (Type::List(element), Self::Sequence(..)) => self.collect(ty, element, Self::list),
            (Type::Set(element), Self::Sequence(..)) => {
                self.collect(ty, element, |items| Self::sequence(SequenceKind::Set, items))
            }
            (Type::Map(element), Self::Mapping(_, fields)) => self.collect(ty, element, |items| {
                Self::mapping(MappingKind::Map, fields.keys().cloned().zip(items).collect())
            }),
            (Type::Tuple(parts), Self::Sequence(SequenceKind::Tuple, items)) if parts.len() == items.len() => {
                items.iter().zip(parts).map(|(item, ty)| item.convert(ty)).collect::<Result<_, _>>().map(Self::tuple)
            }
            (Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Tuple(_), _) => Err(Error::Invalid),
            (Type::Object(attributes), _) => {
                let fields = self.fields()?;
                convert_attributes(attributes, |name| fields.get(name).cloned()).map(Self::object)
            }
        }
    }

    /// The type of a null or of an empty collection, once it is converted.
    fn hollow_type(&self, wanted: &Type) -> Result<Type, Error> {
        let own = Type::of(self);
        own.converts_to(wanted).then(|| wanted.taken_by(&own)).ok_or(Error::Invalid)
    }

    /// Converts to a collection, whose elements must end up with one type even under `any`.
    fn collect(&self, ty: &Type, element: &Type, build: impl FnOnce(Vec<Value>) -> Value) -> Result<Value, Error> {
        let convert = |items: &mut dyn Iterator<Item = &Value>, ty: &Type| {
            items.map(|item| item.convert(ty)).collect::<Result<Vec<_>, _>>()
        };
        if self.elements().next().is_none() {
            let own = self.hollow_type(ty)?;
            let element = if *element == Type::Any { own.parts().next().unwrap_or(element) } else { element };
            return Ok(build(Vec::new()).or_empty_of(|| element.taken_by(&Type::Any)));
        }
        if !element.holds(&Type::Any) {
            return convert(&mut self.elements(), element).map(build);
        }
        let element = Type::of(self).element_for(element).ok_or(Error::Invalid)?;
        let items = convert(&mut self.elements(), &element)?;
        if !element.holds(&Type::Any) {
            return Ok(build(items));
        }
        // A bare null takes the type of its neighbours.
        let typed = || items.iter().filter(|item| !matches!(item, Self::Null));
        let shared =
            if typed().next().is_none() { Type::Any } else { Type::shared_by(typed()).ok_or(Error::Invalid)? };
        // Where only a second look makes the types agree, the real tools take it for some kinds of collection alone.
        let looks_again = matches!((ty, &element), (Type::List(_), _) | (Type::Map(_), Type::Object(_)))
            || matches!((ty, &element), (Type::Map(_), Type::List(_) | Type::Set(_) | Type::Map(_)))
            || element.has_defaults();
        let converted = convert(&mut items.iter(), &shared)?;
        if are_uniform(if looks_again { &converted } else { &items }) {
            Ok(build(converted))
        } else {
            Err(Error::Invalid)
        }
    }

    /// An unknown value keeps its identity, except where a default can take the place of a part of it.
    fn convert_unknown(&self, ty: &Type) -> Value {
        let convert = |value: &Value, ty| value.convert(ty).unwrap_or_else(|_| Self::missing());
        match (ty, self.shape()) {
            (_, Some(Shape::Choice { selector, options }))
                if !matches!(options, Self::Sequence(SequenceKind::Set, _)) =>
            {
                Self::choice(selector.clone(), options.map_elements(|option| convert(option, ty)))
            }
            _ if *self == Self::missing() => Self::missing(),
            (Type::String, Some(Shape::Any | Shape::TooLarge)) => {
                Self::unknown_string(self.fingerprint(), self.pending())
            }
            (Type::Object(attributes), _) => {
                let fields = convert_attributes(attributes, |name| self.get(&Self::String(name.clone())).ok());
                let rest = Self::unknown(self.fingerprint(), self.pending_itself());
                fields.map_or_else(|_| self.clone(), |fields| Self::open(fields, rest))
            }
            (Type::List(element) | Type::Map(element), Some(Shape::Each { extent, element: typical })) => {
                Self::each(extent.clone(), convert(typical, element))
            }
            (Type::List(element) | Type::Map(element), _) if !element.is_primitive() && **element != Type::Any => {
                Self::each(self.extent(), convert(&self.typical_entry(0).1, element))
            }
            (Type::Set(element), _) if !element.is_primitive() && **element != Type::Any => {
                Self::derived("set", [&self.extent(), &convert(&self.typical_entry(0).1, element)])
            }
            // The elements of a set are its keys.
            (Type::Set(_), Some(Shape::Each { .. })) => Self::derived("set", [self]),
            _ => self.clone(),
        }
    }
}

/// Whether the values have one type, as far as can be told. A bare null fits any.
pub(super) fn are_uniform<'a>(items: impl IntoIterator<Item = &'a Value>) -> bool {
    let typed = items.into_iter().filter(|item| !matches!(item, Value::Null));
    let mut types = typed.map(Type::of).filter(|ty| !ty.holds(&Type::Unknown));
    types.next().is_none_or(|first| types.all(|ty| ty == first))
}

fn convert_attributes(
    attributes: &BTreeMap<SmolStr, Attribute>,
    field: impl Fn(&SmolStr) -> Option<Value>,
) -> Result<Fields, Error> {
    let convert = |(name, attribute): (&SmolStr, &Attribute)| {
        let value = match (field(name), &attribute.default) {
            (None, Some(default)) => default.clone(),
            (Some(value), Some(default)) if !default.is_null() && value.is_null() => default.clone(),
            (Some(value), Some(default)) if !default.is_null() && value.may_be_null() => {
                let given = value.convert(&attribute.ty)?;
                Value::either(Value::derived("null", [&value]), default.clone(), given)
            }
            (value, _) => value.ok_or(Error::Invalid)?.convert(&attribute.ty)?,
        };
        Ok((name.clone(), value))
    };
    attributes.iter().map(convert).collect()
}

impl Value {
    /// Whether an unknown value can turn out to be null.
    pub(crate) fn may_be_null(&self) -> bool {
        match self.shape() {
            None | Some(Shape::Token { .. } | Shape::Text(_) | Shape::Encoded { .. } | Shape::Over { .. }) => false,
            Some(Shape::Choice { options, .. }) => options.elements().any(|it| it.is_null() || it.may_be_null()),
            Some(_) => true,
        }
    }
}
