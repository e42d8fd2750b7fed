//! A small editor: buffers over a temporary folder, and what the server has told it.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use super::connection::{Connection, PATIENCE};
use crate::sandbox::Sandbox;

pub struct Buffer {
    pub text: String,
    pub version: i64,
}

pub struct Editor {
    pub connection: Connection,
    pub disk: Sandbox,
    pub buffers: BTreeMap<String, Buffer>,
    /// The last `publishDiagnostics` for each URI.
    pub published: BTreeMap<String, Value>,
    /// Everything else that the server sent, replies included.
    pub received: Vec<Value>,
    /// The answer to `workspace/configuration`.
    pub settings: Value,
    last_id: i64,
}

/// What VS Code announces, as far as the server looks.
pub fn full_capabilities() -> Value {
    json!({
        "textDocument": {
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
                "resolveSupport": { "properties": ["edit"] },
            },
            "completion": { "completionItem": { "snippetSupport": true } },
        },
        "workspace": {
            "configuration": true,
            "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create", "delete"] },
            "didChangeWatchedFiles": { "dynamicRegistration": true },
            "inlayHint": { "refreshSupport": true },
            "codeLens": { "refreshSupport": true },
        },
        "window": { "workDoneProgress": true },
    })
}

/// An editor that takes a code action's edits at once, without versions.
pub fn literal_actions() -> Value {
    json!({ "textDocument": { "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } } } })
}

impl Editor {
    /// Writes the files and starts a server that is not yet initialized.
    pub fn launch(files: &[(&str, &str)]) -> Self {
        let disk = Sandbox::new(files);
        Self {
            connection: Connection::start(&disk),
            disk,
            buffers: BTreeMap::new(),
            published: BTreeMap::new(),
            received: Vec::new(),
            settings: Value::Null,
            last_id: 0,
        }
    }

    /// Opens the folder as a workspace, and the first file in it.
    pub fn start(files: &[(&str, &str)]) -> Self {
        Self::start_with(files, full_capabilities())
    }

    pub fn start_with(files: &[(&str, &str)], capabilities: Value) -> Self {
        let mut editor = Self::launch(files);
        editor.initialize(json!({ "capabilities": capabilities, "rootUri": editor.uri("") }));
        editor.open(files[0].0);
        editor
    }

    pub fn initialize(&mut self, params: Value) -> Value {
        let result = self.request("initialize", params);
        self.notify("initialized", json!({}));
        result
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.disk.path(name)).unwrap().into()
    }

    pub fn name(&self, uri: &str) -> String {
        let path = Url::parse(uri).unwrap().to_file_path().unwrap();
        path.strip_prefix(self.disk.root()).unwrap().to_str().unwrap().replace('\\', "/")
    }

    /// The buffer, or the file as an editor would load it.
    pub fn text(&self, name: &str) -> String {
        match self.buffers.get(name) {
            Some(buffer) => buffer.text.clone(),
            None => self.disk.read(name).trim_start_matches('\u{feff}').to_owned(),
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.connection.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request without waiting, and gives its id.
    pub fn ask(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.connection.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub fn reply(&mut self, id: i64) -> Value {
        self.take("a reply", |message| message["id"] == id && message.get("method").is_none())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let reply = self.reply(id);
        reply.get("result").unwrap_or_else(|| panic!("{method}: {reply}")).clone()
    }

    /// A request about a whole file.
    pub fn request_for(&mut self, method: &str, name: &str) -> Value {
        self.request(method, json!({ "textDocument": { "uri": self.uri(name) } }))
    }

    /// A request at the `|` of a piece of text in the file.
    pub fn request_at(&mut self, method: &str, name: &str, cursor: &str) -> Value {
        let (uri, position) = (self.uri(name), self.position(name, cursor));
        let context = json!({ "includeDeclaration": false, "triggerKind": 1 });
        self.request(method, json!({ "textDocument": { "uri": uri }, "position": position, "context": context }))
    }

    pub fn position(&self, name: &str, cursor: &str) -> Value {
        let text = self.text(name);
        let start = text.find(&cursor.replace('|', "")).unwrap_or_else(|| panic!("no `{cursor}` in {name}"));
        position(&text, start + cursor.find('|').unwrap_or(0))
    }

    /// The text that a range covers.
    pub fn excerpt(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    pub fn open(&mut self, name: &str) {
        self.open_with(name, &self.text(name));
    }

    pub fn open_with(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.into(), Buffer { text: text.into(), version: 1 });
        self.published.remove(&self.uri(name));
        let document = json!({ "uri": self.uri(name), "languageId": "plaintext", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn change(&mut self, name: &str, range: &Value, text: &str) {
        let uri = self.uri(name);
        let buffer = self.buffers.get_mut(name).unwrap();
        buffer.text.replace_range(offset(&buffer.text, &range["start"])..offset(&buffer.text, &range["end"]), text);
        buffer.version += 1;
        let params = json!({
            "textDocument": { "uri": uri, "version": buffer.version },
            "contentChanges": [{ "range": range, "text": text }],
        });
        self.notify("textDocument/didChange", params);
    }

    /// Types over the first occurrence of `old`.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let range = json!({ "start": self.position(name, old), "end": self.position(name, &format!("{old}|")) });
        self.change(name, &range, new);
    }

    pub fn configure(&mut self, section: Value) {
        self.settings = section.clone();
        self.notify("workspace/didChangeConfiguration", json!({ "settings": { "lifecycle-ls": section } }));
    }

    pub fn hints(&mut self, name: &str) -> Vec<Value> {
        let range = json!({ "start": position("", 0), "end": { "line": u32::MAX, "character": 0 } });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "range": range });
        serde_json::from_value(self.request("textDocument/inlayHint", params)).unwrap()
    }

    /// Asks again whenever the server says that hints have changed, until they are these.
    #[track_caller]
    pub fn expect_hints(&mut self, name: &str, labels: &[&str]) {
        loop {
            let shown = strings(&self.hints(name), "label");
            if shown == labels {
                return;
            }
            self.take(&format!("{labels:?} for {shown:?}"), |message| {
                message["method"] == "workspace/inlayHint/refresh"
            });
        }
    }

    /// The actions that are offered with the cursor at the `|`.
    pub fn actions(&mut self, name: &str, cursor: &str) -> Vec<Value> {
        let (uri, at) = (self.uri(name), self.position(name, cursor));
        let range = json!({ "start": at, "end": at });
        let params = json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
        serde_json::from_value(self.request("textDocument/codeAction", params)).unwrap()
    }

    pub fn action(&mut self, name: &str, cursor: &str, title: &str) -> Value {
        let actions = self.actions(name, cursor);
        let found = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
        found.unwrap_or_else(|| panic!("no `{title}` in {:?}", strings(&actions, "title"))).clone()
    }

    /// Resolves the action if need be, and makes its edits in buffers, opening files as editors do.
    pub fn apply(&mut self, mut action: Value) {
        if action["command"].is_string() {
            self.request("workspace/executeCommand", action);
            action = self.take_call("workspace/applyEdit");
        } else if action.get("edit").is_none() {
            action = self.request("codeAction/resolve", action);
        }
        let unversioned = action["edit"]["changes"].as_object().into_iter().flatten();
        let unversioned = unversioned.map(|(uri, edits)| json!({ "textDocument": { "uri": uri }, "edits": edits }));
        for change in action["edit"]["documentChanges"].as_array().into_iter().flatten().cloned().chain(unversioned) {
            if change["kind"] == "create" {
                self.disk.write(&self.name(change["uri"].as_str().unwrap()), "");
                continue;
            }
            let name = self.name(change["textDocument"]["uri"].as_str().unwrap());
            if let Some(version) = change["textDocument"]["version"].as_i64() {
                assert_eq!(version, self.buffers[&name].version);
            } else if !self.buffers.contains_key(&name) {
                self.open(&name);
            }
            for edit in change["edits"].as_array().unwrap().iter().rev() {
                self.change(&name, &edit["range"], edit["newText"].as_str().unwrap());
            }
        }
    }

    /// What is shown for a file now.
    pub fn shown(&self, name: &str) -> Vec<Value> {
        let published = self.published.get(&self.uri(name));
        published.and_then(|params| params["diagnostics"].as_array().cloned()).unwrap_or_default()
    }

    /// Whether the diagnostics of an open file are for its last version.
    pub fn is_current(&self, name: &str) -> bool {
        let version = self.published.get(&self.uri(name)).map(|params| &params["version"]);
        self.buffers.get(name).is_none_or(|buffer| version.is_some_and(|version| version == buffer.version))
    }

    /// Waits until the file shows findings of exactly these rules.
    #[track_caller]
    pub fn expect(&mut self, name: &str, rules: &[&str]) -> Vec<Value> {
        let what = format!("{rules:?} in {name}");
        self.wait(&what, |editor| editor.is_current(name) && strings(&editor.shown(name), "code") == rules);
        self.shown(name)
    }

    /// Waits for a message, and removes it from those received.
    #[track_caller]
    pub fn take(&mut self, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        self.wait(what, |editor| editor.received.iter().any(&wanted));
        self.received.remove(self.received.iter().position(wanted).unwrap())
    }

    #[track_caller]
    pub fn take_call(&mut self, method: &str) -> Value {
        self.take(method, |message| message["method"] == method)["params"].clone()
    }

    #[track_caller]
    pub fn wait(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        assert!(self.pump(done), "never saw {what}\n{:#?}", self.published);
    }

    /// Handles the server's messages until `done`; false if patience runs out first.
    pub fn pump(&mut self, done: impl Fn(&Self) -> bool) -> bool {
        let deadline = Instant::now() + PATIENCE;
        while !done(self) {
            let Some(message) = self.connection.receive(deadline) else { return false };
            if message["method"] == "textDocument/publishDiagnostics" {
                self.published.insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].clone());
                continue;
            }
            if let (Some(method), Some(id)) = (message.get("method"), message.get("id")) {
                let result = if method == "workspace/configuration" { json!([self.settings]) } else { Value::Null };
                self.connection.send(json!({ "id": id, "result": result }));
            }
            self.received.push(message);
        }
        true
    }
}

pub fn strings(items: &[Value], field: &str) -> Vec<String> {
    items.iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

/// In UTF-16 units, for text whose lines end in LF or CRLF.
pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

pub fn offset(text: &str, position: &Value) -> usize {
    let number = |field: &str| position[field].as_u64().unwrap() as usize;
    let start: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
    let units = text[start..].lines().next().unwrap_or("").encode_utf16().take(number("character"));
    start + char::decode_utf16(units).map_while(Result::ok).map(char::len_utf8).sum::<usize>()
}
