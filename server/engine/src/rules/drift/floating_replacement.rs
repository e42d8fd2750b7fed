use crate::eval::Value;
use crate::graph::Node;
use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Supposition};
use crate::providers::hazards::{FloatingLookup, is_trigger};
use crate::rules::fixes::ignore;
use crate::rules::shared::hazard::{Hazard, Outcome};
use crate::rules::shared::when::passes;
use crate::rules::{Report, Rule};
use crate::syntax::{Attr, Block};
use crate::values::{Given, Values};

pub(crate) const RULE: Rule = Rule::of_hazard("floating-replacement", include_str!("floating_replacement.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    // A written `create_before_destroy` shows that replacements are expected.
    concerns: |node, facts| {
        let is_costly = facts.is_some_and(|it| it.machine().is_some() || it.stateful().is_some());
        is_costly && !node.decl.writes_flag() && node.instance.graph.floating_reach().has(node)
    },
    suppose: |_, node| Supposition::any(node, Action::Replace),
    condition,
};

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, tracer) = (change.node, change.tracer);
    let reach = node.instance.graph.floating_reach();
    for cause in tracer.forcing(node, |written| reach.touches(node, written) && !is_trigger(&written.path)) {
        for input in cause.inputs.iter().filter(|input| !input.is_second_hand) {
            let Some(lookup) = input.lookup.and_then(|lookup| node.instance.graph.node(lookup)) else { continue };
            let moves = floats(&tracer.values, lookup).min(input.weight.into());
            let happens = moves.and(|| change.drifts(cause.path())).and(|| change.does(Action::Replace));
            let Some(severity) = change.severity(happens, Outcome::Churn) else { continue };
            let (address, name, path) = (change.address(), lookup.name_from(node.instance), cause.path());
            let does = if happens == Answer::Yes { "replaces" } else { "may replace" };
            let message = format!("any later apply {does} `{address}`, as soon as `{name}` finds something newer");
            report.once_for(change.own().map(|node| node.decl.location()));
            (change.report(report, severity, Some(cause.location.clone()), message))
                .related(lookup.decl.location(), "this follows the newest one")
                .help(format!(
                    "ignore changes to `{path}` and use `-replace` when you want the new one, or pin the lookup"
                ))
                .fix(|| ignore::fix(change.own()?.decl, path, cause.location.span));
        }
    }
}

/// Whether a data source follows the newest of several things.
fn floats(values: &Values, lookup: Node<'_>) -> Answer {
    let of = |attr: Attr<'_>| values.of(lookup.instance, attr.expr(), Given::Defaults);
    let value = |name: &str| lookup.decl.attr(name).map_or(Value::Null, of);
    let follows = |row: &FloatingLookup| {
        let is_pinned = row.pinning_argument.as_ref().is_some_and(|pin| !value(pin).is_null());
        Answer::yes_or_no(!is_pinned && passes(row.when, &value(&row.argument), row.value.as_deref()) == Some(true))
    };
    let leaves_choice = |filter: Block<'_>| {
        let is_name =
            filter.attr("name").is_some_and(|it| matches!(of(it).as_str(), Some("name" | "image-id" | "snapshot-id")));
        let Some(names) = filter.attr("values").filter(|_| is_name) else { return Answer::Yes };
        let is_pattern = |text: &str| text.contains(['*', '?']);
        match of(names) {
            names if names.is_known() => {
                Answer::yes_or_no(names.elements().any(|it| it.as_str().is_some_and(is_pattern)))
            }
            _ => Answer::yes_or_maybe(names.text().contains("*\"") || names.text().contains("*-")),
        }
    };
    let rows = lookup.decl.module.catalog().floating_lookups(&lookup.decl.address().type_name);
    lookup.decl.nested("filter").map(leaves_choice).fold(Answer::any(rows.iter().map(follows)), Answer::min)
}
