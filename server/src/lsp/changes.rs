//! The requests behind a view of pending changes: what the working tree replaces, destroys and leaves unanalysed.

use std::collections::BTreeSet;
use std::path::Path;

use lifecycle_engine::{Cause, Change, NotAnalysed};
use serde_json::{Value, json};
use tower_lsp::lsp_types::notification::Notification;

use super::documents::uri_of;
use super::predictions::Pending;
use super::session::Session;
use super::view::View;

pub(super) const METHOD: &str = "lifecycle-ls/changes";
pub(super) const CHOICES: &str = "lifecycle-ls/choices";

/// The branches that work is usually merged into.
const USUAL_BASES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// Sent to an editor that has asked for the changes, when the answer would be another.
pub(super) enum ChangesOutdated {}

impl Notification for ChangesOutdated {
    type Params = Value;
    const METHOD: &'static str = "lifecycle-ls/changesOutdated";
}

impl Session {
    /// Nothing if the comparison is switched off.
    pub fn changes(&mut self) -> Option<Value> {
        let base = self.settings.impact_base.as_ref()?;
        let roots: Vec<_> = self.projects.iter_mut().map(|open| open.project.root().to_owned()).collect();
        let projects = self.projects.iter_mut().map(|open| {
            let (view, found) = (View::new(&open.project, &self.documents, self.editor.supports), &open.overview.predictions);
            let root = open.project.root();
            // A project inside another one answers for itself.
            let is_own = |path: &Path| !roots.iter().any(|inner| inner != root && inner.starts_with(root) && path.starts_with(inner));
            let deployment = |Pending { deployment, changes, .. }: &Pending| {
                json!({ "name": deployment, "changes": Vec::from_iter(changes.iter().map(|it| describe(it, &view))) })
            };
            let omission = |NotAnalysed { location, reason, help, deployments }: &NotAnalysed| {
                json!({ "location": view.location(location), "reason": reason, "help": help, "deployments": deployments })
            };
            json!({
                "root": uri_of(root),
                "base": base,
                "problem": found.problem,
                "deployments": Vec::from_iter(found.pending.iter().filter(|it| is_own(&it.dir)).map(deployment)),
                "notAnalysed": Vec::from_iter(found.not_analysed.iter().filter(|it| is_own(&it.location.path)).map(omission)),
            })
        });
        Some(json!({ "projects": Vec::from_iter(projects) }))
    }

    /// The values that `impact.base` can take, and for `deployment` those that reach an open file or a change.
    pub fn choices(&mut self) -> Value {
        self.catch_up();
        let projects: Vec<_> = self.projects.iter_mut().map(|open| &*open).collect();
        let exists = |base: &&str| projects.iter().any(|open| open.project.base_at(base).is_ok());
        let bases: Vec<_> = USUAL_BASES.into_iter().filter(exists).collect();
        let loaded = projects.iter().flat_map(|open| open.project.deployments()).map(|it| &it.name);
        let changed = projects.iter().flat_map(|open| &open.comparison.predictions.pending).map(|it| &it.deployment);
        json!({ "bases": bases, "deployments": BTreeSet::from_iter(loaded.chain(changed)) })
    }
}

fn describe(change: &Change, view: &View<'_>) -> Value {
    let chain = change.chains.first().map_or(&[][..], Vec::as_slice);
    let cause = |cause: &Cause| json!({ "message": cause.message, "location": view.location(&cause.location) });
    json!({
        "address": change.address,
        "subject": change.subject(),
        "action": change.action.name(),
        "certain": change.certain,
        "losesData": change.loss.is_some(),
        "verb": change.fate(),
        "causes": Vec::from_iter(chain.iter().map(cause)),
        "location": view.location(chain.last().map_or(&change.location, |edit| &edit.location)),
    })
}
