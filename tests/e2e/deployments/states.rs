//! One state that reads another.

use super::{Edited, NONE};

fn root(backend: &str, reads: Option<&str>, value: &str) -> String {
    let reader = reads.map(|config| format!("data \"terraform_remote_state\" \"up\" {{\n  {config}\n}}\n"));
    let value = value.replace("UP", "data.terraform_remote_state.up.outputs");
    format!(
        "locals {{\n  value = {value}\n}}\nterraform {{\n  {backend}\n}}\n{}resource \"terraform_data\" \"x\" {{\n  triggers_replace = local.value\n}}\noutput \"value\" {{\n  value = local.value\n}}\noutput \"same\" {{\n  value = 1\n}}\n",
        reader.unwrap_or_default()
    )
}

fn s3(key: &str) -> String {
    format!("backend \"s3\" {{\n    bucket = \"b\"\n    key = \"{key}\"\n  }}")
}

fn reads(key: &str) -> String {
    format!("backend = \"s3\"\n  config = {{ bucket = \"b\", key = \"{key}\" }}")
}

#[test]
fn each_backend_is_matched_by_its_own_keys() {
    for (backend, config, mark) in [
        (s3("net"), reads("net"), ""),
        (s3("net"), reads("env:/prod/net"), "?"),
        ("backend \"s3\" { key = \"net\" }".into(), reads("net"), "?"),
        (
            "backend \"gcs\" {\nbucket = \"b\"\nprefix = \"net/\"\n}".into(),
            "backend = \"gcs\"\nconfig = { bucket = \"b\", prefix = \"net\" }".into(),
            "",
        ),
        (
            "cloud {\norganization = \"o\"\nworkspaces { name = \"net\" }\n}".into(),
            "backend = \"remote\"\nconfig = { organization = \"o\", workspaces = { name = \"net\" } }".into(),
            "",
        ),
        (String::new(), "backend = \"local\"\nconfig = { path = \"../net/terraform.tfstate\" }".into(), ""),
    ] {
        let project = Edited::new(&[
            ("net/main.tf", &root(&backend, None, "\"a1\"")),
            ("app/main.tf", &root("", Some(&config), "UP.value")),
        ]);
        let expected = [format!("app terraform_data.x replace{mark}"), "net terraform_data.x replace".into()];
        assert_eq!(project.edit("net/main.tf", "a1", "a2").changes(), expected, "{backend}");
        assert_eq!(project.changes_with("net"), expected, "{backend}");
        assert_eq!(project.changes_with("app"), expected[..1], "{backend}");
    }
}

#[test]
fn a_reader_is_found_however_its_header_is_written() {
    for header in ["data terraform_remote_state up", "data\t\"terraform_remote_state\"\t\"up\""] {
        let reader =
            root("", Some(&reads("net")), "UP.value").replace("data \"terraform_remote_state\" \"up\"", header);
        let project = Edited::new(&[("net/main.tf", &root(&s3("net"), None, "\"a1\"")), ("app/main.tf", &reader)]);
        let expected = ["app", "net"].map(|name| format!("{name} terraform_data.x replace"));
        assert_eq!(project.edit("net/main.tf", "a1", "a2").changes_with("net"), expected, "{header}");
    }
}

#[test]
fn outputs_are_followed_one_by_one_to_any_depth() {
    let project = Edited::new(&[
        ("a/main.tf", &root(&s3("a"), None, "\"a1\"")),
        ("b/main.tf", &root(&s3("b"), Some(&reads("a")), "UP.value")),
        ("c/main.tf", &root(&s3("c"), Some(&reads("b")), "UP.value")),
        ("same/main.tf", &root(&s3("same"), Some(&reads("a")), "UP.same")),
        ("stranger/main.tf", &root(&s3("stranger"), Some(&reads("other")), "UP.value")),
    ]);
    assert_eq!(
        project.edit("same/main.tf", "data.terraform_remote_state.up.outputs.same", "1").changes_with("same"),
        NONE
    );
    let expected = ["a", "b", "c"].map(|name| format!("{name} terraform_data.x replace"));
    assert_eq!(project.edit("a/main.tf", "a1", "a2").omits_nothing().changes(), expected);
    assert_eq!(project.changes_with("a"), expected);
    assert_eq!(project.changes_with("c"), expected[2..]);
    assert_eq!(project.causes(), ["a/main.tf:2"]);
}

#[test]
fn a_cycle_ends_in_a_line() {
    let project = Edited::new(&[
        ("a/main.tf", &root(&s3("a"), Some(&reads("b")), "[\"a1\", UP.same]")),
        ("b/main.tf", &root(&s3("b"), Some(&reads("a")), "UP.value")),
    ]);
    project.edit("a/main.tf", "a1", "a2").omits("a/main.tf", "in a cycle");
}

#[test]
fn a_key_in_a_backend_file_is_named_with_both_values() {
    let project = Edited::new(&[
        ("main.tf", &root("backend \"s3\" {}", None, "1")),
        ("envs/prod.tfvars", ""),
        ("envs/prod.s3.tfbackend", "bucket = \"b\"\nkey = \"one\"\nencrypt = false\n"),
    ]);
    project.edit("envs/prod.s3.tfbackend", "false", "true").omits_nothing();
    project
        .edit("envs/prod.s3.tfbackend", "one", "two")
        .omits("envs/prod.s3.tfbackend", "from `s3:b/one` to `s3:b/two`");
}
