//! Workflow commands, which GitHub Actions shows as annotations.

use lifecycle_engine::Severity;

use super::{Annotation, link};
use crate::cli::report::Place;
use crate::cli::terminal::printable;

pub(in crate::cli) fn render(annotations: &[Annotation]) -> String {
    annotations.iter().map(command).collect()
}

fn command(Annotation { rule, severity, place, lines, related, .. }: &Annotation) -> String {
    let level = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let Place { file, line, column, end_line, end_column } = place;
    // GitHub takes columns only for an annotation on one line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    // The job's log shows the message without the properties, so the message repeats the place.
    let message = format!("{}: {}", link(place), [&lines[..], related].concat().join("\n"));
    let (title, file) = (property(&format!("lifecycle-ls ({rule})")), property(file));
    format!("::{level} title={title},file={file},line={line},endLine={end_line}{columns}::{}\n", data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    printable(&data(text)).replace(':', "%3A").replace(',', "%2C")
}
