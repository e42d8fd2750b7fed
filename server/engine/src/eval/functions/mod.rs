//! The built-in functions. One that is not here, or cannot finish on unknown arguments, gives an unknown value.

mod collections;

use super::{Error, Pending, Value};

/// `Error::Undecided` makes the result opaque.
type Outcome = Result<Value, Error>;

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match collections::call(name, arguments) {
        Err(Error::Undecided) => Ok(unknown_result(name, arguments)),
        outcome => outcome,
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
            | "issensitive"
    );
    if is_lenient { Value::unknown(result.fingerprint(), result.pending().min(Pending::Maybe)) } else { result }
}

/// Whether the cost of a call does not grow with its arguments.
pub(super) fn takes_constant_time(name: &str, arguments: &[Value]) -> bool {
    matches!(name, "length" | "lookup" | "element") && !arguments.iter().any(Value::is_unknown)
}
