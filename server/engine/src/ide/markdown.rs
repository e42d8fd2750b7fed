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

/// A list of items that are Markdown already. A long one loses its middle.
pub(super) fn list(items: &[String]) -> String {
    let mut lines: Vec<_> = items.iter().map(|item| format!("- {item}")).collect();
    if lines.len() > LONGEST_LIST {
        let hidden = LONGEST_LIST - 2..lines.len() - 1;
        lines.splice(hidden.clone(), [format!("- … {} more", hidden.len())]);
    }
    lines.join("\n")
}
