//! Functions on sequences that need not know every element, and so work on partly unknown ones.

use super::strings::graphemes;
use super::{Outcome, list_of};
use crate::eval::split::Split;
use crate::eval::{Error, Pending, SequenceKind, Shape, Type, Value, operators};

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
        ("element", [list, index]) => element(list, index),
        ("one", [list]) if list.has_unknown_keys() => {
            Ok(Value::either(Value::derived("one", [&list.extent()]), list.typical_entry(0).1, Value::Null))
        }
        ("coalesce", _) => coalesce(arguments),
        ("flatten", [list]) => flatten(list),
        ("setunion", _) if arguments.iter().any(Value::is_unknown) => {
            unknown_concat(arguments).convert(&Type::Set(any()))
        }
        ("concat", _) if arguments.iter().any(Value::is_unknown) => Ok(unknown_concat(arguments)),
        _ if arguments.iter().any(Value::has_unknown_keys) => Err(Error::Undecided),
        _ => rearrange(name, arguments),
    }
}

/// One known element can decide the result. The real `alltrue` gives up at a pending one before it gets that far.
fn all_or_any(is_any: bool, list: &Value) -> Outcome {
    let list = list_of(Type::Bool, list)?;
    let reached = list.elements().take_while(|item| is_any || item.pending() == Pending::No);
    let is_decided = reached.filter(|item| item.is_known()).any(|item| (*item == Value::Bool(true)) == is_any);
    if is_decided || list.is_known() { Ok(Value::Bool(is_decided == is_any)) } else { Err(Error::Undecided) }
}

/// The functions that need to know how many elements there are.
fn rearrange(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("alltrue" | "anytrue", [list]) => all_or_any(name == "anytrue", list),
        ("one", [list]) => match list.items()? {
            [] => Ok(Value::null_of(list.element_type())),
            [only] => Ok(only.clone()),
            _ => Err(Error::Invalid),
        },
        ("concat", [_, ..]) => concat(arguments),
        ("coalescelist", _) => {
            if !arguments.iter().all(|list| matches!(Type::of(list), Type::List(_) | Type::Tuple(_))) {
                return Err(Error::Invalid);
            }
            arguments.iter().find(|list| list.elements().next().is_some()).cloned().ok_or(Error::Invalid)
        }
        ("reverse", [list]) => Ok(like(list, list.items()?.iter().rev().cloned().collect())),
        ("slice", [Value::Sequence(SequenceKind::Set, _), ..]) => Err(Error::Invalid),
        ("slice", [_, from, to]) if !from.is_known() || !to.is_known() => Err(Error::Undecided),
        ("slice", [list, from, to]) => {
            Ok(like(list, list.items()?.get(from.to_index()?..to.to_index()?).ok_or(Error::Invalid)?.to_vec()))
        }
        // Only some versions can look for null.
        ("contains", [_, Value::Null | Value::NullOf(_)]) => Err(Error::Undecided),
        ("contains", [list, wanted]) => contains(list.items()?, wanted),
        _ => Err(Error::Undecided),
    }
}

/// A tuple if `original` is one, and else a list.
fn like(original: &Value, items: Vec<Value>) -> Value {
    match original {
        Value::Sequence(SequenceKind::Tuple, _) => Value::tuple(items),
        _ => Value::list(items).or_empty_of(|| original.element_type()),
    }
}

fn length(value: &Value) -> Outcome {
    match value {
        _ if value.has_unknown_keys() => Ok(match value.shape() {
            // The length of a string is more than its extent tells.
            Some(Shape::Each { .. } | Shape::Open { .. } | Shape::Over { .. }) | None => {
                Value::derived("length", [&value.extent()])
            }
            Some(Shape::Choice { selector, options }) => {
                let lengths = options.map_elements(|option| length(option).unwrap_or_else(|_| Value::missing()));
                Value::choice(selector.clone(), lengths)
            }
            Some(_) => Value::derived("length", [value]),
        }),
        Value::String(text) => Ok(Value::count(graphemes(text).count())),
        Value::Sequence(_, items) => Ok(Value::count(items.len())),
        _ => Ok(Value::count(value.fields()?.len())),
    }
}

fn element(list: &Value, index: &Value) -> Outcome {
    if list.has_unknown_keys() || index.is_unknown() {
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
        let argument = argument.convert(&shared).map_err(|_| Error::Undecided)?;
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
    let are_lists = lists.iter().all(|list| matches!(list, Value::Sequence(SequenceKind::List, _)));
    let Some(Type::List(element)) = are_lists.then(|| Type::shared_by(lists)).flatten() else {
        return Ok(Value::tuple(items));
    };
    let items = items.iter().map(|item| item.convert(&element)).collect::<Result<_, _>>()?;
    Ok(Value::list(items).or_empty_of(|| *element))
}

fn unknown_concat(lists: &[Value]) -> Value {
    let (mut known, mut rests) = (Vec::new(), Vec::new());
    for list in lists {
        match list.split() {
            Some(Split { known: own, rest }) => {
                known.extend(own.elements().cloned());
                rests.push(rest);
            }
            None if list.is_unknown() => rests.push(list.clone()),
            None => known.extend(list.elements().cloned()),
        }
    }
    let rest = if let [only] = &rests[..] { only.clone() } else { all_of(&rests) };
    all_of(lists).with_split(Split { known: Value::tuple(known), rest })
}

fn all_of(lists: &[Value]) -> Value {
    let extent = Value::derived("concat", &lists.iter().map(Value::extent).collect::<Vec<_>>());
    let filled = lists.iter().filter(|list| list.is_unknown() || list.elements().next().is_some());
    Value::in_unknown_order(extent, filled.map(|list| list.typical_entry(0).1).collect())
}

/// The elements of an unknown number of collections that each look like `part`.
pub(super) fn joined(operation: &str, extent: &Value, part: &Value) -> Value {
    let extent = Value::loosely_derived(operation, [extent, &part.extent()]).unless(extent.pending());
    Value::each(extent, part.typical_entry(1).1)
}

fn flatten(list: &Value) -> Outcome {
    if !list.is_unknown() {
        list.items()?;
    }
    let parts = flat_parts(list).filter(|_| !list.is_string()).ok_or(Error::Undecided)?;
    Ok(join_parts(&parts))
}

fn join_parts(parts: &[Value]) -> Value {
    if parts.iter().any(Value::is_unknown) {
        unknown_concat(parts)
    } else {
        Value::tuple(parts.iter().flat_map(Value::elements).cloned().collect())
    }
}

/// Sequences whose elements, joined, are those of the flattened value. Nothing if it cannot be told how deep it goes.
fn flat_parts(value: &Value) -> Option<Vec<Value>> {
    let is_single = |value: &Value| value.is_string() || !(value.is_unknown() || value.items().is_ok());
    let flat = |value: &Value| flat_parts(value).map(|parts| join_parts(&parts));
    match (value, value.shape()) {
        (_, Some(Shape::Each { extent, element })) => Some(vec![joined("flatten", extent, &flat(element)?)]),
        (_, Some(Shape::Choice { options, .. })) if options.elements().all(is_single) => {
            Some(vec![Value::tuple(vec![value.clone()])])
        }
        (_, Some(Shape::Choice { selector, options })) => {
            let mut is_told = true;
            let options = options.map_elements(|option| {
                flat(option).unwrap_or_else(|| {
                    is_told = false;
                    Value::missing()
                })
            });
            is_told.then(|| vec![Value::choice(selector.clone(), options)])
        }
        (_, Some(Shape::Any | Shape::TooLarge)) => None,
        (Value::Sequence(..), _) if value.has_unknown_keys() => None,
        (Value::Sequence(_, items), _) => {
            let parts = items.iter().map(flat_parts).collect::<Option<Vec<_>>>()?;
            Some(parts.into_iter().flatten().collect())
        }
        _ => Some(vec![Value::tuple(vec![value.clone()])]),
    }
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
