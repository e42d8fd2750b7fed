//! One line for each finding.

use lifecycle_engine::Finding;

use super::link;
use crate::cli::report::Report;
use crate::cli::terminal::{paint, printable, style};

pub(super) fn render(report: &Report, colour: bool) -> String {
    let line = |finding: &Finding| {
        let kind = paint(&format!("{}[{}]", finding.severity.name(), finding.rule), style(finding.severity), colour);
        format!("{}: {kind}: {}\n", link(&report.place(&finding.location)), printable(&finding.message))
    };
    report.findings().iter().map(line).collect()
}
