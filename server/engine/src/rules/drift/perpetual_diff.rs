use super::perpetual_replacement::{ignore_volatile, may_never_settle, remedy, replaces, volatile_causes};
use super::read_back::mismatches;
use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Supposition, Weight};
use crate::providers::Forces;
use crate::providers::hazards::is_trigger;

use crate::rules::shared::hazard::{Hazard, Outcome};
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule = Rule::of_hazard("perpetual-diff", include_str!("perpetual_diff.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |node, facts| may_never_settle(node, facts) && facts.is_none_or(|facts| facts.trigger_holder().is_none()),
    suppose: |_, node| Supposition::any(node, Action::Update),
    condition,
};

/// A change of these words changes nothing about how the object works.
fn is_cosmetic(path: &str) -> bool {
    path.split(['.', '_'])
        .any(|word| matches!(word, "tag" | "tags" | "labels" | "annotations" | "description" | "comment"))
}

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, tracer, address) = (change.node, change.tracer, change.address());
    let updated = |path: &str| change.does(Action::Update).min(Answer::yes_or_no(change.drifts(path) != Answer::No));
    let is_replaced =
        volatile_causes(tracer, node).iter().any(|it| it.inputs.volatile().is_some_and(|it| it.weight == Weight::Sure));
    for (written, inputs) in tracer.arguments(node, |written| !is_replaced && node.may_be_volatile(written)) {
        let (path, forces) = (&written.path, change.facts.map(|facts| facts.forces(&written.path)));
        // A write-only argument is never compared.
        let is_silent = is_trigger(path) || path.ends_with("_wo") || forces == Some(Forces::Always);
        let Some(input) = inputs.volatile().filter(|_| !is_silent) else { continue };
        let outcome = if forces.is_none() || is_cosmetic(path) { Outcome::Doubtful } else { Outcome::Churn };
        let happens =
            updated(path).min(input.weight.into()).min(Answer::yes_or_maybe(written.attr.name() != "for_each"));
        let Some(severity) = change.severity(happens, outcome) else { continue };
        let does = if happens == Answer::Yes { "changes" } else { "may change" };
        let message = format!("every plan {does} `{address}`, because `{input}` makes `{path}` new each time");
        report.once_for(change.own().map(|node| node.decl.location()));
        (change.report(report, severity, Some(written.attr.location()), message))
            .help(remedy(input.volatile_function().unwrap_or_default()))
            .fix(|| ignore_volatile(tracer, change.own()?, &written));
    }
    for found in mismatches(tracer, node).into_iter().filter(|found| !replaces(node, found)) {
        let path = &found.row.argument;
        let Some(severity) = change.severity(updated(path), Outcome::Doubtful) else { continue };
        let message = format!("every plan may change `{address}`, because `{path}` {}", found.why);
        (change.report(report, severity, Some(found.location.clone()), message))
            .help(&found.help)
            .fix(|| found.fix(tracer, change.own()?))
            .fix(|| found.ignore(change.own()?));
    }
}
