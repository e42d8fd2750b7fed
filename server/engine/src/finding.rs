//! What a check returns: findings, the places they point at, and their fixes.

use crate::model::Address;
use crate::syntax::Location;

/// How sure, and how bad, a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Worth knowing.
    Hint,
    /// Fails, or does harm, on the next replacement or relevant change.
    Warning,
    /// The real tool fails.
    Error,
}

impl Severity {
    /// The lower-case name used in output and configuration.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Another place that takes part in a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub message: String,
    pub location: Location,
}

/// Replaces the text at `location`; an empty span inserts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}

/// Edits that belong together. They are sorted by file and offset and never overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// For an unsafe fix, the title also says what it changes.
    pub title: String,
    /// A configuration that planned before plans the same after, no comment is lost, and there is one right answer.
    pub safe: bool,
    pub edits: Vec<Edit>,
    /// What it adds to the module. Two fixes that add the same name cannot be applied together.
    pub(crate) declares: Vec<Address>,
}

impl Fix {
    /// One that changes the plan or guesses, and declares nothing.
    pub(crate) fn risky(title: String, edits: Vec<Edit>) -> Self {
        Self { title, safe: false, edits, declares: Vec::new() }
    }
}

/// Why a fix or a refactoring cannot be made safely.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// In the form of [`Finding::message`].
    pub reason: String,
    /// Where the obstacle is.
    pub location: Option<Location>,
}

impl Refusal {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), location: None }
    }

    pub(crate) fn at(location: Location, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), location: Some(location) }
    }
}

/// The `moved` blocks that an edit left out, between objects that have the same values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub edits: Vec<Edit>,
    /// The `from` and the `to` of each, in the module of the finding.
    pub moves: Vec<[String; 2]>,
}

/// One mistake, or one thing worth knowing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// A headline that says what goes wrong: plain text on one line, with names and code in backticks.
    pub message: String,
    /// What to do about it, in the same form.
    pub help: Option<String>,
    /// The sorted names of the deployments in which it holds. Empty for a finding that is not tied to any.
    pub deployments: Vec<String>,
    /// The address of the block in its own module.
    pub address: Option<String>,
    pub location: Location,
    pub related: Vec<Related>,
    /// Alternatives, the preferred one first.
    pub fixes: Vec<Fix>,
    /// What `impact --fix` tries, or why it cannot choose. No report shows it, since it may spell out secret keys.
    pub repair: Option<Box<Result<Repair, Refusal>>>,
}

impl Finding {
    pub(crate) fn new(rule: &'static str, severity: Severity, location: Location, message: impl Into<String>) -> Self {
        let (message, deployments, related, fixes) = (message.into(), Vec::new(), Vec::new(), Vec::new());
        Self { rule, severity, message, help: None, deployments, address: None, location, related, fixes, repair: None }
    }
}
