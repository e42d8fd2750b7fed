//! `format`, `formatlist` and `join`, which keep unknown arguments as pieces of the text.

use dashu_int::ops::UnsignedAbs;

use super::strings::graphemes;
use super::{Outcome, encoding, within_limit};
use crate::eval::{Error, Number, Type, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        (_, [Value::Unknown(_), ..]) => Err(Error::Undecided),
        ("format", [pattern, arguments @ ..]) => format(&pattern.to_text()?, arguments),
        ("formatlist", [pattern, arguments @ ..]) => format_list(&pattern.to_text()?, arguments),
        ("join", [_]) => Err(Error::Invalid),
        ("join", [separator, lists @ ..]) if !lists.iter().any(Value::has_unknown_keys) => {
            let (separator, mut pieces) = (Value::String(separator.to_text()?), Vec::new());
            for list in lists {
                if list.items()?.is_empty() {
                    super::list_of(Type::String, list)?;
                }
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
    Ok(Value::list(rows.collect::<Result<_, _>>()?).or_empty_of(|| Type::String))
}

fn format(mut pattern: &str, arguments: &[Value]) -> Outcome {
    let (mut pieces, mut next, mut used, mut size) = (Vec::new(), 0, 0, 0);
    while let Some((literal, rest)) = pattern.split_once('%') {
        pieces.push(Value::string(literal));
        let end = rest.find(|c: char| c.is_ascii_alphabetic() || c == '%').ok_or(Error::Invalid)?;
        let (verb, letter) = (Verb::parse(&rest[..end]).ok_or(Error::Undecided)?, &rest[end..=end]);
        pattern = &rest[end + 1..];
        if letter == "%" && end == 0 {
            pieces.push(Value::string("%"));
            continue;
        }
        let at = verb.argument.unwrap_or(next);
        let argument = arguments.get(at).ok_or(Error::Invalid)?;
        (next, used) = (at + 1, used.max(at + 1));
        size += argument.size() + verb.width + verb.precision.unwrap_or(0);
        within_limit(size)?;
        pieces.push(match letter {
            "%" => return Err(Error::Undecided),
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
        let number = |digits: &str| digits.parse::<u16>().ok().filter(|_| !digits.starts_with('+')).map(usize::from);
        let (text, argument) = match text.split_once('[') {
            Some((text, index)) => (text, Some(number(index.strip_suffix(']')?)?.checked_sub(1)?)),
            None => (text, None),
        };
        let (text, precision) = match text.split_once('.') {
            Some((text, digits)) => (text, Some(number(digits)?)),
            None => (text, None),
        };
        let (flags, width) = text.split_at(text.len() - text.trim_start_matches(['0', '-', '#', '+', ' ']).len());
        Some(Self { flags, width: if width.is_empty() { 0 } else { number(width)? }, precision, argument })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn apply(&self, letter: &str, value: &Value) -> Outcome {
        let cut = || -> Result<String, Error> {
            Ok(graphemes(&value.to_text()?)
                .take(self.precision.filter(|most| *most > 0).unwrap_or(usize::MAX))
                .collect())
        };
        let text = match (letter, value) {
            ("v", Value::String(text)) if !self.has('#') => text.to_string(),
            ("v", Value::Number(number)) if !self.has('#') => {
                [if number.has_minus() { "-" } else { "" }, &number.digits(false).general(None)].concat()
            }
            ("v", _) => encoding::to_json(value)?.to_text().map_err(|_| Error::Undecided)?.into(),
            ("s", _) => cut()?,
            ("q", _) => encoding::quote(&cut()?),
            ("t", _) => return Ok(Value::string(value.to_bool()?.to_string())),
            ("b" | "d" | "o" | "x" | "X" | "e" | "E" | "f" | "g" | "G", _) => {
                return self.number(letter, &value.to_number()?).map(Value::string);
            }
            _ => return Err(Error::Invalid),
        };
        let padding =
            (if self.has('0') { "0" } else { " " }).repeat(self.width.saturating_sub(graphemes(&text).count()));
        Ok(Value::string(if self.has('-') { text + &padding } else { padding + &text }))
    }

    fn number(&self, letter: &str, number: &Number) -> Result<String, Error> {
        let (mut has_minus, mut pads_with_zeros, mut prefix) = (number.has_minus(), self.has('0'), "");
        let digits = match letter {
            // Which of the two wins depends on the version of Go.
            _ if self.has('0') && self.has('-') => return Err(Error::Undecided),
            "e" | "E" => number.digits(true).scientific(self.precision.unwrap_or(6)),
            "f" => number.digits(true).positional(Some(self.precision.unwrap_or(6))),
            "g" | "G" => number.digits(self.precision.is_some()).general(self.precision),
            _ if number.is_zero() && self.precision == Some(0) => return Ok(String::new()),
            _ => {
                let (radix, mark) = match letter {
                    "b" => (2, "0b"),
                    "o" => (8, "0"),
                    "d" => (10, ""),
                    _ => (16, "0x"),
                };
                has_minus &= !number.is_zero();
                pads_with_zeros &= self.precision.is_none();
                prefix = if self.has('#') { mark } else { "" };
                let digits = number.to_whole().ok_or(Error::Invalid)?.unsigned_abs().in_radix(radix).to_string();
                format!("{digits:0>0$}", self.precision.unwrap_or(0))
            }
        };
        let signs = [("-", has_minus), ("+", self.has('+')), (" ", self.has(' '))];
        let head = [signs.into_iter().find(|sign| sign.1).map_or("", |sign| sign.0), prefix].concat();
        let missing = self.width.saturating_sub(head.len() + digits.len());
        let text = match (self.has('-'), pads_with_zeros) {
            (true, _) => head + &digits + &" ".repeat(missing),
            (_, true) => head + &"0".repeat(missing) + &digits,
            _ => " ".repeat(missing) + &head + &digits,
        };
        Ok(if matches!(letter, "E" | "G" | "X") { text.to_ascii_uppercase() } else { text })
    }
}
