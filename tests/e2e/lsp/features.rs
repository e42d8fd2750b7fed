//! Each question once over the wire. The engine's own tests have the cases.

use serde_json::{Value, json};

use super::editor::{Editor, strings};
use super::{CLEAN, FLAGGED_IMAGE, IMAGE, WEB};

const TRIGGERED: &str = r#"resource "terraform_data" "app" {
  triggers_replace = "😀"

  lifecycle {
    replace_triggered_by = [/* 😀 */ terraform_data.image]
  }
}
"#;

#[test]
fn hover_shows_where_the_flag_comes_from() {
    let mut editor = Editor::start(&[("image.tf", IMAGE), ("web.tf", WEB)]);
    let hover = editor.request_at("textDocument/hover", "image.tf", "\"ima|ge");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("`terraform_data.web`, which writes it"), "{hover}");
    assert_eq!(editor.excerpt("image.tf", &hover["range"]), r#"resource "terraform_data" "image""#);
}

#[test]
fn each_kind_of_hint_has_its_switch() {
    let mut editor = Editor::start(&[("image.tf", &IMAGE.replace("input", "triggers_replace")), ("web.tf", WEB)]);
    let (inherited, forcing) = ("create_before_destroy, from terraform_data.web", "forces replacement");
    let hints = editor.hints("image.tf");
    assert_eq!(strings(&hints, "label"), [inherited, forcing]);
    assert_eq!(hints[1]["position"], editor.position("image.tf", "\"v1\"|"));
    editor.configure(json!({ "inlayHints": { "inherited": false } }));
    assert_eq!(strings(&editor.hints("image.tf"), "label"), [forcing]);
    editor.configure(json!({ "inlayHints": { "forcesReplacement": false } }));
    assert_eq!(strings(&editor.hints("image.tf"), "label"), [inherited]);
    editor.take_call("workspace/inlayHint/refresh");
}

#[test]
fn a_lens_leads_to_the_heirs() {
    let mut editor = Editor::start(&[("web.tf", WEB), ("image.tf", IMAGE)]);
    let command = editor.request_for("textDocument/codeLens", "web.tf")[0]["command"].clone();
    assert_eq!(command["title"], "1 resource inherits create_before_destroy");
    assert_eq!(command["command"], "lifecycle-ls.showLocations");
    assert_eq!(command["arguments"][2][0]["uri"], editor.uri("image.tf"));
    editor.configure(json!({ "codeLens": false }));
    assert_eq!(editor.request_for("textDocument/codeLens", "web.tf"), json!([]));
}

#[test]
fn completion_gives_snippets_only_to_editors_that_take_them() {
    let half_typed = "resource \"terraform_data\" \"app\" {\n  lifecycle {\n    prec";
    let condition = |editor: &mut Editor| {
        let items = editor.request_at("textDocument/completion", "main.tf", "prec|");
        let item = items.as_array().unwrap().iter().find(|item| item["label"] == "precondition").unwrap();
        assert_eq!(editor.excerpt("main.tf", &item["textEdit"]["range"]), "prec");
        item["textEdit"]["newText"].as_str().unwrap().to_owned()
    };
    assert!(condition(&mut Editor::start(&[("main.tf", half_typed)])).contains("error_message = \"$2\""));
    assert_eq!(condition(&mut Editor::start_with(&[("main.tf", half_typed)], json!({}))), "precondition");
}

#[test]
fn definition_and_references_cross_files() {
    let mut editor = Editor::start(&[("app.tf", TRIGGERED), ("image.tf", IMAGE)]);
    let definitions = editor.request_at("textDocument/definition", "app.tf", "data.ima|ge");
    assert_eq!(definitions[0]["uri"], editor.uri("image.tf"));
    let references = editor.request_at("textDocument/references", "image.tf", "\"ima|ge");
    assert_eq!(editor.excerpt("app.tf", &references[0]["range"]), "terraform_data.image");
}

#[test]
fn call_hierarchy_walks_both_ways_through_unopened_files() {
    let mut editor = Editor::start(&[("app.tf", TRIGGERED), ("image.tf", IMAGE), ("web.tf", WEB)]);
    let app = editor.request_at("textDocument/prepareCallHierarchy", "app.tf", "|resource")[0].clone();
    let outgoing = editor.request("callHierarchy/outgoingCalls", json!({ "item": app }));
    assert_eq!(outgoing[0]["to"]["detail"], "inherits create_before_destroy");
    let incoming = editor.request("callHierarchy/incomingCalls", json!({ "item": outgoing[0]["to"] }));
    let callers: Vec<Value> = incoming.as_array().unwrap().iter().map(|call| call["from"].clone()).collect();
    assert_eq!(strings(&callers, "name"), ["terraform_data.app", "terraform_data.web"]);
    assert_eq!(editor.excerpt("web.tf", &incoming[1]["fromRanges"][0]), "terraform_data.image.id");
}

#[test]
fn an_heir_offers_the_propagation_too() {
    let mut editor = Editor::start(&[("image.tf", IMAGE), ("web.tf", WEB)]);
    let action = editor.action("image.tf", "|resource", "Propagate create_before_destroy to 1 dependency");
    editor.apply(action);
    assert_eq!(editor.text("image.tf"), FLAGGED_IMAGE);
}

#[test]
fn the_argument_on_the_line_can_be_ignored() {
    let mut editor = Editor::start(&[("main.tf", &CLEAN.replace("  lifecycle", "  input = 1\n  lifecycle"))]);
    let action = editor.action("main.tf", "|  input", "Ignore changes to input");
    assert_eq!(action["kind"], "refactor.rewrite");
    editor.apply(action);
    assert!(editor.text("main.tf").contains("    prevent_destroy = true\n    ignore_changes  = [input]\n"));
}

#[test]
fn an_editor_that_cannot_render_markdown_gets_none() {
    let capabilities = json!({ "textDocument": { "hover": { "contentFormat": ["plaintext"] } } });
    let mut editor = Editor::start_with(&[("image.tf", IMAGE)], capabilities);
    let value = "`terraform_data.image`\n\nReplacement order: destroy, then create.";
    let hover = editor.request_at("textDocument/hover", "image.tf", "\"ima|ge");
    assert_eq!(hover["contents"], json!({ "kind": "plaintext", "value": value }));
}

#[test]
fn completion_adds_the_comma_that_the_entry_before_lacks() {
    let mut editor =
        Editor::start(&[("main.tf", &CLEAN.replace("prevent_destroy = true", "ignore_changes = [input t]"))]);
    let item = editor.request_at("textDocument/completion", "main.tf", "input t|")[0].clone();
    for edit in [&item["textEdit"], &item["additionalTextEdits"][0]] {
        editor.change("main.tf", &edit["range"], edit["newText"].as_str().unwrap());
    }
    assert!(editor.text("main.tf").contains("[input, triggers_replace]"));
}
