//! The output formats of `check`.

mod concise;
mod github;
mod gitlab;
pub(super) mod json;
mod sarif;
mod text;

use serde::Serialize;

use super::args::CheckFormat;
use super::report::{Place, Report};
use super::terminal::{self, printable};

pub(super) fn render(report: &Report, format: CheckFormat) -> String {
    match format {
        CheckFormat::Text => text::render(report, terminal::has_colour()),
        CheckFormat::Concise => concise::render(report, terminal::has_colour()),
        CheckFormat::Json => json::render(report),
        CheckFormat::Sarif => sarif::render(report),
        CheckFormat::Github => github::render(report),
        CheckFormat::Gitlab => gitlab::render(report),
    }
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

/// `file:line:column`, which terminals and editors turn into a link.
pub(super) fn link(place: &Place) -> String {
    format!("{}:{}:{}", printable(place.file), place.line, place.column)
}
