//! Types: of a value, of a variable's `type`, and the one that several values share.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{MappingKind, SequenceKind, Value, constant};
use crate::syntax::expr::{Expr, ExprKind};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Also the type of `null` and of most unknown values.
    Any,
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Object(BTreeMap<SmolStr, Attribute>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attribute {
    pub ty: Type,
    /// Present, if only as null, when the attribute is optional.
    pub default: Option<Value>,
}

impl From<Type> for Attribute {
    fn from(ty: Type) -> Self {
        Self { ty, default: None }
    }
}

impl Type {
    /// An object whose attributes may all be left out.
    pub(crate) fn with_optional(attributes: impl Iterator<Item = (SmolStr, Self)>) -> Self {
        Self::Object(attributes.map(|(name, ty)| (name, Attribute { ty, default: Some(Value::Null) })).collect())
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
        let element = || Box::new(Self::shared_by(value.elements()).unwrap_or(Self::Any));
        match value {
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
            _ if value.is_string() => Self::String,
            _ => Self::Any,
        }
    }

    /// The type that all the values convert to.
    pub(super) fn shared_by<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Self> {
        Self::unify(values.into_iter().map(Self::of).collect())
    }

    fn unify(mut types: Vec<Self>) -> Option<Self> {
        types.retain(|ty| *ty != Self::Any);
        types.dedup();
        if types.len() <= 1 {
            return Some(types.pop().unwrap_or(Self::Any));
        }
        let all = |test: fn(&Self) -> bool| types.iter().all(test);
        if all(Self::is_primitive) {
            return types.contains(&Self::String).then_some(Self::String);
        }
        if types.iter().all(|ty| ty.has_layout_of(&types[0])) {
            return Self::unify_by_part(types);
        }
        let wrap = if all(|ty| matches!(ty, Self::Object(_) | Self::Map(_))) {
            Self::Map
        } else if !all(|ty| matches!(ty, Self::Tuple(_) | Self::List(_) | Self::Set(_))) {
            return None;
        } else if all(|ty| !matches!(ty, Self::List(_))) && !all(|ty| matches!(ty, Self::Tuple(_))) {
            Self::Set
        } else {
            Self::List
        };
        Self::unify(types.into_iter().flat_map(Self::into_parts).collect()).map(|element| wrap(Box::new(element)))
    }

    fn unify_by_part(types: Vec<Self>) -> Option<Self> {
        let names: Option<Vec<SmolStr>> = match &types[0] {
            Self::Object(attributes) => Some(attributes.keys().cloned().collect()),
            _ => None,
        };
        let mut columns: Vec<Vec<Self>> = Vec::new();
        for parts in types.into_iter().map(Self::into_parts) {
            columns.resize_with(parts.len(), Vec::new);
            columns.iter_mut().zip(parts).for_each(|(column, part)| column.push(part));
        }
        let parts: Vec<Self> = columns.into_iter().map(Self::unify).collect::<Option<_>>()?;
        Some(match names {
            Some(names) => Self::Object(names.into_iter().zip(parts.into_iter().map(Attribute::from)).collect()),
            None => Self::Tuple(parts),
        })
    }

    pub(super) fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    fn has_layout_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tuple(parts), Self::Tuple(others)) => parts.len() == others.len(),
            (Self::Object(attributes), Self::Object(others)) => attributes.keys().eq(others.keys()),
            _ => false,
        }
    }

    fn into_parts(self) -> Vec<Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![*element],
            Self::Tuple(parts) => parts,
            Self::Object(attributes) => attributes.into_values().map(|attribute| attribute.ty).collect(),
            _ => Vec::new(),
        }
    }
}

fn attribute((key, value): &(Expr, Expr)) -> Option<(SmolStr, Attribute)> {
    let ExprKind::String(key) = &key.kind else { return None };
    let attribute = match &value.kind {
        ExprKind::Call { name, arguments, .. } if name == "optional" => Attribute {
            ty: Type::from_constraint(arguments.first()?),
            default: Some(arguments.get(1).and_then(|default| constant(default).ok()).unwrap_or(Value::Null)),
        },
        _ => Type::from_constraint(value).into(),
    };
    Some((key.clone(), attribute))
}
