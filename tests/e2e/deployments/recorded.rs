//! Pairs of versions, each with what the real tools planned for every deployment.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::{items, text};
use crate::cases::{copy_of, fixture};

fn action(change: &Value) -> &str {
    match (text(change, "action"), change["create_first"] == true) {
        ("replace", true) => "replace-create-first",
        ("replace", false) => "replace-destroy-first",
        (action, _) => action,
    }
}

fn is_loss((_, action): &(&str, &str)) -> bool {
    !matches!(*action, "create" | "update")
}

#[test]
fn each_prediction_fits_the_recorded_plans() {
    let cases: Vec<_> = fs::read_dir(fixture("deployments")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(cases.len() >= 40);
    for case in cases {
        let copy = copy_of(&case);
        let expected: Value = serde_json::from_str(&copy.read("expected-deployments.json")).unwrap();
        let report = copy.run_in("after", "impact --base-dir ../before --format json").json();
        let context = format!("{}: {report:#}", case.display());
        let mut fails = items(&report, "diagnostics").filter(|it| it["severity"] == "error").peekable();
        assert_eq!(fails.peek().is_some(), expected["errors"] != serde_json::json!({}), "{context}");
        let names: Vec<_> = items(&expected, "deployments").map(|it| text(it, "name")).collect();
        assert!(items(&report, "changes").all(|it| names.contains(&text(it, "deployment"))), "{context}");
        for deployment in items(&expected, "deployments").filter(|it| expected["errors"][text(it, "name")].is_null()) {
            let planned = expected["changes"][text(deployment, "name")].as_object().into_iter().flatten();
            let planned: BTreeSet<_> =
                planned.map(|(address, it)| (&**address, it.as_str().unwrap())).filter(is_loss).collect();
            let own = || items(&report, "changes").filter(|it| it["deployment"] == deployment["name"]);
            let losses = |must_be_certain: bool| -> BTreeSet<_> {
                let counted = own().filter(|it| !must_be_certain || it["certain"] == true);
                counted.map(|it| (text(it, "address"), action(it))).filter(is_loss).collect()
            };
            let fits = match text(deployment, "demand") {
                "open" => losses(true).is_subset(&planned),
                "quiet" => own().count() == 0,
                "certain" => losses(true) == planned && losses(false) == planned,
                "uncertain" => losses(true).is_empty() && losses(false) == planned,
                _ => losses(false) == planned,
            };
            assert!(fits, "{deployment} in {context}");
        }
        let omitted: Vec<_> = items(&report, "not_analysed").map(|it| &it["file"]).collect();
        match expected["not_analysed"].as_array() {
            Some(files) => assert!(files.iter().any(|file| omitted.contains(&file)), "{context}"),
            None => assert!(omitted.is_empty(), "{context}"),
        }
        assert!(crate::cases::files(copy.root()).iter().all(|file| !file.ends_with("was-run")), "{context}");
    }
}
