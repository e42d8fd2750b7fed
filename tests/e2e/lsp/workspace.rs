//! Changes outside the editor, callers, workspace folders and settings. No test here sends a watch event.

use std::fs;

use serde_json::json;

use super::editor::{Editor, full_capabilities, strings};
use super::{CALLER, CLEAN, FLAGGED_IMAGE, IMAGE, MISSPELT, ROLE, WEB};

const CONFIG: &str = "lifecycle-ls.toml";
const ENABLED: &str = "resource \"terraform_data\" \"app\" {\n  lifecycle {\n    enabled = true\n  }\n}\n";

#[test]
fn files_created_changed_and_deleted_on_disk_are_noticed() {
    let mut editor = Editor::start(&[("web.tf", WEB), ("image.tf", IMAGE)]);
    editor.expect("web.tf", &["cbd-inherited"]);
    editor.disk.write("image.tf", FLAGGED_IMAGE);
    editor.disk.write("new.tf", MISSPELT);
    editor.expect("web.tf", &[]);
    editor.expect("new.tf", &["unsupported-argument"]);
    fs::remove_file(editor.disk.path("new.tf")).unwrap();
    editor.expect("new.tf", &[]);
}

const INHERITED: &str = "create_before_destroy, from terraform_data.web";

#[test]
fn a_caller_is_noticed_when_it_appears_and_when_it_goes() {
    let mut editor = Editor::start(&[("modules/role/main.tf", ROLE)]);
    editor.take_call("workspace/inlayHint/refresh");
    editor.disk.write("live/main.tf", CALLER);
    editor.expect_hints("modules/role/main.tf", &[INHERITED]);
    fs::remove_dir_all(editor.disk.path("live")).unwrap();
    editor.expect_hints("modules/role/main.tf", &[]);
}

#[test]
fn callers_are_sought_in_a_workspace_folder_that_is_added_later() {
    let mut editor = Editor::launch(&[("modules/role/main.tf", ROLE), ("live/main.tf", CALLER)]);
    editor.initialize(json!({ "capabilities": full_capabilities() }));
    editor.open("modules/role/main.tf");
    editor.expect_hints("modules/role/main.tf", &[]);
    let event = json!({ "added": [{ "uri": editor.uri(""), "name": "all" }], "removed": [] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    editor.expect_hints("modules/role/main.tf", &[INHERITED]);
}

#[test]
fn a_module_that_init_downloads_is_read() {
    let call = "module \"web\" {\n  source = \"acme/web/aws\"\n  image  = terraform_data.image.id\n}\n";
    let mut editor = Editor::start(&[("main.tf", &format!("{IMAGE}{call}"))]);
    editor.expect_hints("main.tf", &[]);
    let web = WEB.replace("terraform_data.image.id", "var.image") + "variable \"image\" {}\n";
    editor.disk.write(".terraform/modules/web/main.tf", web);
    let manifest = json!({ "Modules": [{ "Key": "web", "Source": "acme/web/aws", "Dir": ".terraform/modules/web" }] });
    editor.disk.write(".terraform/modules/modules.json", manifest.to_string());
    editor.expect_hints("main.tf", &["create_before_destroy, from module.web.terraform_data.web"]);
}

#[test]
fn a_propagation_into_a_shared_module_is_never_called_safe() {
    let other = "module \"role\" {\n  source = \"../modules/role\"\n}\n";
    let mut editor =
        Editor::start(&[("live/main.tf", CALLER), ("modules/role/main.tf", ROLE), ("test/main.tf", other)]);
    let titles = strings(&editor.actions("live/main.tf", "create_before_destroy"), "title");
    assert!(titles[0].contains("unsafe") && !titles.iter().any(|title| title.starts_with("Apply all")), "{titles:?}");
}

#[test]
fn a_broken_configuration_is_marked_at_its_line_and_the_last_good_one_stays() {
    let mut editor = Editor::start(&[("main.tf", ENABLED), (CONFIG, "dialect = \"terraform\"\n")]);
    editor.wait("an error", |editor| editor.shown("main.tf").len() == 1);
    editor.disk.write(CONFIG, "\ndialect = 1\n");
    editor.wait("the fault", |editor| editor.shown(CONFIG).len() == 1);
    assert_eq!(editor.excerpt(CONFIG, &editor.shown(CONFIG)[0]["range"]), "dialect = 1");
    editor.replace("main.tf", "true", "false");
    editor.wait("the same error", |editor| editor.is_current("main.tf") && editor.shown("main.tf").len() == 1);
    editor.disk.write(CONFIG, "");
    editor.wait("the fault to go", |editor| editor.shown(CONFIG).is_empty());
    editor.expect("main.tf", &[]);
}

#[test]
fn a_configuration_that_is_broken_from_the_start_stops_nothing() {
    let mut editor = Editor::start(&[("main.tf", MISSPELT), (CONFIG, "[")]);
    editor.expect("main.tf", &["unsupported-argument"]);
    editor.wait("the fault", |editor| editor.shown(CONFIG).len() == 1);
}

#[test]
fn settings_apply_at_once() {
    let mut editor = Editor::start(&[("main.tf", ENABLED)]);
    editor.expect("main.tf", &[]);
    editor.configure(json!({ "dialect": "terraform", "toolVersion": "", "inlayHints": [] }));
    editor.wait("an error", |editor| editor.shown("main.tf").len() == 1);
    editor.settings = json!({ "dialect": "opentofu" });
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": null }));
    editor.expect("main.tf", &[]);
}

#[test]
fn a_bad_setting_is_named_and_spoils_no_other() {
    let mut editor = Editor::launch(&[("main.tf", ENABLED)]);
    let options = json!({ "lifecycle-ls": { "dialect": "terraform", "toolVersion": "new" } });
    editor.initialize(json!({ "capabilities": {}, "initializationOptions": options }));
    editor.open("main.tf");
    editor.wait("an error", |editor| editor.shown("main.tf").len() == 1);
    assert!(editor.take_call("window/showMessage")["message"].as_str().unwrap().contains("lifecycle-ls.toolVersion"));
}

#[test]
fn each_workspace_folder_has_its_own_configuration() {
    let strict = ("a/lifecycle-ls.toml", "dialect = \"terraform\"\n");
    let mut editor = Editor::launch(&[("a/main.tf", ENABLED), ("b/main.tf", ENABLED), strict]);
    let folders = ["a", "b"].map(|name| json!({ "uri": editor.uri(name), "name": name }));
    editor.initialize(json!({ "capabilities": {}, "workspaceFolders": folders }));
    editor.open("a/main.tf");
    editor.open("b/main.tf");
    editor.expect("b/main.tf", &[]);
    editor.wait("an error", |editor| editor.shown("a/main.tf").len() == 1);
}

#[test]
fn indexing_a_large_workspace_shows_progress() {
    let mut editor = Editor::launch(&[("main.tf", CLEAN)]);
    (0..200).for_each(|number| editor.disk.write(&format!("stack{number}/main.tf"), CLEAN));
    editor.initialize(json!({ "capabilities": full_capabilities(), "rootUri": editor.uri("") }));
    editor.open("main.tf");
    let token = editor.take_call("window/workDoneProgress/create")["token"].clone();
    assert!(editor.is_current("main.tf"), "the open file is answered first");
    assert_eq!(editor.take_call("$/progress")["value"]["kind"], "begin");
    let end = editor.take("the end", |message| message["params"]["value"]["kind"] == "end");
    assert_eq!(end["params"]["token"], token);
}

#[test]
fn the_baseline_hides_old_findings_and_not_new_ones() {
    let mut editor = Editor::start(&[("web.tf", WEB), ("image.tf", IMAGE)]);
    editor.expect("web.tf", &["cbd-inherited"]);
    editor.disk.run("check --write-baseline").exits(0);
    editor.expect("web.tf", &[]);
    editor.replace("web.tf", "resource", &format!("{MISSPELT}\nresource"));
    editor.expect("web.tf", &["unsupported-argument"]);
}

#[test]
fn an_excluded_folder_is_no_caller_even_while_it_is_open() {
    let files =
        [("live/main.tf", CALLER), ("modules/role/main.tf", ROLE), ("lifecycle-ls.toml", "exclude = [\"live\"]")];
    let mut editor = Editor::start_with(&files, json!({}));
    editor.open("modules/role/main.tf");
    assert_eq!(editor.hints("modules/role/main.tf"), [json!(null); 0]);
}
