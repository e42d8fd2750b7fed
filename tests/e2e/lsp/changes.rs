//! Edits that reach deployments: their hints, and the list of pending changes.

use serde_json::{Value, json};

use super::editor::{Editor, full_capabilities, strings};
use super::impact::{commit, in_repository};

const APP: &str = r#"variable "zone" {}
variable "workers" {}

resource "terraform_data" "orders" {
  triggers_replace = [var.zone, "v1"]
}

resource "terraform_data" "worker" {
  count = var.workers
}
"#;
const UNIT: &str =
    "terraform {\n  source = \"../../stack\"\n}\n\ninputs = {\n  zone    = \"north\"\n  workers = 1\n}\n";
const PROD: &str = "app/envs/prod.tfvars";
const BUCKETS: &str = "resource \"aws_s3_bucket\" \"logs\" {}\n\nresource \"terraform_data\" \"kept\" {}\n";

/// Its answers wait for the comparison, since it cannot be told to ask again.
fn with_environments(open: &str) -> Editor {
    let mut files = [
        ("app/main.tf", APP),
        ("app/envs/dev.tfvars", "zone = \"east\"\nworkers = 1\n"),
        (PROD, "zone = \"west\"\r\nworkers = 3\r\n"),
        ("live/eu/terragrunt.hcl", UNIT),
        ("stack/main.tf", APP),
        ("store/buckets.tf", BUCKETS),
        ("store/main.tf", "locals {}\n"),
    ];
    files.sort_by_key(|(name, _)| *name != open);
    in_repository(&files, json!({}))
}

fn labels(editor: &mut Editor, name: &str) -> Vec<String> {
    editor.request("lifecycle-ls/changes", json!({}));
    strings(&editor.hints(name), "label")
}

fn hover(editor: &mut Editor, name: &str, cursor: &str) -> String {
    editor.request("lifecycle-ls/changes", json!({}));
    editor.request_at("textDocument/hover", name, cursor)["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

fn project(editor: &mut Editor) -> Value {
    editor.request("lifecycle-ls/changes", json!({}))["projects"][0].clone()
}

/// Each change as `deployment: subject verb`.
fn listed(editor: &mut Editor) -> Vec<String> {
    let lines = |deployment: &Value| {
        let changes = deployment["changes"].as_array().unwrap().iter();
        Vec::from_iter(
            changes.map(|it| format!("{}: {} {}", deployment["name"], it["subject"], it["verb"]).replace('"', "")),
        )
    };
    project(editor)["deployments"].as_array().unwrap().iter().flat_map(lines).collect()
}

#[test]
fn an_edit_to_a_variable_file_names_what_goes_and_where_but_no_value() {
    let mut editor = with_environments(PROD);
    editor.replace(PROD, "west", "hunter2");
    editor.replace(PROD, "3", "2");
    let hints = ["replaces terraform_data.orders in prod", "destroys terraform_data.worker[2] in prod"];
    assert_eq!(labels(&mut editor, PROD), hints);
    let said = hover(&mut editor, PROD, "hunter2") + &project(&mut editor).to_string();
    assert!(said.contains("var.zone") && !said.contains("hunter2") && !said.contains("west"), "{said}");
}

#[test]
fn an_edit_to_a_terragrunt_unit_is_shown_on_its_line() {
    let name = "live/eu/terragrunt.hcl";
    let mut editor = with_environments(name);
    editor.replace(name, "north", "south");
    assert_eq!(labels(&mut editor, name), ["replaces terraform_data.orders in live/eu"]);
    assert_eq!(editor.hints(name)[0]["position"], editor.position(name, "\"south\"|"));
}

#[test]
fn an_edit_to_a_root_names_each_environment_and_a_hover_the_chosen_one() {
    let mut editor = with_environments("app/main.tf");
    editor.replace("app/main.tf", "v1", "v2");
    assert_eq!(labels(&mut editor, "app/main.tf"), ["replaces terraform_data.orders in dev and prod"]);
    let choices = editor.request("lifecycle-ls/choices", json!({}));
    assert_eq!(choices["deployments"], json!(["app@dev", "app@prod", "live/eu"]));
    editor.configure(json!({ "deployment": "app@prod" }));
    let page = hover(&mut editor, "app/main.tf", "v2");
    assert!(page.contains("** in `prod`, ") && page.contains("More changes in `dev`"), "{page}");
}

#[test]
fn an_edit_to_a_shared_module_names_the_callers_that_it_hits_in_one_item() {
    let call = |workers| format!("module \"m\" {{\n  source = \"../m\"\n  zone = 1\n  workers = {workers}\n}}\n");
    let files =
        [("m/main.tf", APP), ("dev/main.tf", &call(0)), ("staging/main.tf", &call(1)), ("prod/main.tf", &call(1))];
    let mut editor = in_repository(&files, json!({}));
    editor.replace("m/main.tf", "count = var.workers", "count = 0");
    assert_eq!(labels(&mut editor, "m/main.tf")[1], "destroys module.m.terraform_data.worker[0] in prod and staging");
    assert_eq!(hover(&mut editor, "m/main.tf", "count").matches("will be destroyed").count(), 1);
}

#[test]
fn a_deleted_block_is_not_the_fate_of_the_next() {
    let name = "store/buckets.tf";
    let mut editor = with_environments(name);
    editor.replace(name, "resource \"aws_s3_bucket\" \"logs\" {}\n\n", "");
    assert_eq!(labels(&mut editor, name), ["deleted here: destroys aws_s3_bucket.logs"]);
    assert_eq!(editor.hints(name)[0]["position"], json!({ "line": 0, "character": 0 }));
    assert!(!hover(&mut editor, name, "kept").contains("aws_s3_bucket"));
}

#[test]
fn a_deleted_file_is_one_edit_and_its_loss_of_data_is_listed_first() {
    let mut editor = with_environments("store/main.tf");
    editor.disk.write(PROD, "zone = \"south\"\nworkers = 3\n");
    std::fs::remove_file(editor.disk.path("store/buckets.tf")).unwrap();
    let all = [
        "store: aws_s3_bucket.logs will be destroyed",
        "store: terraform_data.kept will be destroyed",
        "app@prod: terraform_data.orders will be replaced",
    ];
    assert_eq!(listed(&mut editor), all);
    assert_eq!(project(&mut editor)["deployments"][0]["changes"][0]["losesData"], true);
    let hint = "buckets.tf was deleted: destroys aws_s3_bucket.logs, and 1 more";
    assert_eq!(labels(&mut editor, "store/main.tf"), [hint]);
}

#[test]
fn the_list_needs_no_open_file_and_says_when_it_is_outdated() {
    let mut editor = Editor::launch(&[("app/main.tf", BUCKETS)]);
    commit(&editor);
    editor.initialize(json!({ "capabilities": full_capabilities(), "rootUri": editor.uri("") }));
    assert_eq!(listed(&mut editor), [""; 0]);
    editor.disk.write("app/main.tf", "resource \"aws_s3_bucket\" \"logs\" {}\n");
    editor.received.clear();
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    editor.take_call("lifecycle-ls/changesOutdated");
    assert_eq!(listed(&mut editor), ["app: terraform_data.kept will be destroyed"]);
}

#[test]
fn the_list_has_what_an_edited_script_replaces_in_a_module_that_is_not_open() {
    let reader = "resource \"terraform_data\" \"vm\" {\n  triggers_replace = file(\"../scripts/boot.sh\")\n}\n";
    let files = [("store/main.tf", BUCKETS), ("app/main.tf", reader), ("scripts/boot.sh", "one")];
    let mut editor = in_repository(&files, json!({}));
    editor.disk.write("scripts/boot.sh", "two");
    assert_eq!(listed(&mut editor), ["app: terraform_data.vm will be replaced"]);
}

#[test]
fn what_cannot_be_compared_never_looks_like_no_change() {
    let mut editor = with_environments(PROD);
    editor.replace(PROD, "\"west\"", "\"west");
    assert_eq!(labels(&mut editor, PROD), ["not analysed"]);
    assert_eq!(project(&mut editor)["notAnalysed"][0]["location"]["uri"], editor.uri(PROD));
    editor.configure(json!({ "impact": { "base": "origin/main" } }));
    assert!(project(&mut editor)["problem"].as_str().unwrap().contains("origin/main"));
    editor.configure(json!({ "impact": { "enable": false } }));
    assert_eq!(editor.request("lifecycle-ls/changes", json!({})), Value::Null);
}

#[test]
fn a_project_inside_the_workspace_is_listed_once() {
    let mut editor = in_repository(&[("inner/main.tf", BUCKETS), ("inner/lifecycle-ls.toml", "")], json!({}));
    editor.replace("inner/main.tf", "\"terraform_data\" \"kept\"", "\"null_resource\" \"other\"");
    let answer = editor.request("lifecycle-ls/changes", json!({}));
    let counts = answer["projects"].as_array().unwrap().iter().map(|it| it["deployments"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(counts), [0, 1]);
}

#[test]
fn as_a_diagnostic_the_hint_follows_a_commit_unasked() {
    let mut editor = with_environments(PROD);
    editor.configure(json!({ "impact": { "display": "diagnostics" } }));
    editor.replace(PROD, "west", "south");
    let message = ["replaces terraform_data.orders in prod"];
    editor.wait("the hint", |editor| strings(&editor.shown(PROD), "message") == message);
    editor.disk.write(PROD, editor.text(PROD));
    commit(&editor);
    editor.wait("its end", |editor| editor.shown(PROD).is_empty());
}
