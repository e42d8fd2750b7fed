use serde_json::json;

use super::resource;
use crate::sandbox::Sandbox;

fn sandbox(before: &str, after: &str) -> Sandbox {
    Sandbox::new(&[("before/main.tf", before), ("after/main.tf", after)])
}

fn cascade() -> Sandbox {
    let reader = resource("b", "terraform_data.a.id");
    sandbox(&(resource("a", "1") + &reader), &(resource("a", "2") + &reader))
}

#[test]
fn text_gives_each_change_with_its_causes() {
    let run = cascade().run_in("after", "impact --base-dir ../before --verbose").exits(0).says("2 will be replaced");
    let expected = "\
Replaces 2 resources

Replaced or destroyed:
-/+ terraform_data.a will be replaced, destroying first
    `triggers_replace` changed: `1` → `2` (main.tf:2:3)
    with it:
    -/+ terraform_data.b will be replaced, destroying first
        `triggers_replace` is known only after apply (main.tf:5:3)
          because `terraform_data.a` is replaced (main.tf:1:1)
          because `triggers_replace` changed: `1` → `2` (main.tf:2:3)
";
    assert_eq!(run.stdout, expected);
}

#[test]
fn json_has_the_documented_fields() {
    let report = cascade().run("impact after --base-dir before --format json").exits(0).json();
    let expected = json!({
        "deployment": "after", "down_meanwhile": false, "data_loss": null,
        "root": "after", "address": "terraform_data.a", "action": "replace", "create_first": false, "certain": true,
        "because": ["triggers_replace changed"], "missing": [], "file": "after/main.tf", "line": 1,
        "instances": [{"address": "terraform_data.a", "action": "replace", "certain": true}],
        "chains": [[{"message": "`triggers_replace` changed", "file": "after/main.tf", "line": 2, "column": 3}]],
    });
    assert_eq!((&report["version"], &report["changes"][0]), (&json!(1), &expected));
}

#[test]
fn a_finding_fails_the_run_unless_it_is_switched_off() {
    let sandbox = sandbox(&resource("a", "1"), &resource("b", "1"));
    let run = || sandbox.run_in("after", "impact --base-dir ../before --format json");
    assert_eq!(run().exits(1).findings(), ["main.tf:1 warning moved-missing"]);
    sandbox.write("after/lifecycle-ls.toml", "[rules]\nmoved-missing = \"off\"\n");
    assert_eq!(run().exits(0).findings(), [""; 0]);
}
