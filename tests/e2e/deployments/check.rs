//! `check` judges each deployment with its own inputs.

use super::{items, text};
use crate::sandbox::Sandbox;

/// The trigger fails the plan where `var.n` is 0.
const MAIN: &str = r#"variable "n" {
  type = number
}
resource "terraform_data" "a" {
  count = var.n
}
resource "terraform_data" "b" {
  lifecycle {
    replace_triggered_by = [terraform_data.a[0]]
  }
}
"#;

fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let report = Sandbox::new(files).run("check --format json").json();
    items(&report, "diagnostics").map(|it| format!("{} {}", text(it, "rule"), it["deployments"])).collect()
}

#[test]
fn a_finding_is_given_once_and_names_where_it_holds() {
    let environments = [("dev.tfvars", "n = 0"), ("prod.tfvars", "n = 1"), ("test.tfvars", "n = 0\nother = 1")];
    assert_eq!(
        findings(&[&[("main.tf", MAIN)], &environments[..]].concat()),
        [r#"replace-trigger-no-instance [".@dev",".@test"]"#]
    );
    let unit = |n: u8| format!("terraform {{\n  source = \"../module\"\n}}\ninputs = {{ n = {n} }}\n");
    let units = [("module/main.tf", MAIN), ("a/terragrunt.hcl", &unit(1)), ("b/terragrunt.hcl", &unit(0))];
    assert_eq!(findings(&units), [r#"replace-trigger-no-instance ["b"]"#]);
}

#[test]
fn a_declaration_that_terragrunt_generates_is_not_missing() {
    let main = "resource \"terraform_data\" \"a\" {\n  lifecycle {\n    precondition {\n      condition = var.user != \"\"\n      error_message = \"No user.\"\n    }\n  }\n}\n";
    let unit = "generate \"v\" {\n  path = \"v.tf\"\n  contents = \"variable \\\"user\\\" {}\"\n}\n";
    assert_eq!(findings(&[("main.tf", main)]).len(), 1);
    assert_eq!(findings(&[("main.tf", main), ("terragrunt.hcl", unit)]), super::NONE);
}
