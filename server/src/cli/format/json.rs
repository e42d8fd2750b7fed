//! The JSON format, version 1.

use serde::Serialize;

use super::to_json;
use crate::cli::report::{Place, Report};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
pub(in crate::cli) struct Diagnostic<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    help: Option<&'a str>,
    address: Option<&'a str>,
    deployments: &'a [String],
    #[serde(flatten)]
    place: Place<'a>,
    related: Vec<Related<'a>>,
    fixes: Vec<Fix<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    file: &'a str,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
}

pub(super) fn render(report: &Report) -> String {
    to_json(&Document { version: 1, diagnostics: diagnostics(report) })
}

pub(in crate::cli) fn diagnostics<'a>(report: &'a Report) -> Vec<Diagnostic<'a>> {
    let related = |related: &'a lifecycle_engine::Related| {
        let Place { file, line, column, .. } = report.place(&related.location);
        Related { message: &related.message, file, line, column }
    };
    let diagnostics = report.findings().iter().map(|finding| Diagnostic {
        rule: finding.rule,
        severity: finding.severity.name(),
        message: &finding.message,
        help: finding.help.as_deref(),
        address: finding.address.as_deref(),
        deployments: &finding.deployments,
        place: report.place(&finding.location),
        related: finding.related.iter().map(related).collect(),
        fixes: finding.fixes.iter().map(|fix| Fix { title: &fix.title, safe: fix.safe }).collect(),
    });
    diagnostics.collect()
}
