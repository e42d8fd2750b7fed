//! The rules. Each is a file with its check, and a page beside it that `explain` prints and the tests run.

mod change;
mod collision;
mod context;
mod fixes;
mod flag_story;
#[cfg(test)]
mod pages;
pub(crate) mod propagation;
mod report;
mod schema_words;
mod suppression;
pub(crate) mod words;

pub(crate) use change::judge;
pub(crate) use context::Context;
use report::Report;
pub use suppression::suppressions;

use crate::finding::{Finding, Severity};

/// One kind of mistake.
pub struct Rule {
    name: &'static str,
    severity: Severity,
    page: &'static str,
    opt_in: bool,
    check: fn(&Context<'_>, &mut Report<'_>),
    /// Judges what one particular change does.
    on_change: Option<change::Check>,
    needs_change: bool,
}

impl Rule {
    const fn new(
        name: &'static str,
        severity: Severity,
        page: &'static str,
        check: fn(&Context<'_>, &mut Report<'_>),
    ) -> Self {
        Self { name, severity, page, opt_in: false, check, on_change: None, needs_change: false }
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

    /// The highest that it gives.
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

macro_rules! rule_list {
    ($($module:ident,)*) => {
        $(mod $module;)*
        const RULES: &[&Rule] = &[$(&$module::RULE),*];
    };
}

rule_list! {
    cbd_attachment,
    cbd_cycle,
    cbd_destroy_provisioner,
    cbd_exclusive_value,
    cbd_false_overridden,
    cbd_health_gate,
    cbd_inherited,
    cbd_missing,
    cbd_missing_strict,
    cbd_name_collision,
    ignore_changes_ineffective,
    ignore_changes_invalid,
    ignore_changes_missing,
    ignore_changes_quoted,
    invalid_action_trigger,
    invalid_condition,
    invalid_enabled,
    invalid_lifecycle_block,
    lifecycle_cycle,
    limit_exceeded,
    moved_missing,
    non_constant_flag,
    override_dropped_key,
    prevent_destroy_conflict,
    prevent_destroy_lifted,
    prevent_destroy_violated,
    removed_without_destroy,
    replace_trigger_invalid,
    replace_trigger_never_fires,
    replace_trigger_no_instance,
    replace_trigger_scope,
    replace_trigger_self,
    syntax,
    undeclared_reference,
    unprotected_stateful,
    unsupported_argument,
    unused_suppression,
    update_needs_stop,
}

/// Every rule, in order of name.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied()
}

pub(crate) fn run(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in rules().filter(|rule| rule.runs_in(context)) {
        (rule.check)(context, &mut Report::new(rule, context.module, &mut findings));
    }
    unused_suppression::apply(context, &mut findings);
    findings
}
