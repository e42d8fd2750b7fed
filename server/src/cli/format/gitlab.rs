//! A GitLab Code Quality report.

use lifecycle_engine::Severity;
use serde_json::{Value, json};

use super::{Annotation, to_json};

pub(in crate::cli) fn render(annotations: &[Annotation]) -> String {
    let issues = annotations.iter().map(|Annotation { rule, severity, place, lines, fingerprint, .. }| {
        let severity = match severity {
            Severity::Error => "critical",
            Severity::Warning => "major",
            Severity::Hint => "info",
        };
        json!({
            "check_name": rule,
            "description": lines.join("; "),
            "fingerprint": fingerprint,
            "severity": severity,
            "location": { "path": place.file, "lines": { "begin": place.line, "end": place.end_line } },
        })
    });
    to_json(&issues.collect::<Value>())
}
