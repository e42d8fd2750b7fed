//! All that a comparison found, with the text behind every location.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use lifecycle_engine::{Cause, Change, Finding, Impact, Location, NotAnalysed, Severity, Span};
use rustc_hash::FxHashSet;

use crate::cli::report::Report;
use crate::project::paths::relative;
use crate::project::{Base, Compared, Project};

pub(super) const DATA_LOSS: &str = "data-loss";

pub(super) struct Outlook<'a> {
    pub report: Report<'a>,
    /// Every deployment that was compared, in order of name.
    pub deployments: Vec<Deployed>,
    pub gaps: Vec<Gap>,
    pub notes: Vec<String>,
    deleted: FxHashSet<Arc<Path>>,
}

pub(super) struct Deployed {
    pub name: String,
    pub root: String,
    /// The most destructive come first.
    pub changes: Vec<Change>,
}

/// An edit that was not analysed.
pub(super) struct Gap {
    pub file: String,
    /// Nothing for the whole file.
    pub line: Option<usize>,
    pub reason: String,
    pub help: String,
    pub deployments: Vec<String>,
}

impl Gap {
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl<'a> Outlook<'a> {
    pub fn new(project: &Project, base: &Base, mut compared: Compared, cwd: &'a Path) -> Self {
        let (findings, report, notes) = (compared.take_findings(), Report::new(cwd), compared.notes);
        let mut outlook =
            Self { report, deployments: Vec::new(), gaps: Vec::new(), notes, deleted: FxHashSet::default() };
        let versions = [project, &base.project];
        for finding in &findings {
            let related = finding.related.iter().map(|related| &related.location);
            related.chain([&finding.location]).for_each(|location| outlook.remember(location, versions));
        }
        for NotAnalysed { location, reason, help, deployments } in compared.not_analysed {
            let line = (location.span != Span::default()).then(|| {
                outlook.remember(&location, versions);
                outlook.report.place(&location).line
            });
            outlook.gaps.push(Gap { file: relative(&location.path, cwd), line, reason, help, deployments });
        }
        for mut impact in compared.impacts {
            let (name, root) = (impact.deployment.name.clone(), relative(&impact.deployment.root, cwd));
            let places: FxHashSet<_> = locations(&impact).collect();
            places.into_iter().for_each(|location| outlook.remember(location, versions));
            let place = if name == "." { String::new() } else { format!("In `{name}`: ") };
            outlook.notes.extend(impact.notes.iter().map(|note| format!("{place}{note}")));

            impact.changes.sort_by_key(|it| Reverse((it.action.is_destructive(), it.certain, it.action)));
            outlook.deployments.push(Deployed { name, root, changes: impact.changes });
        }
        outlook.report.add(project, findings);
        outlook
    }

    /// A location lies in the project, or in a file that was deleted.
    fn remember(&mut self, location: &Location, [project, base]: [&Project; 2]) {
        self.report.remember(project, [location]);
        if !self.report.has_text(location) {
            self.report.remember(base, [location]);
            self.deleted.insert(location.path.clone());
        }
    }

    /// Each with the name of its deployment.
    pub fn changes(&self) -> impl Iterator<Item = (&str, &Change)> + Clone {
        self.deployments.iter().flat_map(|it| it.changes.iter().map(|change| (it.name.as_str(), change)))
    }

    /// The findings of one severity, less the losses of data, which are shown with their changes.
    pub fn findings(&self, severity: Severity) -> impl Iterator<Item = &Finding> + Clone {
        self.report.findings().iter().filter(move |it| it.severity == severity && it.rule != DATA_LOSS)
    }

    /// What tells the edit at the end of a chain from others. Deleting a file is one edit.
    pub fn edit_of(&self, chain: &[Cause]) -> Option<Location> {
        let Location { path, span } = chain.last()?.location.clone();
        Some(Location { span: if self.deleted.contains(&path) { Span::default() } else { span }, path })
    }

    /// `file:line`
    pub fn line_of(&self, location: &Location) -> String {
        let place = self.report.place(location);
        format!("{}:{}", place.file, place.line)
    }

    /// The old and the new literal of an edit, if its line may be shown.
    pub fn literals<'c>(&self, edit: &'c Cause) -> Option<&'c [String; 2]> {
        edit.literals.as_deref().filter(|_| self.report.first_line(&edit.location).is_some())
    }
}

fn locations(impact: &Impact) -> impl Iterator<Item = &Location> {
    let causes = impact.changes.iter().flat_map(|change| change.chains.iter().flatten()).map(|cause| &cause.location);
    impact.changes.iter().map(|it| &it.location).chain(causes)
}
