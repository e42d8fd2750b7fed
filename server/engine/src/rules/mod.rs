//! The rules. Each is a file with its check, and a page beside it that `explain` prints and the tests run.

pub(crate) mod create_before_destroy;
pub(crate) mod drift;
pub(crate) mod fixes;
pub(crate) mod ignore_changes;
pub(crate) mod language;
pub(crate) mod loss;
pub(crate) mod moves;
#[cfg(test)]
mod pages;
pub(crate) mod protection;
pub(crate) mod shared;
pub(crate) mod triggers;

use std::sync::LazyLock;

pub(crate) use shared::change::judge;
pub(crate) use shared::context::Context;
use shared::hazard::{Concerns, Hazard};
use shared::report::Report;
pub use shared::suppression::suppressions;

use crate::finding::{Finding, Severity};

/// One kind of mistake.
pub struct Rule {
    name: &'static str,
    severity: Severity,
    page: &'static str,
    opt_in: bool,
    check: fn(&Context<'_>, &mut Report<'_>),
    /// Judges what one particular change does.
    on_change: Option<shared::change::Check>,
    hazard: Option<Hazard>,
    needs_change: bool,
    /// The resources that it may report in `impact` or after an edit, even while `check` finds nothing there.
    concerns: Option<Concerns>,
}

impl Rule {
    const fn new(
        name: &'static str,
        severity: Severity,
        page: &'static str,
        check: fn(&Context<'_>, &mut Report<'_>),
    ) -> Self {
        Self {
            name,
            severity,
            page,
            opt_in: false,
            check,
            on_change: None,
            hazard: None,
            needs_change: false,
            concerns: None,
        }
    }

    const fn of_hazard(name: &'static str, page: &'static str, hazard: Hazard) -> Self {
        Self {
            hazard: Some(hazard),
            concerns: Some(hazard.concerns),
            ..Self::new(name, Severity::Warning, page, |_, _| {})
        }
    }

    const fn concerning(self, concerns: Concerns) -> Self {
        Self { concerns: Some(concerns), ..self }
    }

    const fn opt_in(self) -> Self {
        Self { opt_in: true, ..self }
    }

    fn runs_in(&self, context: &Context<'_>) -> bool {
        !self.judges_only_changes() && (!self.opt_in || context.opted_in(self.name))
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The highest that it gives without a change or a plan that sets it off.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// In Markdown.
    pub fn page(&self) -> &'static str {
        self.page
    }

    /// The first sentence of the page, in Markdown.
    pub fn summary(&self) -> String {
        let paragraph = self
            .page
            .lines()
            .skip_while(|line| line.is_empty() || line.starts_with('#'))
            .take_while(|line| !line.is_empty());
        let text = paragraph.collect::<Vec<_>>().join(" ");
        text.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
    }

    /// It runs only where it is switched on.
    pub fn is_opt_in(&self) -> bool {
        self.opt_in
    }
}

static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let subjects = [
        create_before_destroy::RULES,
        drift::RULES,
        ignore_changes::RULES,
        language::RULES,
        loss::RULES,
        moves::RULES,
        protection::RULES,
        triggers::RULES,
    ];
    let mut rules = subjects.concat();
    rules.sort_by_key(|rule| rule.name);
    rules
});

/// Every rule, in order of name.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied()
}

pub(crate) fn run(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in rules().filter(|rule| rule.runs_in(context)) {
        let mut report = Report::new(rule, context.module, &mut findings);
        (rule.check)(context, &mut report);
        rule.hazard.into_iter().for_each(|hazard| hazard.check(context, &mut report));
    }
    language::unused_suppression::apply(context, &mut findings);
    findings
}
