//! A long, seeded and careless editing session must end with what a cold `check` reports.
//!
//! `LIFECYCLE_LS_STEPS` sets its length and `LIFECYCLE_LS_SEED` its seed.

use std::collections::BTreeSet;
use std::{env, fs};

use fastrand::Rng;
use serde_json::{Value, json};

use super::editor::{Editor, offset, position};
use super::{CALLER, FLAGGED_IMAGE, IMAGE, MISSPELT, ROLE, WEB};
use crate::sandbox::Sandbox;

const STEPS_BETWEEN_COMPARISONS: u64 = 500;
const FILES: &[&str] = &[
    "live/main.tf",
    "live/image.tf",
    "live/override.tf",
    "live/extra.tofu",
    "test/main.tf",
    "modules/role/main.tf",
    "modules/role/more.tf",
];
const TRIGGERED: &str = r#"resource "local_file" "note" {
  filename = "é😀.txt"
  content  = terraform_data.image.id

  lifecycle {
    ignore_changes       = [content]
    replace_triggered_by = [terraform_data.image, local_file.note]
  }
}
"#;
const BLOCKS: &[&str] = &[CALLER, FLAGGED_IMAGE, IMAGE, MISSPELT, ROLE, TRIGGERED, WEB];
const KEYSTROKES: &[&str] = &[
    "",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "${",
    "<<E\n",
    "/*",
    "#",
    "\n",
    "\r\n",
    " ",
    ".",
    ",",
    "=",
    "x",
    "é",
    "😀",
    "lifecycle {\n",
];
const QUESTIONS: &[&str] = &[
    "textDocument/codeAction",
    "textDocument/codeLens",
    "textDocument/completion",
    "textDocument/definition",
    "textDocument/hover",
    "textDocument/inlayHint",
    "textDocument/prepareCallHierarchy",
    "textDocument/references",
    "lifecycle-ls/graph",
];

#[test]
fn random_editing_ends_where_a_cold_check_does() {
    let number = |name, default| env::var(name).map_or(default, |value| value.parse().unwrap());
    let (steps, seed) = (number("LIFECYCLE_LS_STEPS", 1000), number("LIFECYCLE_LS_SEED", 1));
    let editor = Editor::start(&[("live/main.tf", CALLER), ("modules/role/main.tf", ROLE)]);
    let mut session = Session { editor, rng: Rng::with_seed(seed), asked: Vec::new() };
    let mut compared = 0;
    for step in 1..=steps {
        session.step();
        if step % STEPS_BETWEEN_COMPARISONS == 0 || step == steps {
            session.collect_replies();
            compared += session.compare(&format!("seed {seed}, step {step}"));
        }
    }
    assert!(compared > 0, "no finding was compared");
}

struct Session {
    editor: Editor,
    rng: Rng,
    asked: Vec<i64>,
}

impl Session {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        self.rng.choice(options).unwrap()
    }

    fn step(&mut self) {
        let name = self.pick(FILES);
        let open = self.editor.buffers.contains_key(name);
        match self.rng.u8(..20) {
            0..=2 => self.touch_disk(name),
            3 => self.send_rubbish(name),
            4..=9 => self.question(name),
            10 if open => self.editor.close(name),
            11 if open => self.editor.disk.write(name, self.editor.text(name)),
            _ if open => self.edit(name),
            _ if self.editor.disk.path(name).exists() => self.editor.open(name),
            _ => self.editor.open_with(name, ""),
        }
    }

    fn fresh_text(&mut self) -> String {
        let text = (0..self.rng.usize(1..4)).map(|_| self.pick(BLOCKS)).collect::<Vec<_>>().join("\n");
        if self.rng.u8(..4) == 0 { text.replace('\n', "\r\n") } else { text }
    }

    fn touch_disk(&mut self, name: &str) {
        let (path, other) = (self.editor.disk.path(name), self.pick(FILES));
        match self.rng.u8(..4) {
            0 if path.exists() => fs::remove_file(path).unwrap(),
            1 if path.exists() => {
                self.editor.disk.write(other, fs::read_to_string(&path).unwrap());
                fs::rename(path, self.editor.disk.path(other)).unwrap();
            }
            _ => {
                let text = self.pick(&["", "", "\u{feff}"]).to_owned() + &self.fresh_text();
                self.editor.disk.write(name, &text);
            }
        }
    }

    /// A short range, now and then with an end that is past its line or past the file.
    fn range(&mut self, name: &str) -> Value {
        let text = self.editor.buffers.get(name).map_or(WEB, |buffer| &buffer.text);
        let start = text.floor_char_boundary(self.rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + self.rng.usize(..3) * self.rng.usize(..8));
        let mut range = json!({ "start": position(text, start), "end": position(text, end) });
        match self.rng.u8(..20) {
            0 => range["end"]["line"] = u32::MAX.into(),
            1 => range["end"]["character"] = u32::MAX.into(),
            _ => {}
        }
        range
    }

    fn edit(&mut self, name: &str) {
        let (range, text) = match self.rng.u8(..4) {
            0 => (json!({ "start": position("", 0), "end": { "line": 9999, "character": 0 } }), self.fresh_text()),
            _ => (self.range(name), self.pick(KEYSTROKES).to_owned()),
        };
        self.editor.change(name, &range, &text);
    }

    fn question(&mut self, name: &str) {
        let (method, range) = (self.pick(QUESTIONS), self.range(name));
        let context = json!({ "diagnostics": [], "includeDeclaration": true, "triggerKind": 1 });
        let document = json!({ "uri": self.editor.uri(name) });
        let params = json!({ "textDocument": document, "position": range["end"], "range": range, "context": context });
        let id = self.editor.ask(method, params);
        self.asked.push(id);
        if self.rng.u8(..3) == 0 {
            self.editor.notify("$/cancelRequest", json!({ "id": id }));
        }
    }

    fn send_rubbish(&mut self, name: &str) {
        let stale = json!({ "uri": self.editor.uri(name), "version": 0 });
        match self.rng.u8(..4) {
            0 => self.editor.connection.write_frame(br#"{"jsonrpc":"2.0","method":"textDocument/didCh"#),
            1 => self.editor.connection.write(b"junk\r\n\r\n"),
            2 => self.editor.notify("textDocument/didChange", json!({ "textDocument": stale, "contentChanges": 1 })),
            _ => {
                let params = json!({ "textDocument": stale, "contentChanges": [{ "text": MISSPELT }] });
                self.editor.notify("textDocument/didChange", params);
            }
        }
    }

    fn collect_replies(&mut self) {
        const CANCELLED: i32 = -32800;
        for id in self.asked.drain(..) {
            let reply = self.editor.reply(id);
            assert!(reply.get("result").is_some() || reply["error"]["code"] == CANCELLED, "{reply}");
        }
        self.editor.received.clear();
    }

    /// Gives the number of findings that agreed.
    fn compare(&mut self, moment: &str) -> usize {
        let exists = |name: &&str| self.editor.buffers.contains_key(*name) || self.editor.disk.path(name).exists();
        let folder = |name: &str| name.rsplit_once('/').unwrap().0.to_owned();
        let watched: BTreeSet<_> = self.editor.buffers.keys().map(|name| folder(name)).collect();
        let existing: Vec<_> =
            FILES.iter().copied().filter(exists).map(|name| (name, self.editor.text(name))).collect();
        let expected: BTreeSet<_> = cold_check(&existing).filter(|(name, _)| watched.contains(&folder(name))).collect();
        let shown = |editor: &Editor| -> BTreeSet<_> {
            let names = FILES.iter().filter(|name| watched.contains(&folder(name)));
            let text = |name| existing.iter().find(|(file, _)| file == name).map_or("", |(_, text)| text);
            names
                .flat_map(|name| editor.shown(name).into_iter().map(move |found| (name, found)))
                .map(|(name, found)| (name.to_string(), describe_diagnostic(text(name), &found)))
                .collect()
        };
        let settled =
            self.editor.pump(|editor| FILES.iter().all(|name| editor.is_current(name)) && shown(editor) == expected);
        let actual = shown(&self.editor);
        let differences: Vec<_> =
            expected.symmetric_difference(&actual).map(|found| (actual.contains(found), found)).collect();
        assert!(settled, "{moment}: (shown, finding) {differences:#?}\n{existing:#?}");
        expected.len()
    }
}

/// Each finding's file and description, from a copy of the files.
fn cold_check(files: &[(&str, String)]) -> impl Iterator<Item = (String, String)> + use<> {
    let copy = Sandbox::new(&[("main.tf", "")]);
    files.iter().for_each(|(name, text)| copy.write(name, text));
    let report = copy.run("check --format json").json();
    report["diagnostics"].as_array().unwrap().clone().into_iter().map(|found| {
        let description = format!("{}:{} {} {}", found["line"], found["column"], found["rule"], found["message"]);
        (found["file"].as_str().unwrap().to_owned(), description)
    })
}

fn describe_diagnostic(text: &str, found: &Value) -> String {
    let start = &found["range"]["start"];
    let column = text[..offset(text, start)].rsplit('\n').next().unwrap().chars().count() + 1;
    let headline = found["message"].as_str().unwrap().lines().next();
    format!("{}:{column} {} {}", start["line"].as_u64().unwrap() + 1, found["code"], json!(headline))
}
