//! Runs the rules that judge a change: one between two versions, or a real plan.

use std::collections::BTreeSet;

use super::suppression::directives;
use crate::finding::{Finding, Severity};
use crate::graph::Node;
use crate::planner::Plan;
use crate::planner::supposed::Tracer;
use crate::rules::language::unused_suppression::suppress;
use crate::rules::{Report, Rule, rules};
use crate::syntax::Location;

pub(crate) type Check = fn(&Plan<'_>, &mut Report<'_>);

impl Rule {
    pub(crate) const fn of_change(name: &'static str, severity: Severity, page: &'static str, check: Check) -> Self {
        Self { on_change: Some(check), needs_change: true, ..Self::new(name, severity, page, |_, _| {}) }
    }

    /// For a rule that has something to say about a change too.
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
    let tracer = Tracer::default();
    for rule in rules() {
        let mut report = Report::new(rule, plan.root.module, &mut findings);
        rule.on_change.into_iter().for_each(|check| check(plan, &mut report));
        rule.hazard.into_iter().for_each(|hazard| hazard.judge(plan, &tracer, &mut report));
    }
    // `data-loss` reads its own comments, since it accepts only one that gives a reason.
    let losses: Vec<_> = findings.extract_if(.., |finding| finding.rule == "data-loss").collect();
    let paths: BTreeSet<_> = findings.iter().map(|finding| finding.location.path.clone()).collect();
    for file in paths.iter().filter_map(|path| plan.root.graph.file(path)) {
        suppress(file, &directives(file), &mut findings);
    }
    findings.extend(losses);
    findings.sort_by(|a, b| (&a.location, a.rule).cmp(&(&b.location, b.rule)));
    findings
}

/// An error only where the failure is certain.
pub(crate) fn failure(is_certain: bool) -> (Severity, &'static str) {
    if is_certain { (Severity::Error, "will") } else { (Severity::Warning, "may") }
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
