//! What a project says about its providers: schemas, facts and versions.

use super::*;
use crate::sandbox::Sandbox;

const FILE: &str = "lifecycle-ls.toml";

#[test]
fn a_users_schema_is_used() {
    let schema = r#"{"format_version": "1.0", "provider_schemas": {"example.com/acme/acme": {"resource_schemas":
        {"acme_box": {"block": {"attributes": {"size": {"type": "number", "optional": true}}}}}}}}"#;
    let ignoring = "resource \"acme_box\" \"a\" {\n  lifecycle {\n    ignore_changes = [sise]\n  }\n}\n";
    let project = Sandbox::new(&[("main.tf", ignoring), ("acme.json", schema)]);
    project.run("check").exits(0);
    project.write(FILE, "schemas = ['acme.json']");
    assert!(project.run("check").exits(1).stdout.contains("`size`"));
}

#[test]
fn a_users_facts_bring_the_hazard_rules_to_a_private_type() {
    let server = r#"resource "acme_server" "web" {
  name  = "web"
  image = var.image
  lifecycle {
    create_before_destroy = true
  }
}
variable "image" {}
"#;
    let project = Sandbox::new(&[("main.tf", server)]);
    assert_eq!(project.findings(""), NONE);
    let facts = r#"[facts]
        force_new = [{ type = "acme_server", attribute = "image" }]
        unique_names = [{ type = "acme_server", name_argument = "name" }]"#;
    project.write(FILE, facts);
    assert_eq!(project.findings(""), ["main.tf:2 warning cbd-name-collision"]);
}

#[test]
fn the_policy_is_opt_in_takes_more_types_and_has_a_fix() {
    let (bucket, database) = ("resource \"aws_s3_bucket\" \"a\" {\n}\n", "resource \"acme_database\" \"a\" {\n}\n");
    let project = Sandbox::new(&[("prod/bucket.tf", bucket), ("prod/database.tf", database), ("dev/main.tf", bucket)]);
    assert_eq!(project.findings(""), NONE);
    let config = r#"facts.stateful = [{ type = "acme_database" }]
        overrides = [{ paths = ["prod"], rules = { unprotected-stateful = "error" } }]"#;
    project.write(FILE, config);
    assert_eq!(
        project.findings(""),
        ["prod/bucket.tf:1 error unprotected-stateful", "prod/database.tf:1 error unprotected-stateful"]
    );
    project.run("check --fix --unsafe-fixes").exits(0).says("Fixed 2 files.");
    assert!(project.read("prod/database.tf").contains("prevent_destroy = true"));
}

#[test]
fn an_argument_that_another_release_may_have_is_no_error() {
    let ignoring = "resource \"aws_s3_bucket\" \"a\" {\n  lifecycle {\n    ignore_changes = [novelty]\n  }\n}\n";
    let locking =
        |version: &str| format!("provider \"example.com/hashicorp/aws\" {{\r\n  version = \"{version}\"\r\n}}\r\n");
    let (_, built_in) = lifecycle_engine::provider_versions().find(|(name, _)| *name == "aws").unwrap();
    let project = Sandbox::new(&[("app/main.tf", &call("bucket", "../bucket")), ("bucket/main.tf", ignoring)]);
    let errors = || project.run("check bucket --fail-on error");

    project.write("app/.terraform.lock.hcl", locking(built_in));
    errors().exits(1);
    project.write("app/.terraform.lock.hcl", locking("99.0.0"));
    errors().exits(0);
    project.write("app/.terraform.lock.hcl", "");
    errors().exits(1);
    project
        .write("app/versions.tf", "terraform {\n  required_providers {\n    aws = { version = \"~> 3.0\" }\n  }\n}\n");
    errors().exits(0);
}

fn requiring(source: &str, version: &str) -> String {
    format!(
        "terraform {{\n  required_providers {{\n    aws = {{ source = \"{source}\", version = \"{version}\" }}\n  }}\n}}\n"
    )
}

#[test]
fn a_mirror_or_a_fork_keeps_the_facts_of_its_major_version() {
    let group = r#"resource "aws_lb_target_group" "api" {
  name = "api"
  port = var.port
  lifecycle { create_before_destroy = true }
}
variable "port" {}
"#;
    for (source, version, severity) in [
        ("registry.example.com/platform/aws", ">= 1", "warning"),
        ("Acme/AWS", "~> 6.0", "warning"),
        ("acme/aws", "~> 99.0", "hint"),
        ("hashicorp/aws", "< 2", "hint"),
        ("acme/aws-patched", "~> 6.0", "hint"),
    ] {
        let project = Sandbox::new(&[("main.tf", group), ("versions.tf", &requiring(source, version))]);
        assert_eq!(project.findings(""), [format!("main.tf:2 {severity} cbd-name-collision")], "{source} {version}");
    }
}
