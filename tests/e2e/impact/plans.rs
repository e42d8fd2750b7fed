//! `check --plan`. These plans are written out, since their providers need a cloud; the `real` tests make real ones.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const GROUP: &str = r#"variable "text" {}

resource "aws_security_group" "web" {
  name        = "web"
  description = var.text

  lifecycle {
    create_before_destroy = true
  }
}
"#;

fn change(address: &str, actions: &str, before: Value, after: Value, unknown: Value) -> Value {
    let actions: Vec<_> = actions.split(' ').collect();
    let change = json!({"actions": actions, "before": before, "after": after, "after_unknown": unknown});
    json!({"address": address, "mode": "managed", "change": change})
}

fn planned(main: &str, changes: &[Value]) -> Sandbox {
    let plan = json!({"format_version": "1.2", "planned_values": {}, "resource_changes": changes});
    Sandbox::new(&[("main.tf", main), ("plan.json", &format!("\u{feff}{plan}\r\n"))])
}

fn group(address: &str, actions: &str, name: &str) -> Value {
    let (before, after) = (json!({"name": "s3cret", "vpc_id": "vpc-1"}), json!({"name": name}));
    change(address, actions, before, after, json!({"vpc_id": true, "name_prefix": true}))
}

#[test]
fn only_a_hazard_that_the_apply_hits_becomes_an_error() {
    for (actions, name, severity) in
        [("create delete", "s3cret", "error"), ("create delete", "other", "hint"), ("update", "s3cret", "hint")]
    {
        let sandbox = planned(GROUP, &[group("aws_security_group.web", actions, name)]);
        assert_eq!(sandbox.findings("--plan plan.json"), [format!("main.tf:4 {severity} cbd-name-collision")]);
    }
}

#[test]
fn no_value_of_the_plan_is_printed() {
    let sandbox = planned(GROUP, &[group("aws_security_group.web", "create delete", "s3cret")]);
    sandbox.write("bad.json", r#"{"format_version": "1.2", "resource_changes": "s3cret"}"#);
    for args in ["plan.json", "plan.json --format json", "plan.json --format sarif", "bad.json"] {
        let run = sandbox.run(&format!("check --plan {args}"));
        assert!(run.code != Some(0) && !format!("{run:?}").contains("s3cret"), "{run:#?}");
    }
}

#[test]
fn a_module_that_is_not_on_disk_is_reported_at_its_call() {
    let mut inner = group("module.net[\"a\"].aws_security_group.web[0]", "create delete", "s3cret");
    inner["change"]["after"]["vpc_id"] = json!("vpc-1");
    inner["change"]["after_unknown"] = json!({});
    let sandbox = planned("module \"net\" {\n  source = \"acme/net/aws\"\n}\n", &[inner]);
    assert_eq!(sandbox.findings("--plan plan.json"), ["main.tf:1 error cbd-name-collision"]);
}

#[test]
fn a_held_object_and_a_scaled_value_are_judged_too() {
    let main = r#"resource "aws_launch_configuration" "web" {
  image_id = "ami-2"
}

resource "aws_autoscaling_group" "web" {
  launch_configuration = aws_launch_configuration.web.name
  desired_capacity     = 2
}

resource "aws_autoscaling_policy" "cpu" {
  autoscaling_group_name = aws_autoscaling_group.web.name
}
"#;
    let before = json!({"launch_configuration": "a", "desired_capacity": 9});
    let changes = [
        change("aws_launch_configuration.web", "delete create", json!({"name": "a"}), json!({}), json!({"name": true})),
        change(
            "aws_autoscaling_group.web",
            "update",
            before,
            json!({"desired_capacity": 2}),
            json!({"launch_configuration": true}),
        ),
    ];
    let expected = ["main.tf:1 error cbd-missing", "main.tf:7 error ignore-changes-missing"];
    assert_eq!(planned(main, &changes).findings("--plan plan.json"), expected);
}

#[test]
fn another_kind_of_file_gets_the_command_to_run() {
    let sandbox = planned(GROUP, &[group("aws_security_group.other", "update", "a")]);
    sandbox.run("check --plan plan.json").exits(2).says("has `aws_security_group.other`, which this module lacks");
    for (contents, message) in [
        (&br#"{"format_version": "2.0", "resource_changes": 1}"#[..], "has format version 2"),
        (br#"{"format_version": "1.2", "resource_changes": ["#, "is not the whole JSON of a plan"),
        (b"", "is not the whole JSON of a plan"),
        (b"{\xff}", "is not UTF-8"),
    ] {
        sandbox.write("plan.json", contents);
        sandbox.run("check --plan plan.json").exits(2).says(message).says("terraform show -json");
    }
    sandbox.run("check --plan none.json").exits(2).says("cannot read none.json");
    sandbox.run("check --plan plan.json main.tf").exits(2).says("give one path");
}
