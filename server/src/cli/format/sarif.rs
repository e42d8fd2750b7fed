//! SARIF 2.1.0.

use lifecycle_engine::{Edit, Finding, Fix, Location, Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{to_json, with_help};
use crate::cli::report::Report;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn render(report: &Report) -> String {
    let findings = report.findings().iter().zip(report.fingerprints());
    to_json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "lifecycle-ls",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": lifecycle_engine::rules().map(descriptor).collect::<Value>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": findings.map(|(finding, fingerprint)| result(report, finding, &fingerprint)).collect::<Value>(),
        }],
    }))
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name(),
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.summary() },
        "help": { "text": rule.page(), "markdown": rule.page() },
        "defaultConfiguration": { "enabled": !rule.is_opt_in(), "level": level(rule.severity()) },
    })
}

fn result(report: &Report, finding: &Finding, fingerprint: &str) -> Value {
    let mut location = json!({ "physicalLocation": physical(report, &finding.location) });
    if let Some(address) = &finding.address {
        location["logicalLocations"] = json!([{ "fullyQualifiedName": address }]);
    }
    let shown = finding.fixes.iter().filter(|fix| fix.edits.iter().all(|edit| report.may_show(edit)));
    let related = finding.related.iter().zip(1..).map(|(related, id)| {
        json!({ "id": id, "message": message(&related.message), "physicalLocation": physical(report, &related.location) })
    });
    json!({
        "ruleId": finding.rule,
        "ruleIndex": lifecycle_engine::rules().position(|rule| rule.name() == finding.rule),
        "level": level(finding.severity),
        "message": message(&with_help(finding, "\n")),
        "locations": [location],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": { "lifecycle-ls/v1": fingerprint },
        "fixes": shown.map(|it| fix(report, it)).collect::<Value>(),
        "properties": { "deployments": finding.deployments },
    })
}

fn fix(report: &Report, fix: &Fix) -> Value {
    let replacement = |edit: &Edit| json!({ "deletedRegion": region(report, &edit.location), "insertedContent": { "text": edit.text } });
    let changes = fix.edits.chunk_by(|a, b| a.location.path == b.location.path).map(|edits| {
        let replacements: Value = edits.iter().map(replacement).collect();
        json!({ "artifactLocation": artifact(report, &edits[0].location), "replacements": replacements })
    });
    json!({
        "description": message(&fix.title),
        "artifactChanges": changes.collect::<Value>(),
        "properties": { "safe": fix.safe },
    })
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let linkless = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": linkless.replace('{', "{{").replace('}', "}}") })
}

fn physical(report: &Report, location: &Location) -> Value {
    json!({ "artifactLocation": artifact(report, location), "region": region(report, location) })
}

fn artifact(report: &Report, location: &Location) -> Value {
    json!({ "uri": utf8_percent_encode(report.place(location).file, ESCAPED_IN_PATHS).to_string() })
}

fn region(report: &Report, location: &Location) -> Value {
    let place = report.place(location);
    json!({ "startLine": place.line, "startColumn": place.column, "endLine": place.end_line, "endColumn": place.end_column })
}
