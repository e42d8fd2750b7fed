//! One line for each finding.

use lifecycle_engine::Finding;

use super::{link, with_help};
use crate::cli::report::Report;
use crate::cli::terminal::{paint, style};

pub(super) fn render(report: &Report, colour: bool) -> String {
    report.findings().iter().map(|finding| line(report, finding, &with_help(finding, "; "), colour)).collect()
}

pub(super) fn line(report: &Report, finding: &Finding, text: &str, colour: bool) -> String {
    let kind = paint(&format!("{}[{}]", finding.severity.name(), finding.rule), style(finding.severity), colour);
    format!("{}: {kind}: {text}\n", link(&report.place(&finding.location)))
}
