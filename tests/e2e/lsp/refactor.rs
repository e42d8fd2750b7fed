//! Rename and the other refactorings that keep the state.

use serde_json::{Value, json};

use super::editor::{Editor, literal_actions};
use super::{IMAGE, WEB};

/// The whole reply.
fn rename(editor: &mut Editor, file: &str, cursor: &str, name: &str) -> Value {
    let (uri, position) = (editor.uri(file), editor.position(file, cursor));
    let id = editor
        .ask("textDocument/rename", json!({ "textDocument": { "uri": uri }, "position": position, "newName": name }));
    editor.reply(id)
}

#[test]
fn a_rename_is_one_edit_over_unsaved_and_unopened_text() {
    let image = format!("\u{feff}# é\n{IMAGE}").replace('\n', "\r\n");
    let mut editor = Editor::start(&[("web.tf", WEB), ("image.tf", &image)]);
    editor.replace("web.tf", "terraform_data.image.id", "[\"😀\", terraform_data.image.id]");
    assert_eq!(editor.request_at("textDocument/prepareRename", "web.tf", "lifec|ycle"), Value::Null);
    let prepared = editor.request_at("textDocument/prepareRename", "web.tf", "im|age");
    assert_eq!(editor.excerpt("web.tf", &prepared["range"]), "image");
    let edit = rename(&mut editor, "web.tf", "im|age", "ami")["result"].clone();
    editor.apply(json!({ "edit": edit }));
    assert!(editor.text("web.tf").contains("[\"😀\", terraform_data.ami.id]"));
    let moved = "\nmoved {\n  from = terraform_data.image\n  to   = terraform_data.ami\n}\n";
    assert_eq!(editor.text("image.tf"), format!("# é\n{}{moved}", IMAGE.replace("image", "ami")).replace('\n', "\r\n"));
}

#[test]
fn a_refusal_names_its_obstacle() {
    let mut editor = Editor::start(&[("web.tf", WEB), ("image.tf", IMAGE)]);
    let message = rename(&mut editor, "web.tf", "im|age", "web")["error"]["message"].to_string();
    assert!(message.contains("terraform_data.web") && message.contains("web.tf:1"), "{message}");
}

#[test]
fn an_extraction_creates_the_module_under_the_chosen_name() {
    let mut editor = Editor::start(&[("image.tf", IMAGE), ("web.tf", &WEB.replace("true", "false"))]);
    let mut action = editor.action("image.tf", "image", "Extract terraform_data.image");
    assert_eq!(action["kind"], "refactor.extract");
    action["data"]["module"] = json!({ "name": "images", "folder": "parts/images" });
    editor.apply(action);
    assert_eq!(editor.text("parts/images/main.tf"), IMAGE);
    assert!(editor.text("image.tf").contains("to   = module.images.terraform_data.image"));
    assert!(editor.text("web.tf").contains("input = module.images."));
}

#[test]
fn an_editor_that_resolves_nothing_refactors_by_a_command() {
    let mut editor = Editor::start_with(&[("image.tf", IMAGE)], literal_actions());
    let action = editor.action("image.tf", "image", "Stop managing");
    editor.apply(action["command"].clone());
    assert!(editor.text("image.tf").starts_with("removed {\n  from = terraform_data.image\n"));
}
