//! The diagnostics that the editor is showing, so that only differences are sent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams};

use super::documents::{Documents, uri_of};
use super::editor::Editor;

#[derive(Default)]
pub(super) struct Published(BTreeMap<PathBuf, PublishDiagnosticsParams>);

impl Published {
    /// A new version of an open file is always answered, even with what was there before.
    pub fn show(&mut self, editor: &Editor, documents: &Documents, path: &Path, diagnostics: Vec<Diagnostic>) {
        let document = documents.get(path);
        let version = document.map(|document| document.version);
        let unchanged = match self.0.get(path) {
            Some(shown) => shown.version == version && shown.diagnostics == diagnostics,
            None => version.is_none() && diagnostics.is_empty(),
        };
        if unchanged {
            return;
        }
        let uri = document.map(|document| &document.uri).or(self.0.get(path).map(|shown| &shown.uri));
        let params = PublishDiagnosticsParams::new(uri.cloned().unwrap_or_else(|| uri_of(path)), diagnostics, version);
        editor.notify::<PublishDiagnostics>(&params);
        if version.is_none() && params.diagnostics.is_empty() {
            self.0.remove(path);
        } else {
            self.0.insert(path.to_owned(), params);
        }
    }

    /// Makes the next `show` of an open file speak, though the editor has used its version before.
    pub fn forget_version(&mut self, path: &Path) {
        if let Some(shown) = self.0.get_mut(path) {
            shown.version = None;
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }
}
