//! Applies the configuration and the baseline to what the engine finds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use lifecycle_engine::{Finding, Fix, Severity};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::baseline::{Accepted, Baseline, Identity};
use super::config::Level;
use super::paths::folder_of;
use super::source::{Kind, Stamps};
use super::{Progress, Project, map_folders};

/// The findings of a run.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) findings: Vec<Finding>,
    /// How many more the baseline accepts.
    pub(crate) accepted: usize,
    /// Entries of the baseline, in the checked modules, whose finding is gone.
    pub(crate) outdated: usize,
}

impl Project {
    /// The findings in a loaded folder, with the configuration and the baseline applied.
    pub(crate) fn findings(&self, dir: &Path) -> Vec<Finding> {
        self.check_folder(self.real_folder(dir)).findings
    }

    /// Those of them that lie in one file, for much less work.
    pub(crate) fn file_findings(&self, path: &Path) -> Vec<Finding> {
        self.outcome(folder_of(path), self.workspace.check_file(path)).findings
    }

    /// Checks loaded folders and files. A finding in a file that several modules link to is given once.
    pub(crate) fn check(&self, targets: &[PathBuf], progress: Progress<'_>) -> Outcome {
        let wanted: FxHashSet<&Path> = targets.iter().map(|target| self.real_folder(target)).collect();
        let is_wanted = |file: &Path| wanted.contains(file) || wanted.contains(folder_of(file));
        let mut all = Outcome::default();
        // The largest go first, so that no core is left alone with one at the end.
        let mut modules = Vec::from_iter(self.modules_of(targets));
        modules.sort_by_cached_key(|&dir| Reverse(self.folders.get(dir).map(|contents| contents.bytes())));
        for outcome in map_folders(&modules, progress, |dir| self.check_folder(dir)) {
            all.findings.extend(outcome.findings.into_iter().filter(|finding| is_wanted(&finding.location.path)));
            all.accepted += outcome.accepted;
            all.outdated += outcome.outdated;
        }
        all.findings.sort_by(|a, b| a.location.cmp(&b.location));
        if !self.links.is_empty() {
            self.drop_repeats(&mut all.findings);
        }
        all
    }

    pub(crate) fn baseline_path(&self) -> &Path {
        &self.config.baseline
    }

    /// Brings the accepted findings of `targets` up to date, and returns the number of entries. An entry goes only if its
    /// finding is surely gone, which none is while `some_are_unreadable`.
    pub(crate) fn write_baseline(&self, targets: &[PathBuf], some_are_unreadable: bool) -> anyhow::Result<usize> {
        let modules = self.modules_of(targets);
        let current: BTreeMap<_, _> =
            modules.par_iter().map(|&dir| (dir, self.configured(self.workspace.check(dir)))).collect();
        let (path, mut entries) = (self.baseline_path(), 0);
        self.update_file(path, || {
            // Another run may have written since this one started.
            let mut baseline = Baseline::read(&self.tree, path, &mut Stamps::default())?;
            baseline.modules.retain(|dir, _| self.may_hold_a_module(dir));
            for (dir, findings) in current {
                let (accepted, mut found) = (baseline.modules.entry(dir.to_owned()).or_default(), Vec::new());
                let is_sure = !some_are_unreadable
                    && self.workspace.is_complete(dir)
                    && findings.iter().all(|(it, _)| it.rule != "syntax" || it.severity < Severity::Error);
                for (finding, _) in findings {
                    accepted.take(&self.identity(&finding), finding.severity);
                    found.push((self.identity(&finding), finding.severity));
                }
                accepted.retain_rules(|rule| !is_sure || !self.is_selected(rule));
                found.into_iter().for_each(|(identity, severity)| accepted.add(identity, severity));
            }
            entries = baseline.modules.values().map(Accepted::len).sum();
            Ok(baseline.to_text(path))
        })?;
        Ok(entries)
    }

    pub(super) fn may_hold_a_module(&self, dir: &Path) -> bool {
        match self.tree.source.list(dir) {
            Ok(entries) => entries
                .iter()
                .any(|(name, kind)| *kind != Kind::Folder && lifecycle_engine::is_config_file(&name.to_string_lossy())),
            Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        }
    }

    fn modules_of<'a>(&'a self, targets: &'a [PathBuf]) -> BTreeSet<&'a Path> {
        let folder = |target: &'a PathBuf| if self.folders.contains_key(target) { target } else { folder_of(target) };
        targets.iter().map(|target| self.real_folder(folder(target))).collect()
    }

    fn check_folder(&self, dir: &Path) -> Outcome {
        self.outcome(dir, self.workspace.check(dir))
    }

    fn outcome(&self, dir: &Path, findings: Vec<Finding>) -> Outcome {
        let mut unused = self.baseline.modules.get(dir).cloned();
        let mut outcome = Outcome::default();
        for (mut finding, severity) in self.configured(findings) {
            if unused.as_mut().is_some_and(|unused| unused.take(&self.identity(&finding), finding.severity)) {
                outcome.accepted += 1;
            } else {
                finding.severity = severity;
                outcome.findings.push(finding);
            }
        }
        if let Some(mut unused) = unused {
            unused.retain_rules(|rule| self.is_selected(rule));
            outcome.outdated = unused.len();
        }
        outcome
    }

    /// The findings that are switched on, each with its configured severity.
    fn configured(&self, findings: Vec<Finding>) -> Vec<(Finding, Severity)> {
        findings
            .into_iter()
            .filter_map(|mut finding| {
                let severity = self.severity(&finding)?;
                finding.fixes.retain(|fix| self.may_apply(fix));
                Some((finding, severity))
            })
            .collect()
    }

    /// Whether a fix edits only files that are inside the project's boundary and not excluded.
    pub(crate) fn may_apply(&self, fix: &Fix) -> bool {
        let mut files = fix.edits.iter().map(|edit| self.target(&edit.location.path));
        files.all(|file| self.tree.boundary.contains(file) && !self.is_excluded(file))
    }

    /// The severity that the configuration gives a finding; `None` if it is switched off or excluded.
    pub(crate) fn severity(&self, finding: &Finding) -> Option<Severity> {
        let file = &finding.location.path;
        let level = self.config.level(finding.rule, file, &self.overrides).unwrap_or(Level::On);
        level.apply(finding.severity).filter(|_| !self.is_excluded(file))
    }

    /// Whether the flags of this run let a rule report.
    fn is_selected(&self, rule: &str) -> bool {
        let listed = |names: &[String]| names.iter().any(|name| name == rule);
        !listed(&self.overrides.ignore) && (self.overrides.select.is_empty() || listed(&self.overrides.select))
    }

    fn identity(&self, finding: &Finding) -> Identity {
        Identity::of(finding, self.text(&finding.location.path))
    }

    /// Keeps one of each finding that was seen through several links, under the file's own name if possible.
    fn drop_repeats(&self, findings: &mut Vec<Finding>) {
        findings.sort_by_key(|finding| self.links.contains_key(&*finding.location.path));
        let mut seen = FxHashSet::default();
        findings.retain(|Finding { location, rule, severity, message, .. }| {
            seen.insert((self.target(&location.path).to_owned(), location.span, *rule, *severity, message.clone()))
        });
        findings.sort_by(|a, b| a.location.cmp(&b.location));
    }
}
