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
mod set_off;
mod suppression;
pub(crate) mod words;

// The rules.
mod cbd_attachment;
mod cbd_cycle;
mod cbd_destroy_provisioner;
mod cbd_exclusive_value;
mod cbd_false_overridden;
mod cbd_health_gate;
mod cbd_inherited;
mod cbd_missing;
mod cbd_missing_strict;
mod cbd_name_collision;
mod ignore_changes_ineffective;
mod ignore_changes_invalid;
mod ignore_changes_missing;
mod ignore_changes_quoted;
mod invalid_action_trigger;
mod invalid_condition;
mod invalid_enabled;
mod invalid_lifecycle_block;
mod lifecycle_cycle;
mod limit_exceeded;
mod moved_missing;
mod non_constant_flag;
mod override_dropped_key;
mod prevent_destroy_conflict;
mod prevent_destroy_lifted;
mod prevent_destroy_violated;
mod removed_without_destroy;
mod replace_trigger_invalid;
mod replace_trigger_never_fires;
mod replace_trigger_no_instance;
mod replace_trigger_scope;
mod replace_trigger_self;
mod syntax;
mod undeclared_reference;
mod unprotected_stateful;
mod unsupported_argument;
mod unused_suppression;
mod update_needs_stop;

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

const RULES: &[&Rule] = &[
    &cbd_attachment::RULE,
    &cbd_cycle::RULE,
    &cbd_destroy_provisioner::RULE,
    &cbd_exclusive_value::RULE,
    &cbd_false_overridden::RULE,
    &cbd_health_gate::RULE,
    &cbd_inherited::RULE,
    &cbd_missing::RULE,
    &cbd_missing_strict::RULE,
    &cbd_name_collision::RULE,
    &ignore_changes_ineffective::RULE,
    &ignore_changes_invalid::RULE,
    &ignore_changes_missing::RULE,
    &ignore_changes_quoted::RULE,
    &invalid_action_trigger::RULE,
    &invalid_condition::RULE,
    &invalid_enabled::RULE,
    &invalid_lifecycle_block::RULE,
    &lifecycle_cycle::RULE,
    &limit_exceeded::RULE,
    &moved_missing::RULE,
    &non_constant_flag::RULE,
    &override_dropped_key::RULE,
    &prevent_destroy_conflict::RULE,
    &prevent_destroy_lifted::RULE,
    &prevent_destroy_violated::RULE,
    &removed_without_destroy::RULE,
    &replace_trigger_invalid::RULE,
    &replace_trigger_never_fires::RULE,
    &replace_trigger_no_instance::RULE,
    &replace_trigger_scope::RULE,
    &replace_trigger_self::RULE,
    &syntax::RULE,
    &undeclared_reference::RULE,
    &unprotected_stateful::RULE,
    &unsupported_argument::RULE,
    &unused_suppression::RULE,
    &update_needs_stop::RULE,
];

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
