//! Markdown in which the user's names stay text.

use std::fmt::Display;

const LONGEST_LIST: usize = 8;

/// A code span that nothing in `text` can end.
pub(super) fn code(text: impl Display) -> String {
    let text = text.to_string().replace(char::is_control, " ");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A message, which is plain text with names in backticks. It must not start a line.
pub(super) fn prose(message: &str) -> String {
    let escaped = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        '\\' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' => format!("\\{c}"),
        _ => c.to_string(),
    };
    let part = |(number, part): (usize, &str)| match number % 2 == 1 && !part.is_empty() {
        true => code(part),
        false => part.chars().map(escaped).collect(),
    };
    message.split('`').enumerate().map(part).collect()
}

/// A list of items that are Markdown already. A long one loses its middle.
pub(super) fn list(items: &[String]) -> String {
    let mut lines: Vec<_> = items.iter().map(|item| format!("- {item}")).collect();
    if lines.len() > LONGEST_LIST {
        let hidden = LONGEST_LIST - 2..lines.len() - 1;
        lines.splice(hidden.clone(), [format!("- … {} more", hidden.len())]);
    }
    lines.join("\n")
}

/// Our own Markdown, for an editor that cannot render it. Names keep their backticks.
pub fn plain_text(markdown: &str) -> String {
    let (mut plain, mut rest) = (String::new(), markdown);
    while let Some(at) = rest.find(['`', '\\', '*']) {
        plain += &rest[..at];
        rest = &rest[at..];
        let fence = &rest[..rest.len() - rest.trim_start_matches('`').len()];
        let (skipped, kept) = match rest.as_bytes()[0] {
            b'*' => (1, 0),
            b'\\' => (1, rest[1..].chars().next().map_or(0, char::len_utf8)),
            _ => (0, rest[fence.len()..].find(fence).map_or(fence.len(), |end| end + 2 * fence.len())),
        };
        plain += &rest[skipped..skipped + kept];
        rest = &rest[skipped + kept..];
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_with_a_backtick_brings_no_markup_into_a_message() {
        assert_eq!(super::prose("`a.x`[y](z)\n<b>` changed"), r"`a.x`\[y\](z) \<b\>` changed`");
    }

    #[test]
    fn plain_text_drops_markup_and_keeps_names() {
        assert_eq!(super::plain_text(r"**`a[*]`** is \*é\_ `` b`\* ``"), r"`a[*]` is *é_ `` b`\* ``");
    }
}
