//! Which tool, and which of its releases, a module is written for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::version::{Range, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Terraform,
    OpenTofu,
}

impl Dialect {
    const ALL: [Self; 2] = [Self::Terraform, Self::OpenTofu];

    pub(crate) fn product(self) -> &'static str {
        match self {
            Self::Terraform => "Terraform",
            Self::OpenTofu => "OpenTofu",
        }
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::ALL.into_iter().find(|dialect| dialect.to_string() == text);
        named.ok_or_else(|| format!("{text:?} is neither \"terraform\" nor \"opentofu\""))
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.product().to_lowercase())
    }
}

/// The first release of each tool that has a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Since {
    pub terraform: Option<Version>,
    pub opentofu: Option<Version>,
}

impl Since {
    /// OpenTofu starts at 1.6 with all that Terraform 1.5 had.
    pub const ALWAYS: Self = Self { terraform: Some(Version::new(0, 0)), opentofu: Some(Version::new(1, 6)) };

    /// From the minor numbers of releases 1.x.
    pub const fn both(terraform: u32, opentofu: u32) -> Self {
        Self { terraform: Some(Version::new(1, terraform)), opentofu: Some(Version::new(1, opentofu)) }
    }

    pub const fn terraform(minor: u32) -> Self {
        Self { terraform: Some(Version::new(1, minor)), opentofu: None }
    }

    pub const fn opentofu(minor: u32) -> Self {
        Self { terraform: None, opentofu: Some(Version::new(1, minor)) }
    }

    fn of(self, dialect: Dialect) -> Option<Version> {
        match dialect {
            Dialect::Terraform => self.terraform,
            Dialect::OpenTofu => self.opentofu,
        }
    }
}

/// `Terraform 1.10 or OpenTofu 1.11`
impl fmt::Display for Since {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let release = |dialect: Dialect| Some(format!("{} {}", dialect.product(), self.of(dialect)?.minor_release()));
        f.write_str(&Dialect::ALL.into_iter().filter_map(release).collect::<Vec<_>>().join(" or "))
    }
}

/// The first OpenTofu with the `language` block. From then on it ignores `required_version` outside `.tofu` files.
pub(super) const LANGUAGE_BLOCK: Version = Version::new(1, 12);

/// All the releases that may run a module. A feature counts as present if any of them has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tool {
    pub dialect: Option<Dialect>,
    /// Set by the user or a version file; it wins over `required_version`.
    pub version: Option<Version>,
    pub(super) required: Range,
    pub(super) required_of_opentofu: Range,
}

impl Tool {
    fn dialects(self) -> impl Iterator<Item = Dialect> {
        Dialect::ALL.into_iter().filter(move |&dialect| self.dialect.is_none_or(|own| own == dialect))
    }

    /// Whether any of these releases may be in use. While the tool is unknown, `required_version` is taken at its word.
    fn may_be(self, releases: Range) -> bool {
        let unbound = self.required_of_opentofu.and(Range::from(LANGUAGE_BLOCK));
        match self.version {
            Some(version) => releases.overlaps(Range::exactly(version)),
            None => {
                releases.overlaps(self.required)
                    || (self.dialect == Some(Dialect::OpenTofu) && releases.overlaps(unbound))
            }
        }
    }

    /// Whether some release that may be in use has the feature.
    pub fn may_have(self, since: Since) -> bool {
        since == Since::ALWAYS
            || self.dialects().filter_map(|dialect| since.of(dialect)).any(|first| self.may_be(Range::from(first)))
    }

    /// Whether some release that may be in use lacks the feature.
    pub fn may_lack(self, since: Since) -> bool {
        self.dialects().any(|dialect| {
            let oldest = Since::ALWAYS.of(dialect).unwrap_or_default();
            self.may_be(since.of(dialect).map_or(Range::from(oldest), |first| Range::between(oldest, first)))
        })
    }

    /// Why [`Self::may_have`] is false, to follow the name of the feature.
    pub fn explain_lack(self, since: Since) -> String {
        let product = self.dialect.map_or("version", Dialect::product);
        match self.version {
            _ if self.dialects().all(|dialect| since.of(dialect).is_none()) => {
                format!("exists only in {since} and later, and this module is checked for {product}")
            }
            Some(version) => format!("needs {since}, and this module is checked for {product} {version}"),
            None => format!("needs {since}, which `required_version` does not allow"),
        }
    }
}
