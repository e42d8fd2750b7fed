//! A text or a path of which some pieces are not known.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use crate::eval::{Shape, Value};

/// Stands for an unknown piece. No path or state key holds it.
const ANY: char = '\0';

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern(pub String);

/// Resolves `.` and `..` by the text alone, as Terraform does for a module source.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

impl Pattern {
    pub fn any() -> Self {
        Self(ANY.into())
    }

    pub fn of(value: &Value) -> Self {
        match value.shape() {
            Some(Shape::Text(pieces)) => Self(pieces.iter().map(|piece| Self::of(piece).0).collect()),
            _ => value.to_text().map_or_else(|_| Self::any(), |text| Self(text.into())),
        }
    }

    pub fn of_path(path: &Path) -> Self {
        Self(path.to_string_lossy().replace('\\', "/"))
    }

    /// As a path that starts at `dir`. An unknown start may be an absolute path.
    pub fn in_folder(self, dir: &Path) -> Self {
        if self.0.starts_with(ANY) { self } else { Self::of_path(&normalize(&dir.join(self.0))) }
    }

    pub fn is_known(&self) -> bool {
        !self.0.contains(ANY)
    }

    pub fn says_nothing(&self) -> bool {
        self.0.chars().all(|letter| letter == ANY || letter == '/')
    }

    pub fn may_equal(&self, other: &Self) -> bool {
        let ends = |pattern: &'_ Self| Some((pattern.0.find(ANY)?, pattern.0.rfind(ANY)? + 1));
        let (left, right) = (&self.0, &other.0);
        match (ends(self), ends(other)) {
            (None, None) => left == right,
            (None, Some(_)) => other.may_equal(self),
            (Some((first, last)), None) => {
                let inner = right.strip_prefix(&left[..first]).and_then(|rest| rest.strip_suffix(&left[last..]));
                let mut pieces = left[first..last].split(ANY);
                inner.and_then(|inner| pieces.try_fold(inner, |rest, it| Some(rest.split_once(it)?.1))).is_some()
            }
            (Some((first, last)), Some((other_first, other_last))) => {
                left[..first].bytes().zip(right[..other_first].bytes()).all(|(a, b)| a == b)
                    && left[last..].bytes().rev().zip(right[other_last..].bytes().rev()).all(|(a, b)| a == b)
            }
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.replace(ANY, "*"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_piece_stands_for_any_text() {
        let fits = |a: &str, b: &str| Pattern(a.replace('*', "\0")).may_equal(&Pattern(b.replace('*', "\0")));
        assert!(fits("env:/*/app", "env:/prod/app") && fits("a/prod/b/c", "a/*/b/*") && fits("a/*.json", "*/b.json"));
        assert!(!fits("env:/*/app", "env:/prod/db") && !fits("a*a", "a") && !fits("*x*", "abc") && !fits("a*", "b*"));
    }
}
