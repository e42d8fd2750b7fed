//! The engine's places, findings and edits in the editor's terms.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use lifecycle_engine::{Edit, Finding, Location, Severity, SourceFile, Workspace};
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{self as lsp, DiagnosticSeverity, OneOf, Url};

use super::documents::{Documents, uri_of};
use super::editor::Supports;
use super::text::Text;

pub(super) const SOURCE: &str = "lifecycle-ls";

pub(super) struct View<'a> {
    pub workspace: &'a Workspace,
    documents: &'a Documents,
    supports: Supports,
    unopened: RefCell<FxHashMap<PathBuf, Text>>,
}

impl<'a> View<'a> {
    pub fn new(workspace: &'a Workspace, documents: &'a Documents, supports: Supports) -> Self {
        Self { workspace, documents, supports, unopened: RefCell::default() }
    }

    pub fn text(&self, path: &Path) -> Text {
        if let Some(document) = self.documents.get(path) {
            return document.text.clone();
        }
        let load = || Text::new(self.workspace.file(path).map_or("", SourceFile::text), self.supports.encoding);
        self.unopened.borrow_mut().entry(path.to_owned()).or_insert_with(load).clone()
    }

    pub fn uri(&self, path: &Path) -> Url {
        self.documents.get(path).map_or_else(|| uri_of(path), |document| document.uri.clone())
    }

    pub fn range(&self, location: &Location) -> lsp::Range {
        self.text(&location.path).range(location.span)
    }

    pub fn location(&self, location: &Location) -> lsp::Location {
        lsp::Location::new(self.uri(&location.path), self.range(location))
    }

    pub fn diagnostic(&self, finding: &Finding) -> lsp::Diagnostic {
        let related = finding.related.iter().map(|related| lsp::DiagnosticRelatedInformation {
            location: self.location(&related.location),
            message: related.message.clone(),
        });
        lsp::Diagnostic {
            range: self.range(&finding.location),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(lsp::NumberOrString::String(finding.rule.into())),
            source: Some(SOURCE.into()),
            message: finding.message.clone(),
            related_information: (!finding.related.is_empty()).then(|| related.collect()),
            ..Default::default()
        }
    }

    /// `edits` are sorted by file.
    pub fn workspace_edit(&self, edits: &[Edit]) -> lsp::WorkspaceEdit {
        let files = edits.chunk_by(|a, b| a.location.path == b.location.path).map(|edits| {
            let converted = edits.iter().map(|edit| lsp::TextEdit::new(self.range(&edit.location), edit.text.clone()));
            (&*edits[0].location.path, converted)
        });
        if !self.supports.versioned_edits {
            return lsp::WorkspaceEdit::new(files.map(|(path, edits)| (self.uri(path), edits.collect())).collect());
        }
        let mut changes: Vec<_> = files
            .map(|(path, edits)| lsp::TextDocumentEdit {
                text_document: lsp::OptionalVersionedTextDocumentIdentifier {
                    uri: self.uri(path),
                    version: self.documents.get(path).map(|document| document.version),
                },
                edits: edits.map(OneOf::Left).collect(),
            })
            .collect();
        // Helix stops at a wrong version and keeps what it did before, so what can be refused goes first.
        changes.sort_by_key(|change| change.text_document.version.is_none());
        lsp::WorkspaceEdit { document_changes: Some(lsp::DocumentChanges::Edits(changes)), ..Default::default() }
    }
}
