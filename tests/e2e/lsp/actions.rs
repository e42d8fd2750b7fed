//! Fixes, as code actions.

use serde_json::json;

use super::editor::{Editor, full_capabilities, literal_actions, strings};
use super::{CLEAN, FLAGGED_IMAGE, IMAGE, MISSPELT, WEB};

const PROPAGATE: &str = "Propagate create_before_destroy to 1 dependenc";

#[test]
fn a_fix_is_found_from_anywhere_on_its_line() {
    let mut editor = Editor::start(&[("main.tf", MISSPELT)]);
    let is_fix = |action: &serde_json::Value| action["kind"] == "quickfix";
    assert!(!editor.actions("main.tf", "|resource").iter().any(is_fix));
    assert!(editor.actions("main.tf", "= true|").iter().any(is_fix));
    let fix = editor.actions("main.tf", "|    prevent").remove(0);
    assert_eq!(fix["diagnostics"][0]["code"], "unsupported-argument");
    editor.apply(fix);
    assert_eq!(editor.text("main.tf"), CLEAN);
    editor.expect("main.tf", &[]);
}

#[test]
fn propagation_reaches_an_unopened_file_as_it_is_on_disk_now() {
    for capabilities in [full_capabilities(), literal_actions(), json!({})] {
        let mut editor = Editor::start_with(&[("web.tf", WEB), ("image.tf", IMAGE)], capabilities);
        editor.expect("web.tf", &["cbd-inherited"]);
        let saved = |text: &str| format!("# é😀\n\n{text}").replace('\n', "\r\n");
        editor.disk.write("image.tf", format!("\u{feff}{}", saved(IMAGE)));
        let action = editor.action("web.tf", "create_before_destroy", PROPAGATE);
        editor.apply(action);
        assert_eq!(editor.text("image.tf"), saved(FLAGGED_IMAGE));
        editor.expect("web.tf", &[]);
    }
}

#[test]
fn a_file_that_changes_while_the_menu_is_open_is_read_again() {
    let mut editor = Editor::start(&[("web.tf", WEB), ("image.tf", IMAGE)]);
    let action = editor.action("web.tf", "create_before_destroy", PROPAGATE);
    editor.disk.write("image.tf", format!("# moved down\n{IMAGE}"));
    editor.apply(action);
    assert_eq!(editor.text("image.tf"), format!("# moved down\n{FLAGGED_IMAGE}"));
}

#[test]
fn an_action_that_no_longer_applies_is_refused() {
    let mut editor = Editor::start(&[("web.tf", WEB), ("image.tf", IMAGE)]);
    let action = editor.action("web.tf", "create_before_destroy", PROPAGATE);
    editor.disk.write("image.tf", FLAGGED_IMAGE);
    let id = editor.ask("codeAction/resolve", action);
    assert_eq!(editor.reply(id)["error"]["code"], -32801);
}

#[test]
fn open_files_come_first_in_an_edit_and_carry_their_version() {
    let web = WEB.replace("terraform_data.image.id", "[terraform_data.image.id, terraform_data.key.id]");
    let key = IMAGE.replace("image", "key");
    let mut editor = Editor::start(&[("web.tf", &web), ("image.tf", IMAGE), ("key.tf", &key)]);
    editor.open("key.tf");
    let action = editor.action("web.tf", "create_before_destroy", "Propagate create_before_destroy to 2 dependencies");
    let changes = editor.request("codeAction/resolve", action)["edit"]["documentChanges"].clone();
    assert_eq!(changes[0]["textDocument"], json!({ "uri": editor.uri("key.tf"), "version": 1 }));
    assert_eq!(changes[1]["textDocument"], json!({ "uri": editor.uri("image.tf"), "version": null }));
}

#[test]
fn fix_all_applies_the_safe_fixes_of_this_file() {
    let refusing = FLAGGED_IMAGE.replace("true", "false").replace("image", "key");
    let other = format!("{}\n{refusing}", WEB.replace("web", "api").replace("image", "key"));
    let elsewhere = WEB.replace("web", "job").replace("image", "disk") + &IMAGE.replace("image", "disk");
    for capabilities in [full_capabilities(), literal_actions()] {
        let text = format!("{WEB}\n{IMAGE}\n{other}");
        let mut editor = Editor::start_with(&[("main.tf", &text), ("job.tf", &elsewhere)], capabilities);
        let start = json!({ "line": 0, "character": 0 });
        let params = json!({
            "textDocument": { "uri": editor.uri("main.tf") },
            "range": { "start": start, "end": start },
            "context": { "diagnostics": [], "only": ["source.fixAll"] },
        });
        let actions = editor.request("textDocument/codeAction", params);
        assert_eq!(strings(actions.as_array().unwrap(), "kind"), ["source.fixAll.lifecycle-ls"]);
        editor.apply(actions[0].clone());
        assert_eq!(editor.text("main.tf"), format!("{WEB}\n{FLAGGED_IMAGE}\n{other}"));
        assert_eq!(editor.text("job.tf"), elsewhere);
    }
}

#[test]
fn each_suppression_is_offered_after_the_fixes_and_silences_the_finding() {
    let places = [("here", 4), ("in this block", 0), ("in this file", 0)];
    for (scope, line) in places {
        let mut editor = Editor::start(&[("web.tf", &WEB.replace('\n', "\r\n")), ("image.tf", IMAGE)]);
        assert!(strings(&editor.actions("web.tf", "create_before_destroy"), "title")[0].starts_with(PROPAGATE));
        let action = editor.action("web.tf", "create_before_destroy", &format!("Suppress cbd-inherited {scope}"));
        editor.apply(action);
        editor.expect("web.tf", &[]);
        let text = editor.text("web.tf");
        assert!(text.split("\r\n").nth(line).unwrap().trim_start().starts_with("# lifecycle-ls: ignore"), "{text}");
    }
}

#[test]
fn an_editor_without_literals_gets_only_commands() {
    let mut editor = Editor::start_with(&[("main.tf", MISSPELT)], json!({}));
    let commands = strings(&editor.actions("main.tf", "prevent"), "command");
    assert!(commands.len() > 1 && commands.iter().all(|command| command == "lifecycle-ls.applyAction"));
}

#[test]
fn a_long_selection_gets_the_actions_of_its_first_findings() {
    let text: String = (0..100).map(|number| MISSPELT.replace("app", &format!("app{number}"))).collect();
    let mut editor = Editor::start(&[("main.tf", &text)]);
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } });
    let document = json!({ "uri": editor.uri("main.tf") });
    let params = json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } });
    let titles = strings(editor.request("textDocument/codeAction", params).as_array().unwrap(), "title");
    assert_eq!(titles.iter().filter(|title| title.starts_with("Change to")).count(), 32);
}
