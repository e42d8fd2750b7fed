//! A provider that is not built in, without facts and with those that `facts` writes.

use serde_json::json;

use super::{compare, edited, requires};
use crate::sandbox::Sandbox;

fn project(arguments: &str, constraint: &str) -> Sandbox {
    let vm = format!("resource \"acme_vm\" \"a\" {{\n  {arguments}\n}}\n");
    let reader = "resource \"terraform_data\" \"reader\" {\n  triggers_replace = acme_vm.a.id\n}\n";
    edited(&[("main.tf", &(requires("acme", constraint) + &vm + reader))])
}

fn add_facts(sandbox: &Sandbox) {
    let text = json!({ "type": "string", "optional": true });
    let attributes = json!({
        "id": { "type": "string", "computed": true },
        "image": { "type": "string", "optional": true, "observed": { "default": "base" } },
        "disk": { "type": "number", "optional": true },
        "note": text, "zone": text,
    });
    let force_new = json!({ "image": "always", "disk": "decreased", "zone": "unknown" });
    let types = json!({ "acme_vm": { "force_new": force_new, "block": { "attributes": attributes } } });
    let provider = json!({ "provider_version": "2.1.0", "resource_schemas": types });
    let file =
        json!({ "format_version": "1.0", "provider_schemas": { "registry.terraform.io/hashicorp/acme": provider } });
    sandbox.write("acme-2.json", file.to_string());
    sandbox.write("lifecycle-ls.toml", "schemas = [\"acme-2.json\"]\n");
}

#[test]
fn without_facts_nothing_cascades_and_the_way_to_get_them_is_named() {
    let (changes, text) = compare(&project("note = \"«a|b»\"", "~> 2.0"));
    assert_eq!(changes, ["acme_vm.a replace?"]);
    assert!(text.contains("a change to `note` replaces `acme_vm.a`"), "{text}");
    assert!(text.contains("lifecycle-ls facts hashicorp/acme"), "{text}");
}

#[test]
fn derived_facts_answer_for_their_own_major_version() {
    let replaced = &["acme_vm.a replace", "terraform_data.reader replace"][..];
    for (arguments, constraint, expected) in [
        ("note = \"«a|b»\"", "~> 2.0", &["acme_vm.a update"][..]),
        ("«|image = \"other\"»", "~> 2.0", replaced),
        ("«|image = \"base\"»", "~> 2.0", &[]),
        ("disk = «20|10»", "~> 2.0", replaced),
        ("disk = «20|100»", "~> 2.0", &["acme_vm.a update"]),
        ("zone = \"«a|b»\"", "~> 2.0", &["acme_vm.a replace?"]),
        ("disk = «20|100»", "~> 3.0", &["acme_vm.a replace?", "terraform_data.reader replace?"]),
    ] {
        let sandbox = project(arguments, constraint);
        add_facts(&sandbox);
        assert_eq!(compare(&sandbox).0, expected, "{arguments} {constraint}");
    }
}

#[test]
fn the_command_says_what_is_installed() {
    let sandbox = Sandbox::new(&[("main.tf", "")]);
    sandbox.run("facts acme").exits(2).says("run `terraform init`");
    let system = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
    for version in ["1.0.0", "2.0.0"] {
        sandbox.write(
            &format!(".terraform/providers/example.com/a/acme/{version}/{system}_amd64/terraform-provider-acme"),
            "",
        );
    }
    sandbox.run("facts other").exits(2).says("which has example.com/a/acme 1.0.0");
    sandbox.run("facts a/acme").exits(2).says("--provider-version");
    sandbox.run("facts acme --provider-version 2.0.0 --output ../x.json").exits(2).says("outside the project");
    sandbox.run("facts acme --provider-version 2.0.0").exits(2).says("the provider did not start");
    assert!(!sandbox.path("provider-facts").exists());
}
