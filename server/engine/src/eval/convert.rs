//! Conversions between types.

use std::collections::BTreeMap;

use smol_str::{SmolStr, ToSmolStr};

use super::types::Attribute;
use super::{Error, Fields, MappingKind, SequenceKind, Shape, Type, Value};

impl Value {
    pub(crate) fn to_bool(&self) -> Result<bool, Error> {
        match (self, self.as_str()) {
            (Self::Bool(value), _) => Ok(*value),
            (_, Some("true" | "1")) => Ok(true),
            (_, Some("false" | "0")) => Ok(false),
            _ => Err(Error::Invalid),
        }
    }

    pub(crate) fn to_number(&self) -> Result<f64, Error> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::String(text) => text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or(Error::Invalid),
            _ => Err(Error::Invalid),
        }
    }

    pub(crate) fn to_integer(&self) -> Result<i64, Error> {
        let number = self.to_number()?;
        if number.fract() == 0.0 { Ok(number as i64) } else { Err(Error::Invalid) }
    }

    pub(crate) fn to_index(&self) -> Result<usize, Error> {
        usize::try_from(self.to_integer()?).map_err(|_| Error::Invalid)
    }

    pub(crate) fn to_text(&self) -> Result<SmolStr, Error> {
        match self {
            Self::String(text) => Ok(text.clone()),
            Self::Number(number) => Ok((number + 0.0).to_smolstr()),
            Self::Bool(value) => Ok(value.to_smolstr()),
            _ => Err(Error::Invalid),
        }
    }

    /// Converts as a module does with its arguments, filling in the defaults of optional attributes.
    pub(crate) fn convert(&self, ty: &Type) -> Result<Value, Error> {
        match (ty, self) {
            (Type::Any, _) | (_, Self::Null) => Ok(self.clone()),
            (_, Self::Unknown(_)) => Ok(self.convert_unknown(ty)),
            (Type::String, _) => self.to_text().map(Self::String),
            (Type::Number, _) => self.to_number().map(Self::Number),
            (Type::Bool, _) => self.to_bool().map(Self::Bool),
            (Type::List(element), _) => Ok(Self::list(convert_all(self.items()?, element)?)),
            (Type::Set(element), _) => Ok(Self::sequence(SequenceKind::Set, convert_all(self.items()?, element)?)),
            (Type::Map(element), _) => {
                let fields = self.fields()?;
                let values = convert_all(fields.values(), element)?;
                Ok(Self::mapping(MappingKind::Map, fields.keys().cloned().zip(values).collect()))
            }
            (Type::Tuple(parts), Self::Sequence(_, items)) if parts.len() == items.len() => {
                items.iter().zip(parts).map(|(item, ty)| item.convert(ty)).collect::<Result<_, _>>().map(Self::tuple)
            }
            (Type::Tuple(_), _) => Err(Error::Invalid),
            (Type::Object(attributes), _) => {
                let fields = self.fields()?;
                convert_attributes(attributes, |name| fields.get(name).cloned()).map(Self::object)
            }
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
            (Type::String, Some(Shape::Any)) => Self::unknown_string(self.fingerprint(), self.pending()),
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

fn convert_attributes(
    attributes: &BTreeMap<SmolStr, Attribute>,
    field: impl Fn(&SmolStr) -> Option<Value>,
) -> Result<Fields, Error> {
    let convert = |(name, attribute): (&SmolStr, &Attribute)| {
        let value = match (field(name), &attribute.default) {
            (None | Some(Value::Null), Some(default)) => default.clone(),
            (Some(value), Some(default)) if !default.is_null() && value.may_be_null() => {
                Value::either(Value::derived("null", [&value]), default.clone(), value)
            }
            (value, _) => value.ok_or(Error::Invalid)?,
        };
        Ok((name.clone(), value.convert(&attribute.ty)?))
    };
    attributes.iter().map(convert).collect()
}

/// Converts the elements of a collection, which must end up with one type even under `any`.
pub(super) fn convert_all<'a>(items: impl IntoIterator<Item = &'a Value>, ty: &Type) -> Result<Vec<Value>, Error> {
    let items: Vec<Value> = items.into_iter().map(|item| item.convert(ty)).collect::<Result<_, _>>()?;
    if ty.is_primitive() {
        return Ok(items);
    }
    let shared = Type::shared_by(&items).ok_or(Error::Invalid)?;
    items.iter().map(|item| item.convert(&shared)).collect()
}

impl Value {
    /// Whether an unknown value can turn out to be null.
    pub(crate) fn may_be_null(&self) -> bool {
        match self.shape() {
            None | Some(Shape::Token { .. } | Shape::Text(_) | Shape::Encoded { .. }) => false,
            Some(Shape::Choice { options, .. }) => options.elements().any(|it| it.is_null() || it.may_be_null()),
            Some(_) => true,
        }
    }
}
