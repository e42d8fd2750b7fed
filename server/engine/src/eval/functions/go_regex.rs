//! Rewrites a pattern of Go's for Rust's library, where `\d` and its kin go beyond ASCII and more signs have a meaning.

use crate::eval::Error;

pub(super) fn translate(mut rest: &str) -> Result<String, Error> {
    let (mut pattern, mut repeats) = (String::new(), false);
    while let Some(char) = take(&mut rest) {
        let count = if char == '{' { repetition(rest)? } else { None };
        let follows_repeat = std::mem::replace(&mut repeats, count.is_some() || matches!(char, '*' | '+' | '?'));
        match char {
            _ if repeats && follows_repeat => return Err(Error::Invalid),
            _ if repeats => {
                let length = count.unwrap_or(0);
                let (own, after) = rest.split_at(length + usize::from(rest[length..].starts_with('?')));
                pattern.extend([char].into_iter().chain(own.chars()));
                rest = after;
            }
            '\\' if rest.starts_with('Q') => {
                let (quoted, after) = rest[1..].split_once("\\E").unwrap_or((&rest[1..], ""));
                pattern.extend(quoted.chars().map(literal));
                rest = after;
            }
            '\\' if rest.starts_with(['b', 'B', 'A', 'z']) => {
                pattern += &format!("(?-u:\\{})", &rest[..1]);
                rest = &rest[1..];
            }
            '\\' => pattern += &escape(&mut rest)?,
            '[' => pattern += &class(&mut rest)?,
            '(' if rest.starts_with('?') => {
                let flags = rest[1..].trim_start_matches(['i', 'm', 's', 'U', '-']);
                let is_named =
                    rest.starts_with("?P<") || (rest.starts_with("?<") && !rest[2..].starts_with(['=', '!']));
                if !flags.starts_with([':', ')']) && !is_named {
                    return Err(Error::Invalid);
                }
                pattern += "(?";
                rest = &rest[1..];
            }
            '{' | '}' | ']' => pattern += &literal(char),
            _ => pattern.push(char),
        }
    }
    Ok(pattern)
}

fn take(rest: &mut &str) -> Option<char> {
    let char = rest.chars().next()?;
    *rest = &rest[char.len_utf8()..];
    Some(char)
}

fn literal(char: char) -> String {
    format!("\\x{{{:x}}}", u32::from(char))
}

/// After `{`: the length of the counts and the closing brace. Any other brace stands for itself.
fn repetition(rest: &str) -> Result<Option<usize>, Error> {
    let counts = &rest[..rest.find(|c: char| !c.is_ascii_digit() && c != ',').unwrap_or(rest.len())];
    let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
    let is_plain = |count: &str| !count.contains(',') && (count == "0" || !count.starts_with('0'));
    if !rest[counts.len()..].starts_with('}') || least.is_empty() || !is_plain(least) || !is_plain(most) {
        return Ok(None);
    }
    let is_allowed = |count: &str| count.is_empty() || count.parse::<u16>().is_ok_and(|count| count <= 1000);
    if is_allowed(least) && is_allowed(most) { Ok(Some(counts.len() + 1)) } else { Err(Error::Invalid) }
}

/// After a backslash: one character, or a class in brackets.
fn escape(rest: &mut &str) -> Result<String, Error> {
    let char = take(rest).ok_or(Error::Invalid)?;
    let negation = if char.is_uppercase() { "^" } else { "" };
    Ok(match char {
        'd' | 'D' => format!("[{negation}0-9]"),
        'w' | 'W' => format!("[{negation}0-9A-Za-z_]"),
        's' | 'S' => format!("[{negation}\\t\\n\\f\\r ]"),
        'a' | 'f' | 'n' | 'r' | 't' | 'v' => format!("\\{char}"),
        'p' | 'P' | 'x' => {
            let short = if char == 'x' { 2 } else { 1 };
            let length = if rest.starts_with('{') { rest.find('}').ok_or(Error::Invalid)? + 1 } else { short };
            let (name, after) = rest.split_at_checked(length).ok_or(Error::Invalid)?;
            *rest = after;
            if char == 'x' { format!("\\x{name}") } else { format!("[\\{char}{name}]") }
        }
        '0'..='7' | 'C' => return Err(Error::Undecided),
        _ if char.is_ascii_alphanumeric() || !char.is_ascii() => return Err(Error::Invalid),
        _ => literal(char),
    })
}

/// After `[`.
fn class(rest: &mut &str) -> Result<String, Error> {
    let member = |rest: &mut &str| match take(rest).ok_or(Error::Invalid)? {
        '\\' => escape(rest),
        char => Ok(literal(char)),
    };
    let opener = if rest.starts_with('^') { "[^" } else { "[" };
    *rest = &rest[opener.len() - 1..];
    let mut class = String::new();
    while class.is_empty() || !rest.starts_with(']') {
        if let Some(end) = rest.starts_with("[:").then(|| rest[2..].find(":]")).flatten() {
            let (named, after) = rest.split_at(end + 4);
            class += named;
            *rest = after;
            continue;
        }
        let first = member(rest)?;
        class += &first;
        if !first.starts_with('[') && rest.starts_with('-') && !rest.starts_with("-]") {
            *rest = &rest[1..];
            let last = Some(member(rest)?).filter(|last| !last.starts_with('[')).ok_or(Error::Invalid)?;
            class += &format!("-{last}");
        }
    }
    *rest = &rest[1..];
    Ok(format!("{opener}{class}]"))
}
