//! The built-in functions. One that is not here, or cannot finish on unknown arguments, gives an unknown value.

mod collections;
mod csv;
mod dates;
mod encoding;
mod format;
mod go_regex;
mod lists;
mod maps;
mod network;
mod numbers;
mod regex;
mod strings;
mod yaml;
mod yaml_text;

pub(crate) use encoding::encode_bytes;

use smol_str::SmolStr;

use super::value::MAX_SIZE;
use super::{Error, Pending, Shape, Type, Value};

/// `Error::Undecided` makes the result opaque.
type Outcome = Result<Value, Error>;

/// A function whose cost does not follow from the size of its arguments takes that from `steps_left`.
pub(super) fn call(name: &str, arguments: &[Value], steps_left: &mut usize) -> Outcome {
    type Family = fn(&str, &[Value]) -> Outcome;
    const FOR_ANY: &[Family] = &[collections::call, maps::call, encoding::call, format::call];
    const FOR_KNOWN: &[Family] = &[strings::call, lists::call, numbers::call, network::call, dates::call];
    let are_known = arguments.iter().all(Value::is_known);
    let families = FOR_ANY.iter().chain(if are_known { FOR_KNOWN } else { &[] });
    let by_regex = std::iter::once_with(|| regex::call(name, arguments, steps_left)).take(are_known.into());
    let mut outcomes = families.map(|family| family(name, arguments)).chain(by_regex);
    let outcome = outcomes.find(|outcome| !matches!(outcome, Err(Error::Undecided)));
    let result = outcome.unwrap_or_else(|| Ok(unknown_result(name, arguments)))?;
    Ok(match (name, arguments) {
        // These judge each member by itself.
        ("compact" | "distinct" | "keys" | "reverse" | "setsubtract" | "sort", [first, others @ ..]) => {
            result.split_like(first, |part| call(name, &[std::slice::from_ref(part), others].concat(), steps_left).ok())
        }
        _ => result,
    })
}

/// A call that ends in `last...`, where the number of those arguments is unknown.
pub(super) fn call_spread(name: &str, mut arguments: Vec<Value>, last: Value) -> Value {
    match (name, last.shape(), &arguments[..]) {
        ("merge" | "concat", Some(Shape::Each { extent, element }), []) if !element.is_null() => {
            collections::joined(name, extent, element)
        }
        _ => {
            arguments.push(last);
            Value::loosely_derived((name, "..."), &arguments)
        }
    }
}

fn unknown_result(name: &str, arguments: &[Value]) -> Value {
    let result = Value::derived(name, arguments);
    // These can do without a pending part of an argument.
    let is_lenient = matches!(
        name,
        "alltrue"
            | "anytrue"
            | "coalesce"
            | "coalescelist"
            | "contains"
            | "formatlist"
            | "index"
            | "matchkeys"
            | "setproduct"
            | "chunklist"
            | "startswith"
            | "strcontains"
    );
    if is_lenient { Value::unknown(result.fingerprint(), result.pending().min(Pending::Maybe)) } else { result }
}

fn texts(list: &Value) -> Result<Vec<SmolStr>, Error> {
    list_of(Type::String, list)?.items()?.iter().map(Value::to_text).collect()
}

fn string_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    Value::list(items.into_iter().map(Value::string).collect()).or_empty_of(|| Type::String)
}

/// An argument that the function declares as a list of `element`.
fn list_of(element: Type, argument: &Value) -> Outcome {
    argument.items()?;
    argument.convert(&Type::List(Box::new(element)))
}

/// The items of a value that the limits of size have not made opaque.
fn kept_items(list: &Value) -> Result<&[Value], Error> {
    list.items().map_err(|_| Error::Undecided)
}

/// Gives up on a result before it is built, if it would be too large to keep.
fn within_limit(size: usize) -> Result<(), Error> {
    if size <= MAX_SIZE { Ok(()) } else { Err(Error::Undecided) }
}

/// Whether the cost of a call does not grow with its arguments.
pub(super) fn takes_constant_time(name: &str, arguments: &[Value]) -> bool {
    matches!(name, "length" | "lookup" | "element") && !arguments.iter().any(Value::is_unknown)
}

/// The value of one YAML document, if it parses.
pub(crate) fn decode_yaml(text: &str) -> Option<Value> {
    yaml::decode(text).ok()
}
