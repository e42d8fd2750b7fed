use crate::finding::Severity;
use crate::graph::Node;
use crate::planner::{Action, Plan};
use crate::rules::shared::change::{failure, own_block, own_key};
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule =
    Rule::of_change("prevent-destroy-violated", Severity::Error, include_str!("prevent_destroy_violated.md"), check);

const KEY: &str = "prevent_destroy";

/// OpenTofu also takes a variable there.
pub(crate) fn may_be_protected(node: Node<'_>) -> bool {
    let lifecycle = node.decl.lifecycle();
    node.is_resource() && lifecycle.attr(KEY).is_some() && lifecycle.constant(KEY) != Some(false)
}

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    for step in plan.losses() {
        let Some(node) = step.node.filter(|&node| may_be_protected(node)) else { continue };
        let is_constant = node.decl.lifecycle().prevents_destroy();
        if plan.is_real && !is_constant {
            continue;
        }
        let (severity, will) = failure(step.is_certain && is_constant);
        let remedy = match step.action {
            Action::Replace => "undo the change, ignore it with `ignore_changes`",
            _ => "keep the instance, give it a new address with `moved`",
        };
        let message = format!("the plan {will} fail: `{}` has `{KEY}` and {}", step.place, step.verb());
        report
            .graded(severity, own_key(node, KEY), message)
            .about(own_block(node).decl.address())
            .help(format!("{remedy}, or lift the protection"))
            .all_related(step.causes());
    }
}
