//! `yamldecode`. It builds values from the parser's events, so that aliases share memory and cannot blow up.

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::{Outcome, within_limit};
use crate::eval::{Error, Fields, Value};

/// What this parser rejects, Go's may accept, so a failure leaves the result undecided.
pub(super) fn decode(text: &str) -> Outcome {
    let mut parser = Parser::new_from_str(text);
    let mut anchors: FxHashMap<usize, Value> = FxHashMap::default();
    let (mut open, mut items, mut merged) = (Vec::new(), Vec::new(), 0);
    loop {
        let (anchor, value) = match parser.next_token().map_err(|_| Error::Undecided)?.0 {
            Event::StreamEnd => return <[Value; 1]>::try_from(items).map(|[only]| only).map_err(|_| Error::Undecided),
            Event::SequenceStart(anchor, None) | Event::MappingStart(anchor, None) => {
                open.push((anchor, std::mem::take(&mut items)));
                continue;
            }
            end @ (Event::SequenceEnd | Event::MappingEnd) => {
                let (anchor, outer) = open.pop().ok_or(Error::Undecided)?;
                let inner = std::mem::replace(&mut items, outer);
                (anchor, if end == Event::SequenceEnd { Value::tuple(inner) } else { mapping(&inner, &mut merged)? })
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, None) => (anchor, plain(&text)),
            Event::Scalar(text, _, anchor, None) => (anchor, Value::string(text)),
            Event::Alias(anchor) => (0, anchors.get(&anchor).cloned().ok_or(Error::Undecided)?),
            Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => continue,
            _ => return Err(Error::Undecided),
        };
        anchors.insert(anchor, value.clone());
        items.push(value);
    }
}

fn mapping(keys_and_values: &[Value], merged: &mut usize) -> Outcome {
    let mut fields = Fields::new();
    for [key, value] in keys_and_values.as_chunks().0 {
        match key.to_text().map_err(|_| Error::Undecided)? {
            key if key == "<<" => {
                let inherited = value.fields().map_err(|_| Error::Undecided)?;
                *merged += inherited.len();
                within_limit(*merged)?;
                fields.extend(inherited.clone());
            }
            key => drop(fields.insert(key, value.clone())),
        }
    }
    Ok(Value::object(fields))
}

/// Resolves an unquoted scalar. Dates and the rarer spellings of numbers stay opaque.
fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Value::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Value::Bool(false),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => Value::string(text),
        _ => match text.parse::<f64>() {
            Ok(number) if number.is_finite() && number.to_string() == text => Value::Number(number),
            _ if text.contains(['/', '*']) || text.matches('.').count() > 1 => Value::string(text),
            _ => Value::opaque(("yaml", text)),
        },
    }
}
