//! A JSON reader that keeps positions, order and repeated keys, all of which Terraform gives a meaning.

use super::Span;
use super::cursor::{Cursor, MAX_DEPTH, Scan};
use super::fault::Problem;

pub(crate) struct Json {
    pub span: Span,
    pub kind: JsonKind,
}

pub(crate) enum JsonKind {
    Null,
    Bool(bool),
    Number,
    String(String),
    Array(Vec<Json>),
    Object(Vec<Property>),
}

pub(crate) struct Property {
    pub key: String,
    pub key_span: Span,
    pub value: Json,
}

/// The value of a whole file, if that is valid.
pub(crate) fn tree(text: &str) -> Option<Json> {
    read(text).ok()
}

/// Reads the one value that `text` holds.
pub(super) fn read(text: &str) -> Scan<Json> {
    let mut cursor = Cursor::new(text, 0);
    let json = value(&mut cursor, 0)?;
    if cursor.at_end() { Ok(json) } else { expected(&cursor, "the end of the file") }
}

/// Turns spans of a string's `content` into spans of `text`, where the string is written at `string`.
pub(super) fn placer(text: &str, string: Span, content: &str) -> impl Fn(Span) -> Span + use<> {
    // After each escape: the offset in the content, and the one in the text.
    let (mut at, mut marks) = (string.start as usize + 1, vec![(0, string.start + 1)]);
    for (offset, char) in content.char_indices().take_while(|_| string.range().len() != content.len() + 2) {
        let escape = text[at..].strip_prefix('\\').map(|it| if it.starts_with('u') { 6 * char.len_utf16() } else { 2 });
        at += escape.unwrap_or(char.len_utf8());
        marks.extend(escape.map(|_| ((offset + char.len_utf8()) as u32, at as u32)));
    }
    let place = move |offset: u32| {
        let (from, to) = marks[marks.partition_point(|mark| mark.0 <= offset) - 1];
        to + (offset - from)
    };
    move |inner| Span { start: place(inner.start), end: place(inner.end) }
}

fn expected<T>(cursor: &Cursor<'_>, what: &'static str) -> Scan<T> {
    let mut ahead = cursor.clone();
    ahead.eat_char();
    cursor.fault_at(ahead.span_from(cursor.at), Problem::Expected(what))
}

fn skip_space(cursor: &mut Cursor<'_>) {
    while matches!(cursor.peek(), b' ' | b'\t' | b'\n' | b'\r') {
        cursor.at += 1;
    }
}

/// Reads a value and the white space around it.
fn value(cursor: &mut Cursor<'_>, depth: usize) -> Scan<Json> {
    skip_space(cursor);
    let start = cursor.at;
    let kind = match cursor.peek() {
        _ if depth > MAX_DEPTH => return cursor.fault_at(Span::at(start), Problem::TooDeep),
        b'{' => JsonKind::Object(sequence(cursor, "}", |cursor| property(cursor, depth + 1))?),
        b'[' => JsonKind::Array(sequence(cursor, "]", |cursor| value(cursor, depth + 1))?),
        b'"' => JsonKind::String(string(cursor)?),
        b'-' | b'0'..=b'9' => {
            cursor.eat("-");
            cursor.number();
            let digits = &cursor.text[start..cursor.at];
            match serde_json::from_str::<serde::de::IgnoredAny>(digits) {
                Ok(_) => JsonKind::Number,
                _ => return cursor.fault_at(cursor.span_from(start), Problem::Invalid("not a JSON number")),
            }
        }
        _ if cursor.eat_word("true") => JsonKind::Bool(true),
        _ if cursor.eat_word("false") => JsonKind::Bool(false),
        _ if cursor.eat_word("null") => JsonKind::Null,
        _ => return expected(cursor, "a JSON value"),
    };
    let span = cursor.span_from(start);
    skip_space(cursor);
    Ok(Json { span, kind })
}

fn sequence<T>(cursor: &mut Cursor<'_>, closer: &str, element: impl Fn(&mut Cursor<'_>) -> Scan<T>) -> Scan<Vec<T>> {
    cursor.at += 1;
    skip_space(cursor);
    let mut elements = Vec::new();
    while !cursor.eat(closer) {
        if !elements.is_empty() && !cursor.eat(",") {
            return expected(cursor, "`,` or a closing bracket");
        }
        elements.push(element(cursor)?);
    }
    Ok(elements)
}

fn property(cursor: &mut Cursor<'_>, depth: usize) -> Scan<Property> {
    skip_space(cursor);
    let start = cursor.at;
    if cursor.peek() != b'"' {
        return expected(cursor, "a property name in double quotes");
    }
    let key = string(cursor)?;
    let key_span = cursor.span_from(start);
    skip_space(cursor);
    if !cursor.eat(":") {
        return expected(cursor, "`:`");
    }
    Ok(Property { key, key_span, value: value(cursor, depth)? })
}

fn string(cursor: &mut Cursor<'_>) -> Scan<String> {
    let start = cursor.at;
    let rest = &cursor.text[start..];
    // Terraform lets a lone surrogate pass, so validity is judged without decoding.
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
    if !matches!(strings.next(), Some(Ok(_))) {
        return cursor.fault_at(
            Span::new(start, start + 1),
            Problem::Invalid("this JSON string is unclosed or holds a bad escape"),
        );
    }
    let literal = &rest[..strings.byte_offset()];
    cursor.at += literal.len();
    Ok(serde_json::from_str(literal).unwrap_or_else(|_| literal[1..literal.len() - 1].to_owned()))
}
