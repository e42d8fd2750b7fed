//! What the other commands make of fetched and installed modules.

use serde_json::json;

use super::server::Server;
use super::{Machine, call, resource, versioned};

const TYPO: &str = "resource \"terraform_data\" \"typo\" {\n  lifecycle {\n    ignore_changes = [\"input\"]\n  }\n}\n";

fn triggered(name: &str, by: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  triggers_replace = {by}\n}}\n")
}

/// Each as `address action`, with `?` if it is not certain.
fn changes(machine: &Machine, base: &str) -> Vec<String> {
    let impact = machine.run(&format!("impact {base} --format json")).json();
    let describe = |it: &serde_json::Value| {
        let [address, action] = ["address", "action"].map(|key| it[key].as_str().unwrap());
        format!("{} {action}{}", address.replace("terraform_data.", ""), if it["certain"] == true { "" } else { "?" })
    };
    let mut changes: Vec<_> = impact["changes"].as_array().unwrap().iter().map(describe).collect();
    changes.sort();
    changes
}

fn install(machine: &Machine, data_dir: &str, source: &str, version: Option<&str>) {
    let record =
        json!({ "Key": "net", "Source": source, "Version": version, "Dir": format!("{data_dir}/modules/net") });
    let manifest = json!({ "Modules": [{ "Key": "", "Source": "", "Dir": "." }, record] });
    machine.disk.write(&format!("project/{data_dir}/modules/modules.json"), manifest.to_string());
    machine.disk.write(&format!("project/{data_dir}/modules/net/main.tf"), TYPO);
}

#[test]
fn a_version_bump_is_compared_like_any_edit() {
    let registry = Server::registry("https", &["5.1.0", "5.1.1", "6.0.0"]);
    let common = triggered("path", "\"${path.module}/x\"") + &triggered("script", "file(\"${path.module}/run.sh\")");
    let old = common.clone() + &triggered("node", "1") + &resource("old") + &resource("dropped");
    let moved = "moved {\n  from = terraform_data.old\n  to   = terraform_data.new\n}\n";
    let new = common + &triggered("node", "2") + &resource("new") + moved;
    registry.publish("5.1.0", &[("main.tf", &old), ("run.sh", "one")]);
    registry.publish("5.1.1", &[("main.tf", &old), ("run.sh", "one"), ("README.md", "")]);
    registry.publish("6.0.0", &[("main.tf", &new), ("run.sh", "two")]);
    let machine = Machine::new(&versioned("net", &registry.module(), "5.1.0"));
    machine.commit("project", &[]);
    machine.disk.write("copy/main.tf", machine.disk.read("project/main.tf"));

    machine.write_main(&versioned("net", &registry.module(), "6.0.0"));
    machine.run("fetch --base HEAD").exits(0).says("2 fetched");
    let expected = ["module.net.dropped destroy", "module.net.node replace", "module.net.script replace"];
    assert_eq!(changes(&machine, "--base HEAD"), expected);
    assert_eq!(changes(&machine, "--base-dir ../copy"), expected);

    machine.write_main(&versioned("net", &registry.module(), "5.1.1"));
    machine.run("fetch").exits(0);
    assert_eq!(changes(&machine, "--base HEAD"), [""; 0]);
}

#[test]
fn nothing_follows_from_a_bump_with_one_version_on_disk() {
    let registry = Server::registry("https", &["1.0.0", "2.0.0"]);
    let main = |version| versioned("net", &registry.module(), version) + &triggered("reader", "module.net.id");
    for (before, after) in [("1.0.0", "2.0.0"), ("2.0.0", "1.0.0"), ("2.0.0", "3.0.0")] {
        let machine = Machine::new(&main(before));
        machine.commit("project", &[]);
        machine.write_main(&main(after));
        install(&machine, ".terraform", &registry.module(), Some("1.0.0"));
        assert_eq!(changes(&machine, "--base HEAD"), [""; 0]);
        let text = machine.run("impact --base HEAD").exits(0).stdout;
        assert_eq!(text.matches("the call `module.net` changed").count(), 1, "{text}");
    }
}

#[test]
fn the_base_brings_the_calls_of_folders_that_were_deleted() {
    let machine = Machine::new(&call("old", "./old"));
    machine.commit("net", &[("main.tf", &resource("a"))]);
    machine.commit("project", &[("old/main.tf", &call("net", &machine.git_source("net")))]);
    machine.git("project", "rm -qr old");
    machine.write_main("");
    machine.run("fetch --base HEAD").exits(0).says("1 fetched");
    assert_eq!(changes(&machine, "--base HEAD"), ["module.old.module.net.a destroy"]);
}

#[test]
fn a_cache_inside_the_project_is_never_reported_on_edited_or_committed() {
    let mut machine = Machine::new("");
    machine.set("LIFECYCLE_LS_CACHE", ".cache");
    machine.commit("net", &[("main.tf", TYPO), ("examples/main.tf", TYPO)]);
    machine.commit("project", &[("main.tf", &call("net", &machine.git_source("net")))]);
    machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.net.typo"]);
    assert_eq!(machine.run("check --diff").exits(0).stdout, "");
    assert_eq!(machine.run("check --format json").findings(), [""; 0]);
    assert_eq!(changes(&machine, "--base HEAD"), [""; 0]);
    assert_eq!(machine.git("project", "status --porcelain"), "");
}

#[test]
fn an_installed_module_counts_only_with_the_right_source_and_version() {
    let (registry, github) = ("registry.terraform.io/acme/net/aws", "git::https://github.com/acme/net.git//a?ref=v1");
    for (main, recorded, version, counts) in [
        (versioned("net", "acme/net/aws", "~> 1.0"), registry, Some("1.2.0"), true),
        (versioned("net", "acme/net/aws", "~> 2.0"), registry, Some("1.2.0"), false),
        (versioned("net", "acme/other/aws", "1.2.0"), registry, Some("1.2.0"), false),
        (versioned("renamed", "acme/net/aws", "1.2.0"), registry, Some("1.2.0"), true),
        (versioned("renamed", "acme/net/aws", "~> 1.0"), registry, Some("1.2.0"), false),
        (call("net", "github.com/acme/net//a?ref=v1"), github, None, true),
        (call("net", "github.com/acme/net//a?ref=v2"), github, None, false),
        (call("net", "github.com/acme/net//b?ref=v1"), github, None, false),
        (call("net", "/srv/net"), "file:///srv/net", None, true),
    ] {
        let machine = Machine::new(&main);
        install(&machine, ".terraform", recorded, version);
        assert_eq!(machine.resources().len(), usize::from(counts), "{main}");
    }
}

#[test]
fn tf_data_dir_moves_the_installed_modules() {
    let mut machine = Machine::new(&call("net", "acme/net/aws"));
    machine.set("TF_DATA_DIR", "data/prod");
    machine.commit("project", &[]);
    install(&machine, "data/prod", "registry.terraform.io/acme/net/aws", Some("1.0.0"));
    assert_eq!(machine.resources(), ["module.net.typo"]);
    assert_eq!(machine.run("check --format json").findings(), [""; 0]);
    assert_eq!(changes(&machine, "--base HEAD"), [""; 0]);
}

#[test]
fn a_source_may_read_local_values_and_defaults() {
    let machine = Machine::new("");
    machine.commit("net", &[("main.tf", &resource("remote"))]);
    let variable = "variable \"app\" {\n  const   = true\n  default = \"../app\"\n}\n";
    let computed = format!("{variable}module \"app\" {{\n  source = var.app\n}}\n");
    let main = format!("locals {{\n  repository = \"{}\"\n  loop = local.loop\n}}\n", machine.git_source("net"))
        + &call("net", "${local.repository}?ref=main")
        + &call("unknown", "./${local.loop}")
        + &call("plain", "./wrapper")
        + "module \"set\" {\n  source = \"./wrapper\"\n  app    = \"../other\"\n}\n";
    machine.commit(
        "project",
        &[("main.tf", &main), ("wrapper/main.tf", &computed), ("app/main.tf", &triggered("job", "1"))],
    );
    machine.run("fetch").exits(0);
    assert_eq!(machine.resources(), ["module.net.remote", "module.plain.module.app.job"]);
    machine.disk.write("project/app/main.tf", triggered("job", "2"));
    assert_eq!(changes(&machine, "--base HEAD"), ["module.plain.module.app.job replace"]);

    machine.commit("project", &[("main.tf", &computed.replace("../app", "./app"))]);
    machine.disk.write("project/app/main.tf", triggered("job", "3"));
    assert_eq!(changes(&machine, "--base HEAD"), ["module.app.job replace"]);
    machine.commit("project", &[("terraform.tfvars", "app = \"./other\"\n")]);
    machine.disk.write("project/app/main.tf", triggered("job", "4"));
    assert_eq!(changes(&machine, "--base HEAD"), [""; 0]);
}
