//! The `version` of a registry module. It follows other rules than a provider's: `~> 1` has no upper bound, and a
//! pre-release counts only where it is named exactly.

use anyhow::{Context, Result};
use semver::Version;

/// Without a clause, it allows every release.
pub(crate) struct Constraint(Vec<Clause>);

struct Clause {
    operator: &'static str,
    version: Version,
    /// How many of the three numbers were written.
    written: usize,
}

/// Also reads `v1.2`, and drops what follows a `+`.
pub(crate) fn parse_version(text: &str) -> Option<Version> {
    parse_counting(text).map(|(version, _)| version)
}

fn parse_counting(text: &str) -> Option<(Version, usize)> {
    let text = text.trim().trim_start_matches('v').split('+').next()?;
    let (release, pre) = text.split_once('-').unwrap_or((text, ""));
    let written: Vec<u64> = release.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let mut numbers = [0; 3];
    numbers.get_mut(..written.len())?.copy_from_slice(&written);
    let version = Version { pre: pre.parse().ok()?, ..Version::new(numbers[0], numbers[1], numbers[2]) };
    Some((version, written.len()))
}

impl Constraint {
    pub(crate) fn parse(text: Option<&str>) -> Result<Self> {
        let clause = |text: &str| {
            let text = text.trim();
            let operator = ["!=", ">=", "<=", "~>", ">", "<", "="].into_iter().find(|it| text.starts_with(it));
            let (version, written) = parse_counting(&text[operator.map_or(0, str::len)..])?;
            Some(Clause { operator: operator.unwrap_or("="), version, written })
        };
        let clauses = text.into_iter().flat_map(|text| text.split(',')).map(clause);
        clauses.collect::<Option<_>>().map(Self).context("`version` is not a constraint such as `~> 1.2`")
    }

    /// The version that it pins, if it allows no other.
    pub(crate) fn exact(&self) -> Option<&Version> {
        match &self.0[..] {
            [Clause { operator: "=", version, .. }] => Some(version),
            _ => None,
        }
    }

    pub(crate) fn allows(&self, version: &Version) -> bool {
        (version.pre.is_empty() || self.exact().is_some()) && self.0.iter().all(|clause| clause.allows(version))
    }
}

impl Clause {
    fn allows(&self, version: &Version) -> bool {
        let fixed = |it: &Version| [it.major, it.minor].into_iter().take(self.written - 1);
        match self.operator {
            "!=" => *version != self.version,
            ">=" => *version >= self.version,
            "<=" => *version <= self.version,
            ">" => *version > self.version,
            "<" => *version < self.version,
            "~>" => *version >= self.version && fixed(version).eq(fixed(&self.version)),
            _ => *version == self.version,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Recorded from `terraform get` against a registry with these versions.
    #[test]
    fn the_newest_allowed_version_is_the_one_that_terraform_installs() {
        let listed = ["1.0.0", "1.2.0", "1.2.7", "1.10.0", "2.0.0", "2.1.0-rc1"];
        for (constraint, expected) in [
            (None, Some("2.0.0")),
            (Some("1.2"), Some("1.2.0")),
            (Some("= v1.2.7"), Some("1.2.7")),
            (Some("~> 1.2.0"), Some("1.2.7")),
            (Some("~> 1.2"), Some("1.10.0")),
            (Some("~> 1"), Some("2.0.0")),
            (Some(">= 1.0, < 2.0, != 1.10.0"), Some("1.2.7")),
            (Some("<= 1.2"), Some("1.2.0")),
            (Some("> 2.0.0"), None),
            (Some("2.1.0-rc1"), Some("2.1.0-rc1")),
        ] {
            let parsed = Constraint::parse(constraint).unwrap();
            let newest = listed.into_iter().filter_map(parse_version).filter(|it| parsed.allows(it)).max();
            assert_eq!(newest.map(|it| it.to_string()).as_deref(), expected, "{constraint:?}");
        }
        for text in ["", "latest", "^1.2", "1.x", ">= 1,"] {
            assert!(Constraint::parse(Some(text)).is_err(), "{text}");
        }
    }
}
