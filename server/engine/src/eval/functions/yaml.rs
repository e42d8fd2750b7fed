//! `yamldecode`. It builds values from the parser's events, so that aliases share memory and cannot blow up.

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::TScalarStyle;

use super::{Outcome, within_limit};
use crate::eval::{Error, Fields, Number, Value};
use crate::syntax::without_mark;

/// What this parser rejects, Go's may accept, so a failure leaves the result undecided.
pub(super) fn decode(text: &str) -> Outcome {
    // Go breaks lines at more characters, and refuses control characters.
    if text.contains(|c: char| (c.is_control() && !"\t\n\r".contains(c)) || matches!(c, '\u{2028}' | '\u{2029}')) {
        return Err(Error::Undecided);
    }
    let text = without_mark(text);
    let mut parser = Parser::new_from_str(text);
    let (last_line, length) = (text.rsplit(['\n', '\r']).next().unwrap_or_default(), text.chars().count());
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
            Event::Scalar(mut text, style, anchor, tag) => {
                let is_block = matches!(style, TScalarStyle::Literal | TScalarStyle::Folded);
                // This parser gives a block the line break that the last line of the text lacks.
                if is_block && !last_line.is_empty() && ends_text(&mut parser, length)? {
                    if last_line.trim().is_empty() || !text.trim_end_matches('\n').ends_with(last_line.trim_start()) {
                        return Err(Error::Undecided);
                    }
                    text.truncate(text.strip_suffix('\n').map_or(text.len(), str::len));
                }
                (anchor, scalar(&text, style == TScalarStyle::Plain, tag)?)
            }
            Event::Alias(anchor) => (0, anchors.get(&anchor).cloned().ok_or(Error::Undecided)?),
            Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => continue,
            _ => return Err(Error::Undecided),
        };
        anchors.insert(anchor, value.clone());
        items.push(value);
    }
}

fn ends_text(parser: &mut Parser<std::str::Chars<'_>>, length: usize) -> Result<bool, Error> {
    Ok(parser.peek().map_err(|_| Error::Undecided)?.1.index() >= length)
}

fn mapping(keys_and_values: &[Value], merged: &mut usize) -> Outcome {
    let mut fields = Fields::new();
    for [key, value] in keys_and_values.as_chunks().0 {
        match key.to_text().map_err(|_| Error::Undecided)? {
            key if key == "<<" => {
                for inherited in value.items().unwrap_or(std::slice::from_ref(value)) {
                    let inherited = inherited.fields().map_err(|_| Error::Undecided)?;
                    *merged += inherited.len();
                    within_limit(*merged)?;
                    fields.extend(inherited.clone());
                }
            }
            key => drop(fields.insert(key, value.clone())),
        }
    }
    Ok(Value::object(fields))
}

fn scalar(text: &str, is_unquoted: bool, tag: Option<Tag>) -> Outcome {
    match tag {
        None if is_unquoted => unquoted(text),
        None => Ok(Value::string(text)),
        Some(tag) if tag.handle == "tag:yaml.org,2002:" && tag.suffix == "str" => Ok(Value::string(text)),
        Some(_) => Err(Error::Undecided),
    }
}

/// Infinities and most forms of a timestamp stay opaque.
fn unquoted(text: &str) -> Outcome {
    let opaque = || Value::opaque(("yaml", text));
    let is_date = text.len() > 7 && text.as_bytes()[..4].iter().all(u8::is_ascii_digit) && text.as_bytes()[4] == b'-';
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Value::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Value::Bool(false),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => Value::string(text),
        ".nan" | ".NaN" | ".NAN" => return Err(Error::Invalid),
        _ if text.trim_start_matches(['+', '-']).eq_ignore_ascii_case(".inf") => opaque(),
        _ if is_date && text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok() => {
            Value::string(format!("{text}T00:00:00Z"))
        }
        _ if is_date && text.bytes().all(|byte| b"0123456789-+:., TtZ".contains(&byte)) => opaque(),
        _ if text.starts_with("0x") || text.starts_with("0o") => {
            let radix = if text.starts_with("0x") { 16 } else { 8 };
            if text.len() == 2 || !text[2..].chars().all(|digit| digit.is_digit(radix)) {
                return Ok(Value::string(text));
            }
            Value::Number(Number::whole(u64::from_str_radix(&text[2..], radix).map_err(|_| Error::Invalid)?.into())?)
        }
        _ if !text.starts_with('.') && text.contains(['p', 'P', 'f']) => Value::string(text),
        _ => Value::number(text).unwrap_or_else(|_| Value::string(text)),
    })
}
