//! `format`, `formatlist` and `join`, which keep unknown arguments as pieces of the text.

use super::strings::bytewise;
use super::{Outcome, encoding, within_limit};
use crate::eval::{Error, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        (_, [Value::Unknown(_), ..]) => Err(Error::Undecided),
        ("format", [pattern, arguments @ ..]) => format(&pattern.to_text()?, arguments),
        ("formatlist", [pattern, arguments @ ..]) => format_list(&pattern.to_text()?, arguments),
        ("join", [separator, lists @ ..]) if !lists.iter().any(Value::has_unknown_keys) => {
            let mut pieces = Vec::new();
            for list in lists {
                pieces.extend(list.items()?.iter().flat_map(|item| [separator.clone(), item.clone()]));
            }
            Value::text(pieces.get(1..).unwrap_or_default())
        }
        _ => Err(Error::Undecided),
    }
}

fn format_list(pattern: &str, arguments: &[Value]) -> Outcome {
    if arguments.iter().any(|argument| argument.has_unknown_keys() && !argument.is_string()) {
        return Err(Error::Undecided);
    }
    let lengths: Vec<usize> = arguments.iter().filter_map(|it| it.items().ok()).map(<[Value]>::len).collect();
    if lengths.iter().any(|length| *length != lengths[0]) {
        return Err(Error::Invalid);
    }
    let mut size = 0;
    let rows = (0..lengths.first().copied().unwrap_or(1)).map(|at| {
        let row: Vec<Value> = arguments.iter().map(|it| it.items().map_or(it, |items| &items[at]).clone()).collect();
        let text = format(pattern, &row)?;
        size += text.size() + pattern.len();
        within_limit(size).map(|()| text)
    });
    rows.collect::<Result<_, _>>().map(Value::list)
}

fn format(mut pattern: &str, arguments: &[Value]) -> Outcome {
    let (mut pieces, mut next, mut used, mut size) = (Vec::new(), 0, 0, 0);
    while let Some((literal, rest)) = pattern.split_once('%') {
        pieces.push(Value::string(literal));
        let end = rest.find(|c: char| c.is_ascii_alphabetic() || c == '%').ok_or(Error::Invalid)?;
        let (verb, letter) = (Verb::parse(&rest[..end]).ok_or(Error::Undecided)?, &rest[end..=end]);
        pattern = &rest[end + 1..];
        if letter == "%" {
            pieces.push(Value::string("%"));
            continue;
        }
        let at = verb.argument.unwrap_or(next);
        let argument = arguments.get(at).ok_or(Error::Invalid)?;
        (next, used) = (at + 1, used.max(at + 1));
        size += argument.size() + verb.width + verb.precision.unwrap_or(0);
        within_limit(size)?;
        pieces.push(match letter {
            _ if argument.is_known() => verb.apply(letter, argument)?,
            "s" | "d" if end == 0 => argument.clone(),
            _ => Value::derived(&rest[..=end], [argument]),
        });
    }
    pieces.push(Value::string(pattern));
    if used < arguments.len() { Err(Error::Invalid) } else { Value::text(&pieces) }
}

/// What stands between `%` and the letter.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    argument: Option<usize>,
}

impl<'a> Verb<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let number = |digits: &str| digits.parse::<u16>().ok().map(usize::from);
        let (text, argument) = match text.split_once('[') {
            Some((text, index)) => (text, Some(number(index.strip_suffix(']')?)?.checked_sub(1)?)),
            None => (text, None),
        };
        let (text, precision) = match text.split_once('.') {
            Some((text, digits)) => (text, Some(number(digits)?)),
            None => (text, None),
        };
        let (flags, width) = text.split_at(text.len() - text.trim_start_matches(['0', '-', '#']).len());
        Some(Self { flags, width: if width.is_empty() { 0 } else { number(width)? }, precision, argument })
    }

    fn apply(&self, letter: &str, value: &Value) -> Outcome {
        let is_plain_number = matches!(value, Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e6);
        let text = match (letter, self.precision, self.flags.contains('#')) {
            ("v", None, false) if matches!(value, Value::Number(_)) && !is_plain_number => {
                return Err(Error::Undecided);
            }
            ("v", None, false) if value.as_str().is_some() => value.to_text()?.into(),
            ("v", None, _) => encoding::to_json(value)?.to_text()?.into(),
            (_, _, true) => return Err(Error::Undecided),
            ("s", None, _) => value.to_text()?.into(),
            ("s", Some(most @ 1..), _) => bytewise(&value.to_text()?)?.chars().take(most).collect(),
            ("q", None, _) => encoding::quote(&value.to_text()?),
            ("t", None, _) if self.width == 0 => value.to_bool()?.to_string(),
            ("d", None, _) => value.to_integer()?.to_string(),
            ("x", None, _) if value.to_integer()? >= 0 => format!("{:x}", value.to_integer()?),
            ("X", None, _) if value.to_integer()? >= 0 => format!("{:X}", value.to_integer()?),
            ("f", precision, _) => format!("{:.*}", precision.unwrap_or(6), value.to_number()?),
            _ => return Err(Error::Undecided),
        };
        self.pad(text).map(Value::string)
    }

    fn pad(&self, text: String) -> Result<String, Error> {
        let missing = if self.width == 0 { 0 } else { self.width.saturating_sub(bytewise(&text)?.len()) };
        match (self.flags.contains('-'), self.flags.contains('0')) {
            (true, false) => Ok(text + &" ".repeat(missing)),
            (false, false) => Ok(" ".repeat(missing) + &text),
            (false, true) if !text.starts_with('-') => Ok("0".repeat(missing) + &text),
            _ => Err(Error::Undecided),
        }
    }
}
