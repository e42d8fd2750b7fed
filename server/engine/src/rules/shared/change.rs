//! Runs the rules that judge a change: one between two versions, or a real plan.

use std::collections::BTreeSet;

use super::suppression::directives;
use crate::finding::{Finding, Severity};
use crate::graph::Node;
use crate::planner::{Plan, Step};
use crate::rules::language::unused_suppression::suppress;
use crate::rules::{Report, Rule, rules};
use crate::syntax::Location;

pub(crate) type Check = fn(&Plan<'_>, &mut Report<'_>);

impl Rule {
    pub(crate) const fn of_change(name: &'static str, severity: Severity, page: &'static str, check: Check) -> Self {
        Self { on_change: Some(check), needs_change: true, ..Self::new(name, severity, page, |_, _| {}) }
    }

    /// For a hazard: also reports where a change sets it off.
    pub(crate) const fn on_change(self, check: Check) -> Self {
        Self { on_change: Some(check), ..self }
    }

    /// Whether it has nothing to say about one version alone.
    pub(crate) fn judges_only_changes(&self) -> bool {
        self.needs_change
    }
}

/// In order of position, less those that a comment suppresses.
pub(crate) fn judge(plan: &Plan<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rule, check) in rules().filter_map(|rule| Some((rule, rule.on_change?))) {
        check(plan, &mut Report::new(rule, plan.root.module, &mut findings));
    }
    let paths: BTreeSet<_> = findings.iter().map(|finding| finding.location.path.clone()).collect();
    for file in paths.iter().filter_map(|path| plan.root.graph.file(path)) {
        suppress(file, &directives(file), &mut findings);
    }
    findings.sort_by(|a, b| (&a.location, a.rule).cmp(&(&b.location, b.rule)));
    findings
}

/// An error only where the failure is certain.
pub(crate) fn failure(is_certain: bool) -> (Severity, &'static str) {
    if is_certain { (Severity::Error, "will") } else { (Severity::Warning, "may") }
}

/// For a hazard that a change sets off. One that does harm without failing is an error only in a real plan.
pub(crate) fn harm(plan: &Plan<'_>, is_certain: bool, fails: bool) -> (Severity, &'static str) {
    let (severity, will) = failure(is_certain);
    (if fails || plan.is_real { severity } else { Severity::Warning }, will)
}

impl<'a> Plan<'a> {
    /// The innermost block on the way to an instance that is the user's to edit.
    pub(crate) fn own_block(&self, step: &Step<'a>) -> Option<Node<'a>> {
        step.place.nodes(self.root).last().map(own_block)
    }
}

/// The block itself, or for one in a downloaded module the call that brings it in.
pub(crate) fn own_block(node: Node<'_>) -> Node<'_> {
    let mut outwards = [node].into_iter().chain(node.instance.callers());
    outwards.find(|node| !node.instance.module.folder.downloaded).unwrap_or(node)
}

/// Where a key of the `lifecycle` block is written, if that is in the user's own code; else [`own_block`].
pub(crate) fn own_key(node: Node<'_>, key: &'static str) -> Location {
    let block = own_block(node);
    let written = node.decl.lifecycle().attr(key).filter(|_| block == node);
    written.map_or_else(|| block.decl.location(), |attr| attr.location())
}
