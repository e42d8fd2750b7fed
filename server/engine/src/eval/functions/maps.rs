//! Functions on objects and maps. A change to one entry does not cloud the others, even beside unknown ones.

use super::{Outcome, texts};
use crate::eval::{Error, Fields, MappingKind, Pending, SequenceKind, Shape, Type, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("keys", [map]) if map.is_unknown() => Ok(Value::derived("keys", [&map.extent()])),
        ("keys", [map]) => {
            Ok(listed(map, map.fields()?.keys().cloned().map(Value::String).collect()).or_empty_of(|| Type::String))
        }
        ("values", [map]) if map.is_unknown() => {
            Ok(Value::each(Value::derived("values", [&map.extent()]), map.typical_entry(0).1))
        }
        ("values", [map]) => {
            Ok(listed(map, map.fields()?.values().cloned().collect()).or_empty_of(|| map.element_type()))
        }
        ("merge", _) => merge(arguments),
        ("lookup", [map, key, default @ ..]) if default.len() <= 1 => lookup(map, key, default.first()),
        ("zipmap", [keys, values]) if keys.is_known() && !values.is_unknown() => zipmap(keys, values),
        _ => Err(Error::Undecided),
    }
}

fn is_map(value: &Value) -> bool {
    match value {
        Value::NullOf(ty) => matches!(**ty, Type::Map(_)),
        _ => matches!(value, Value::Mapping(MappingKind::Map, _)),
    }
}

fn listed(map: &Value, items: Vec<Value>) -> Value {
    if is_map(map) { Value::list(items) } else { Value::tuple(items) }
}

fn merge(maps: &[Value]) -> Outcome {
    let mut fields = Fields::new();
    let mut rest: Option<Value> = None;
    // The real function checks the types of its arguments up to the first bare null.
    let checked = maps.iter().position(|map| matches!(map, Value::Null)).unwrap_or(maps.len());
    for (at, map) in maps.iter().enumerate() {
        let (known, unknown) = match (map, map.shape()) {
            (Value::NullOf(ty), _)
                if at < checked && !matches!(**ty, Type::Map(_) | Type::Object(_) | Type::Unknown) =>
            {
                return Err(Error::Invalid);
            }
            (Value::Null | Value::NullOf(_), _) => continue,
            (Value::Sequence(..), _) if at > checked => return Err(Error::Undecided),
            (_, None) => (Some(map), None),
            (_, Some(Shape::Open { fields, rest })) => (Some(fields), Some(rest)),
            (_, Some(_)) => (None, Some(map)),
        };
        if let Some(unknown) = unknown {
            let fields = std::mem::take(&mut fields);
            rest = Some(match rest {
                None if fields.is_empty() => unknown.clone(),
                None => Value::over(Value::object(fields), unknown.clone()),
                Some(rest) => Value::over(Value::open(fields, rest), unknown.clone()),
            });
        }
        if let Some(known) = known {
            fields.extend(known.fields()?.clone());
        }
    }
    if maps.iter().any(|map| map.pending_itself() == Pending::Yes) {
        return Err(Error::Undecided);
    }
    if let Some(rest) = rest {
        return Ok(Value::open(fields, rest));
    }
    let types: Vec<Type> = if maps.iter().all(is_map) { maps.iter().map(Type::of).collect() } else { Vec::new() };
    let mut told = types.iter().filter(|ty| !ty.holds(&Type::Unknown));
    let first = told.next();
    Ok(match first.or(types.first()) {
        Some(Type::Map(element)) if told.all(|ty| Some(ty) == first) => {
            Value::mapping(MappingKind::Map, fields).or_empty_of(|| (**element).clone())
        }
        _ => Value::object(fields),
    })
}

/// The real function gives up on a map that is pending in any part.
fn lookup(map: &Value, key: &Value, default: Option<&Value>) -> Outcome {
    if !map.is_unknown() {
        map.fields()?;
    }
    let key = &key.convert(&Type::String)?;
    let default = match default {
        Some(default) if is_map(map) => {
            let element = map.elements().next().map_or_else(|| map.element_type(), Type::of);
            match default.convert(&element) {
                Err(_) if !map.is_known() => Some(default.clone()),
                converted => Some(converted?),
            }
        }
        default => default.cloned(),
    };
    let found = match (map.has(key), default) {
        (Value::Bool(false), Some(default)) if !key.is_null() => default,
        (has @ Value::Unknown(_), Some(default)) => Value::either(has, map.get(key)?, default),
        _ => map.get(key)?,
    };
    Ok(found.unless(map.pending().max(key.pending())))
}

fn zipmap(keys: &Value, values: &Value) -> Outcome {
    let names = texts(keys)?;
    let kind = match values {
        Value::Sequence(SequenceKind::List, items) if items.len() == names.len() => MappingKind::Map,
        Value::Sequence(SequenceKind::Tuple, items) if items.len() == names.len() => MappingKind::Object,
        _ => return Err(Error::Invalid),
    };
    let fields = names.into_iter().zip(values.elements().cloned()).collect();
    Ok(Value::mapping(kind, fields).or_empty_of(|| values.element_type()))
}
