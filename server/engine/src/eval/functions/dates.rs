//! Functions on timestamps in the form of RFC 3339.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::Outcome;
use crate::eval::{Error, Number, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("formatdate", [pattern, time]) => Time::parse(time)?.format(&pattern.to_text()?).map(Value::string),
        ("timeadd", [time, span]) => {
            let (time, span) = (Time::parse(time)?, duration(&span.to_text()?)?);
            let local = time.local.checked_add(span).ok().filter(|sum| sum.year() >= 0).ok_or(Error::Undecided)?;
            Time { local, ..time }.format("YYYY-MM-DD'T'hh:mm:ssZ").map(Value::string)
        }
        ("timecmp", [left, right]) => {
            let (left, right) = (Time::parse(left)?, Time::parse(right)?);
            let lead = SignedDuration::from_mins(left.offset - right.offset);
            Ok(Value::Number(Number::count(left.local.duration_since(right.local).cmp(&lead) as i64)))
        }
        _ => Err(Error::Undecided),
    }
}

struct Time {
    local: DateTime,
    /// In minutes.
    offset: i64,
}

/// Whether `text` is `form` with digits in place of its zeros.
fn has_form(text: &str, form: &str) -> bool {
    let fits = |(own, wanted): (u8, u8)| own == wanted || (wanted == b'0' && own.is_ascii_digit());
    text.len() == form.len() && text.bytes().zip(form.bytes()).all(fits)
}

impl Time {
    /// The real functions differ in which sloppy forms they let pass, so those stay undecided.
    fn parse(value: &Value) -> Result<Self, Error> {
        let text = value.to_text()?;
        if !text.get(..11).is_some_and(|date| has_form(date, "0000-00-00T")) {
            return Err(Error::Invalid);
        }
        let (local, zone) = text.split_at(11 + text[11..].find(['Z', '+', '-']).ok_or(Error::Invalid)?);
        let (seconds, fraction) = local.split_once('.').unwrap_or((local, "0"));
        let offset = match zone {
            "Z" => 0,
            _ if has_form(&zone[1..], "00:00") && &zone[1..3] < "24" && &zone[4..] < "60" && !zone.starts_with('Z') => {
                let part = |digits: &str| [&zone[..1], digits].concat().parse::<i64>().unwrap_or(0);
                part(&zone[1..3]) * 60 + part(&zone[4..])
            }
            _ => return Err(Error::Undecided),
        };
        let is_strict = has_form(&seconds[11..], "00:00:00") && &seconds[17..] < "60";
        if !is_strict || !(1..=9).contains(&fraction.len()) {
            return Err(Error::Undecided);
        }
        Ok(Self { local: local.parse().map_err(|_| Error::Invalid)?, offset })
    }

    fn format(&self, mut pattern: &str) -> Result<String, Error> {
        let mut text = String::new();
        while let Some(first) = pattern.chars().next() {
            let length = match first {
                '\'' if pattern.starts_with("''") => {
                    text.push('\'');
                    2
                }
                '\'' => {
                    let mut end = 0;
                    while pattern[end..].starts_with('\'') {
                        end += 2 + pattern[end + 1..].find('\'').ok_or(Error::Invalid)?;
                    }
                    text += &pattern[1..end - 1].replace("''", "'");
                    end
                }
                _ if first.is_ascii_alphabetic() => {
                    let length = pattern.len() - pattern.trim_start_matches(first).len();
                    text += &self.part(first, length).ok_or(Error::Invalid)?;
                    length
                }
                _ => {
                    text.push(first);
                    first.len_utf8()
                }
            };
            pattern = &pattern[length..];
        }
        Ok(text)
    }

    /// What a run of one letter stands for.
    fn part(&self, letter: char, width: usize) -> Option<String> {
        let (time, padded) = (self.local, |number: i16| format!("{number:0width$}"));
        let sign = if self.offset < 0 { '-' } else { '+' };
        let zone = |colon| format!("{sign}{:02}{colon}{:02}", self.offset.abs() / 60, self.offset.abs() % 60);
        let name = |form| time.strftime(form).to_string();
        Some(match (letter, width) {
            ('Y', 2) => padded(time.year() % 100),
            ('Y', 4) => padded(time.year()),
            ('M', 1 | 2) => padded(time.month().into()),
            ('M', 3) => name("%b"),
            ('M', 4) => name("%B"),
            ('D', 1 | 2) => padded(time.day().into()),
            ('E', 3) => name("%a"),
            ('E', 4) => name("%A"),
            ('h', 1 | 2) => padded(time.hour().into()),
            ('H', 1 | 2) => padded(((time.hour() + 11) % 12 + 1).into()),
            ('A', 2) => name("%p"),
            ('a', 2) => name("%P"),
            ('m', 1 | 2) => padded(time.minute().into()),
            ('s', 1 | 2) => padded(time.second().into()),
            ('Z', 1) if self.offset == 0 => "Z".into(),
            ('Z', 3) if self.offset == 0 => "UTC".into(),
            ('Z', 1 | 5) => zone(":"),
            ('Z', 3 | 4) => zone(""),
            _ => return None,
        })
    }
}

/// Reads a duration such as `-1.5h30m`.
fn duration(text: &str) -> Result<SignedDuration, Error> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_numeric = |char: char| char.is_ascii_digit() || char == '.';
    let mut total = 0i128;
    while rest != "0" {
        let (number, after) = rest.split_at(rest.find(|char| !is_numeric(char)).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let nanoseconds: i128 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return Err(Error::Invalid),
        };
        if number.len() > 18 {
            return Err(Error::Undecided);
        }
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: i128 = [whole, fraction].concat().parse().map_err(|_| Error::Invalid)?;
        total += digits * nanoseconds / 10i128.pow(fraction.len() as u32);
        i64::try_from(total).map_err(|_| Error::Invalid)?;
        match after {
            "" => break,
            "0" => return Err(Error::Invalid),
            _ => rest = after,
        }
    }
    Ok(SignedDuration::from_nanos(if text.starts_with('-') { -total } else { total } as i64))
}
