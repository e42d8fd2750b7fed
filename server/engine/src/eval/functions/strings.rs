//! Functions on known strings.

use unicode_segmentation::{Graphemes, UnicodeSegmentation};

use super::{Outcome, regex, string_list, within_limit};
use crate::eval::{Error, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("substr", [text, offset, length]) => {
            return Ok(substr(&text.to_text()?, offset.to_integer()?, length.to_integer()?));
        }
        ("indent", [width, text]) => return indent(width.to_index()?, &text.to_text()?),
        _ => {}
    }
    let function: fn(&[&str]) -> Outcome = match (name, arguments.len()) {
        ("lower", 1) => |it| it[0].chars().map(lower).collect::<Result<String, _>>().map(Value::string),
        ("upper", 1) => |it| it[0].chars().map(upper).collect::<Result<String, _>>().map(Value::string),
        ("title", 1) => |it| title(it[0]),
        ("strrev", 1) => |it| Ok(Value::string(graphemes(it[0]).rev().collect::<String>())),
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
        ("replace", 3) => |it| replace(it[0], it[1], it[2]),
        _ => return Err(Error::Undecided),
    };
    let texts = arguments.iter().map(Value::to_text).collect::<Result<Vec<_>, _>>()?;
    function(&texts.iter().map(|text| text.as_str()).collect::<Vec<_>>())
}

/// What the real functions count as characters.
pub(super) fn graphemes(text: &str) -> Graphemes<'_> {
    text.graphemes(true)
}

/// Go maps one character to one, where Rust gives several for a few.
fn lower(char: char) -> Result<char, Error> {
    char.to_lowercase().next().ok_or(Error::Undecided)
}

fn upper(char: char) -> Result<char, Error> {
    match (char, char.to_uppercase()) {
        (_, mut mapped) if mapped.len() == 1 => mapped.next().ok_or(Error::Undecided),
        // Greek letters with an iota below have a capital of one character too.
        ('\u{1f80}'..='\u{1fff}', _) => Err(Error::Undecided),
        _ => Ok(char),
    }
}

fn title(text: &str) -> Outcome {
    let mut in_word = false;
    let capitalise = |char: char| {
        let is_in_word = if char.is_ascii() { char.is_alphanumeric() || char == '_' } else { !char.is_whitespace() };
        match char {
            _ if std::mem::replace(&mut in_word, is_in_word) => Ok(char),
            // Digraphs and Georgian letters have a title case that is not their capital.
            '\u{1c4}'..='\u{1cc}' | '\u{1f1}'..='\u{1f3}' | '\u{10d0}'..='\u{10ff}' => Err(Error::Undecided),
            _ => upper(char),
        }
    };
    text.chars().map(capitalise).collect::<Result<String, _>>().map(Value::string)
}

/// After an offset from the end, the real function takes a length of zero for all the rest.
fn substr(text: &str, offset: i64, length: i64) -> Value {
    let start = if offset < 0 { offset.saturating_add(graphemes(text).count() as i64).max(0) } else { offset };
    let length = if length < 0 || (length == 0 && offset < 0) { usize::MAX } else { length as usize };
    Value::string(graphemes(text).skip(start as usize).take(length).collect::<String>())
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

fn indent(width: usize, text: &str) -> Outcome {
    within_limit(width.saturating_mul(text.matches('\n').count() + 1))?;
    Ok(Value::string(text.replace('\n', &format!("\n{}", " ".repeat(width)))))
}

fn replace(text: &str, pattern: &str, with: &str) -> Outcome {
    if regex::between_slashes(pattern).is_some() {
        return Err(Error::Undecided);
    }
    within_limit(text.matches(pattern).count().saturating_mul(with.len()))?;
    Ok(Value::string(text.replace(pattern, with)))
}
