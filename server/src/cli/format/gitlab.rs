//! A GitLab Code Quality report.

use lifecycle_engine::Severity;
use serde_json::{Value, json};

use super::{to_json, with_help};
use crate::cli::report::Report;

pub(super) fn render(report: &Report) -> String {
    let issues = report.findings().iter().zip(report.fingerprints()).map(|(finding, fingerprint)| {
        let place = report.place(&finding.location);
        let severity = match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "major",
            Severity::Hint => "info",
        };
        json!({
            "check_name": finding.rule,
            "description": with_help(finding, "; "),
            "fingerprint": fingerprint,
            "severity": severity,
            "location": { "path": place.file, "lines": { "begin": place.line, "end": place.end_line } },
        })
    });
    to_json(&issues.collect::<Value>())
}
