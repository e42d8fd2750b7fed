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
            let line = pattern.get_ref();
            let anchored = line.strip_prefix("./").map_or_else(|| line.clone(), |rest| format!("/{rest}"));
            builder.add_line(None, &anchored).map_err(|error| Spanned::new(pattern.span(), error.to_string()))?;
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
