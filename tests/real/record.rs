//! Writes the `expected.json` of a fixture from what the real tools do. Its folder tells the kind.
//!
//! `CASE=impact/my-case cargo test --test real record -- --ignored`

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::cases::{copy_of, fixture};
use crate::tools::Tool;

const CLOUD_FREE: [&str; 6] = ["local", "null", "random", "terraform", "time", "tls"];

fn items<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    value[key].as_array().into_iter().flatten()
}

fn version(tool: Tool, dir: &Path) -> Value {
    tool.run(dir, "version -json").json()["terraform_version"].take()
}

/// After `init`.
fn is_cloud_free(tool: Tool, dir: &Path) -> bool {
    let selected = tool.run(dir, "version -json").json()["provider_selections"].take();
    selected
        .as_object()
        .into_iter()
        .flatten()
        .all(|(source, _)| CLOUD_FREE.contains(&source.rsplit('/').next().unwrap()))
}

#[track_caller]
fn apply(tool: Tool, dir: &Path) {
    tool.run(dir, "init").exits(0);
    assert!(is_cloud_free(tool, dir), "a case that is applied may use only {CLOUD_FREE:?}");
    tool.apply(dir);
}

/// The diagnostics of `init`, `validate` and `plan`, up to the first that fails.
fn verdict(case: &Path, tool: Tool) -> Value {
    let (copy, mut diagnostics, mut failed) = (copy_of(case), Vec::new(), "none");
    for stage in ["init", "validate", "plan"] {
        if failed != "none" || (stage == "plan" && !is_cloud_free(tool, copy.root())) {
            break;
        }
        let run = tool.run(copy.root(), &format!("{stage} -json"));
        for message in serde_json::Deserializer::from_str(&run.stdout).into_iter::<Value>().map_while(Result::ok) {
            for it in items(&message, "diagnostics").chain(message.get("diagnostic")) {
                let range = &it["range"];
                let own = json!({
                    "severity": it["severity"], "summary": it["summary"],
                    "file": range["filename"], "line": range["start"]["line"], "end_line": range["end"]["line"],
                });
                // A warning without a place is about the run itself.
                if !diagnostics.contains(&own) && (it["severity"] == "error" || !range.is_null()) {
                    diagnostics.push(own);
                }
            }
        }
        failed = if run.code == Some(0) { failed } else { stage };
    }
    json!({ "version": version(tool, copy.root()), "stage": failed, "diagnostics": diagnostics })
}

fn without_keys(address: &str) -> String {
    address.split('[').map(|part| part.rsplit(']').next().unwrap()).collect()
}

/// The resources that the state marks with `create_before_destroy`.
fn flagged(case: &Path, tool: Tool) -> BTreeSet<String> {
    let copy = copy_of(case);
    apply(tool, copy.root());
    let state: Value = serde_json::from_str(&copy.read("terraform.tfstate")).unwrap();
    let marked =
        items(&state, "resources").filter(|it| items(it, "instances").any(|it| it["create_before_destroy"] == true));
    let address =
        |it: &Value| Vec::from_iter(["module", "type", "name"].iter().filter_map(|key| it[key].as_str())).join(".");
    marked.map(|it| without_keys(&address(it))).collect()
}

/// For each block, the most destructive action that the plan from `before` to `after` has.
fn planned(case: &Path) -> Value {
    const ACTIONS: [(&str, &str); 5] = [
        ("create", "create"),
        ("update", "update"),
        ("delete", "destroy"),
        ("delete create", "replace-destroy-first"),
        ("create delete", "replace-create-first"),
    ];
    let (copy, tool) = (copy_of(case), Tool::Terraform);
    apply(tool, &copy.path("before"));
    fs::copy(copy.path("before/terraform.tfstate"), copy.path("after/terraform.tfstate")).unwrap();
    tool.run(&copy.path("after"), "init").exits(0);
    assert!(is_cloud_free(tool, &copy.path("after")));
    let (plan, mut changes) = (tool.plan(&copy.path("after")), Map::new());
    for (actions, name) in ACTIONS {
        let spelt = |it: &Value| Vec::from_iter(items(&it["change"], "actions").filter_map(Value::as_str)).join(" ");
        let all = plan.iter().flat_map(|plan| items(plan, "resource_changes")).filter(|it| spelt(it) == actions);
        changes.extend(all.map(|it| (without_keys(it["address"].as_str().unwrap()), json!(name))));
    }
    let error = plan.err().map(|output| match () {
        _ if output.contains("Error: Cycle") => "cycle",
        _ if output.contains("Instance cannot be destroyed") => "prevent-destroy",
        _ => panic!("{output}"),
    });
    json!({ "recorded_with": { "terraform": version(tool, copy.root()) }, "changes": changes, "error": error })
}

fn record(name: &str) -> Value {
    let case = fixture(name);
    if name.starts_with("impact/") {
        planned(&case)
    } else if name.starts_with("cases/propagation/") {
        let [terraform, opentofu] = Tool::BOTH.map(|tool| flagged(&case, tool));
        let mut expected = json!({ "create_before_destroy": terraform });
        if opentofu != terraform {
            expected["opentofu"] = json!(opentofu);
        }
        expected
    } else {
        Value::Object(Tool::BOTH.into_iter().map(|tool| (tool.dialect().to_owned(), verdict(&case, tool))).collect())
    }
}

#[test]
#[ignore = "it writes a fixture"]
fn write_expected() {
    let name = std::env::var("CASE").expect("CASE names a folder under tests/fixtures");
    fs::write(fixture(&name).join("expected.json"), format!("{:#}\n", record(&name))).unwrap();
}

#[test]
fn a_case_of_each_kind_is_recorded_as_it_is_stored() {
    for name in [
        "impact/count-added-or-dropped",
        "cases/propagation/connection",
        "cases/conformance/ignore-changes/all-in-list",
    ] {
        let stored: Value = serde_json::from_slice(&fs::read(fixture(name).join("expected.json")).unwrap()).unwrap();
        for (key, value) in record(name).as_object().unwrap() {
            assert_eq!(*value, stored[key], "{key} of {name}");
        }
    }
}
