//! The engine's places, findings and edits in the editor's terms.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use lifecycle_engine::ide::diagnostic_text;
use lifecycle_engine::{Edit, Finding, Location, Severity, SourceFile, Workspace};
use rustc_hash::FxHashMap;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{self as lsp, DiagnosticSeverity, DocumentChangeOperation, OneOf, Url};

use super::documents::{Documents, uri_of};
use super::editor::Supports;
use super::text::Text;
use crate::project::{ConfigError, Project};

pub(super) const SOURCE: &str = "lifecycle-ls";

pub(super) struct View<'a> {
    pub workspace: &'a Workspace,
    project: &'a Project,
    documents: &'a Documents,
    supports: Supports,
    unopened: RefCell<FxHashMap<PathBuf, Text>>,
}

impl<'a> View<'a> {
    pub fn new(project: &'a Project, documents: &'a Documents, supports: Supports) -> Self {
        Self { workspace: project.workspace(), project, documents, supports, unopened: RefCell::default() }
    }

    pub fn text(&self, path: &Path) -> Text {
        if let Some(document) = self.documents.get(path) {
            return document.text.clone();
        }
        let load = || Text::new(self.project.file(path).as_ref().map_or("", SourceFile::text), self.supports.encoding);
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
            message: diagnostic_text(finding),
            related_information: (!finding.related.is_empty()).then(|| related.collect()),
            ..Default::default()
        }
    }

    /// Whether the editor's text of a file may differ from ours.
    pub fn is_in_doubt(&self, path: &Path) -> bool {
        self.documents.get(path).is_some_and(|document| document.is_in_doubt)
    }

    /// `edits` are sorted by file. A file that does not exist is created.
    pub fn workspace_edit(&self, edits: &[Edit]) -> Result<lsp::WorkspaceEdit> {
        if let Some(edit) = edits.iter().find(|edit| self.is_in_doubt(&edit.location.path)) {
            let name = edit.location.path.file_name().unwrap_or_default().display();
            return Err(refusal(format!("Save {name} first: its changes arrived out of order")));
        }
        let files = edits.chunk_by(|a, b| a.location.path == b.location.path).map(|edits| {
            let converted = edits.iter().map(|edit| lsp::TextEdit::new(self.range(&edit.location), edit.text.clone()));
            (&*edits[0].location.path, converted)
        });
        let is_new = |path: &Path| !self.documents.contains_key(path) && self.project.file(path).is_none();
        let new: Vec<_> = files.clone().map(|(path, _)| path).filter(|path| is_new(path)).collect();
        if let Some(path) = new.first().filter(|_| !self.supports.creating_files) {
            return Err(refusal(format!("This editor cannot create {}; use the command line", path.display())));
        } else if new.is_empty() && !self.supports.versioned_edits {
            return Ok(lsp::WorkspaceEdit::new(files.map(|(path, edits)| (self.uri(path), edits.collect())).collect()));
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
        let create =
            |path| lsp::ResourceOp::Create(lsp::CreateFile { uri: uri_of(path), options: None, annotation_id: None });
        let creations = new.into_iter().map(create).map(DocumentChangeOperation::Op);
        let operations = creations.chain(changes.into_iter().map(DocumentChangeOperation::Edit)).collect();
        Ok(lsp::WorkspaceEdit {
            document_changes: Some(lsp::DocumentChanges::Operations(operations)),
            ..Default::default()
        })
    }
}

/// The reply to a valid request that cannot be carried out. Editors show its message.
pub(super) fn refusal(message: String) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}

pub(super) fn settings_fault(error: &ConfigError) -> lsp::Diagnostic {
    // A column past the end of a line stands for that end.
    let [start, end] = [0, u16::MAX].map(|column| lsp::Position::new(error.line as u32 - 1, column.into()));
    lsp::Diagnostic {
        range: lsp::Range::new(start, end),
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some(SOURCE.into()),
        message: format!("{}\nUntil this is mended, the last good settings or the defaults apply.", error.message),
        ..Default::default()
    }
}
