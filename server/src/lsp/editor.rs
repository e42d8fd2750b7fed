//! The editor at the other end: what it supports, and the messages that the server starts.

use tokio::runtime::Handle;
use tower_lsp::Client;
use tower_lsp::jsonrpc;
use tower_lsp::lsp_types::notification::{Notification, ShowMessage};
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{ClientCapabilities, MessageType, ShowMessageParams};

use super::text::Encoding;
use super::transport;

#[derive(Clone, Copy, Default)]
pub(super) struct Supports {
    pub encoding: Encoding,
    pub versioned_edits: bool,
    pub creating_files: bool,
    /// A code action may be more than a command.
    pub action_literals: bool,
    pub resolving_edits: bool,
    pub markdown_hovers: bool,
    pub markdown_completions: bool,
    pub snippets: bool,
    pub configuration: bool,
    pub watching: bool,
    pub progress: bool,
    pub hint_refresh: bool,
    pub lens_refresh: bool,
}

impl Supports {
    pub fn new(capabilities: &ClientCapabilities) -> Self {
        let announced = serde_json::to_value(capabilities).unwrap_or_default();
        let has = |pointer| announced.pointer(pointer).is_some_and(|value| value == true);
        let lists = |pointer, item: &str| Some(announced.pointer(pointer)?.as_array()?.contains(&item.into()));
        let encodings = capabilities.general.as_ref().and_then(|general| general.position_encodings.as_deref());
        Self {
            encoding: Encoding::negotiate(encodings.unwrap_or_default()),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            creating_files: lists("/workspace/workspaceEdit/resourceOperations", "create") == Some(true),
            action_literals: announced.pointer("/textDocument/codeAction/codeActionLiteralSupport").is_some(),
            resolving_edits: lists("/textDocument/codeAction/resolveSupport/properties", "edit") == Some(true),
            markdown_hovers: lists("/textDocument/hover/contentFormat", "markdown") != Some(false),
            markdown_completions: lists("/textDocument/completion/completionItem/documentationFormat", "markdown")
                != Some(false),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            configuration: has("/workspace/configuration"),
            watching: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            progress: has("/window/workDoneProgress"),
            hint_refresh: has("/workspace/inlayHint/refreshSupport"),
            lens_refresh: has("/workspace/codeLens/refreshSupport"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Editor {
    client: Client,
    runtime: Handle,
    pub supports: Supports,
}

impl Editor {
    /// Must be called on the runtime.
    pub fn new(client: Client) -> Self {
        Self { client, runtime: Handle::current(), supports: Supports::default() }
    }

    /// Written at once from the calling thread, so notifications keep their order and wait for nothing.
    pub fn notify<N: Notification>(&self, params: &N::Params) {
        let params = serde_json::to_value(params).expect("protocol types are valid JSON");
        transport::send(&jsonrpc::Request::build(N::METHOD).params(params).finish());
    }

    pub fn warn(&self, message: String) {
        tracing::warn!("{message}");
        self.tell(MessageType::WARNING, message);
    }

    pub fn tell(&self, typ: MessageType, message: String) {
        // VS Code turns `[a](b)` into a link, which can run a command, and a message may hold the user's text.
        let message = message.replace("](", "] (");
        self.notify::<ShowMessage>(&ShowMessageParams { typ, message });
    }

    /// Never waits for the editor. `then` runs on the runtime if a good reply comes.
    pub fn request<R: Request>(&self, params: R::Params, then: impl FnOnce(R::Result) + Send + 'static)
    where
        R::Params: Send + 'static,
    {
        let client = self.client.clone();
        self.runtime.spawn(async move {
            match client.send_request::<R>(params).await {
                Ok(result) => then(result),
                Err(error) => tracing::debug!("{} failed: {error}", R::METHOD),
            }
        });
    }
}
