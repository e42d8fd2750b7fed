//! Versions, and the ranges that constraints such as `~> 1.5` allow.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// A release of Terraform, OpenTofu or a provider. A pre-release counts as its release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version([u32; 3]);

impl Version {
    pub(crate) const fn new(major: u32, minor: u32) -> Self {
        Self([major, minor, 0])
    }

    /// The first version after all that share this one's numbers up to `position`.
    pub(crate) fn next(self, position: usize) -> Self {
        let mut numbers = [0; 3];
        numbers[..=position].copy_from_slice(&self.0[..=position]);
        numbers[position] = numbers[position].saturating_add(1);
        Self(numbers)
    }

    pub(crate) fn major(self) -> Self {
        Self::new(self.0[0], 0)
    }

    /// `1.9`, for a release that brought a feature.
    pub(crate) fn minor_release(self) -> String {
        format!("{}.{}", self.0[0], self.0[1])
    }

    /// Also gives how many numbers were written.
    fn parse(text: &str) -> Option<(Self, usize)> {
        let release = text.trim().trim_start_matches('v').split(['-', '+']).next()?;
        let mut numbers = [0; 3];
        for (position, number) in release.split('.').enumerate() {
            *numbers.get_mut(position)? = number.parse().ok()?;
        }
        Some((Self(numbers), release.split('.').count()))
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).map(|(version, _)| version).ok_or_else(|| format!("{text:?} is not a version such as 1.9.8"))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0[0], self.0[1], self.0[2])
    }
}

/// From `low` up to, but not including, `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    low: Version,
    high: Version,
}

impl Default for Range {
    fn default() -> Self {
        Self { low: Version::default(), high: Version([u32::MAX; 3]) }
    }
}

impl Range {
    pub fn between(low: Version, high: Version) -> Self {
        Self { low, high }
    }

    pub fn exactly(version: Version) -> Self {
        Self { low: version, high: version.next(2) }
    }

    pub fn from(low: Version) -> Self {
        Self { low, ..Self::default() }
    }

    /// A clause that cannot be read, or only takes out one release, allows everything.
    pub fn parse(constraint: &str) -> Self {
        constraint.split(',').filter_map(Self::clause).fold(Self::default(), Self::and)
    }

    /// For `required_version`, where `~> 1` sets no upper bound.
    pub fn parse_for_tool(constraint: &str) -> Self {
        let range = |clause: &str| match clause.trim().strip_prefix("~>").and_then(Version::parse) {
            Some((version, 1)) => Some(Self::from(version)),
            _ => Self::clause(clause),
        };
        constraint.split(',').filter_map(range).fold(Self::default(), Self::and)
    }

    fn clause(clause: &str) -> Option<Self> {
        let (operator, version) = clause.split_at(clause.find(|char: char| char.is_ascii_alphanumeric())?);
        let (version, written) = Version::parse(version)?;
        let below = |high| Self { high, ..Self::default() };
        Some(match operator.trim() {
            "" | "=" => Self::exactly(version),
            ">=" => Self::from(version),
            ">" => Self::from(version.next(2)),
            "<" => below(version),
            "<=" => below(version.next(2)),
            "~>" => Self::between(version, version.next(written.saturating_sub(2))),
            _ => return None,
        })
    }

    pub fn and(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The major versions that it reaches into.
    pub fn majors(self) -> RangeInclusive<u32> {
        let [major, minor, patch] = self.high.0;
        self.low.0[0]..=if minor == 0 && patch == 0 { major.saturating_sub(1) } else { major }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let both = self.and(other);
        both.low < both.high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_allow_what_terraform_allows() {
        for (constraint, allowed, refused) in [
            ("~> 1.1", "1.9.0", "2.0.0"),
            ("~> 1.1.0", "1.1.9", "1.2.0"),
            ("~>1", "1.4.0", "2.0.0"),
            (">= 0.13, < 1.2", "1.1.9", "1.2.0"),
            ("<= 1.2", "1.2.0", "1.2.1"),
            ("> 1.2.3", "1.2.4", "1.2.3"),
            ("v1.5.7", "1.5.7", "1.5.8"),
            ("!= 1.0, = 1.6.0-rc1", "1.6.0", "1.7.0"),
        ] {
            let allows = |version: &str| Range::parse(constraint).overlaps(Range::exactly(version.parse().unwrap()));
            assert!(allows(allowed) && !allows(refused), "{constraint}");
        }
    }

    #[test]
    fn other_text_is_no_version() {
        for text in ["", "latest", "1.2.3.4", "1.x"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
