//! Functions on known lists and sets.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Outcome, string_list, texts, within_limit};
use crate::eval::convert::convert_all;
use crate::eval::{Error, MappingKind, SequenceKind, Type, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("alltrue", [list]) => Ok(Value::Bool(flags(list)?.iter().all(|flag| *flag))),
        ("anytrue", [list]) => Ok(Value::Bool(flags(list)?.contains(&true))),
        ("compact", [list]) => {
            let items = convert_all(list.items()?, &Type::String)?;
            Ok(string_list(items.iter().filter_map(Value::as_str).filter(|text| !text.is_empty())))
        }
        ("distinct", [list]) => {
            let mut seen = FxHashSet::default();
            Ok(Value::list(unified(list)?.into_iter().filter(|item| seen.insert(item.fingerprint())).collect()))
        }
        ("sort", [list]) => texts(list).map(|mut texts| {
            texts.sort();
            string_list(texts)
        }),
        ("index", [list, wanted]) => {
            list.items()?.iter().position(|item| item == wanted).map(Value::count).ok_or(Error::Invalid)
        }
        ("chunklist", [list, size]) => {
            let size = Some(size.to_index()?).filter(|size| *size > 0).unwrap_or(usize::MAX);
            Ok(Value::list(unified(list)?.chunks(size).map(|chunk| Value::list(chunk.to_vec())).collect()))
        }
        ("matchkeys", [values, keys, wanted]) => match_keys(unified(values)?, keys, wanted),
        ("transpose", [map]) => transpose(map),
        ("setunion", [_, ..]) => combine(arguments, |_| true),
        ("setintersection", [_, ..]) => combine(arguments, |within| !within.contains(&false)),
        ("setsubtract", [_, _]) => combine(arguments, |within| within == [true, false]),
        ("setproduct", [_, _, ..]) => product(arguments),
        _ => Err(Error::Undecided),
    }
}

fn unified(list: &Value) -> Result<Vec<Value>, Error> {
    convert_all(list.items()?, &Type::Any)
}

fn flags(list: &Value) -> Result<Vec<bool>, Error> {
    list.items()?.iter().map(|item| if item.is_null() { Ok(false) } else { item.to_bool() }).collect()
}

/// The elements of all the lists in one type, and which of them each list holds.
fn members(lists: &[Value]) -> Result<(Vec<Value>, Vec<FxHashSet<u64>>), Error> {
    let lists = lists.iter().map(Value::items).collect::<Result<Vec<_>, _>>()?;
    let all = convert_all(lists.iter().copied().flatten(), &Type::Any)?;
    within_limit(all.len().saturating_mul(lists.len()))?;
    let mut fingerprints = all.iter().map(Value::fingerprint);
    let held = lists.iter().map(|list| fingerprints.by_ref().take(list.len()).collect()).collect();
    Ok((all, held))
}

/// The elements for which `keep` accepts the sets that they are in.
fn combine(sets: &[Value], keep: fn(&[bool]) -> bool) -> Outcome {
    let (mut all, held) = members(sets)?;
    all.retain(|item| keep(&held.iter().map(|set| set.contains(&item.fingerprint())).collect::<Vec<_>>()));
    Ok(Value::sequence(SequenceKind::Set, all))
}

fn match_keys(values: Vec<Value>, keys: &Value, wanted: &Value) -> Outcome {
    if values.len() != keys.items()?.len() {
        return Err(Error::Invalid);
    }
    let (all, held) = members(&[keys.clone(), wanted.clone()])?;
    let found = values.into_iter().zip(all).filter(|(_, key)| held[1].contains(&key.fingerprint()));
    Ok(Value::list(found.map(|(value, _)| value).collect()))
}

fn transpose(map: &Value) -> Outcome {
    let mut transposed = BTreeMap::<_, Vec<_>>::new();
    for (key, list) in map.fields()? {
        texts(list)?.into_iter().for_each(|text| transposed.entry(text).or_default().push(key));
    }
    Ok(Value::mapping(MappingKind::Map, transposed.into_iter().map(|(key, keys)| (key, string_list(keys))).collect()))
}

fn product(lists: &[Value]) -> Outcome {
    let (mut rows, mut size) = (vec![Vec::new()], 0);
    for (column, list) in lists.iter().enumerate() {
        let items = unified(list)?;
        size += rows.len().saturating_mul(items.len()).saturating_mul(column + 1);
        within_limit(size)?;
        rows =
            rows.iter().flat_map(|row| items.iter().map(|item| [row, std::slice::from_ref(item)].concat())).collect();
    }
    let has_set = lists.iter().any(|list| matches!(list, Value::Sequence(SequenceKind::Set, _)));
    let kind = if has_set { SequenceKind::Set } else { SequenceKind::List };
    Ok(Value::sequence(kind, rows.into_iter().map(Value::tuple).collect()))
}
