//! Takes a prior state and a new version of a deployment, and gives the steps of its plan.

mod absence;
mod changes;
mod conditions;
mod decide;
mod deferral;
mod diff;
mod explain;
mod ignore;
mod literals;
mod missing;
mod moves;
mod outputs;
mod overlooked;
mod plan;
mod predicted;
mod prior;
mod providers;
mod reach;
mod real_plan;
mod removal;
pub(crate) mod supposed;
mod unread;
mod upgrades;

use std::collections::BTreeSet;

pub(crate) use self::changes::collect;
pub use self::changes::{Action, Change, Impact, InstanceChange, Loss};
pub(crate) use self::outputs::Outputs;
pub(crate) use self::plan::{Plan, Step};
pub(crate) use self::providers::changed_providers;
pub(crate) use self::reach::{Dependents, Untouched, reads_other_files};
pub use self::real_plan::PlanError;
use crate::graph::{Graph, Vertex};
pub use crate::values::Cause;
use crate::values::Files;

/// One version of a deployment.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot<'a> {
    pub graph: &'a Graph,
    pub files: &'a dyn Files,
}

/// Where the prior state comes from.
pub(crate) enum Prior<'a> {
    /// An earlier version that was applied and has not drifted. A new deployment has none.
    Base(Option<Snapshot<'a>>, &'a Untouched),
    /// The output of `terraform show -json`.
    Plan(&'a [u8]),
    /// The same version, with one resource supposed to be replaced as by `-replace`.
    Supposed(Vertex),
}

/// The plan, with notes on it. Nothing if no edit reaches the deployment.
pub(crate) fn plan<'a>(prior: Prior<'a>, new: Snapshot<'a>) -> Result<Option<(Plan<'a>, BTreeSet<String>)>, PlanError> {
    Ok(match prior {
        Prior::Base(before, untouched) => predicted::predict(before, new, None, untouched),
        Prior::Plan(json) => Some((real_plan::read_plan(new.graph.root(), json)?, BTreeSet::new())),
        Prior::Supposed(resource) => predicted::predict(Some(new), new, Some(resource), &Untouched::default()),
    })
}
