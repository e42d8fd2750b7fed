//! Puts the user's text into Markdown so that it stays text: no link, mention, reference, HTML or formatting.

use crate::cli::terminal::printable;

/// A longer name loses its middle.
const MAX_NAME: usize = 160;
const MAX_MESSAGE: usize = 800;

/// A code span that nothing in `text` can end.
pub(super) fn code(text: &str) -> String {
    let text = shortened(&printable(text), MAX_NAME);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A table's cell ends at a bar, even inside a code span.
pub(super) fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// A message with names in backticks. Any other word that could act becomes code too, since a name can hold backticks.
pub(super) fn prose(message: &str) -> String {
    let message = shortened(message, MAX_MESSAGE);
    let (mut text, mut pending, mut rest) = (String::new(), String::new(), message.as_str());
    while !rest.is_empty() {
        let (is_code, part, after) = next_part(rest);
        if is_code {
            // Two spans side by side would run their fences together.
            pending += part;
        } else {
            text.extend((!pending.is_empty()).then(|| code(&std::mem::take(&mut pending))));
            text += part;
        }
        rest = after;
    }
    text + &if pending.is_empty() { pending } else { code(&pending) }
}

/// Whether the text starts with code, that start, and the rest.
fn next_part(text: &str) -> (bool, &str, &str) {
    if let Some(inner) = text.strip_prefix('`') {
        return match name_end(inner) {
            Some(end) => (true, &inner[..end], &inner[end + 1..]),
            None => (true, "`", inner),
        };
    }
    let word = &text[..text.find([' ', '`']).unwrap_or(text.len())];
    let bare = word.trim_end_matches([',', '.', ';', ':', ')', '"', '\'', '!', '?']);
    let (is_code, length) = match bare.trim_start_matches(['(', '"', '\'']) {
        _ if word.is_empty() => (false, 1),
        core if is_plain(core) => (false, word.len()),
        _ => (true, bare.len()),
    };
    (is_code, &text[..length], &text[length..])
}

/// The closing backtick, which is not one inside a quoted key.
fn name_end(text: &str) -> Option<usize> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let outside = text.find(|c| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == '`' && !is_quoted
    });
    outside.or_else(|| text.find('`'))
}

/// A word or a number. Seven hexadecimal digits can name a commit.
fn is_plain(word: &str) -> bool {
    let is_word = word.chars().all(|c| c.is_alphabetic() || "-'→…".contains(c)) && !word.starts_with('-');
    let is_number = word.chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
    (is_word || is_number) && !(word.len() >= 7 && word.chars().all(|c| c.is_ascii_hexdigit()))
}

fn shortened(text: &str, most: usize) -> String {
    match text.chars().count() {
        length if length <= most => text.to_owned(),
        length => text.chars().take(most / 2).chain(['…']).chain(text.chars().skip(length - most / 2)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn only_plain_words_stay_outside_code() {
        for (message, markdown) in [
            ("`a.b` changed (in 2 places), so it's gone.", "`a.b` changed (in 2 places), so it's gone."),
            ("`a[\"x` GH-1 `y\"]` is new", "`` a[\"x` GH-1 `y\"] `` is new"),
            ("ask @team, see #12 or www.example.com.", "ask `@team`, see `#12` or `www.example.com`."),
            ("<img src=x> **bold** [a](b) :tada: ~x !1", "`<img` `src=x>` `**bold**` `[a](b`) `:tada`: `~x` `!1`"),
            ("`a``b` and ` alone", "`ab` and `` ` `` alone"),
            ("one\n/close deadbeef \\`@a`", "`one\\n/close` `deadbeef` `\\@a`"),
        ] {
            assert_eq!(prose(message), markdown);
        }
    }
}
