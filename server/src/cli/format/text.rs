//! Findings with source excerpts and carets.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use lifecycle_engine::{Finding, Location, Severity};
use rayon::prelude::*;

use super::{concise, deployments, headline, link};
use crate::cli::report::Report;
use crate::cli::terminal::{count, is_unprintable, printable};

/// Further related places are listed without an excerpt.
const MAX_EXCERPTS: usize = 4;
/// The places after that are only counted; the other formats give them all.
const MAX_LISTED: usize = 12;
/// A longer line, such as a whole minified file, is not shown.
const MAX_LINE_BYTES: usize = 1000;
/// With more hints than this, each takes one line.
const MAX_FULL_HINTS: usize = 10;

pub(super) fn render(report: &Report, colour: bool) -> String {
    let is_hint = |finding: &&Finding| finding.severity == Severity::Hint;
    let has_many_hints = report.findings().iter().filter(is_hint).count() > MAX_FULL_HINTS;
    let (brief, full): (Vec<_>, Vec<_>) = report.findings().iter().partition(|it| has_many_hints && is_hint(it));
    // The brief ones come first, so that what matters more is what stays on the screen.
    let mut text: String =
        brief.iter().map(|it| concise::line(report, it, &printable(&headline(it)), colour)).collect();
    text.extend(has_many_hints.then_some('\n'));
    text + &full.par_iter().map(|finding| in_full(report, finding, colour)).collect::<String>()
}

/// One finding, and an empty line after it.
pub(in crate::cli) fn in_full(report: &Report, finding: &Finding, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let mut elements = vec![excerpt(report, &finding.location, None)];
    let (shown, listed) = finding.related.split_at(finding.related.len().min(MAX_EXCERPTS));
    elements.extend(shown.iter().map(|related| excerpt(report, &related.location, Some(&related.message))));
    let note = |text: String| Element::from(Level::NOTE.message(text));
    elements.extend(
        listed.iter().take(MAX_LISTED).map(|related| {
            note(format!("{}: {}", link(&report.place(&related.location)), printable(&related.message)))
        }),
    );
    if listed.len() > MAX_LISTED {
        elements.push(note(format!("and {}", count(listed.len() - MAX_LISTED, "more place"))));
    }
    elements.extend(deployments(finding).map(|names| note(format!("this holds {}", printable(&names)))));
    elements.extend(finding.help.as_ref().map(|help| Level::HELP.message(printable(help)).into()));
    for fix in &finding.fixes {
        let name = if fix.safe { "fix" } else { "unsafe fix" };
        elements.push(Level::HELP.with_name(name).message(printable(&fix.title)).into());
    }
    renderer.render(&[level.primary_title(printable(&finding.message)).id(finding.rule).elements(elements)]) + "\n\n"
}

/// A related place has a label; the finding's own has none.
fn excerpt<'a>(report: &'a Report, location: &Location, label: Option<&'a str>) -> Element<'a> {
    let (place, line): (_, Option<(&str, Range<usize>)>) = (report.place(location), report.first_line(location));
    let is_fit = |line: &str| line.len() <= MAX_LINE_BYTES && !line.contains(|c| c != '\t' && is_unprintable(c));
    let Some((line, span)) = line.filter(|(line, _)| is_fit(line)) else {
        return match label {
            Some(label) => Level::NOTE.message(format!("{}: {}", link(&place), printable(label))).into(),
            None => Origin::path(printable(place.file)).line(place.line).char_column(place.column).into(),
        };
    };
    let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    let snippet = Snippet::source(line).line_start(place.line).path(printable(place.file));
    snippet.annotation(kind.span(span).label(label.map(printable))).into()
}
