//! `lifecycle-ls.toml`, and the files that name the tool.

use super::*;
use crate::sandbox::Sandbox;

const FILE: &str = "lifecycle-ls.toml";

/// Valid from OpenTofu 1.11 on, and in no Terraform.
const ENABLED: &str = "resource \"terraform_data\" \"app\" {\n  lifecycle {\n    enabled = true\n  }\n}\n";

#[test]
fn a_later_override_wins_for_its_paths() {
    let config = r#"
        [rules]
        unsupported-argument = "warning"
        [[overrides]]
        paths = ["legacy"]
        rules = { unsupported-argument = "off" }
        [[overrides]]
        paths = ["./legacy/**/kept.tf"]
        rules = { unsupported-argument = "on" }
    "#;
    let project =
        Sandbox::new(&[(FILE, config), ("main.tf", TYPO), ("legacy/main.tf", TYPO), ("legacy/a/kept.tf", TYPO)]);
    assert_eq!(project.findings(""), [&typo_in("legacy/a/kept.tf"), "main.tf:3 warning unsupported-argument"]);
    project.run_in("legacy", "check main.tf").exits(0);
    project.run_in("legacy", "check main.tf --select unsupported-argument").exits(1);
}

#[test]
fn a_pattern_may_start_from_the_dot_and_be_negated() {
    let config = "[[overrides]]\npaths = ['.', '!./a/*.tf']\nrules.unsupported-argument = 'off'";
    let project = Sandbox::new(&[(FILE, config), ("main.tf", TYPO), ("a/main.tf", TYPO), ("b/a/main.tf", TYPO)]);
    assert_eq!(project.findings(""), [typo_in("a/main.tf")]);
}

#[test]
fn excludes_hold_for_named_files_too() {
    let config = "exclude = ['vendor/', '*.gen.tf']";
    let project = Sandbox::new(&[(FILE, config), ("main.tf", CLEAN), ("x.gen.tf", TYPO), ("a/vendor/m/main.tf", TYPO)]);
    project.run("check").exits(0).says("Checked 1 file in 1 module");
    project.run("check x.gen.tf a/vendor/m/main.tf").exits(0).says("Checked 0 files");
}

#[test]
fn excluding_every_file_of_a_folder_is_not_a_pass() {
    let project = Sandbox::new(&[(FILE, "exclude = ['*.tf']"), ("main.tf", TYPO)]);
    project.run("check").exits(2).says("found no Terraform or OpenTofu file in ., outside what `exclude`");
}

#[test]
fn fail_on_sets_the_exit_status_and_the_flag_wins() {
    let project = Sandbox::new(&[(FILE, "\u{feff}fail-on = 'never'\r\n"), ("main.tf", TYPO)]);
    project.run("check").exits(0).says("1 error");
    project.run("check --fail-on error").exits(1);
}

#[test]
fn a_nested_project_has_its_own_configuration() {
    let off = "rules.unsupported-argument = 'off'";
    let project =
        Sandbox::new(&[(FILE, off), ("main.tf", TYPO), ("team/lifecycle-ls.toml", ""), ("team/a/main.tf", TYPO)]);
    assert_eq!(project.findings(""), [typo_in("team/a/main.tf")]);
}

#[test]
fn a_fault_is_named_with_its_line_and_a_suggestion() {
    for (config, message) in [
        ("\nexclud = []", "2: unknown key `exclud`; did you mean `exclude`?"),
        ("tool_version = '1.9'", "1: unknown key `tool_version`; did you mean `tool-version`?"),
        (
            "[rules]\nsyntax = 'off'\ncbd-inherit = 'off'",
            "3: unknown rule `cbd-inherit`; did you mean `cbd-inherited`?",
        ),
        ("[rules]\nsyntax = 'warn'", "2: unknown value `warn`; did you mean `warning`?"),
        ("[[overrides]]\npath = ['a']", "2: unknown key `path`; did you mean `paths`?"),
        ("dialect = 'tofu'", "1: unknown value `tofu`"),
        ("tool-version = 'new'", "1: `new` is not a version"),
        ("tool-version = 1.10", "1: invalid type: floating point `1.1`, expected a string"),
        ("exclude = [\n'a',\n'{b']", "3: error parsing glob"),
        (r"exclude = ['old\vpc']", r"1: `old\vpc` must separate folders with `/`"),
        ("[[overrides]]\npaths = ['../shared']", "2: `../shared` cannot use `..`"),
        ("schemas = ['gone.json']", "1: cannot use the schemas in `gone.json`"),
        ("\n[[facts.statefull]]\ntype = 'a_b'", "2: there is no table"),
        ("[rules", "1: unclosed table"),
    ] {
        let project = Sandbox::new(&[(FILE, config), ("main.tf", CLEAN)]);
        project.run("check").exits(2).says(&format!("error: lifecycle-ls.toml:{message}"));
    }
}

#[test]
fn the_tool_comes_from_flags_then_configuration_then_version_files() {
    let project = Sandbox::new(&[("app/main.tf", ENABLED)]);
    project.run("check").exits(0);
    project.write(".terraform-version", "1.9.8\r\n");
    project.run("check").exits(1);
    project.write(FILE, "dialect = 'opentofu'");
    project.run("check").exits(0);
    project.write(FILE, "dialect = 'opentofu'\n[[overrides]]\npaths = ['app']\ntool-version = '1.10'");
    project.run("check").exits(1);
    project.run("check --tool-version 1.11").exits(0);
    project.run("check --tool-version 1.11 --dialect terraform").exits(1);
}

#[test]
fn the_nearest_version_file_that_names_a_tool_decides() {
    for (files, status) in [
        (&[(".opentofu-version", "1.10.0")][..], 1),
        (&[(".opentofu-version", "latest")], 0),
        (&[(".terraform-version", "latest:^1.9")], 1),
        (&[(".tool-versions", "nodejs 22.1.0\nopentofu 1.10.2 # pinned\n")], 1),
        (&[(".tool-versions", "terraform 1.9.8\nopentofu 1.11.5\n")], 0),
        (&[(".terraform-version", "1.9.8"), ("app/.opentofu-version", "v1.11.5")], 0),
        (&[(".terraform-version", "1.9.8"), ("app/.tool-versions", "nodejs 22.1.0")], 1),
        (&[(".terraform-version", "1.9.8"), ("app/more.tofu", "")], 0),
    ] {
        let project = Sandbox::new(&[files, &[("app/main.tf", ENABLED), (".git/HEAD", "")]].concat());
        assert_eq!(project.run_in("app", "check").code, Some(status), "{files:?}");
    }
}

#[test]
fn a_comment_suppresses_a_finding_and_is_reported_when_that_is_gone() {
    let comment = "# lifecycle-ls: ignore[unsupported-argument] generated\n";
    let project = Sandbox::new(&[("main.tf", &format!("{comment}{TYPO}"))]);
    assert_eq!(project.findings(""), NONE);
    assert_eq!(project.findings("--ignore unsupported-argument"), NONE);
    project.write("main.tf", format!("{comment}{CLEAN}"));
    assert_eq!(project.findings(""), ["main.tf:1 hint unused-suppression"]);
}
