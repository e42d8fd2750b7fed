//! Workflow commands, which GitHub Actions shows as annotations.

use lifecycle_engine::{Finding, Severity};

use super::{link, with_help};
use crate::cli::report::{Place, Report};
use crate::cli::terminal::printable;

pub(super) fn render(report: &Report) -> String {
    report.findings().iter().map(|finding| command(report, finding)).collect()
}

fn command(report: &Report, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let place @ Place { file, line, column, end_line, end_column } = report.place(&finding.location);
    // GitHub takes columns only for an annotation on one line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    // The job's log shows the message without the properties, so the message repeats the place.
    let mut message = format!("{}: {}", link(&place), with_help(finding, "\n"));
    for related in &finding.related {
        message += &format!("\n{}: {}", link(&report.place(&related.location)), printable(&related.message));
    }
    let (title, file) = (property(&format!("lifecycle-ls ({})", finding.rule)), property(file));
    format!("::{level} title={title},file={file},line={line},endLine={end_line}{columns}::{}\n", data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    printable(&data(text)).replace(':', "%3A").replace(',', "%2C")
}
