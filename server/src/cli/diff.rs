//! Fixes as a patch that `git apply` and `patch -p1` take.

use std::path::Path;

use annotate_snippets::renderer::{DEFAULT_ADDITION_STYLE, DEFAULT_EMPHASIS_STYLE, DEFAULT_REMOVAL_STYLE};
use similar::TextDiff;

use super::terminal::{is_unprintable, paint, printable};

use crate::project::paths::relative;

/// For the old and the new text of a file. Without one, the file is created or deleted.
pub(super) fn render(path: &Path, texts: [Option<&String>; 2], cwd: &Path, colour: bool) -> String {
    let name = relative(path, cwd);
    let header =
        |side: usize, prefix| texts[side].map_or("/dev/null".to_owned(), |_| quoted(&format!("{prefix}/{name}")));
    let [old, new] = texts.map(|text| text.map_or("", String::as_str));
    let patch = TextDiff::from_lines(old, new).unified_diff().header(&header(0, "a"), &header(1, "b")).to_string();
    if colour { patch.lines().map(coloured).collect() } else { patch }
}

fn coloured(line: &str) -> String {
    let text = line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    let style = match line.as_bytes() {
        [b'-', b'-', b'-', ..] | [b'+', b'+', b'+', ..] | [b'@', ..] => DEFAULT_EMPHASIS_STYLE,
        [b'+', ..] => DEFAULT_ADDITION_STYLE,
        [b'-', ..] => DEFAULT_REMOVAL_STYLE,
        _ => return text + "\n",
    };
    paint(&text, style, true) + "\n"
}

/// A file name as git writes it in a patch.
fn quoted(name: &str) -> String {
    let is_special = |c: char| is_unprintable(c) || matches!(c, '"' | '\\');
    if !name.contains(|c| is_special(c) || c == ' ') {
        return name.to_owned();
    }
    let octal = |c: char| c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect();
    let escaped: String = name.chars().map(|c| if is_special(c) { octal(c) } else { c.to_string() }).collect();
    format!("\"{escaped}\"")
}
