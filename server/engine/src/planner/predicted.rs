//! The steps of a predicted plan.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::missing::missing;
use super::prior::PriorState;
use super::reach::{Unreached, Untouched};
use super::removal::removals;
use super::unread::take_unread_calls;
use super::upgrades::provider_upgrades;
use super::{Action, Plan, Snapshot, Step};
use crate::eval::{Difference, Value};
use crate::graph::{Flag, Node, Vertex};
use crate::model::{Kind, NotAnalysed};
use crate::values::{Evaluation, Object};

/// Nothing if the edit reaches no block.
pub(super) fn predict<'a>(
    before: Option<Snapshot<'a>>,
    after: Snapshot<'a>,
    supposed: Option<Vertex>,
    untouched: &Untouched,
) -> Option<(Plan<'a>, BTreeSet<String>)> {
    let upgrades = before.map(|before| provider_upgrades(before.graph, after.graph)).unwrap_or_default();
    let base = before.map(|before| before.graph.root());
    let Some((new, state)) = evaluate(before, after, supposed, untouched, |_| false) else {
        let plan = Plan { base, not_analysed: upgrades, ..Plan::new(after.graph.root(), Vec::new()) };
        return (!plan.not_analysed.is_empty()).then(|| (plan, BTreeSet::new()));
    };
    let mut notes = &new.notes | &state.values.notes;
    let planned =
        new.objects.iter().filter(|object| object.is_managed()).filter_map(|object| planned(&new, &state, object));
    let mut steps = planned.chain(removals(&new, &state, &mut notes)).collect();
    let mut not_analysed = Vec::from_iter(&new.not_analysed | &state.values.not_analysed);
    not_analysed.extend(take_unread_calls(&mut steps).into_iter().chain(upgrades));
    not_analysed.extend(past_limits(&new, &state.values, &steps));
    Some((Plan { base, not_analysed, ..Plan::new(after.graph.root(), steps) }, notes))
}

/// The old version is evaluated first and stands for the state. The new one is then evaluated against it, so that what
/// a replacement leaves unknown reaches its readers as it does in a real plan. Both start only from the blocks that the
/// edit can reach, and from those that are wanted. Nothing if it reaches none.
pub(super) fn evaluate<'a>(
    before: Option<Snapshot<'a>>,
    after: Snapshot<'a>,
    supposed: Option<Vertex>,
    untouched: &Untouched,
    is_wanted: impl Fn(Node<'_>) -> bool,
) -> Option<(Evaluation<'a>, Rc<PriorState<'a>>)> {
    let unreached = untouched.between(before, after, supposed)?;
    let is_planned = |node: Node<'_>, unreached: &Unreached| {
        is_wanted(node)
            || (matches!(node.decl.kind(), Kind::Resource | Kind::Call) && !unreached.contains(&node.vertex()))
    };
    let mut old = Evaluation::new(before.map(|it| it.graph.root()), before.unwrap_or(after).files);
    old.evaluate(|node| is_planned(node, &unreached.1));
    let state = Rc::new(PriorState::new(old, after.graph, unreached, supposed));
    let mut new = Evaluation::new(Some(after.graph.root()), after.files);
    new.planner = Some(state.clone());
    new.evaluate(|node| is_planned(node, &state.unreached));

    Some((new, state))
}

/// A value that is past a limit is compared as a whole. That matters only where something is left in doubt.
fn past_limits(new: &Evaluation<'_>, old: &Evaluation<'_>, steps: &[Step<'_>]) -> Vec<NotAnalysed> {
    const PAST: &str = "past a limit of size, nesting or steps, so its parts are not compared one by one";
    const HELP: &str = "split it into smaller values, or read a real plan before you apply";
    let now = new.limited.first().map(|it| NotAnalysed::new(it.clone(), format!("this value is {PAST}"), HELP));
    let before =
        || old.limited.first().map(|it| NotAnalysed::file(&it.path, format!("a value in it was {PAST}"), HELP));
    Vec::from_iter(now.or_else(before).filter(|_| steps.iter().any(|step| !step.is_certain)))
}

fn planned<'a>(new: &Evaluation<'a>, state: &PriorState<'a>, object: &Object<'a>) -> Option<Step<'a>> {
    let (old, outcome) = (&state.values, &object.outcome);
    let actions =
        [(Action::Create, outcome.create), (Action::Replace, outcome.replace), (Action::Update, outcome.change)];
    let (action, certainty) = actions.into_iter().find(|(_, certainty)| *certainty != Difference::None)?;
    let prior = outcome.prior.map(|prior| &old.objects[prior]);
    let is_certain = prior.is_none_or(|prior| prior.extent.is_none()) && object.weigh(certainty) == Difference::Certain;
    Some(Step {
        is_certain,
        missing: match is_certain || state.supposed.is_some() {
            true => Vec::new(),
            false => missing([(new, Some(object)), (old, prior)], &object.place, &outcome.altered),
        },
        create_first: action == Action::Replace
            && object.node.is_resource()
            && (object.node.flag() != Flag::Absent || object.node.decl.lifecycle().forgets()),
        node: Some(object.node),
        was: prior.map(|prior| prior.node),
        depth: if prior.is_none() { old.absence(&object.place).depth() } else { 0 },
        before: prior.map_or(Value::Null, |prior| prior.config.clone()),
        after: object.config.clone(),
        chains: state.explain(new).reasons(object),
        ..Step::new(object.place.clone(), action, object.node.decl.location())
    })
}
