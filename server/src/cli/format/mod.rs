//! The output formats of `check`.

mod annotation;
mod concise;
pub(super) mod github;
pub(super) mod gitlab;
pub(super) mod json;
mod sarif;
pub(super) mod text;

use lifecycle_engine::Finding;
use serde::Serialize;

pub(super) use self::annotation::Annotation;
use super::args::CheckFormat;
use super::report::{Place, Report};
use super::terminal::{self, listed, printable};

pub(super) fn render(report: &Report, format: CheckFormat) -> String {
    match format {
        CheckFormat::Text => text::render(report, terminal::has_colour()),
        CheckFormat::Concise => concise::render(report, terminal::has_colour()),
        CheckFormat::Json => json::render(report),
        CheckFormat::Sarif => sarif::render(report),
        CheckFormat::Github => github::render(&Annotation::of_findings(report)),
        CheckFormat::Gitlab => gitlab::render(&Annotation::of_findings(report)),
    }
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

/// `file:line:column`, which terminals and editors turn into a link.
pub(super) fn link(place: &Place) -> String {
    format!("{}:{}:{}", printable(place.file), place.line, place.column)
}

/// The message, with the deployments in which it holds.
fn headline(finding: &Finding) -> String {
    match deployments(finding) {
        Some(deployments) => format!("{} ({deployments})", finding.message),
        None => finding.message.clone(),
    }
}

/// "in `app@dev` and `app@prod`". Nothing where that would only say "here".
pub(super) fn deployments(finding: &Finding) -> Option<String> {
    const NAMED: usize = 5;
    let names = finding.deployments.iter().map(|name| format!("`{name}`"));
    (names.len() > 0 && finding.deployments != ["."]).then(|| format!("in {}", listed(names, NAMED)))
}

/// The headline and then the next step, for a format that has one field for both.
fn with_help(finding: &Finding, separator: &str) -> String {
    let help = finding.help.as_ref().map(|help| format!("{separator}help: {}", printable(help)));
    printable(&headline(finding)).into_owned() + &help.unwrap_or_default()
}
