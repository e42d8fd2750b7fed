//! Judges a real plan, as `show -json` prints it. A plan holds secrets, so no value of it ever reaches a message.

mod document;

pub use self::document::PlanError;
use self::document::ResourceChange;
use super::{Action, Plan, Step};
use crate::graph::Instance;
use crate::model::InstanceAddress;
use crate::syntax::parse_expression;

/// The steps of a plan of `root`.
pub(crate) fn read_plan<'a>(root: Instance<'a>, json: &[u8]) -> Result<Plan<'a>, PlanError> {
    let mut steps = Vec::new();
    for change in document::read(json)?.iter().filter(|change| change.mode == "managed" && change.deposed.is_none()) {
        steps.extend(step(root, change)?);
    }
    Ok(Plan { is_real: true, ..Plan::new(root, steps) })
}

fn step<'a>(root: Instance<'a>, resource: &ResourceChange) -> Result<Option<Step<'a>>, PlanError> {
    let change = &resource.change;
    let actions: Vec<_> = change.actions.iter().map(String::as_str).collect();
    let Some(place) = InstanceAddress::parse(&parse_expression(&resource.address)) else { return Ok(None) };
    let node = place.node(root);
    // The nearest block that is on disk: the resource, or a call whose module was not downloaded.
    let nearest = place.nodes(root).last().filter(|nearest| node.is_some() || nearest.callee().is_none());
    if nearest.is_none() && !matches!(actions[..], ["delete" | "forget"]) {
        return Err(PlanError::OtherSource(place.without_keys().to_string()));
    }
    let action = match actions[..] {
        ["create"] => Action::Create,
        ["update"] => Action::Update,
        ["delete"] => Action::Destroy,
        ["create", "delete" | "forget"] | ["delete" | "forget", "create"] => Action::Replace,
        _ => return Ok(None),
    };
    Ok(nearest.map(|nearest| Step {
        create_first: action == Action::Replace && actions[0] != "delete",
        node,

        before: change.before(),
        after: change.after(),
        ..Step::new(place, action, nearest.decl.location())
    }))
}
