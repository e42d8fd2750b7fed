use rustc_hash::FxHashSet;

use super::invalid_condition::shape;
use crate::edit::Patch;
use crate::finding::Severity;
use crate::model::{Decl, Since};
use crate::rules::shared::words::{did_you_mean, listed, suggestion};
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Block};

pub(crate) const RULE: Rule =
    Rule::new("invalid-action-trigger", Severity::Error, include_str!("invalid_action_trigger.md"), check);

const EVENTS: [&str; 4] = ["before_create", "after_create", "before_update", "after_update"];
const DESTROY_EVENTS: [&str; 2] = ["before_destroy", "after_destroy"];
/// The destroy events, `on_failure`, and `count` and `each` in the condition of any event.
const ADDITIONS: Since = Since::terraform(16);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (hosted, block) in context.written("action_trigger").filter_map(|(hosted, item)| Some((hosted, item.block()?)))
    {
        shape(report, block, &["events", "actions"], &["events", "actions", "condition", "on_failure"]);
        let attr = |name| block.attr(name).filter(|attr| !attr.is_broken());
        attr("events").into_iter().for_each(|list| events(context, report, list));
        attr("actions").into_iter().for_each(|list| actions(report, list));
        attr("on_failure").into_iter().for_each(|attr| on_failure(context, report, attr));
        if let Some((decl, attr)) = context.module.declared_by(hosted.owner).zip(attr("condition")) {
            condition(context, report, decl, block, attr);
        }
    }
}

fn keyword(expr: &Expr) -> Option<&str> {
    if let ExprKind::Variable(name) = &expr.kind { Some(name) } else { None }
}

fn entries<'a>(report: &mut Report<'_>, list: Attr<'a>) -> &'a [Expr] {
    let entries = list.entries().unwrap_or_default();
    if entries.is_empty() && (list.file.is_json() || list.expr().kind != ExprKind::Unparsed) {
        report.at(
            list.location(),
            format!("`{}` must be a list that is written out, with at least one entry", list.name()),
        );
    }
    entries
}

fn events(context: &Context<'_>, report: &mut Report<'_>, list: Attr<'_>) {
    let mut seen = FxHashSet::default();
    for entry in entries(report, list) {
        let place = list.locate(entry);
        match keyword(entry) {
            Some(event) if !seen.insert(event) => {
                report
                    .at(place, format!("`{event}` is listed twice"))
                    .fix(|| Patch::default().remove_entry(list, entry).safe("Remove the repeat"));
            }
            Some(event) if EVENTS.contains(&event) => {}
            Some(event) if DESTROY_EVENTS.contains(&event) => {
                if !context.tool.may_have(ADDITIONS) {
                    report.at(place, format!("`{event}` {}", context.tool.explain_lack(ADDITIONS)));
                }
            }
            word => {
                let word = word.or(entry.as_str().map(|text| text.as_str())).unwrap_or_default();
                let meant = EVENTS.into_iter().find(|event| *event == word).or_else(|| suggestion(word, EVENTS));
                report
                    .at(
                        place,
                        format!("an event is one of the bare words {}{}", listed(EVENTS, 4), did_you_mean(meant)),
                    )
                    .fix(|| Patch::default().replace_part(list, entry, meant?).safe(format!("Change to {}", meant?)));
            }
        }
    }
}

fn actions(report: &mut Report<'_>, list: Attr<'_>) {
    for entry in entries(report, list) {
        let named =
            list.references_in(entry).filter(|reference| reference.root == "action" && reference.steps.len() > 1);
        let is_value = |root: &str| !matches!(root, "action" | "count" | "each" | "var" | "local");
        if named.count() != 1 || list.references_in(entry).any(|reference| is_value(reference.root)) {
            report.at(list.locate(entry), "each entry of `actions` names one action, as `action.TYPE.NAME`");
        }
    }
}

fn on_failure(context: &Context<'_>, report: &mut Report<'_>, attr: Attr<'_>) {
    if !context.tool.may_have(ADDITIONS) {
        report.at(attr.key(), format!("`on_failure` {}", context.tool.explain_lack(ADDITIONS)));
    } else if !matches!(keyword(attr.expr()), Some("halt" | "taint" | "continue")) {
        report.at(attr.locate(attr.expr()), "`on_failure` is one of the bare words `halt`, `taint` and `continue`");
    }
}

fn condition<'a>(context: &Context<'a>, report: &mut Report<'_>, decl: Decl<'a>, block: Block<'a>, attr: Attr<'a>) {
    let events = block.attr("events").and_then(Attr::entries).unwrap_or_default();
    let runs_before = events.iter().filter_map(keyword).any(|event| event.starts_with("before_"));
    for reference in attr.references() {
        let message = match reference.root.as_str() {
            "self" => "the `condition` of an `action_trigger` cannot use `self`; the plan fails on it".to_owned(),
            "count" | "each" if runs_before && !context.tool.may_have(ADDITIONS) => {
                format!("with a `before_` event, the `condition` cannot use `{reference}`; the plan fails on it")
            }
            _ => continue,
        };
        report.graded(context.plan_severity(decl), reference.location(), message);
    }
}
