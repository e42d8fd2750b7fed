//! A plan as it is shown: the instances of each block summed up as one [`Change`].

use std::collections::BTreeMap;
use std::sync::Arc;

use super::explain::{limited, prefixed};
use super::{Plan, Step};
use crate::finding::{Finding, Severity};
use crate::model::{Deployment, Kind, NotAnalysed};
use crate::syntax::Location;
use crate::values::Cause;

/// From the least destructive to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Create,
    Update,
    Destroy,
    Replace,
}

impl Action {
    /// The lower-case name used in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Destroy => "destroy",
            Self::Replace => "replace",
        }
    }

    /// Such as "will be replaced" or "may be destroyed".
    pub fn verb(self, certain: bool) -> String {
        let participle = match self {
            Self::Create => "created",
            Self::Update => "updated",
            Self::Destroy => "destroyed",
            Self::Replace => "replaced",
        };
        format!("{} be {participle}", if certain { "will" } else { "may" })
    }

    /// Whether an existing object goes away.
    pub fn is_destructive(self) -> bool {
        self >= Self::Destroy
    }
}

/// What happens to one instance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstanceChange {
    /// With its keys; `[?]` stands for keys that are unknown.
    pub address: String,
    pub action: Action,
    pub certain: bool,
}

/// What happens to one `resource` block, or to a module whose source is not on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// With the module path and without instance keys.
    pub address: String,
    /// The most destructive among its instances.
    pub action: Action,
    /// For a replacement: the new object is created before the old one is destroyed.
    pub create_first: bool,
    /// For a replacement: the old object only leaves the state.
    pub forgets: bool,
    /// False when it rests on an unknown value or on missing provider facts.
    pub certain: bool,
    /// It is a call whose module is not on disk, and stands for any of the objects in that.
    pub is_module: bool,
    /// The object holds data, which goes with it.
    pub loss: Option<Loss>,
    /// The object serves traffic, and is gone until its replacement is created.
    pub is_down: bool,
    /// The block, or the place where it was.
    pub location: Location,
    pub instances: Vec<InstanceChange>,
    /// At least one. Each leads from the resource back to an edit, which is its last cause.
    pub chains: Vec<Vec<Cause>>,
    /// For one that is not certain: the first few values that it lacks, each with how to supply it, worded as causes are.
    pub missing: Vec<String>,
}

/// The data that a change deletes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// What holds it, such as "database".
    pub noun: String,

    pub certain: bool,
    /// The reason that a comment gives, if the loss is intended.
    pub accepted: Option<String>,
}

impl Change {
    /// What follows its address in a sentence.
    pub fn verb(&self) -> String {
        let part = if self.is_module && self.action == Action::Replace { ", in whole or in part" } else { "" };
        self.action.verb(self.certain) + part
    }
}

/// The difference between two versions of one deployment.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Impact {
    pub deployment: Arc<Deployment>,
    /// In order of address.
    pub changes: Vec<Change>,
    /// In order of position.
    pub findings: Vec<Finding>,
    pub not_analysed: Vec<NotAnalysed>,
    /// Other things that a reader of the changes should know.
    pub notes: Vec<String>,
    /// An edited file does not parse. `findings` then holds its errors, and nothing is predicted.
    pub is_broken: bool,
}

impl Impact {
    pub(crate) const OTHER_ACCOUNT: &str = "the objects may be in another account or region; only a real plan can tell";

    /// For a deployment whose plan may be of another module, state or account than the one that was compared.
    pub(crate) fn make_unsure(&mut self, why: &str) {
        for change in &mut self.changes {
            change.missing.extend(change.certain.then(|| why.to_owned()));
            change.certain = false;
            change.instances.iter_mut().for_each(|instance| instance.certain = false);
        }
        for finding in self.findings.iter_mut().filter(|_| !self.is_broken) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
}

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
        forgets: worst.forgets(),
        certain: worst.is_certain,
        is_module: worst.place.0.last().is_some_and(|last| last.address.kind == Kind::Call),
        loss: None,
        is_down: false,
        missing: if worst.is_certain { Vec::new() } else { worst.missing.clone() },
        location: worst.location.clone(),
        instances: steps.iter().map(instance).collect(),
        chains: chains.iter().map(|chain| chain.iter().map(|cause| Cause::clone(cause)).collect()).collect(),
    })
}
