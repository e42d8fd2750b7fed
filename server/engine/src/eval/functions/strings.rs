//! Functions on known strings.

use regex_lite::{Captures, Regex, RegexBuilder};

use super::{Outcome, string_list, within_limit};
use crate::eval::{Error, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    if let ("substr", [text, offset, length]) = (name, arguments) {
        return substr(&text.to_text()?, offset.to_integer()?, length.to_integer()?);
    }
    let texts: Result<Vec<_>, _> = arguments.iter().map(Value::to_text).collect();
    let function: fn(&[&str]) -> Outcome = match (name, arguments.len()) {
        ("lower", 1) => |it| Ok(Value::string(ascii(it[0])?.to_lowercase())),
        ("upper", 1) => |it| Ok(Value::string(ascii(it[0])?.to_uppercase())),
        ("title", 1) => |it| title(ascii(it[0])?),
        ("strrev", 1) => |it| Ok(Value::string(bytewise(it[0])?.chars().rev().collect::<String>())),
        ("trimspace", 1) => |it| Ok(Value::string(it[0].trim())),
        ("chomp", 1) => |it| Ok(Value::string(it[0].trim_end_matches(['\r', '\n']))),
        ("basename", 1) => |it| Ok(Value::string(basename(it[0]))),
        ("dirname", 1) => |it| Ok(Value::string(dirname(it[0]))),
        ("trim", 2) => |it| Ok(Value::string(it[0].trim_matches(|c| it[1].contains(c)))),
        ("trimprefix", 2) => |it| Ok(Value::string(it[0].strip_prefix(it[1]).unwrap_or(it[0]))),
        ("trimsuffix", 2) => |it| Ok(Value::string(it[0].strip_suffix(it[1]).unwrap_or(it[0]))),
        ("startswith", 2) => |it| Ok(Value::Bool(it[0].starts_with(it[1]))),
        ("endswith", 2) => |it| Ok(Value::Bool(it[0].ends_with(it[1]))),
        ("strcontains", 2) => |it| Ok(Value::Bool(it[0].contains(it[1]))),
        ("split", 2) => |it| Ok(split(it[0], it[1])),
        ("indent", 2) => |it| indent(it[0], it[1]),
        ("replace", 3) => |it| replace(it[0], it[1], it[2]),
        ("regex", 2) => |it| matches(it[0], it[1], 1)?.pop().ok_or(Error::Invalid),
        ("regexall", 2) => |it| matches(it[0], it[1], usize::MAX).map(Value::list),
        _ => return Err(Error::Undecided),
    };
    function(&texts?.iter().map(|text| text.as_str()).collect::<Vec<_>>())
}

/// Go and Rust change the case of some other letters differently.
fn ascii(text: &str) -> Result<&str, Error> {
    if text.is_ascii() { Ok(text) } else { Err(Error::Undecided) }
}

/// The text, if each of its bytes is a grapheme cluster, which is what the real functions count.
pub(super) fn bytewise(text: &str) -> Result<&str, Error> {
    if text.contains("\r\n") { Err(Error::Undecided) } else { ascii(text) }
}

fn title(text: &str) -> Outcome {
    let mut in_word = false;
    let capitalise = |c: char| {
        let starts_word = !std::mem::replace(&mut in_word, c.is_alphanumeric() || c == '_');
        if starts_word { c.to_ascii_uppercase() } else { c }
    };
    Ok(Value::string(text.chars().map(capitalise).collect::<String>()))
}

fn substr(text: &str, offset: i64, length: i64) -> Outcome {
    let size = bytewise(text)?.len() as i64;
    let start = if offset < 0 { offset.saturating_add(size) } else { offset }.clamp(0, size);
    let end = if length < 0 { size } else { start.saturating_add(length).min(size) };
    Ok(Value::string(&text[start as usize..end as usize]))
}

fn basename(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next() {
        Some(name) if !name.is_empty() => name,
        _ if path.is_empty() => ".",
        _ => "/",
    }
}

fn dirname(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.rsplit_once('/').map_or("", |(folder, _)| folder).split('/') {
        match part {
            "" | "." => {}
            ".." if is_absolute || parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    match (is_absolute, parts.join("/")) {
        (true, folder) => format!("/{folder}"),
        (false, folder) if folder.is_empty() => ".".into(),
        (false, folder) => folder,
    }
}

fn split(separator: &str, text: &str) -> Value {
    string_list(text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty()))
}

fn indent(width: &str, text: &str) -> Outcome {
    let width: usize = width.parse().map_err(|_| Error::Invalid)?;
    within_limit(width.saturating_mul(text.matches('\n').count() + 1))?;
    Ok(Value::string(text.replace('\n', &format!("\n{}", " ".repeat(width)))))
}

fn replace(text: &str, pattern: &str, with: &str) -> Outcome {
    let Some(pattern) = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        within_limit(text.matches(pattern).count().saturating_mul(with.len()))?;
        return Ok(Value::string(text.replace(pattern, with)));
    };
    let regex = compile(pattern, text)?;
    let growth = regex.find_iter(text).count() * with.len() + with.matches('$').count() * text.len();
    within_limit(growth)?;
    Ok(Value::string(regex.replace_all(text, with)))
}

/// A pattern that this library rejects may still be one that Go accepts.
fn compile(pattern: &str, text: &str) -> Result<Regex, Error> {
    within_limit(pattern.len().saturating_mul(text.len()))?;
    RegexBuilder::new(pattern).size_limit(1 << 17).build().map_err(|_| Error::Undecided)
}

fn matches(pattern: &str, text: &str, most: usize) -> Result<Vec<Value>, Error> {
    let regex = compile(pattern, text)?;
    let names: Vec<_> = regex.capture_names().skip(1).collect();
    let value = |found: Captures| {
        let group = |at: usize| found.get(at).map_or(Value::Null, |part| Value::string(part.as_str()));
        match names.iter().copied().collect::<Option<Vec<&str>>>() {
            _ if names.is_empty() => Ok(group(0)),
            Some(names) => Ok(Value::object(names.into_iter().map(Into::into).zip((1..).map(group)).collect())),
            None if names.iter().any(Option::is_some) => Err(Error::Invalid),
            None => Ok(Value::tuple((1..=names.len()).map(group).collect())),
        }
    };
    regex.captures_iter(text).take(most).map(value).collect()
}
