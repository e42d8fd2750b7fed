//! Really applies a hazard before and after its fix, with providers that need no cloud.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};
use crate::tools::Tool;

fn module(body: &str) -> Sandbox {
    Sandbox::new(&[("main.tf", &format!("variable \"v\" {{\n  default = \"1\"\n}}\n{body}"))])
}

fn fix(sandbox: &Sandbox, rule: &str) {
    assert!(sandbox.findings("").iter().any(|found| found.ends_with(rule)));
    sandbox.run(&format!("check --fix --unsafe-fixes --select {rule}")).exits(0);
}

fn apply_change(tool: Tool, sandbox: &Sandbox) -> Run {
    tool.run(sandbox.root(), "apply -auto-approve -var v=2")
}

/// The contents of the files with an extension.
fn written(sandbox: &Sandbox, extension: &str) -> Vec<String> {
    let paths = fs::read_dir(sandbox.root()).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

fn only_the_fix_leaves_a_file(text: &str, rule: &str, extension: &str, content: &str) {
    for (tool, is_fixed) in Tool::BOTH.into_iter().flat_map(|tool| [(tool, false), (tool, true)]) {
        let sandbox = module(text);
        if is_fixed {
            fix(&sandbox, rule);
        }
        tool.apply(sandbox.root());
        apply_change(tool, &sandbox).exits(0);
        assert_eq!(written(&sandbox, extension), Vec::from_iter(is_fixed.then_some(content)));
    }
}

#[test]
fn a_colliding_file_is_lost_before_the_fix_and_kept_after() {
    let text = r#"
resource "local_file" "hosts" {
  filename = "hosts.ini"
  content  = var.v

  lifecycle {
    create_before_destroy = true
  }
}
"#;
    only_the_fix_leaves_a_file(text, "cbd-name-collision", "ini", "2");
}

#[test]
fn a_failing_gate_keeps_every_old_instance() {
    let text = r#"
resource "local_file" "machine" {
  count = 3

  filename = "${var.v}-${count.index}.vm"
  content  = var.v

  lifecycle {
    create_before_destroy = true
  }
}
"#;
    for (tool, is_fixed) in Tool::BOTH.into_iter().flat_map(|tool| [(tool, false), (tool, true)]) {
        let sandbox = module(text);
        sandbox.write("lifecycle-ls.toml", "[[facts.machines]]\ntype = \"local_file\"\naddress = \"filename\"\n");
        tool.apply(sandbox.root());
        if is_fixed {
            fix(&sandbox, "cbd-health-gate");
        }
        apply_change(tool, &sandbox).exits(is_fixed.into());
        let old = written(&sandbox, "vm").iter().filter(|image| *image == "1").count();
        assert_eq!(old, if is_fixed { 3 } else { 0 });
    }
}

fn actions(plan: &Value, address: &str) -> Value {
    let mut changes = plan["resource_changes"].as_array().unwrap().iter();
    changes.find(|change| change["address"] == address).unwrap()["change"]["actions"].clone()
}

#[test]
fn the_rewritten_self_trigger_replaces_the_resource() {
    let text = r#"
resource "terraform_data" "vm" {
  input = var.v

  lifecycle {
    replace_triggered_by = [terraform_data.vm.input]
  }
}
"#;
    for tool in Tool::BOTH {
        let sandbox = module(text);
        assert!(tool.plan(sandbox.root()).unwrap_err().contains("no change found"));
        fix(&sandbox, "replace-trigger-self");
        tool.apply(sandbox.root());
        sandbox.write("terraform.tfvars", "v = \"2\"\n");
        assert_eq!(
            actions(&tool.plan(sandbox.root()).unwrap(), "terraform_data.vm"),
            serde_json::json!(["delete", "create"])
        );
    }
}

#[test]
fn a_moved_destroy_provisioner_runs_on_replacement() {
    let text = r#"
resource "terraform_data" "member" {
  triggers_replace = var.v

  provisioner "local-exec" {
    when    = destroy
    command = "printf ${self.triggers_replace} > drained.log"
  }

  lifecycle {
    create_before_destroy = true
  }
}
"#;
    only_the_fix_leaves_a_file(text, "cbd-destroy-provisioner", "log", "1");
}
