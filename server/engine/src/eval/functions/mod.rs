//! The built-in functions. One that is not here, or cannot finish on unknown arguments, gives an unknown value.

mod collections;
mod encoding;
mod format;
mod lists;
mod network;
mod numbers;
mod strings;
mod yaml;

pub(crate) use encoding::encode_bytes;

use smol_str::SmolStr;

use super::value::MAX_SIZE;
use super::{Error, Pending, Value};

/// `Error::Undecided` makes the result opaque.
type Outcome = Result<Value, Error>;

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    type Family = fn(&str, &[Value]) -> Outcome;
    const FOR_ANY: &[Family] = &[collections::call, encoding::call, format::call];
    const FOR_KNOWN: &[Family] = &[strings::call, lists::call, numbers::call, network::call];
    let for_known = if arguments.iter().all(Value::is_known) { FOR_KNOWN } else { &[] };
    let mut outcomes = FOR_ANY.iter().chain(for_known).map(|family| family(name, arguments));
    outcomes
        .find(|outcome| !matches!(outcome, Err(Error::Undecided)))
        .unwrap_or_else(|| Ok(unknown_result(name, arguments)))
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
            | "issensitive"
    );
    if is_lenient { Value::unknown(result.fingerprint(), result.pending().min(Pending::Maybe)) } else { result }
}

fn texts(list: &Value) -> Result<Vec<SmolStr>, Error> {
    list.items()?.iter().map(Value::to_text).collect()
}

fn string_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    Value::list(items.into_iter().map(Value::string).collect())
}

/// Gives up on a result before it is built, if it would be too large to keep.
fn within_limit(size: usize) -> Result<(), Error> {
    if size <= MAX_SIZE { Ok(()) } else { Err(Error::Undecided) }
}

/// Whether the cost of a call does not grow with its arguments.
pub(super) fn takes_constant_time(name: &str, arguments: &[Value]) -> bool {
    matches!(name, "length" | "lookup" | "element") && !arguments.iter().any(Value::is_unknown)
}
