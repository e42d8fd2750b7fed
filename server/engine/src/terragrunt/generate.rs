//! The files that `generate` blocks add to a unit's root module.

use std::fmt::Write;
use std::path::Path;

use super::merge::{field, is_set};
use crate::eval::{Shape, Value};
use crate::model::var_file_stem;
use crate::syntax::{SourceFile, is_config_file};

pub(super) enum Generated {
    Nothing,
    File(SourceFile),
    /// Not enough is known to follow it.
    Opaque,
}

/// `exists` tells whether the root module or the unit has a file of a name.
pub(super) fn generate(block: &Value, dir: &Path, exists: impl Fn(&str) -> bool) -> Generated {
    let is_decided = field(block, "disable").is_none_or(|disable| disable.is_known());
    let Some(Value::String(name)) = field(block, "path").filter(|_| is_decided) else { return Generated::Opaque };
    let name = name.trim_start_matches("./");
    let is_kept = field(block, "if_exists").is_some_and(|it| it.as_str() == Some("skip")) && exists(name);
    if is_set(block, "disable") || is_kept {
        return Generated::Nothing;
    } else if name.contains('/') || !(is_config_file(name) || var_file_stem(name).is_some()) {
        return Generated::Opaque;
    }
    let text = field(block, "contents").and_then(|contents| spelt(&contents, is_config_file(name)));
    let file = text.map(|text| SourceFile::new(&dir.join(name), text)).filter(|file| file.first_fault().is_none());
    file.map_or(Generated::Opaque, Generated::File)
}

/// An unknown piece becomes a call of a function that does not exist. Its value is unknown, and differs when the piece does.
fn spelt(contents: &Value, may_call: bool) -> Option<String> {
    let Some(Shape::Text(pieces)) = contents.shape().filter(|_| may_call) else {
        return contents.as_str().map(str::to_owned);
    };
    let (mut text, mut is_quoted) = (String::new(), false);
    for piece in pieces {
        let Some(known) = piece.as_str() else {
            let (open, close) = if is_quoted { ("${", "}") } else { ("", "") };
            write!(text, "{open}unknown_{:x}(){close}", piece.fingerprint()).ok()?;
            continue;
        };
        let line = known.rsplit('\n').next().unwrap_or(known);
        is_quoted &= line.len() == known.len();
        is_quoted ^= (line.matches('"').count() - line.matches("\\\"").count()) % 2 == 1;
        text += known;
    }
    Some(text)
}
