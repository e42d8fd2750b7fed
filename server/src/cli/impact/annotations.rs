//! The report as remarks on the edited lines.

use lifecycle_engine::Severity;

use super::entries::{Entries, Entry, Harm};
use super::outlook::{DATA_LOSS, Gap, Outlook};
use super::words::{aside, cause, predicate};
use crate::cli::format::Annotation;
use crate::cli::report::{Place, fingerprint};
use crate::cli::terminal::{listed, printable};

const NAMED: usize = 5;

/// In the order of the report, since a service shows only the first few.
pub(super) fn annotations<'o>(outlook: &'o Outlook) -> Vec<Annotation<'o>> {
    let all = Annotation::of_findings(&outlook.report).into_iter().filter(|it| it.rule != DATA_LOSS);
    let (errors, milder): (Vec<_>, Vec<_>) = all.partition(|it| it.severity == Severity::Error);
    let entries = Entries::of(outlook);
    let edits = entries.destructive().iter().filter_map(|it| edit(outlook, it));
    let (certain, possible): (Vec<_>, Vec<_>) = edits.partition(|it| it.severity == Severity::Warning);
    errors.into_iter().chain(certain).chain(milder).chain(outlook.gaps.iter().map(gap)).chain(possible).collect()
}

fn edit<'o>(outlook: &'o Outlook, Entry { lead, others }: &Entry) -> Option<Annotation<'o>> {
    let (change, edit) = (lead.change, lead.chain.last()?);
    let (rule, severity, loss) = match Harm::of(change) {
        Harm::Loss => (DATA_LOSS, Severity::Warning, "; its data is lost"),
        Harm::PossibleLoss => (DATA_LOSS, Severity::Warning, "; its data may be lost"),
        Harm::AcceptedLoss => (change.action.name(), Severity::Warning, "; the loss of its data is accepted"),
        Harm::Deletion => (change.action.name(), Severity::Warning, ""),
        _ => (change.action.name(), Severity::Hint, ""),
    };
    let (place, deployments) = (outlook.report.place(&edit.location), aside(&lead.deployments));
    let message = format!("{}, so `{}` {}{deployments}{loss}", cause(outlook, edit), change.address, predicate(change));
    let names = others.iter().map(|it| format!("`{}`", it.change.address));
    let with_it = (!others.is_empty()).then(|| format!("with it: {}", listed(names, NAMED)));
    let lines = [message].into_iter().chain(with_it).map(|line| printable(&line).into_owned()).collect();
    let fingerprint = fingerprint(&[rule, place.file, &change.address, &lead.deployments.join("\0")]);
    Some(Annotation { rule, severity, place, lines, related: Vec::new(), fingerprint })
}

fn gap(gap: &Gap) -> Annotation<'_> {
    let (rule, line) = ("not-analysed", gap.line.unwrap_or(1));
    Annotation {
        rule,
        severity: Severity::Hint,
        place: Place { file: &gap.file, line, column: 1, end_line: line, end_column: 1 },
        lines: vec![format!("not analysed: {}", printable(&gap.reason)), format!("help: {}", printable(&gap.help))],
        related: Vec::new(),
        fingerprint: fingerprint(&[rule, &gap.place(), &gap.reason]),
    }
}
