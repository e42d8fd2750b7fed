//! What is shown where, as files are opened, edited and closed.

use serde_json::json;

use super::editor::Editor;
use super::{CLEAN, FLAGGED_IMAGE, IMAGE, MISSPELT, WEB};

#[test]
fn typing_a_fault_shows_it_and_undoing_clears_it() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    editor.expect("main.tf", &[]);
    editor.replace("main.tf", "destroy", "destory");
    let shown = editor.expect("main.tf", &["unsupported-argument"]);
    assert_eq!((&shown[0]["severity"], &shown[0]["source"]), (&json!(1), &json!("lifecycle-ls")));
    assert_eq!(editor.excerpt("main.tf", &shown[0]["range"]), "prevent_destory");
    editor.replace("main.tf", "destory", "destroy");
    editor.expect("main.tf", &[]);
}

#[test]
fn every_version_is_answered_though_nothing_changes() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    for _ in 0..3 {
        editor.replace("main.tf", "true", "true");
        editor.expect("main.tf", &[]);
    }
}

#[test]
fn an_edit_updates_and_clears_the_other_files_of_the_module() {
    let mut editor = Editor::start(&[("image.tf", IMAGE), ("web.tf", WEB)]);
    let shown = editor.expect("web.tf", &["cbd-inherited"]);
    assert_eq!(shown[0]["relatedInformation"][0]["location"]["uri"], editor.uri("image.tf"));
    editor.replace("image.tf", IMAGE, FLAGGED_IMAGE);
    editor.expect("web.tf", &[]);
}

#[test]
fn the_local_modules_that_it_calls_are_checked_too() {
    let call = "module \"app\" {\n  source = \"./app\"\n}\n";
    let mut editor = Editor::start(&[("main.tf", call), ("app/main.tf", MISSPELT)]);
    editor.expect("app/main.tf", &["unsupported-argument"]);
    editor.replace("main.tf", call, "");
    editor.disk.write("main.tf", "");
    editor.expect("app/main.tf", &[]);
}

#[test]
fn unsaved_text_wins_until_the_file_is_closed() {
    let mut editor = Editor::start(&[("image.tf", IMAGE), ("main.tf", MISSPELT)]);
    editor.expect("main.tf", &["unsupported-argument"]);
    editor.open_with("main.tf", CLEAN);
    editor.expect("main.tf", &[]);
    editor.close("main.tf");
    editor.expect("main.tf", &["unsupported-argument"]);
    editor.close("image.tf");
    editor.expect("main.tf", &[]);
}

#[test]
fn a_lone_file_needs_no_workspace_and_need_not_be_saved() {
    let mut editor = Editor::launch(&[("image.tf", IMAGE)]);
    editor.initialize(json!({ "capabilities": {}, "rootUri": null, "workspaceFolders": null }));
    editor.open_with("web.tf", WEB);
    editor.expect("web.tf", &["cbd-inherited"]);
    editor.open_with("not/on/disk/main.tofu", MISSPELT);
    editor.expect("not/on/disk/main.tofu", &["unsupported-argument"]);
}

#[test]
fn a_byte_order_mark_on_disk_shifts_nothing() {
    let marked = "\u{feff}resource \"terraform_data\" \"app\" { prevent_destroy = true }\n";
    let mut editor = Editor::start(&[("image.tf", IMAGE), ("main.tf", marked)]);
    let unopened = editor.expect("main.tf", &["unsupported-argument"]);
    assert_eq!(editor.excerpt("main.tf", &unopened[0]["range"]), "prevent_destroy");
    editor.open("main.tf");
    assert_eq!(editor.expect("main.tf", &["unsupported-argument"]), unopened);
}

#[test]
fn other_schemes_and_other_files_are_left_alone() {
    let mut editor = Editor::start(&[("main.tf", MISSPELT)]);
    for uri in [editor.uri("main.tf").replace("file:", "git:") + "?HEAD", editor.uri("job.hcl")] {
        let document = json!({ "uri": uri, "languageId": "terraform", "version": 7, "text": "{" });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }
    editor.replace("main.tf", "true", "false");
    editor.expect("main.tf", &["unsupported-argument"]);
    assert_eq!(editor.published.len(), 1);
}

#[test]
fn a_file_is_answered_under_the_uri_it_was_opened_with() {
    let mut editor = Editor::launch(&[("é [1]/main.tf", CLEAN)]);
    editor.initialize(json!({ "capabilities": {}, "rootUri": editor.uri("") }));
    let uri = editor.uri("é [1]/main.tf").replace("%C3%A9", "%c3%a9");
    let document = json!({ "uri": uri, "languageId": "terraform", "version": 1, "text": MISSPELT });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    editor.wait("diagnostics", |editor| editor.published.contains_key(&uri));
    assert_eq!(editor.published[&uri]["diagnostics"].as_array().unwrap().len(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_in_a_linked_folder_is_answered_under_the_link() {
    let mut editor = Editor::launch(&[("real/main.tf", CLEAN)]);
    editor.disk.symlink("link", "real");
    editor.initialize(json!({ "capabilities": {}, "rootUri": editor.uri("") }));
    editor.open("link/main.tf");
    editor.replace("link/main.tf", "destroy", "destory");
    editor.expect("link/main.tf", &["unsupported-argument"]);
}
