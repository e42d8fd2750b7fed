//! The `lifecycle-ls/graph` request: the resources of a file's module, taken as the root.

use std::collections::{BTreeMap, BTreeSet};

use lifecycle_engine::{Finding, GraphResource};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::documents::uri_of;
use super::session::Session;
use crate::project::paths::folder_of;

pub(super) const METHOD: &str = "lifecycle-ls/graph";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GraphParams {
    text_document: TextDocumentIdentifier,
}

impl Session {
    pub fn graph(&mut self, params: &GraphParams) -> Option<Value> {
        let path = self.path(&params.text_document.uri)?;
        // The editor may ask because a file has changed, before it tells the server so.
        self.look_at_disk();
        let (open, view) = self.view(&path);
        let resources = view.workspace.graph(folder_of(&path));
        let dirs: BTreeSet<_> = resources.iter().map(|resource| folder_of(&resource.location.path)).collect();
        let mut findings = BTreeMap::<_, Vec<_>>::new();
        for dir in dirs {
            for Finding { address, rule, severity, message, .. } in open.findings(dir) {
                let finding = json!({ "rule": rule, "severity": severity.name(), "message": message });
                findings.entry((dir, address)).or_default().push(finding);
            }
        }
        let describe = |resource: &GraphResource| {
            let block = (folder_of(&resource.location.path), Some(own_address(&resource.address).to_owned()));
            json!({
                "address": resource.address,
                "createBeforeDestroy": resource.create_before_destroy,
                "explicit": resource.explicit,
                "uncertain": resource.uncertain,
                "inheritedFrom": resource.inherited_from,
                "dependsOn": resource.depends_on,
                "location": view.location(&resource.location),
                "findings": findings.get(&block).map_or(&[][..], Vec::as_slice),
            })
        };
        Some(json!({ "root": uri_of(folder_of(&path)), "resources": Vec::from_iter(resources.iter().map(describe)) }))
    }
}

/// Without the module path.
fn own_address(address: &str) -> &str {
    address.rmatch_indices('.').nth(1).map_or(address, |(dot, _)| &address[dot + 1..])
}
