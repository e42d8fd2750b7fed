//! What recent releases of Terraform and OpenTofu accept and do.

use std::fs::File;

use crate::sandbox::{BINARY, Run, Sandbox};

const TOFU: &str = "--dialect opentofu --tool-version 1.12.0";
const TERRAFORM: &str = "--dialect terraform --tool-version 1.16.0";

fn errors(main: &str, flags: &str) -> Vec<String> {
    let findings = Sandbox::new(&[("main.tf", main)]).findings(flags);
    findings.into_iter().filter(|finding| finding.contains(" error ")).collect()
}

/// Such as `a.b replace certain first`, for an edit to a module that the root calls.
fn changes(old: &str, new: &str, flags: &str) -> Vec<String> {
    let root = "module \"m\" { source = \"./m\" }\nresource \"terraform_data\" \"reader\" { input = module.m }\n";
    let files = [("old/main.tf", root), ("new/main.tf", root), ("old/m/main.tf", old), ("new/m/main.tf", new)];
    let report = Sandbox::new(&files).run(&format!("impact new --base-dir old --format json {flags}")).json();
    let line = |change: &serde_json::Value| {
        let flags = ["certain", "create_first"].into_iter().filter(|flag| change[flag] == true);
        let words = ["address", "action"].map(|field| change[field].as_str().unwrap());
        words.into_iter().chain(flags).collect::<Vec<_>>().join(" ")
    };
    report["changes"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_type_is_no_reference() {
    let main = |condition| {
        format!(
            "variable \"size\" {{}}\nresource \"terraform_data\" \"a\" {{\n  lifecycle {{\n    precondition {{\n      \
             condition = {condition}\n      error_message = \"No.\"\n    }}\n  }}\n}}\n"
        )
    };
    assert_eq!(errors(&main("convert(var.size, list(number))[0] > 0"), ""), [""; 0]);
    assert_eq!(errors(&main("convert(var.sise, number) > 0"), ""), ["main.tf:5 error undeclared-reference"]);
}

#[test]
fn the_versions_that_may_run_a_module_follow_each_tool() {
    let enabled = "resource \"terraform_data\" \"a\" {\n  lifecycle { enabled = true }\n}\n";
    let pinned = |constraint| format!("{enabled}terraform {{\n  required_version = \"{constraint}\"\n}}\n");
    assert_eq!(errors(&pinned("~> 0"), ""), [""; 0]);
    assert_eq!(errors(&pinned("~> 1.5.0"), "--dialect opentofu"), [""; 0]);
    let refused = ["main.tf:2 error unsupported-argument"];
    assert_eq!(errors(&pinned("~> 1.5.0"), ""), refused);
    assert_eq!(
        Sandbox::new(&[("main.tf", enabled), ("v.tofu", &pinned("~> 1.7.0")[enabled.len()..])]).findings(""),
        refused
    );

    let trigger = "resource \"terraform_data\" \"a\" {\n  count = 2\n  lifecycle {\n    action_trigger {\n      \
                   events = [before_create]\n      condition = count.index == 0\n      actions = [action.a_b.c]\n    }\n  \
                   }\n}\naction \"a_b\" \"c\" {}\n";
    assert_eq!(errors(trigger, TERRAFORM), [""; 0]);
    assert_eq!(errors(trigger, "--tool-version 1.15.5"), ["main.tf:6 error invalid-action-trigger"]);
    assert_eq!(errors(&format!("{trigger}language {{}}\n"), ""), ["main.tf:4 error unsupported-argument"]);
}

#[test]
fn a_block_that_is_newer_than_the_facts_is_no_error() {
    let main =
        "resource \"terraform_data\" \"a\" {\n  store { input = 1 }\n  lifecycle { ignore_changes = [store] }\n}\n";
    assert_eq!(errors(main, TERRAFORM), [""; 0]);
}

#[test]
fn an_object_with_destroy_false_is_left_in_place() {
    let kept = |value| {
        format!(
            "resource \"terraform_data\" \"a\" {{\n  triggers_replace = {value}\n  lifecycle {{ destroy = false }}\n}}\n"
        )
    };
    let other = "locals {}\n";
    assert_eq!(changes(&kept(1), other, TOFU), [""; 0]);
    assert_eq!(changes(&kept(1), other, TERRAFORM), ["module.m.terraform_data.a destroy"]);
    assert_eq!(changes(&kept(1), &kept(2), TOFU), ["module.m.terraform_data.a replace certain create_first"]);
}

#[test]
fn a_called_module_may_import_and_convert_its_outputs() {
    let imported = "import {\n  to = terraform_data.a\n  id = \"x\"\n}\nresource \"terraform_data\" \"a\" {}\n";
    assert_eq!(changes("locals {}\n", imported, TERRAFORM), [""; 0]);
    let output = |value| format!("output \"port\" {{\n  type = string\n  value = {value}\n}}\n");
    assert_eq!(changes(&output("80"), &output("\"80\""), ""), [""; 0]);
    assert_eq!(changes(&output("80"), &output("81"), ""), ["terraform_data.reader update certain"]);
}

#[test]
fn a_plan_may_be_piped_be_in_utf16_and_forget_what_it_replaces() {
    let main = "resource \"aws_iam_role\" \"a\" {\n  name = \"app\"\n  lifecycle { destroy = false }\n}\n";
    let plan = r#"{"format_version": "1.2", "resource_changes": [{"address": "aws_iam_role.a", "mode": "managed",
      "change": {"actions": ["forget", "create"], "before": {"name": "app"}, "after": {"name": "app"}}}]}"#;
    let sandbox = Sandbox::new(&[("main.tf", main), ("plan.json", plan)]);
    sandbox.write("wide.json", format!("\u{feff}{plan}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let mut piped = sandbox.command(BINARY);
    piped.args(["check", "--plan", "-", "--format", "json"]).stdin(File::open(sandbox.path("plan.json")).unwrap());
    let findings = Run::of(&mut piped).findings();
    assert!(findings.iter().any(|finding| finding.ends_with("error cbd-name-collision")), "{findings:?}");
    assert_eq!(sandbox.findings("--plan wide.json"), findings);
}
