//! Sums up the instances of each block as one [`Change`].

use std::collections::BTreeMap;

use super::explain::{limited, prefixed};
use super::plan::{Plan, Step};
use super::{Cause, Change, InstanceChange};
use crate::model::Kind;

pub(crate) fn collect(plan: &Plan<'_>) -> Vec<Change> {
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for step in &plan.steps {
        blocks.entry(step.place.without_keys().to_string()).or_default().push(step);
    }
    blocks.into_iter().filter_map(|(address, steps)| sum_up(address, &steps)).collect()
}

fn sum_up(address: String, steps: &[&Step<'_>]) -> Option<Change> {
    let rank = |step: &Step<'_>| (step.action.is_destructive(), step.is_certain, step.action);
    let worst = steps.iter().max_by_key(|step| rank(step))?;
    let chains = limited(steps.iter().filter(|step| rank(step) == rank(worst)).flat_map(|step| step.chains.clone()));
    let chains = match chains.is_empty() {
        true => prefixed(format!("`{address}` changed"), worst.location.clone(), chains),
        false => chains,
    };
    let instance = |step: &&Step<'_>| InstanceChange {
        address: step.place.to_string(),
        action: step.action,
        certain: step.is_certain,
    };
    Some(Change {
        address,
        action: worst.action,
        create_first: worst.create_first,
        certain: worst.is_certain,
        is_module: worst.place.0.last().is_some_and(|last| last.address.kind == Kind::Call),
        location: worst.location.clone(),
        instances: steps.iter().map(instance).collect(),
        chains: chains.iter().map(|chain| chain.iter().map(|cause| Cause::clone(cause)).collect()).collect(),
    })
}
