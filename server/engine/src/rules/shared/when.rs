//! The tests of an argument's value that the provider tables can ask for.

use crate::eval::{Shape, Value};
use crate::providers::hazards::When;

const PLACEHOLDERS: [&str; 10] = [
    "changeme",
    "placeholder",
    "replaceme",
    "dummy",
    "tobeset",
    "tobereplaced",
    "setme",
    "fillme",
    "setmanually",
    "updateme",
];
/// These are a placeholder only as the whole value.
const SHORT_PLACEHOLDERS: [&str; 5] = ["todo", "tbd", "tbc", "notset", "xxx"];

/// In a JSON object, one such word is enough, and so is having nothing but empty strings.
fn is_placeholder(text: &str) -> bool {
    if let Ok(serde_json::Value::Object(fields)) = serde_json::from_str(text) {
        let texts = || fields.values().map(|value| value.as_str());
        return texts().flatten().any(is_placeholder) || (!fields.is_empty() && texts().all(|it| it == Some("")));
    }
    let letters = text.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase();
    SHORT_PLACEHOLDERS.contains(&&*letters)
        || (letters.len() < 48 && PLACEHOLDERS.iter().any(|it| letters.contains(it)))
}

/// Nothing if too little of the value is known. An argument that is left out is null.
pub(crate) fn passes(when: When, value: &Value, wanted: Option<&str>) -> Option<bool> {
    let known_part = match (when, value.shape()) {
        (When::StartsWith, Some(Shape::Text(parts))) => parts.first()?,
        (When::HasKey, Some(Shape::Open { fields, .. })) => fields,
        _ => value,
    };
    let (text, wanted) = (known_part.as_str(), wanted.unwrap_or_default());
    let passes = match when {
        When::Set => return Some(!value.is_null()),
        When::Unset => return Some(value.is_null()),
        When::On | When::FullVersion => value.to_bool() == Ok(true),
        When::Equals => text == Some(wanted),
        When::StartsWith => text.is_some_and(|text| text.starts_with(wanted)),
        When::HasKey => known_part.fields().is_ok_and(|fields| fields.keys().any(|key| key.starts_with(wanted))),
        When::Placeholder => text.is_some_and(is_placeholder),
    };
    (passes || !value.is_unknown()).then_some(passes)
}
