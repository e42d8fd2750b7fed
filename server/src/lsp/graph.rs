//! The `lifecycle-ls/graph` request: the resources of a file's module, and of the modules that it calls.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use lifecycle_engine::{CalledResource, Change, Finding, Severity};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{Position, TextDocumentIdentifier};

use super::documents::uri_of;
use super::session::Session;
use crate::project::Project;
use crate::project::paths::folder_of;

pub(super) const METHOD: &str = "lifecycle-ls/graph";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GraphParams {
    text_document: TextDocumentIdentifier,
    position: Option<Position>,
}

impl Session {
    pub fn graph(&mut self, params: &GraphParams) -> Option<Value> {
        let path = self.path(&params.text_document.uri)?;
        // The editor may ask because a file has changed, before it tells the server so.
        self.look_at_disk();
        self.await_callers(&path);
        let (open, view) = self.view(&path);
        let dir = folder_of(&path);
        let resources = view.workspace.graph_as_called(dir);
        let dirs: BTreeSet<_> = resources.iter().map(|it| folder_of(&it.resource.location.path)).chain([dir]).collect();
        let shown: BTreeMap<_, _> = dirs.into_iter().map(|dir| (dir, open.project.findings(dir))).collect();
        let findings = findings_by_address(&open.project, dir, &resources, &shown);
        let roots = view.workspace.roots(dir);
        let describe = |CalledResource { resource, call, from_callers }: &CalledResource| {
            json!({
                "address": resource.address,
                "module": call,
                "createBeforeDestroy": resource.create_before_destroy,
                "explicit": resource.explicit,
                "uncertain": resource.uncertain,
                "inheritedFrom": resource.inherited_from,
                "inheritedFromCallers": from_callers,
                "dependsOn": resource.depends_on,
                "location": view.location(&resource.location),
                "pending": open.comparison.predictions.change_of(resource, &roots).map(Change::fate),
                "findings": findings.get(&resource.address).map_or(&[][..], Vec::as_slice),
            })
        };
        let at_cursor = |position| view.workspace.analysis(&path)?.address_at(view.text(&path).offset(position));
        let is_damage = |finding: &&Finding| finding.rule == "syntax" && finding.severity == Severity::Error;
        Some(json!({
            "root": uri_of(dir),
            "resources": Vec::from_iter(resources.iter().map(describe)),
            "atPosition": params.position.and_then(at_cursor),
            "syntaxError": shown.values().flatten().find(is_damage).map(|finding| view.location(&finding.location)),
        }))
    }
}

/// Of the findings that each module shows, those that hold for the call which a resource belongs to.
fn findings_by_address(
    project: &Project,
    dir: &Path,
    resources: &[CalledResource],
    shown: &BTreeMap<&Path, Vec<Finding>>,
) -> BTreeMap<String, Vec<Value>> {
    let calls: BTreeMap<_, _> = resources.iter().map(|it| (&it.call, folder_of(&it.resource.location.path))).collect();
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (call, module) in calls.into_iter().filter(|(_, module)| !shown[module].is_empty()) {
        let places: BTreeSet<_> = shown[module].iter().map(|finding| (finding.rule, &finding.location)).collect();
        let mut own = project.workspace().check_call(dir, call);
        own.retain(|finding| places.contains(&(finding.rule, &finding.location)));
        project.configure(&mut own);
        for Finding { address, rule, severity, message, .. } in own {
            let address = format!("{call}{}{}", if call.is_empty() { "" } else { "." }, address.unwrap_or_default());
            found
                .entry(address)
                .or_default()
                .push(json!({ "rule": rule, "severity": severity.name(), "message": message }));
        }
    }
    found
}
