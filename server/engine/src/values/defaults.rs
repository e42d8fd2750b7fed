//! What a provider makes of an argument that is left out.

use crate::eval::{self, Value};
use crate::providers::{Member, ResourceType, Type};

/// The providers that need no cloud. Their facts list every default, and they take every value as it is written.
const EXACT_PROVIDERS: [&str; 6] = ["local", "null", "random", "terraform", "time", "tls"];

pub(crate) fn is_exact(facts: Option<&ResourceType>) -> bool {
    facts.is_some_and(|facts| EXACT_PROVIDERS.contains(&facts.provider()))
}

/// The value that the provider gives an argument which is left out, if the facts have it.
pub(crate) fn default_of(facts: Option<&ResourceType>, path: &str, member: &Member) -> Option<Value> {
    let text = Value::string(facts?.default_value(path)?);
    match member.ty {
        Type::Number => text.convert(&eval::Type::Number).ok(),
        Type::Bool => text.convert(&eval::Type::Bool).ok(),
        _ => Some(text),
    }
}
