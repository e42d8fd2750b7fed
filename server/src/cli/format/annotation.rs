//! A remark at a place, for the services that show it beside the code.

use lifecycle_engine::{Finding, Severity};

use super::{link, with_help};
use crate::cli::report::{Place, Report};
use crate::cli::terminal::printable;

pub(in crate::cli) struct Annotation<'a> {
    pub rule: &'static str,
    pub severity: Severity,
    pub place: Place<'a>,
    /// Printable. The first can stand alone.
    pub lines: Vec<String>,
    /// A line for each other place that takes part.
    pub related: Vec<String>,
    pub fingerprint: String,
}

impl<'a> Annotation<'a> {
    pub fn of_findings(report: &'a Report) -> Vec<Self> {
        let annotation = |(finding, fingerprint): (&Finding, String)| {
            let related = finding.related.iter();
            Self {
                rule: finding.rule,
                severity: finding.severity,
                place: report.place(&finding.location),
                lines: with_help(finding, "\n").lines().map(str::to_owned).collect(),
                related: related
                    .map(|it| format!("{}: {}", link(&report.place(&it.location)), printable(&it.message)))
                    .collect(),
                fingerprint,
            }
        };
        report.findings().iter().zip(report.fingerprints()).map(annotation).collect()
    }
}
