//! Functions that arrange values without looking into them, and so work on partly unknown collections.

use super::Outcome;
use super::strings::bytewise;
use crate::eval::convert::convert_all;
use crate::eval::{Error, Fields, MappingKind, Pending, SequenceKind, Shape, Type, Value, operators};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    let any = || Box::new(Type::Any);
    match (name, arguments) {
        ("sensitive" | "nonsensitive", [value]) => Ok(value.clone()),
        ("tostring", [value]) => value.convert(&Type::String),
        ("tonumber", [value]) => value.convert(&Type::Number),
        ("tobool", [value]) => value.convert(&Type::Bool),
        ("tolist", [value]) => value.convert(&Type::List(any())),
        ("toset", [value]) => value.convert(&Type::Set(any())),
        ("tomap", [value]) => value.convert(&Type::Map(any())),
        ("length", [value]) => length(value),
        ("keys", [value]) => keys(value),
        ("values", [value]) => values(value),
        ("merge", _) => merge(arguments),
        ("lookup", [map, key, default @ ..]) if default.len() <= 1 => lookup(map, key, default.first()),
        ("element", [list, index]) => element(list, index),
        ("one", [list]) if list.has_unknown_keys() => {
            Ok(Value::either(Value::derived("one", [&list.extent()]), list.typical_entry(0).1, Value::Null))
        }
        ("coalesce", _) => coalesce(arguments),
        ("concat", _) if arguments.iter().any(Value::is_unknown) => Ok(unknown_concat(arguments)),
        _ if arguments.iter().any(Value::has_unknown_keys) => Err(Error::Undecided),
        _ => rearrange(name, arguments),
    }
}

/// The functions that need to know how many elements there are.
fn rearrange(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("one", [list]) => match list.items()? {
            [] => Ok(Value::Null),
            [only] => Ok(only.clone()),
            _ => Err(Error::Invalid),
        },
        ("concat", [_, ..]) => concat(arguments),
        ("flatten", [list]) => {
            let mut flat = Vec::new();
            flatten(list.items()?, &mut flat).map(|()| Value::tuple(flat))
        }
        ("coalescelist", _) => arguments
            .iter()
            .find(|list| list.items().is_ok_and(|items| !items.is_empty()))
            .cloned()
            .ok_or(Error::Invalid),
        ("reverse", [list]) => Ok(like(list, list.items()?.iter().rev().cloned().collect())),
        ("slice", [list, from, to]) => {
            Ok(like(list, list.items()?.get(from.to_index()?..to.to_index()?).ok_or(Error::Invalid)?.to_vec()))
        }
        ("zipmap", [keys, values]) if keys.is_known() => zipmap(keys, values),
        ("contains", [list, wanted]) => contains(list.items()?, wanted),
        _ => Err(Error::Undecided),
    }
}

/// A tuple if `original` is one, and else a list.
fn like(original: &Value, items: Vec<Value>) -> Value {
    match original {
        Value::Sequence(SequenceKind::Tuple, _) => Value::tuple(items),
        _ => Value::list(items),
    }
}

fn length(value: &Value) -> Outcome {
    match value {
        _ if value.has_unknown_keys() => Ok(match value.shape() {
            // The length of a string is more than its extent tells.
            Some(Shape::Each { .. } | Shape::Open { .. }) | None => Value::derived("length", [&value.extent()]),
            Some(Shape::Choice { selector, options }) => {
                let lengths = options.map_elements(|option| length(option).unwrap_or_else(|_| Value::missing()));
                Value::choice(selector.clone(), lengths)
            }
            Some(_) => Value::derived("length", [value]),
        }),
        Value::String(text) => Ok(Value::count(bytewise(text)?.len())),
        Value::Sequence(_, items) => Ok(Value::count(items.len())),
        _ => Ok(Value::count(value.fields()?.len())),
    }
}

fn keys(map: &Value) -> Outcome {
    if map.is_unknown() {
        return Ok(Value::derived("keys", [&map.extent()]));
    }
    Ok(listed(map, map.fields()?.keys().cloned().map(Value::String).collect()))
}

fn values(map: &Value) -> Outcome {
    if map.is_unknown() {
        return Ok(Value::each(Value::derived("values", [&map.extent()]), map.typical_entry(0).1));
    }
    Ok(listed(map, map.fields()?.values().cloned().collect()))
}

fn listed(map: &Value, items: Vec<Value>) -> Value {
    if matches!(map, Value::Mapping(MappingKind::Map, _)) { Value::list(items) } else { Value::tuple(items) }
}

fn merge(maps: &[Value]) -> Outcome {
    let mut fields = Fields::new();
    let mut rest: Option<Value> = None;
    for map in maps.iter().filter(|map| !map.is_null()) {
        let (known, unknown) = match map.shape() {
            None => (Some(map), None),
            Some(Shape::Open { fields, rest }) => (Some(fields), Some(rest)),
            Some(_) => (None, Some(map)),
        };
        if let Some(unknown) = unknown {
            let under = Value::object(std::mem::take(&mut fields));
            rest = Some(match rest {
                None if under.size() == 1 => unknown.clone(),
                rest => {
                    let merged = Value::loosely_derived("merge", rest.iter().chain([&under, unknown]));
                    merged.unless(unknown.pending_itself())
                }
            });
        }
        if let Some(known) = known {
            fields.extend(known.fields()?.clone());
        }
    }
    if maps.iter().any(|map| map.pending_itself() == Pending::Yes) {
        return Err(Error::Undecided);
    }
    let all_maps = !maps.is_empty() && maps.iter().all(|map| matches!(map, Value::Mapping(MappingKind::Map, _)));
    Ok(match rest {
        Some(rest) => Value::open(fields, rest),
        None if all_maps
            && fields.values().all(|value| Type::shared_by(fields.values().take(1)) == Type::shared_by([value])) =>
        {
            Value::mapping(MappingKind::Map, fields)
        }
        None => Value::object(fields),
    })
}

/// The real function gives up on a map that is pending in any part.
fn lookup(map: &Value, key: &Value, default: Option<&Value>) -> Outcome {
    if !map.is_unknown() {
        map.fields()?;
    }
    let found = match (map.get(key), default) {
        (Ok(found), Some(default)) if map.may_lack(key) => {
            Value::either(Value::derived("has", [&map.extent(), key]), found, default.clone())
        }
        (Err(_), Some(default)) if !key.is_null() => match map {
            Value::Mapping(MappingKind::Map, fields) => {
                default.convert(&fields.values().next().map_or(Type::Any, Type::of)).unwrap_or_else(|_| default.clone())
            }
            _ => default.clone(),
        },
        (found, _) => found?,
    };
    Ok(found.unless(map.pending().max(key.pending())))
}

fn element(list: &Value, index: &Value) -> Outcome {
    if list.is_unknown() || index.is_unknown() {
        return list.get(&Value::derived("element", [index]));
    }
    match list {
        Value::Sequence(SequenceKind::Tuple | SequenceKind::List, items) if !items.is_empty() => {
            Ok(items[index.to_integer()?.rem_euclid(items.len() as i64) as usize].clone())
        }
        _ => Err(Error::Invalid),
    }
}

fn coalesce(arguments: &[Value]) -> Outcome {
    let shared = Type::shared_by(arguments).ok_or(Error::Invalid)?;
    let mut undecided = Vec::new();
    let mut last = None;
    for argument in arguments.iter().filter(|argument| !argument.is_null() && argument.as_str() != Some("")) {
        let argument = argument.convert(&shared)?;
        if !argument.is_unknown() || matches!(argument.shape(), Some(Shape::Text(_))) {
            last = Some(argument);
            break;
        }
        undecided.push(argument);
    }
    let last = last.or_else(|| undecided.pop()).ok_or(Error::Invalid)?;
    Ok(undecided.into_iter().rfold(last, |rest, value| Value::either(Value::derived("empty", [&value]), value, rest)))
}

fn concat(lists: &[Value]) -> Outcome {
    let mut items = Vec::new();
    for list in lists {
        match list {
            Value::Sequence(SequenceKind::Tuple | SequenceKind::List, part) => items.extend_from_slice(part),
            _ => return Err(Error::Invalid),
        }
    }
    let all_lists = lists.iter().all(|list| matches!(list, Value::Sequence(SequenceKind::List, _)));
    let unified = all_lists.then(|| convert_all(&items, &Type::Any).ok()).flatten();
    Ok(unified.map_or_else(|| Value::tuple(items), Value::list))
}

fn unknown_concat(lists: &[Value]) -> Value {
    let extent = Value::derived("concat", &lists.iter().map(Value::extent).collect::<Vec<_>>());
    let elements = lists.iter().map(|list| list.typical_entry(0).1).collect();
    Value::each(extent.clone(), Value::choice(extent, Value::tuple(elements)))
}

fn flatten(items: &[Value], flat: &mut Vec<Value>) -> Result<(), Error> {
    for item in items {
        match (item, item.shape()) {
            (_, Some(Shape::String | Shape::Token { .. } | Shape::Text(_) | Shape::Open { .. })) => {
                flat.push(item.clone())
            }
            _ if item.has_unknown_keys() => return Err(Error::Undecided),
            (Value::Sequence(_, inner), _) => flatten(inner, flat)?,
            _ => flat.push(item.clone()),
        }
    }
    Ok(())
}

fn zipmap(keys: &Value, values: &Value) -> Outcome {
    let names = keys.items()?.iter().map(Value::to_text).collect::<Result<Vec<_>, _>>()?;
    if names.len() != values.items()?.len() {
        return Err(Error::Invalid);
    }
    let kind =
        if matches!(values, Value::Sequence(SequenceKind::List, _)) { MappingKind::Map } else { MappingKind::Object };
    Ok(Value::mapping(kind, names.into_iter().zip(values.elements().cloned()).collect()))
}

fn contains(items: &[Value], wanted: &Value) -> Outcome {
    let mut decided = true;
    for item in items {
        match operators::equal(item, wanted) {
            Value::Bool(true) => return Ok(Value::Bool(true)),
            Value::Bool(false) => {}
            _ => decided = false,
        }
    }
    if decided { Ok(Value::Bool(false)) } else { Err(Error::Undecided) }
}
