//! Pairs of versions, each with what real Terraform planned for it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value, json};

use crate::sandbox::{BINARY, Run};

/// Every other change is certain. The first rests on a time in the state, the second on the tool that is used.
const UNCERTAIN: [(&str, &str); 2] = [
    ("combined-clocks-and-dice", "terraform_data.on_expiry"),
    ("count-added-or-dropped", "module.gains_count.terraform_data.this"),
];

/// In the form of `expected.json`: an error that stops the plan leaves no changes.
fn predicted(case: &Path) -> (Value, Value) {
    let args = ["impact", "--base-dir", "../before", "--format", "json"];
    let report = Run::of(Command::new(BINARY).current_dir(case.join("after")).args(args)).json();
    let fails = |rule: &str| {
        report["diagnostics"].as_array().unwrap().iter().any(|it| it["rule"] == rule && it["severity"] == "error")
    };
    for (rule, error) in [("prevent-destroy-violated", "prevent-destroy"), ("cbd-cycle", "cycle")] {
        if fails(rule) {
            return (json!({}), json!(error));
        }
    }
    let change = |change: &Value| {
        assert_eq!(
            change["certain"],
            !UNCERTAIN.iter().any(|(name, address)| case.ends_with(name) && change["address"] == *address),
            "{}: {change}",
            case.display()
        );
        let action = match (change["action"].as_str().unwrap(), change["create_first"] == true) {
            ("replace", true) => "replace-create-first",
            ("replace", false) => "replace-destroy-first",
            (action, _) => action,
        };
        (change["address"].as_str().unwrap().to_owned(), json!(action))
    };
    (report["changes"].as_array().unwrap().iter().map(change).collect::<Map<_, _>>().into(), Value::Null)
}

#[test]
fn each_prediction_is_the_recorded_plan() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/impact");
    let cases: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(cases.len() >= 65);
    for case in cases {
        let expected: Value = serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        assert_eq!(predicted(&case), (expected["changes"].clone(), expected["error"].clone()), "{}", case.display());
    }
}
