//! Functions on known lists and sets.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Outcome, kept_items, list_of, string_list, texts, within_limit};
use crate::eval::{Error, MappingKind, SequenceKind, Type, Value, operators};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("compact", [list]) => {
            let list = list_of(Type::String, list)?;
            Ok(string_list(kept_items(&list)?.iter().filter_map(Value::as_str).filter(|text| !text.is_empty())))
        }
        ("distinct", [list]) => {
            let (list, mut seen) = (list_of(Type::Any, list)?, FxHashSet::default());
            Ok(part_of(&list, kept_items(&list)?.iter().filter(|item| seen.insert(item.fingerprint()))))
        }
        ("sort", [list]) => texts(list).map(|mut texts| {
            texts.sort();
            string_list(texts)
        }),
        ("index", [Value::Sequence(SequenceKind::List | SequenceKind::Tuple, items), wanted]) if !wanted.is_null() => {
            let found = items.iter().position(|item| operators::equal(item, wanted) == Value::Bool(true));
            found.map(Value::count).ok_or(Error::Invalid)
        }
        ("index", [_, _]) => Err(Error::Invalid),
        ("chunklist", [list, size]) => {
            let list = list_of(Type::Any, list)?;
            let size = Some(size.to_index()?).filter(|size| *size > 0).unwrap_or(usize::MAX);
            let chunks = kept_items(&list)?.chunks(size).map(|chunk| Value::list(chunk.to_vec()));
            Ok(Value::list(chunks.collect()).or_empty_of(|| Type::of(&list)))
        }
        ("matchkeys", [values, keys, wanted]) => match_keys(&list_of(Type::Any, values)?, keys, wanted),
        ("transpose", [map]) => transpose(map),
        ("setunion", [_, ..]) => combine(arguments, |_| true),
        ("setintersection", [_, ..]) => combine(arguments, |within| !within.contains(&false)),
        ("setsubtract", [_, _]) => combine(arguments, |within| within == [true, false]),
        ("setproduct", [_, _, ..]) => product(arguments),
        _ => Err(Error::Undecided),
    }
}

fn part_of<'a>(list: &Value, items: impl Iterator<Item = &'a Value>) -> Value {
    Value::list(items.cloned().collect()).or_empty_of(|| list.element_type())
}

fn fingerprints(collection: &Value) -> Result<FxHashSet<u64>, Error> {
    Ok(kept_items(collection)?.iter().map(Value::fingerprint).collect())
}

/// The elements for which `keep` accepts the sets that they are in.
fn combine(arguments: &[Value], keep: fn(&[bool]) -> bool) -> Outcome {
    let set_of = |element: &Type, argument: &Value| {
        argument.items()?;
        argument.convert(&Type::Set(Box::new(element.clone())))
    };
    let sets = arguments.iter().map(|argument| set_of(&Type::Any, argument)).collect::<Result<Vec<_>, _>>()?;
    let has_type = |set: &&Value| set.elements().next().is_some() || set.element_type() != Type::Any;
    let types: Vec<Type> = sets.iter().filter(has_type).map(Value::element_type).collect();
    let element = if types.is_empty() { Type::Any } else { Type::unify(&types).ok_or(Error::Invalid)? };
    let sets = sets.iter().map(|set| set_of(&element, set)).collect::<Result<Vec<_>, _>>()?;
    if sets.iter().any(|set| set.element_type() != element) {
        return Err(Error::Undecided);
    }
    let held = sets.iter().map(fingerprints).collect::<Result<Vec<_>, _>>()?;
    let mut all: Vec<Value> = sets.iter().flat_map(Value::elements).cloned().collect();
    within_limit(all.len().saturating_mul(sets.len()))?;
    all.retain(|item| keep(&held.iter().map(|set| set.contains(&item.fingerprint())).collect::<Vec<_>>()));
    Ok(Value::sequence(SequenceKind::Set, all).or_empty_of(|| element))
}

fn match_keys(values: &Value, keys: &Value, wanted: &Value) -> Outcome {
    let (keys, wanted) = (list_of(Type::Any, keys)?, list_of(Type::Any, wanted)?);
    let shared = Type::shared_by([&keys, &wanted]).ok_or(Error::Invalid)?;
    let (keys, wanted) = (keys.convert(&shared)?, fingerprints(&wanted.convert(&shared)?)?);
    if kept_items(values)?.len() != kept_items(&keys)?.len() {
        return Err(Error::Invalid);
    }
    let found = values.elements().zip(keys.elements()).filter(|(_, key)| wanted.contains(&key.fingerprint()));
    Ok(part_of(values, found.map(|(value, _)| value)))
}

fn transpose(map: &Value) -> Outcome {
    let mut transposed = BTreeMap::<_, Vec<_>>::new();
    for (key, list) in map.fields()? {
        texts(list)?.into_iter().for_each(|text| transposed.entry(text).or_default().push(key));
    }
    let fields = transposed.into_iter().map(|(key, keys)| (key, string_list(keys))).collect();
    Ok(Value::mapping(MappingKind::Map, fields).or_empty_of(|| Type::List(Box::new(Type::String))))
}

fn product(arguments: &[Value]) -> Outcome {
    let (mut rows, mut types, mut size) = (vec![Vec::new()], Vec::new(), 0);
    for (column, argument) in arguments.iter().enumerate() {
        argument.items()?;
        let element = match argument.elements().next() {
            Some(_) => Type::shared_by(argument.elements()).ok_or(Error::Invalid)?,
            None => argument.element_type(),
        };
        let list = list_of(element.clone(), argument).map_err(|_| Error::Undecided)?;
        let items = kept_items(&list)?;
        size += rows.len().saturating_mul(items.len()).saturating_mul(column + 1);
        within_limit(size)?;
        rows =
            rows.iter().flat_map(|row| items.iter().map(|item| [row, std::slice::from_ref(item)].concat())).collect();
        types.push(element);
    }
    let has_set = arguments.iter().any(|list| matches!(list, Value::Sequence(SequenceKind::Set, _)));
    let kind = if has_set { SequenceKind::Set } else { SequenceKind::List };
    Ok(Value::sequence(kind, rows.into_iter().map(Value::tuple).collect()).or_empty_of(|| Type::Tuple(types)))
}
