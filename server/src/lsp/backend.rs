//! The tower-lsp handlers. Each queues its job before it first waits, which keeps edits in order.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::editor::{Editor, Supports};
use super::graph::{self, GraphParams};
use super::session::Session;
use super::view::SOURCE;
use super::worker::Queue;
use super::{actions, changes, download};

const PATIENCE_FOR_HINTS: Duration = Duration::from_secs(3);

pub(super) struct Backend(Queue<Session>);

impl Backend {
    pub fn service() -> (LspService<Self>, ClientSocket) {
        let start = |client| {
            let editor = Editor::new(client);
            Self(Queue::start(|queue| Session::new(editor, queue)))
        };
        LspService::build(start)
            .custom_method(graph::METHOD, Self::graph)
            .custom_method(changes::METHOD, Self::changes)
            .custom_method(changes::CHOICES, Self::choices)
            .finish()
    }

    async fn graph(&self, params: GraphParams) -> Result<Option<Value>> {
        self.0.ask(move |session| session.graph(&params)).await
    }

    async fn changes(&self, _: Value) -> Result<Option<Value>> {
        let (waiter, ready) = oneshot::channel();
        self.0.tell(|session| session.when_changes_are_ready(waiter));
        ready.await.ok();
        self.0.ask(Session::changes).await
    }

    async fn choices(&self, _: Value) -> Result<Value> {
        self.0.ask(Session::choices).await
    }
}

/// Diagnostics are pushed and cannot also be pulled, or editors would show each twice.
fn capabilities(supports: Supports) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(SaveOptions { include_text: Some(true) }.into()),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(actions::KINDS.into()),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let trigger_characters = Some(vec![".".into(), "[".into()]);
    ServerCapabilities {
        position_encoding: Some(supports.encoding.kind()),
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![actions::COMMAND.into(), download::COMMAND.into()],
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        call_hierarchy_provider: Some(true.into()),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    }
}

/// A command's only argument.
fn argument<T: DeserializeOwned>(params: ExecuteCommandParams) -> Result<T> {
    let first = params.arguments.into_iter().next().unwrap_or_default();
    serde_json::from_value(first).map_err(|error| Error::invalid_params(error.to_string()))
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let version = env!("CARGO_PKG_VERSION");
        tracing::info!("{SOURCE} {version} started");
        let supports = Supports::new(&params.capabilities);
        self.0.tell(move |session| session.initialize(params, supports));
        let server_info = Some(ServerInfo { name: SOURCE.into(), version: Some(version.into()) });
        Ok(InitializeResult { capabilities: capabilities(supports), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.0.tell(Session::initialized);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.0.tell(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.0.tell(move |session| session.change(&params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.0.tell(move |session| session.close(&params.text_document.uri));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.0.tell(move |session| session.save(&params));
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.0.tell(Session::files_changed);
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.0.tell(move |session| session.change_settings(&params.settings));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.0.tell(move |session| session.change_folders(&params.event));
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.0.ask(|session| session.code_actions(params)).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        self.0.ask(|session| session.resolve_action(action)).await?
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        match &*params.command {
            actions::COMMAND => {
                let ticket = argument(params)?;
                self.0.ask(move |session| session.apply_action(&ticket)).await??;
            }
            download::COMMAND => {
                let uri = argument(params)?;
                self.0.tell(move |session| session.download(&uri));
            }
            unknown => return Err(Error::invalid_params(format!("there is no command {unknown}"))),
        }
        Ok(None)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.0.ask(move |session| session.hover(&params.text_document_position_params)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let (waiter, ready) = oneshot::channel();
        self.0.tell(|session| session.when_hints_are_ready(waiter));
        tokio::time::timeout(PATIENCE_FOR_HINTS, ready).await.ok();
        self.0.ask(move |session| session.inlay_hints(&params)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.0.ask(move |session| session.code_lenses(&params.text_document.uri)).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.0.ask(move |session| session.completions(&params).map(Into::into)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.0.ask(move |session| session.definitions(&params.text_document_position_params).map(Into::into)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.0.ask(move |session| session.references(&params)).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.0.ask(move |session| session.prepare_rename(&params)).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.0.ask(|session| session.rename(params)).await?
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.0.ask(move |session| session.prepare_hierarchy(&params.text_document_position_params)).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.0.ask(move |session| session.dependents(&params.item)).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.0.ask(move |session| session.dependencies(&params.item)).await
    }
}
