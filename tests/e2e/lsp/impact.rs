//! What an edit replaces or destroys, compared with git.

use serde_json::{Value, json};

use super::editor::{Editor, full_capabilities, strings};
use crate::sandbox::Run;

const CHAIN: &str = r#"locals {
  release = "v1"
}

resource "terraform_data" "image" {
  triggers_replace = local.release
}

resource "terraform_data" "web" {
  triggers_replace = terraform_data.image.id
}
"#;
const DATABASE: &str = r#"resource "terraform_data" "db" {
  triggers_replace = "v1"

  lifecycle {
    prevent_destroy = true
  }
}
"#;
const FORCES: &str = "forces replacement";
const REPLACES: &str = "replaces terraform_data.image, and 1 more";

pub(super) fn commit(editor: &Editor) {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    for args in ["init -q", "add -A", "commit -qm Save"] {
        Run::of(editor.disk.command("git").args(identity).args(args.split(' '))).exits(0);
    }
}

fn save_and_commit(editor: &Editor, name: &str) {
    editor.disk.write(name, editor.text(name));
    commit(editor);
}

pub(super) fn in_repository(files: &[(&str, &str)], capabilities: Value) -> Editor {
    let mut editor = Editor::launch(files);
    commit(&editor);
    editor.initialize(json!({ "capabilities": capabilities, "rootUri": editor.uri("") }));
    editor.open(files[0].0);
    editor
}

#[test]
fn an_unsaved_edit_shows_what_it_replaces_until_it_is_committed() {
    let mut editor = in_repository(&[("main.tf", CHAIN)], full_capabilities());
    editor.replace("main.tf", "v1", "v2");
    editor.expect_hints("main.tf", &[REPLACES, FORCES, FORCES]);
    assert_eq!(editor.hints("main.tf")[0]["position"], editor.position("main.tf", "\"v2\"|"));
    let hover = editor.request_at("textDocument/hover", "main.tf", "v|2");
    insta::assert_snapshot!(hover["contents"]["value"].as_str().unwrap(), @"
    Compared with `HEAD`:

    - `terraform_data.image` **will be replaced**, destroying the old object first
      - because `triggers_replace` changed ← `local.release` changed
    - `terraform_data.web` **will be replaced**, destroying the old object first
      - because `triggers_replace` is known only after apply ← `terraform_data.image` is replaced ← `triggers_replace` changed ← `local.release` changed
    ");
    save_and_commit(&editor, "main.tf");
    editor.expect_hints("main.tf", &[FORCES, FORCES]);
}

#[test]
fn an_editor_without_refresh_is_answered_when_the_comparison_is_done() {
    let mut editor = in_repository(&[("main.tf", CHAIN)], json!({}));
    editor.replace("main.tf", "local.release", "1");
    assert_eq!(strings(&editor.hints("main.tf"), "label"), [REPLACES, FORCES]);
}

#[test]
fn a_finding_moves_with_its_text_and_goes_with_the_edit() {
    let mut editor = in_repository(&[("main.tf", DATABASE)], full_capabilities());
    editor.replace("main.tf", "v1", "v2");
    let range = editor.expect("main.tf", &["prevent-destroy-violated"])[0]["range"].clone();
    let marked = editor.excerpt("main.tf", &range);
    editor.replace("main.tf", "resource", "# é\nresource");
    editor.wait("the next version", |editor| editor.is_current("main.tf"));
    assert_eq!(editor.excerpt("main.tf", &editor.shown("main.tf")[0]["range"]), marked);
    editor.replace("main.tf", "v2", "v1");
    editor.expect("main.tf", &[]);
}

#[test]
fn a_rename_is_offered_its_moved_block() {
    let mut editor = in_repository(&[("main.tf", CHAIN)], full_capabilities());
    editor.replace("main.tf", "\"web\"", "\"app\"");
    editor.expect("main.tf", &["moved-missing"]);
    let actions = editor.actions("main.tf", "\"app\"");
    assert!(!strings(&actions, "kind").iter().any(|kind| kind.starts_with("source")), "{actions:#?}");
    editor.apply(actions[0].clone());
    assert!(editor.text("main.tf").contains("  from = terraform_data.web\n  to   = terraform_data.app\n"));
    editor.expect("main.tf", &[]);
}

#[test]
fn an_edit_in_a_module_is_followed_into_its_callers() {
    let output = "output \"release\" {\n  value = \"v1\"\n}\n";
    let call = "module \"release\" {\n  source = \"../release\"\n}\n";
    let caller = DATABASE.replace("\"v1\"", "module.release.release") + call;
    let mut editor = in_repository(&[("release/main.tf", output), ("live/main.tf", &caller)], full_capabilities());
    editor.replace("release/main.tf", "v1", "v2");
    editor.expect_hints("release/main.tf", &["replaces terraform_data.db in live"]);
    editor.expect("live/main.tf", &["prevent-destroy-violated"]);
    editor.replace("release/main.tf", "v2", "v1");
    editor.expect("live/main.tf", &[]);
}

#[test]
fn workspaces_that_are_typed_count_as_if_they_were_saved() {
    let values = "locals {\n  env      = terraform.workspace\n  releases = { dev = \"v1\", prod = \"v2\" }\n}\n";
    let files = [("main.tf", CHAIN), ("values.tf", values)];
    for value in ["lookup(local.releases, terraform.workspace)", "local.releases[local.env]"] {
        let mut typed = in_repository(&files, json!({}));
        typed.hints("main.tf");
        typed.replace("main.tf", "\"v1\"", value);
        let mut saved = Editor::launch(&files);
        commit(&saved);
        saved.disk.write("main.tf", typed.text("main.tf"));
        saved.initialize(json!({ "capabilities": {}, "rootUri": saved.uri("") }));
        saved.open("main.tf");
        let [typed, saved] = [typed, saved].map(|mut editor| strings(&editor.hints("main.tf"), "label"));
        assert!(typed == saved && !saved.is_empty(), "{value}: {typed:?} against {saved:?}");
    }
}

#[test]
fn the_revision_can_be_chosen_and_the_comparison_switched_off() {
    let mut editor = in_repository(&[("main.tf", CHAIN)], json!({}));
    editor.replace("main.tf", "v1", "v2");
    save_and_commit(&editor, "main.tf");
    let settings = [
        (json!({ "base": "HEAD~1" }), REPLACES),
        (json!({ "base": "HEAD~1", "enable": false }), FORCES),
        (json!({ "base": "no-such-branch" }), FORCES),
    ];
    for (impact, first) in settings {
        editor.configure(json!({ "impact": impact }));
        assert_eq!(editor.hints("main.tf")[0]["label"], first);
    }
    let message = editor.take_call("window/showMessage")["message"].to_string();
    assert!(message.contains("are not compared with no-such-branch"), "{message}");
}

#[test]
fn outside_a_repository_nothing_is_said() {
    let mut editor = Editor::start_with(&[("main.tf", DATABASE)], json!({}));
    editor.replace("main.tf", "v1", "v2");
    assert_eq!(strings(&editor.hints("main.tf"), "label"), [FORCES]);
    editor.expect("main.tf", &[]);
    assert!(editor.received.is_empty(), "{:?}", editor.received);
}
