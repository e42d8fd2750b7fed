//! Counts of a run.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lifecycle_engine::{Finding, Severity};

use super::report::Report;
use super::terminal::count;

#[derive(Default)]
pub(super) struct Summary {
    pub(super) files: usize,
    pub(super) modules: usize,
    pub(super) fixed_files: usize,
    /// Findings that the baseline accepts.
    pub(super) accepted: usize,
    /// Entries of the baseline whose finding is gone.
    pub(super) outdated: usize,
}

impl Summary {
    /// The closing lines.
    pub(super) fn describe(&self, report: &Report) -> String {
        let with = |wanted: &dyn Fn(&Finding) -> bool| report.findings().iter().filter(|it| wanted(it)).count();
        let by_severity = [Severity::Error, Severity::Warning, Severity::Hint]
            .map(|severity| (with(&|finding| finding.severity == severity), severity.name()));
        let found: Vec<_> = by_severity.iter().filter(|(n, _)| *n > 0).map(|&(n, name)| count(n, name)).collect();
        let found = if found.is_empty() { "no findings".to_owned() } else { found.join(", ") };
        let safe = with(&has_safe_fix);
        let not_safe = with(&|finding| !finding.fixes.is_empty()) - safe;
        let lines = [
            (self.fixed_files, format!("Fixed {}.", count(self.fixed_files, "file"))),
            (1, format!("Checked {} in {}: {found}.", count(self.files, "file"), count(self.modules, "module"))),
            (safe, format!("--fix mends {}.", count(safe, "finding"))),
            (
                not_safe,
                format!("--fix --unsafe-fixes mends {}; read --diff --unsafe-fixes first.", more(not_safe, safe)),
            ),
            (
                self.accepted,
                format!("The baseline accepts {} (--no-baseline shows all).", count(self.accepted, "finding")),
            ),
            (
                self.outdated,
                format!("The baseline has {} (--write-baseline updates it).", count(self.outdated, "outdated line")),
            ),
            (report.findings().len(), "`lifecycle-ls explain RULE` says more about a rule.".to_owned()),
        ];
        lines.into_iter().filter(|(n, _)| *n > 0).map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }
}

fn more(number: usize, earlier: usize) -> String {
    if earlier == 0 { count(number, "finding") } else { format!("{number} more") }
}

fn has_safe_fix(finding: &Finding) -> bool {
    finding.fixes.iter().any(|fix| fix.safe)
}

/// A line for each rule and severity, the most severe and most frequent first.
pub(super) fn statistics(report: &Report) -> String {
    let mut counts: BTreeMap<(Severity, &str), usize> = BTreeMap::new();
    for finding in report.findings() {
        *counts.entry((finding.severity, finding.rule)).or_default() += 1;
    }
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by_key(|&((severity, _), number)| Reverse((severity, number)));
    rows.iter().map(|((severity, rule), number)| format!("{number:>6}  {:<7}  {rule}\n", severity.name())).collect()
}
