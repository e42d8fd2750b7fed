//! Call hierarchy, in which a resource calls the resources that it depends on.

use lifecycle_engine::ide::{Neighbour, Resource};
use tower_lsp::lsp_types::*;

use super::session::Session;
use super::view::View;

impl Session {
    pub fn prepare_hierarchy(&mut self, at: &TextDocumentPositionParams) -> Option<Vec<CallHierarchyItem>> {
        self.analyse(&at.text_document.uri, |analysis, text, view| {
            Some(vec![item(analysis.resource_at(text.offset(at.position))?, view)])
        })
    }

    pub fn dependents(&mut self, of: &CallHierarchyItem) -> Option<Vec<CallHierarchyIncomingCall>> {
        self.analyse(&of.uri, |analysis, _, view| {
            let call = |(resource, spans): Neighbour| {
                let text = view.text(&resource.header.path);
                let from_ranges = spans.into_iter().map(|span| text.range(span)).collect();
                CallHierarchyIncomingCall { from: item(resource, view), from_ranges }
            };
            Some(analysis.dependents(&of.name).into_iter().map(call).collect())
        })
    }

    pub fn dependencies(&mut self, of: &CallHierarchyItem) -> Option<Vec<CallHierarchyOutgoingCall>> {
        self.analyse(&of.uri, |analysis, text, view| {
            let call = |(resource, spans): Neighbour| {
                let from_ranges = spans.into_iter().map(|span| text.range(span)).collect();
                CallHierarchyOutgoingCall { to: item(resource, view), from_ranges }
            };
            Some(analysis.dependencies(&of.name).into_iter().map(call).collect())
        })
    }
}

fn item(resource: Resource, view: &View<'_>) -> CallHierarchyItem {
    CallHierarchyItem {
        name: resource.address,
        kind: SymbolKind::OBJECT,
        tags: None,
        detail: Some(resource.detail).filter(|detail| !detail.is_empty()),
        uri: view.uri(&resource.header.path),
        range: view.text(&resource.header.path).range(resource.block),
        selection_range: view.range(&resource.header),
        data: None,
    }
}
