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

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_with_a_backtick_brings_no_markup_into_a_message() {
        assert_eq!(super::prose("`a.x`[y](z)\n<b>` changed"), r"`a.x`\[y\](z) \<b\>` changed`");
    }
}
