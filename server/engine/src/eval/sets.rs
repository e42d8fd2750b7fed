//! The order of a set's elements, which `for`, `tolist` and `jsonencode` bring to light.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{MappingKind, SequenceKind, Value};

/// Primitives go in their natural order, and other values in that of the text which the real tools hash them by.
/// Unknown values follow, in an order that means nothing, and null comes last.
pub(super) fn arrange(items: &mut Vec<Value>) {
    if items.len() < 2 {
        return;
    }
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.fingerprint()));
    items.sort_by_cached_key(|item| {
        let mut text = String::new();
        let (rank, fingerprint) = match item {
            Value::String(own) => {
                text.push_str(own);
                (0, 0)
            }
            Value::Number(_) => (1, 0),
            _ if item.is_null() => (4, 0),
            _ if !item.is_known() => (3, item.fingerprint()),
            _ => {
                write_hashed(item, &mut text);
                (2, 0)
            }
        };
        (rank, fingerprint, text)
    });
    let is_number = |item: &Value| matches!(item, Value::Number(_));
    for numbers in items.chunk_by_mut(|left, right| is_number(left) && is_number(right)) {
        numbers.sort_by(|left, right| match (left, right) {
            (Value::Number(left), Value::Number(right)) => left.order(right),
            _ => std::cmp::Ordering::Equal,
        });
    }
}

fn write_hashed(value: &Value, text: &mut String) {
    let (open, close) = match value {
        Value::Null | Value::NullOf(_) | Value::Unknown(_) => return text.push('~'),
        Value::Bool(value) => return text.push(if *value { 'T' } else { 'F' }),
        Value::String(string) => return write_quoted(string, text),
        Value::Number(number) => {
            text.extend(number.has_minus().then_some('-'));
            return text.push_str(&number.digits(true).general(Some(10)));
        }
        Value::Mapping(MappingKind::Map, fields) => {
            text.push('{');
            for (key, field) in fields.iter() {
                write_quoted(key, text);
                text.push(':');
                write_hashed(field, text);
                text.push(';');
            }
            return text.push('}');
        }
        Value::Sequence(SequenceKind::List | SequenceKind::Set, _) => ('[', ']'),
        Value::Sequence(..) | Value::Mapping(..) => ('<', '>'),
    };
    text.push(open);
    for element in value.elements() {
        write_hashed(element, text);
        text.push(';');
    }
    text.push(close);
}

/// As Go's `%q`.
fn write_quoted(string: &str, text: &mut String) {
    // After another character, Rust escapes just those that Go does not print.
    let is_printed = |char: char| format!("a{char}").escape_debug().count() == 2;
    text.push('"');
    for char in string.chars() {
        let code = u32::from(char);
        let _ = match char {
            '"' | '\\' => write!(text, "\\{char}"),
            ' '..='~' => text.write_char(char),
            '\x07'..='\r' => write!(text, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
            '\0'..='\x7f' => write!(text, "\\x{code:02x}"),
            _ if is_printed(char) => text.write_char(char),
            '\0'..='\u{ffff}' => write!(text, "\\u{code:04x}"),
            _ => write!(text, "\\U{code:08x}"),
        };
    }
    text.push('"');
}
