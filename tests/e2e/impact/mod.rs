//! The `impact` command and `check --plan`.

mod cases;
mod formats;
mod plans;
mod versions;

use crate::sandbox::Run;

/// A resource that is replaced when `trigger`, an expression, changes.
fn resource(name: &str, trigger: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  triggers_replace = {trigger}\n}}\n")
}

/// As `root address action`.
#[track_caller]
fn changes(run: Run) -> Vec<String> {
    let describe =
        |it: &serde_json::Value| ["root", "address", "action"].map(|key| it[key].as_str().unwrap()).join(" ");
    run.json()["changes"].as_array().unwrap().iter().map(describe).collect()
}
