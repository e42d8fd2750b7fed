//! Why something changes, and what could not be worked out.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use crate::syntax::{Location, SourceFile, Span};

/// The causes that lead from a change back to an edit.
pub(crate) type Chain = Vec<Arc<Cause>>;

/// One step from a change back towards the edit behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// Plain text on one line, with names in backticks. It never holds a value other than an instance key.
    pub message: String,
    pub location: Location,
    /// For an edit of a literal in the configuration, the old and the new one, unless either may be a secret.
    pub literals: Option<Box<[String; 2]>>,
}

impl Cause {
    pub(crate) fn new(message: impl Into<String>, location: Location) -> Self {
        Self { message: message.into(), location, literals: None }
    }
}

/// A changed file or setting whose effect is not known. While there is one, nothing may say "no changes".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NotAnalysed {
    /// The edit. An empty span at the start stands for the whole file, which may be deleted or unreadable.
    pub location: Location,
    /// Plain text on one line, with names in backticks, in lower case and without a full stop.
    pub reason: String,
    /// The next step, in the same form.
    pub help: String,
    /// The sorted names of the deployments that it concerns, if those are known.
    pub deployments: Vec<String>,
}

impl NotAnalysed {
    /// The next step where the source cannot give the answer.
    pub const PLAN: &str = "read a real plan before you apply";

    pub const FETCH: &str = "run `lifecycle-ls fetch` with the same `--base` to download it";

    pub fn new(location: Location, reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self { location, reason: reason.into(), help: help.into(), deployments: Vec::new() }
    }

    pub fn file(path: &Path, reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Location { path: path.into(), span: Span::default() }, reason, help)
    }

    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::file(path, "a deployment needs this file, and it is missing", "restore it"),
            _ => Self::file(path, format!("this file cannot be read: {error}"), "make it readable"),
        }
    }

    /// It does not quote the file, which may hold secrets.
    pub(crate) fn unparsed(file: &SourceFile) -> Option<Self> {
        let (span, why) = file.first_fault()?;
        Some(Self::new(file.locate(span), format!("this file {why}"), "mend it"))
    }

    /// At the edit in which the first chain ends, or else at `place`.
    pub(crate) fn behind(
        chains: &[Chain],
        place: Location,
        reason: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let edit = chains.first().and_then(|chain| chain.last());
        Self::new(edit.map_or(place, |edit| edit.location.clone()), reason, help)
    }
}
