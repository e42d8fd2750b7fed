//! The findings that a project has accepted for now, so that only new ones are reported.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use lifecycle_engine::{Finding, Severity};
use serde::{Deserialize, Serialize};

use super::config::ConfigError;
use super::folder::Tree;
use super::paths::{folder_of, normalize, relative};
use super::source::Stamps;

pub(super) const BASELINE_FILE: &str = "lifecycle-ls.baseline.json";
const FORMAT_VERSION: u64 = 1;
const IDENTIFYING_WORDS: usize = 6;

/// What a finding is known by within its module. It has no file, line, layout or message, since all of those change
/// while the fault stays.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(crate) address: Option<String>,
    pub(crate) rule: String,
    /// The first words of the code that it points at.
    pub(crate) code: String,
}

impl Identity {
    /// `text` is that of the finding's file.
    pub(crate) fn of(finding: &Finding, text: &str) -> Self {
        let lines = text.get(finding.location.span.range()).unwrap_or_default().lines();
        let code = lines.filter_map(|line| line.split('#').next()?.split("//").next());
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).take(IDENTIFYING_WORDS).collect();
        Self { address: finding.address.clone(), rule: finding.rule.to_owned(), code: words.join(" ") }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(remote = "Severity", rename_all = "lowercase")]
enum SeverityName {
    Hint,
    Warning,
    Error,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Relative to the folder of the baseline.
    module: String,
    #[serde(flatten)]
    identity: Identity,
    #[serde(with = "SeverityName")]
    severity: Severity,
}

/// The severities, in rising order, of the findings that one module has accepted under each identity.
#[derive(Clone, Default)]
pub(super) struct Accepted(BTreeMap<Identity, Vec<Severity>>);

impl Accepted {
    pub(super) fn add(&mut self, identity: Identity, severity: Severity) {
        let severities = self.0.entry(identity).or_default();
        severities.insert(severities.partition_point(|other| *other <= severity), severity);
    }

    /// Uses up the entry that covers a finding. One that has grown more severe is new.
    pub(super) fn take(&mut self, identity: &Identity, severity: Severity) -> bool {
        let Some(severities) = self.0.get_mut(identity) else { return false };
        let at = severities.partition_point(|other| *other < severity);
        at < severities.len() && severities.remove(at) >= severity
    }

    pub(super) fn retain_rules(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|identity, _| keep(&identity.rule));
    }

    pub(super) fn len(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }
}

#[derive(Clone, Default)]
pub(super) struct Baseline {
    pub(super) modules: BTreeMap<PathBuf, Accepted>,
}

impl Baseline {
    /// A missing file accepts nothing.
    pub(super) fn read(tree: &Tree, path: &Path, stamps: &mut Stamps) -> Result<Self, ConfigError> {
        let entries = match stamps.text(&*tree.source, path) {
            Ok(text) => parse(&text).map_err(|(line, message)| ConfigError::faulty(tree, path, line, message))?,
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(ConfigError::unreadable(path, &error)),
        };
        let mut baseline = Self::default();
        for Entry { module, identity, severity } in entries {
            baseline.modules.entry(normalize(&folder_of(path).join(module))).or_default().add(identity, severity);
        }
        Ok(baseline)
    }

    /// One finding to a line, sorted, so that diffs stay small and merges clean.
    pub(super) fn to_text(&self, path: &Path) -> String {
        let mut lines = Vec::new();
        for (dir, accepted) in &self.modules {
            for (identity, severities) in &accepted.0 {
                lines.extend(severities.iter().map(|&severity| {
                    let entry = Entry { module: relative(dir, folder_of(path)), identity: identity.clone(), severity };
                    format!("\n    {}", serde_json::to_string(&entry).expect("an entry holds only strings"))
                }));
            }
        }
        format!("{{\n  \"version\": {FORMAT_VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","))
    }
}

/// An error carries its line.
fn parse(text: &str) -> Result<Vec<Entry>, (usize, String)> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    #[derive(Deserialize)]
    struct Body {
        findings: Vec<Entry>,
    }
    let damaged = |error: serde_json::Error| {
        let advice = "mend it, or delete it and run `lifecycle-ls check --write-baseline`";
        (error.line().max(1), format!("the baseline is damaged ({error}); {advice}"))
    };
    let Header { version } = serde_json::from_str(text).map_err(damaged)?;
    if version != FORMAT_VERSION {
        let message = format!("the baseline has version {version} and this release reads version {FORMAT_VERSION}");
        return Err((1, format!("{message}; upgrade lifecycle-ls")));
    }
    serde_json::from_str(text).map(|body: Body| body.findings).map_err(damaged)
}
