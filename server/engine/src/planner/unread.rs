//! What a plan says of a changed call whose module is not on disk.

use rustc_hash::FxHashSet;

use super::{Action, Step};
use crate::graph::Node;
use crate::model::{Call, NotAnalysed};

/// Takes out the updates of such calls, and gives one line for each call.
pub(super) fn take_unread_calls(steps: &mut Vec<Step<'_>>) -> Vec<NotAnalysed> {
    let is_unread = |step: &mut Step<'_>| step.action == Action::Update && step.node.and_then(Node::call).is_some();
    let mut seen = FxHashSet::default();
    let line = |step: Step<'_>| {
        let node = step.node.filter(|node| seen.insert(node.vertex()))?;
        let (why, help) = match node.call()? {
            Call { remote: Some(_), .. } => ("is not on disk in both versions", NotAnalysed::FETCH),
            Call { folder: Some(_), .. } => ("could not be read in both versions", NotAnalysed::PLAN),
            _ => ("has a `source` that is not known", NotAnalysed::PLAN),
        };
        let reason = format!("the call `{node}` changed, and its module {why}");
        Some(NotAnalysed::behind(&step.chains, step.location, reason, help))
    };
    steps.extract_if(.., is_unread).filter_map(line).collect()
}
