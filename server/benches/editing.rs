//! Types in a file, as an editor would, and times each keystroke until its diagnostics arrive.

use std::cell::Cell;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::BINARY;
use crate::process::{Cost, median, percentile, since};

pub const EDITS: usize = 20_000;
/// The first edits are timed, with a pause after each in which the processor's caches cool.
const TIMED: usize = 1_000;
const PAUSE: Duration = Duration::from_millis(20);

const PROBE: &str =
    "resource \"terraform_data\" \"probe\" {\n  lifecycle {\n    create_before_destroy = true\n  }\n}\n\n";

/// A letter of the probe, by line and column. Each keystroke types or deletes it.
#[derive(Clone, Copy)]
struct Letter(usize, usize, &'static str);

/// It changes both the findings and the graph.
const IN_KEY: Letter = Letter(2, "    create_before_destro".len(), "y");
/// It changes what the module declares too, so that less can be reused.
const IN_NAME: Letter = Letter(0, "resource \"terraform_data\" \"prob".len(), "e");

/// Times are in milliseconds.
pub struct Figures {
    pub first: f64,
    pub median: f64,
    pub p99: f64,
    /// The median for the first resources of the file, with the plans that check each. Nothing if it has none.
    pub rename: Option<f64>,
    /// After the timed edits, and after all.
    pub peak_megabytes: Option<(f64, f64)>,
}

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    uri: Url,
}

impl Server {
    fn open(root: &Path, file: &Path, text: &str) -> Self {
        let mut process = Command::new(BINARY)
            .arg("serve")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self { process, output, uri: Url::from_file_path(file).unwrap() };
        let setup = json!({ "capabilities": {}, "rootUri": Url::from_file_path(root).unwrap() });
        server.send(json!({ "id": 0, "method": "initialize", "params": setup }));
        server.wait(|message| message["id"] == 0);
        server.send(json!({ "method": "initialized", "params": {} }));
        let document = json!({ "uri": server.uri, "languageId": "terraform", "version": 1, "text": text });
        server.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        server.diagnostics(1);
        server
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.process.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) {
        loop {
            let header = self.output.by_ref().lines().next().expect("the server ended").unwrap();
            let mut body = vec![0; "\r\n".len() + header.rsplit(' ').next().unwrap().parse::<usize>().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            if is_wanted(&serde_json::from_slice(&body).unwrap()) {
                return;
            }
        }
    }

    fn diagnostics(&mut self, version: usize) {
        let uri = self.uri.to_string();
        self.wait(|message| message["params"]["version"] == version && message["params"]["uri"] == uri);
    }

    fn keystroke(&mut self, number: usize, Letter(line, column, letter): Letter) -> f64 {
        let (version, letter) = (number + 2, letter.repeat(number % 2));
        let at = |column| json!({ "line": line, "character": column });
        let change = json!({ "range": { "start": at(column), "end": at(column + 1 - letter.len()) }, "text": letter });
        let params = json!({ "textDocument": { "uri": self.uri, "version": version }, "contentChanges": [change] });
        let typed = Instant::now();
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        self.diagnostics(version);
        since(typed)
    }

    /// Keystrokes with a pause after each, once the rest of the workspace has been indexed in the background.
    fn typing(&mut self, letter: Letter) -> Vec<f64> {
        sleep(Duration::from_secs(2));
        (0..TIMED).map(|number| (self.keystroke(number, letter), sleep(PAUSE)).0).collect()
    }

    /// Replaces the text, and waits for its hints. Returns the time, and whether one of them tells of a replacement.
    fn hints(&mut self, version: usize, text: &str) -> (f64, bool) {
        let params =
            json!({ "textDocument": { "uri": self.uri, "version": version }, "contentChanges": [{ "text": text }] });
        let (typed, replaces) = (Instant::now(), Cell::new(false));
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        let params = json!({ "textDocument": { "uri": self.uri }, "range": all_of(text) });
        self.send(json!({ "id": version, "method": "textDocument/inlayHint", "params": params }));
        self.wait(|message| {
            replaces.set(message["result"].to_string().contains("replaces terraform_data.probe"));
            message["id"] == version && message.get("method").is_none()
        });
        (since(typed), replaces.get())
    }

    /// Asks for the edit that renames the resource on a line, and does not apply it.
    fn rename(&mut self, line: usize) -> f64 {
        let (id, position) = (line + 1, json!({ "line": line, "character": 0 }));
        let params = json!({ "textDocument": { "uri": self.uri }, "position": position, "newName": "measured" });
        let asked = Instant::now();
        self.send(json!({ "id": id, "method": "textDocument/rename", "params": params }));
        self.wait(|message| {
            let is_answer = message["id"] == id && message.get("method").is_none();
            assert!(!is_answer || message["result"].is_object(), "the rename gave no edit: {message}");
            is_answer
        });
        since(asked)
    }

    fn peak_megabytes(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kibibytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
        Some(kibibytes * 1024.0 / 1e6)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

pub fn measure(root: &Path, file: &Path) -> Figures {
    let text = PROBE.to_owned() + &std::fs::read_to_string(file).unwrap();
    let start = || (Instant::now(), Server::open(root, file, &text));
    let first = median((0..crate::RUNS).map(|_| start()).map(|(started, _server)| since(started)).collect());
    let (_, mut server) = start();
    let latencies = server.typing(IN_KEY);
    let early = server.peak_megabytes();
    for number in TIMED..EDITS {
        server.keystroke(number, IN_KEY);
    }
    let peak_megabytes = early.zip(server.peak_megabytes());
    let resources = text.lines().enumerate().filter(|(_, line)| line.starts_with("resource \"")).skip(1);
    let renames: Vec<_> = resources.take(crate::RUNS).map(|(line, _)| server.rename(line)).collect();
    let rename = (!renames.is_empty()).then(|| median(renames));
    Figures { first, median: median(latencies.clone()), p99: percentile(latencies, 99), rename, peak_megabytes }
}

/// The median of a keystroke, and the peak memory once the edit has been compared with git.
pub fn in_short(root: &Path, file: &Path) -> (f64, Option<f64>) {
    let text = PROBE.to_owned() + &std::fs::read_to_string(file).unwrap();
    let mut server = Server::open(root, file, &text);
    let keystroke = median(server.typing(IN_KEY));
    server.hints(TIMED + 2, &text);
    (keystroke, server.peak_megabytes())
}

/// The median of a keystroke in the name of a block.
pub fn in_name(root: &Path, file: &Path) -> f64 {
    let text = PROBE.to_owned() + &std::fs::read_to_string(file).unwrap();
    median(Server::open(root, file, &text).typing(IN_NAME))
}

/// The median time from an edit of a committed text to the hint that tells what it replaces.
pub fn until_hint(root: &Path, file: &Path, [committed, edited]: [&str; 2]) -> f64 {
    let mut server = Server::open(root, file, committed);
    let edit = |run: usize| {
        let ((_, before), (time, after)) = (server.hints(2 * run + 2, committed), server.hints(2 * run + 3, edited));
        assert!(after && !before, "the hint does not follow the edit");
        time
    };
    median((0..crate::RUNS).map(edit).collect())
}

fn all_of(text: &str) -> Value {
    json!({ "start": { "line": 0, "character": 0 }, "end": { "line": text.lines().count(), "character": 0 } })
}

/// What the server takes to open `main.tf` and to give the code actions of all of it.
pub fn select_all(root: &Path) -> Cost {
    let (file, started) = (root.join("main.tf"), Instant::now());
    let text = std::fs::read_to_string(&file).unwrap();
    let mut server = Server::open(root, &file, &text);
    let range = all_of(&text);
    let params = json!({ "textDocument": { "uri": server.uri }, "range": range, "context": { "diagnostics": [] } });
    server.send(json!({ "id": 1, "method": "textDocument/codeAction", "params": params }));
    server.wait(|message| message["id"] == 1 && message.get("method").is_none());
    Cost { milliseconds: since(started), megabytes: server.peak_megabytes().unwrap_or(f64::NAN) }
}
