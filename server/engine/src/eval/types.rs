//! Types: of a value, and of a variable's `type`.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{MappingKind, SequenceKind, Value, constant};
use crate::syntax::expr::{Access, Expr, ExprKind};

#[derive(Clone, Debug, PartialEq, Hash)]
pub(crate) enum Type {
    /// Also the type of a bare `null`.
    Any,
    /// That of a value which does not show its type.
    Unknown,
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Object(BTreeMap<SmolStr, Attribute>),
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub(crate) struct Attribute {
    pub ty: Type,
    /// Present, if only as null, when the attribute is optional. It has the attribute's type.
    pub default: Option<Value>,
}

impl From<Type> for Attribute {
    fn from(ty: Type) -> Self {
        Self { ty, default: None }
    }
}

impl Attribute {
    fn optional(ty: Type, default: &Value) -> Self {
        Self { default: Some(default.convert(&ty).unwrap_or_else(|_| default.clone())), ty }
    }
}

impl Type {
    /// An object whose attributes may all be left out.
    pub(crate) fn with_optional(attributes: impl Iterator<Item = (SmolStr, Self)>) -> Self {
        Self::Object(attributes.map(|(name, ty)| (name, Attribute::optional(ty, &Value::Null))).collect())
    }

    /// Reads a type constraint. What cannot be read constrains nothing.
    pub(crate) fn from_constraint(expr: &Expr) -> Self {
        let (name, argument) = match &expr.kind {
            ExprKind::Variable(name) | ExprKind::String(name) => (name.as_str(), None),
            ExprKind::Call { name, arguments, .. } => (name.as_str(), arguments.first()),
            ExprKind::Parenthesised(inner) => return Self::from_constraint(inner),
            _ => return Self::Any,
        };
        let element = || Box::new(argument.map_or(Self::Any, Self::from_constraint));
        match (name, argument.map(|argument| &argument.kind)) {
            ("string", _) => Self::String,
            ("number", _) => Self::Number,
            ("bool", _) => Self::Bool,
            ("list", _) => Self::List(element()),
            ("set", _) => Self::Set(element()),
            ("map", _) => Self::Map(element()),
            ("tuple", Some(ExprKind::Tuple(items))) => Self::Tuple(items.iter().map(Self::from_constraint).collect()),
            ("object", Some(ExprKind::Object(entries))) => Self::Object(entries.iter().filter_map(attribute).collect()),
            _ => Self::Any,
        }
    }

    pub(super) fn of(value: &Value) -> Self {
        let element = || Box::new(value.element_type());
        match value {
            Value::Null => Self::Any,
            Value::NullOf(ty) => (**ty).clone(),
            Value::Bool(_) => Self::Bool,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Sequence(SequenceKind::Tuple, items) => Self::Tuple(items.iter().map(Self::of).collect()),
            Value::Sequence(SequenceKind::List, _) => Self::List(element()),
            Value::Sequence(SequenceKind::Set, _) => Self::Set(element()),
            Value::Mapping(MappingKind::Map, _) => Self::Map(element()),
            Value::Mapping(MappingKind::Object, fields) => {
                Self::Object(fields.iter().map(|(name, value)| (name.clone(), Self::of(value).into())).collect())
            }
            Value::Unknown(_) if value.is_string() => Self::String,
            Value::Unknown(_) => Self::Unknown,
        }
    }

    /// The type that a value of `own` gets under this constraint: nothing is optional, and `any` stands for its own.
    pub(super) fn taken_by(&self, own: &Self) -> Self {
        let element = |wanted: &Self| Box::new(wanted.taken_by(&Self::unify(own.parts()).unwrap_or(Self::Any)));
        match self {
            Self::Any | Self::Unknown if *own != Self::Any => own.clone(),
            Self::List(wanted) => Self::List(element(wanted)),
            Self::Set(wanted) => Self::Set(element(wanted)),
            Self::Map(wanted) => Self::Map(element(wanted)),
            Self::Tuple(parts) => {
                let own = own.parts().chain(std::iter::repeat(&Self::Any));
                Self::Tuple(parts.iter().zip(own).map(|(part, own)| part.taken_by(own)).collect())
            }
            Self::Object(attributes) => {
                let own = |name| match own {
                    Self::Object(own) => own.get(name).map_or(&Self::Any, |own| &own.ty),
                    Self::Map(element) => element,
                    _ => &Self::Any,
                };
                let taken = attributes.iter().map(|(name, it)| (name.clone(), it.ty.taken_by(own(name)).into()));
                Self::Object(taken.collect())
            }
            _ => self.clone(),
        }
    }

    /// The type at the end of these steps. Nothing if no value of this type has them.
    pub(super) fn after(self, steps: &[Access]) -> Option<Self> {
        steps.iter().try_fold(self, |ty, step| match (ty, step) {
            (ty @ (Self::Any | Self::Unknown), _) => Some(ty),
            (Self::Object(mut attributes), Access::Attribute(name)) => attributes.remove(name).map(|it| it.ty),
            (Self::Map(element), Access::Attribute(_) | Access::Index(_)) | (Self::List(element), Access::Index(_)) => {
                Some(*element)
            }
            (_, Access::Attribute(_)) => None,
            _ => Some(Self::Unknown),
        })
    }

    pub(super) fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    /// Whether this type, or one inside it, is `part`.
    pub(super) fn holds(&self, part: &Self) -> bool {
        self == part || self.parts().any(|inner| inner.holds(part))
    }

    pub(super) fn has_defaults(&self) -> bool {
        let has_default = |attribute: &Attribute| attribute.default.as_ref().is_some_and(|value| !value.is_null());
        matches!(self, Self::Object(attributes) if attributes.values().any(has_default))
            || self.parts().any(Self::has_defaults)
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        let (parts, attributes) = match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => (std::slice::from_ref(&**element), None),
            Self::Tuple(parts) => (&parts[..], None),
            Self::Object(attributes) => (&[][..], Some(attributes)),
            _ => (&[][..], None),
        };
        parts.iter().chain(attributes.into_iter().flatten().map(|(_, attribute)| &attribute.ty))
    }
}

fn attribute((key, value): &(Expr, Expr)) -> Option<(SmolStr, Attribute)> {
    let ExprKind::String(key) = &key.kind else { return None };
    let attribute = match &value.kind {
        ExprKind::Call { name, arguments, .. } if **name == "optional" => Attribute::optional(
            Type::from_constraint(arguments.first()?),
            &arguments.get(1).and_then(|default| constant(default).ok()).unwrap_or(Value::Null),
        ),
        _ => Type::from_constraint(value).into(),
    };
    Some((key.clone(), attribute))
}
