use super::read_back::{Mismatch, mismatches};
use crate::finding::Fix;
use crate::graph::Node;
use crate::planner::Action;
use crate::planner::supposed::{Answer, Cause, PlannedChange, Supposition, Tracer, Weight, Written};
use crate::providers::hazards::is_trigger;
use crate::providers::{Forces, ResourceType, Type};
use crate::rules::fixes::ignore;
use crate::rules::shared::hazard::{Hazard, Outcome};
use crate::rules::{Report, Rule};
use crate::syntax::Step;

pub(crate) const RULE: Rule =
    Rule::of_hazard("perpetual-replacement", include_str!("perpetual_replacement.md"), HAZARD);

const HAZARD: Hazard =
    Hazard { concerns: may_never_settle, suppose: |_, node| Supposition::any(node, Action::Replace), condition };

pub(super) fn may_never_settle(node: Node<'_>, facts: Option<&ResourceType>) -> bool {
    facts.is_some_and(|facts| !facts.read_backs().is_empty()) || node.instance.graph.volatile_reach().has(node)
}

/// The arguments that surely force replacement and may be new on every run. A trigger asks for that.
pub(super) fn volatile_causes<'a>(tracer: &Tracer, node: Node<'a>) -> Vec<Cause<'a>> {
    let mut causes = tracer.forcing(node, |written| node.may_be_volatile(written));
    causes.retain(|it| it.weight == Weight::Sure && !is_trigger(it.path()) && it.inputs.volatile().is_some());
    causes
}

pub(super) fn replaces(node: Node<'_>, mismatch: &Mismatch<'_>) -> bool {
    node.facts()
        .resource
        .is_some_and(|facts| matches!(facts.forces(&mismatch.row.argument), Forces::Always | Forces::Conditional))
}

/// What to use in place of a function that is new on every run.
pub(super) fn remedy(function: &str) -> String {
    let stable = match function {
        "uuid" => "a `random_uuid`",
        "bcrypt" => "the `bcrypt_hash` of a `random_password`",
        _ => "a `time_static` or a `time_rotating`",
    };
    format!("keep the value in {stable}, or ignore changes to the argument")
}

/// Ignores only the keys of a map that are new on every run, if they are known.
pub(super) fn ignore_volatile<'a>(tracer: &Tracer, node: Node<'a>, written: &Written<'a>) -> Option<Fix> {
    let whole = ignore::entry(node.decl, &written.path, written.attr.span())?;
    let is_map =
        node.facts().schema.and_then(|it| it.find(&written.path)).is_some_and(|it| matches!(it.ty, Type::Map(_)));
    let (mut keys, _) = tracer.keys(node, written);
    keys.retain(|key| {
        is_map && whole.ends_with(written.attr.name()) && tracer.entry(node, written, key).volatile().is_some()
    });
    let entries: Vec<_> = keys.into_iter().map(|key| format!("{whole}{}", Step::Key(key))).collect();
    ignore::entries(node.decl, &if entries.is_empty() { whole } else { entries.join(", ") })
}

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, tracer, address) = (change.node, change.tracer, change.address());
    let replaced = |path: &str| change.does(Action::Replace).min(Answer::yes_or_no(change.drifts(path) != Answer::No));
    let is = |happens| if happens == Answer::Yes { "replaces" } else { "may replace" };
    // A local file is cheap to write again.
    let outcome =
        if change.facts.is_some_and(|it| it.provider() == "local") { Outcome::Doubtful } else { Outcome::Churn };
    for cause in volatile_causes(tracer, node) {
        let Some((input, written)) = cause.inputs.volatile().zip(cause.argument.as_ref()) else { continue };
        let happens = replaced(cause.path()).min(input.weight.into());
        let Some(severity) = change.severity(happens, outcome) else { continue };
        let message = format!(
            "every apply {} `{address}`, because `{input}` makes `{}` new each time",
            is(happens),
            cause.path()
        );
        report.once_for(change.own().map(|node| node.decl.location()));
        (change.report(report, severity, Some(cause.location.clone()), message))
            .help(remedy(input.volatile_function().unwrap_or_default()))
            .fix(|| ignore_volatile(tracer, change.own()?, written));
    }
    for found in mismatches(tracer, node).into_iter().filter(|found| replaces(node, found)) {
        let (path, happens) = (&found.row.argument, replaced(&found.row.argument).min(found.happens));
        let Some(severity) = change.severity(happens, outcome) else { continue };
        let message = format!("every apply {} `{address}`, because `{path}` {}", is(happens), found.why);
        (change.report(report, severity, Some(found.location.clone()), message))
            .help(&found.help)
            .fix(|| found.fix(tracer, change.own()?))
            .fix(|| found.ignore(change.own()?));
    }
}
