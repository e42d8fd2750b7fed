//! Lists of paths in the configuration.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::Spanned;

/// Patterns in the syntax of `.gitignore`, relative to the project's root.
#[derive(Clone, Default)]
pub(crate) struct Patterns(Option<Gitignore>);

impl Patterns {
    /// An error carries the place of the pattern at fault.
    pub(super) fn new(root: &Path, patterns: &[Spanned<String>]) -> Result<Self, Spanned<String>> {
        let Some(first) = patterns.first() else { return Ok(Self::default()) };
        let mut builder = GitignoreBuilder::new(root);
        for pattern in patterns {
            let line = gitignore_line(pattern.get_ref()).map_err(|why| Spanned::new(pattern.span(), why))?;
            builder.add_line(None, &line).map_err(|error| Spanned::new(pattern.span(), error.to_string()))?;
        }
        builder.build().map(|set| Self(Some(set))).map_err(|error| Spanned::new(first.span(), error.to_string()))
    }

    /// Whether the path, or a folder above it, is listed.
    pub(crate) fn matches(&self, path: &Path, is_dir: bool) -> bool {
        self.0.as_ref().is_some_and(|set| {
            path.strip_prefix(set.path()).is_ok_and(|rest| set.matched_path_or_any_parents(rest, is_dir).is_ignore())
        })
    }
}

/// Paths as people write them, which in a `.gitignore` would silently match nothing, are translated or refused.
fn gitignore_line(pattern: &str) -> Result<String, String> {
    if pattern.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) {
        return Err(format!("`{pattern}` must separate folders with `/`, on every platform"));
    }
    if pattern.split('/').any(|part| part == "..") {
        return Err(format!("`{pattern}` cannot use `..`: a pattern matches only below the folder of this file"));
    }
    let (negation, path) = pattern.split_at(usize::from(pattern.starts_with('!')));
    Ok(match path.strip_prefix('.') {
        Some("" | "/") => format!("{negation}**"),
        Some(anchored) if anchored.starts_with('/') => format!("{negation}{anchored}"),
        _ => pattern.to_owned(),
    })
}
