//! Rename, and the other refactorings that keep the state, each as one edit over the unsaved text.

use std::path::Path;

use lifecycle_engine::Edit;
use lifecycle_engine::refactor::Request;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    MessageType, PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit,
};

use super::diff::changed_lines;
use super::session::Session;
use super::view::refusal;
use crate::project::paths::folder_of;
use crate::project::refactor::FileChange;

impl Session {
    /// Nothing for what cannot be renamed, so that the editor may ask another server.
    pub fn prepare_rename(&mut self, at: &TextDocumentPositionParams) -> Option<PrepareRenameResponse> {
        let path = self.path(&at.text_document.uri)?;
        let (_, view) = self.view(&path);
        let text = view.text(&path);
        let (address, span) = view.workspace.symbol_at(&path, text.offset(at.position))?;
        let placeholder = address.rsplit('.').next()?.to_owned();
        Some(PrepareRenameResponse::RangeWithPlaceholder { range: text.range(span), placeholder })
    }

    pub fn rename(&mut self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let at = params.text_document_position;
        let Some(path) = self.path(&at.text_document.uri) else { return Ok(None) };
        self.look_at_disk();
        let (_, view) = self.view(&path);
        let Some((old, _)) = view.workspace.symbol_at(&path, view.text(&path).offset(at.position)) else {
            return Ok(None);
        };
        self.refactor(&path, &Request::Rename { old, new: params.new_name }).map(Some)
    }

    /// Refactors the module of the file at `path`.
    pub fn refactor(&mut self, path: &Path, request: &Request) -> Result<WorkspaceEdit> {
        self.await_callers(path);
        let editor = self.editor.clone();
        let (open, view) = self.view(path);
        if !open.callers.are_known() {
            return Err(refusal("The search for this module's callers has not ended; try again in a moment".into()));
        }
        let done = open.project.refactor(folder_of(path), request).map_err(refusal)?;
        let edit = view.workspace_edit(&Vec::from_iter(done.changes.iter().flat_map(edits)))?;
        if !done.notes.is_empty() {
            editor.tell(MessageType::INFO, done.notes.join(" "));
        }
        Ok(edit)
    }
}

/// A file that the command line would delete is emptied. Editors delete at once, while the blocks that left the file
/// are still unsaved in their new place.
fn edits(FileChange { path, old, new }: &FileChange) -> Vec<Edit> {
    let empty = if path.extension().is_some_and(|extension| extension == "json") { "{}\n" } else { "" };
    changed_lines(&path.as_path().into(), old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or(empty))
}
