//! Accepts completions and quick fixes in generated modules, as a user would, and has the real Terraform plan them.

#[allow(dead_code, reason = "the server's own tests use the rest")]
#[path = "../../e2e/lsp/connection.rs"]
mod connection;
#[allow(dead_code, reason = "the server's own tests use the rest")]
#[path = "../../e2e/lsp/editor.rs"]
mod editor;

use fastrand::Rng;
use serde_json::Value;

use self::editor::Editor;
use crate::tools::Tool;

const MODULES: usize = 6;
const RESOURCES: usize = 7;
/// Where the next entry is typed.
const CURSOR: &str = "/* here */";

const REPETITIONS: &[&str] = &[
    "",
    "",
    "count = 0",
    "count = 2",
    "count = 3",
    "count = var.two",
    "count = var.three",
    "for_each = toset([\"a\"])",
    "for_each = toset([\"a\", \"b\"])",
    "for_each = var.names",
];
const VARIABLES: &str = "variable \"two\" { default = 2 }\nvariable \"three\" { default = 3 }\n\
                         variable \"names\" { default = { c = 1 } }\n";
/// Each has a quick fix.
const SLIPS: &[&str] = &["prevent_destory = false", "create_before_destory = true", "create_before_destroy = true"];

fn module(rng: &mut Rng) -> String {
    let resource = |number: usize| {
        let repetition = rng.choice(REPETITIONS).unwrap();
        let earlier = format!("jsonencode(terraform_data.r{})", rng.usize(..number.max(1)));
        let value = if number > 0 && rng.bool() { &earlier } else { "1" };
        let body = format!("  {repetition}\n  input = {{ key = {value} }}\n  lifecycle {{\n    # r{number}\n  }}\n");
        format!("resource \"terraform_data\" \"r{number}\" {{\n{body}}}\n")
    };
    VARIABLES.to_owned() + &(0..RESOURCES).map(resource).collect::<String>()
}

/// Accepts one of the completions that carry no caveat, or the first. Tells whether there was any.
fn accept(editor: &mut Editor, file: &str, rng: &mut Rng) -> bool {
    let items = editor.request_at("textDocument/completion", file, CURSOR);
    let sound: Vec<&Value> = items.as_array().unwrap().iter().filter(|item| item["detail"].is_null()).collect();
    let Some(item) = (if rng.bool() { sound.first() } else { rng.choice(&sound) }) else { return false };
    for edit in [&item["textEdit"]].into_iter().chain(item["additionalTextEdits"].as_array().into_iter().flatten()) {
        editor.change(file, &edit["range"], edit["newText"].as_str().unwrap());
    }
    true
}

/// Writes up to two entries, with no comma between them, and goes on into each. Returns how many were accepted.
fn fill_list(editor: &mut Editor, file: &str, place: &str, key: &str, rng: &mut Rng) -> usize {
    editor.replace(file, place, &format!("{place}\n    {key} = [{CURSOR}]"));
    let mut accepted = 0;
    for _ in 0..2 {
        for step in ["", ".", "["] {
            editor.replace(file, CURSOR, &format!("{step}{CURSOR}"));
            if (step.is_empty() || rng.bool()) && accept(editor, file, rng) {
                accepted += 1;
            } else {
                editor.replace(file, &format!("{step}{CURSOR}"), CURSOR);
            }
        }
        editor.replace(file, CURSOR, &format!(" {CURSOR}"));
    }
    editor.replace(file, CURSOR, "");
    accepted
}

#[test]
fn accepted_completions_and_quick_fixes_plan() {
    let seed = std::env::var("LIFECYCLE_LS_SEED").map_or(1, |seed| seed.parse().unwrap());
    let rng = &mut Rng::with_seed(seed);
    let calls: String =
        (0..MODULES).map(|number| format!("module \"m{number}\" {{ source = \"./m{number}\" }}\n")).collect();
    let mut editor = Editor::start(&[("main.tf", &calls)]);
    let files: Vec<_> = (0..MODULES).map(|number| format!("m{number}/main.tf")).collect();
    files.iter().for_each(|file| editor.disk.write(file, module(rng)));
    for args in ["init", "apply -auto-approve"] {
        Tool::Terraform.run(editor.disk.root(), args).exits(0);
    }

    let (mut completions, mut fixes) = (0, 0);
    for file in &files {
        editor.open(file);
        for place in (0..RESOURCES).map(|number| format!("# r{number}")) {
            completions += fill_list(&mut editor, file, &place, "replace_triggered_by", rng);
            completions += fill_list(&mut editor, file, &place, "ignore_changes", rng);
        }
        for number in [rng.usize(..3), rng.usize(3..RESOURCES)] {
            let (place, slip) = (format!("# r{number}"), rng.choice(SLIPS).unwrap());
            editor.replace(file, &place, &format!("{slip} {place}"));
            let is_fix = |action: &Value| {
                action["kind"] == "quickfix" && !action["title"].as_str().unwrap().starts_with("Suppress")
            };
            if let Some(fix) = editor.actions(file, &place).into_iter().find(is_fix) {
                editor.apply(fix);
                fixes += 1;
            }
        }
        editor.disk.write(file, editor.text(file));
    }
    let plan = Tool::Terraform.run(editor.disk.root(), "plan");
    assert_eq!(plan.code, Some(0), "seed {seed}: {}", plan.stderr);
    println!("{completions} completions and {fixes} fixes planned");
    assert!(completions > 100 && fixes > 5);
}
