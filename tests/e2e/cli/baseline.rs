//! Accepting today's findings.

use super::*;
use crate::sandbox::Sandbox;

const FILE: &str = "lifecycle-ls.baseline.json";

fn accepted(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::new(files);
    project.run("check --write-baseline").exits(0);
    project
}

#[test]
fn the_stored_format_holds_no_line_and_no_message() {
    let stored = r#"{
  "version": 1,
  "findings": [
    {"module":"app","address":"terraform_data.app","rule":"unsupported-argument","code":"prevent_destory","severity":"error"}
  ]
}
"#;
    assert_eq!(accepted(&[("app/main.tf", TYPO)]).read(FILE), stored);
}

#[test]
fn an_accepted_finding_passes_from_any_folder_until_asked_for() {
    let project = accepted(&[("app/main.tf", TYPO)]);
    project.run("check").exits(0).says("The baseline accepts 1 finding");
    project.run_in("app", "check").exits(0);
    assert_eq!(project.findings("--no-baseline"), [typo_in("app/main.tf")]);
}

#[test]
fn it_survives_moving_and_reformatting() {
    let project = accepted(&[("main.tf", TYPO)]);
    project.write("main.tf", CLEAN);
    project.write(
        "moved.tf",
        "\u{feff}# note\r\n\r\nresource terraform_data app {\r\n\tlifecycle { prevent_destory=true }\r\n}",
    );
    project.write(FILE, format!("\u{feff}{}", project.read(FILE).replace('\n', "\r\n")));
    assert_eq!(project.findings(""), NONE);
}

#[test]
fn a_second_fault_of_the_same_kind_in_the_same_block_is_new() {
    let project = accepted(&[("main.tf", TYPO)]);
    project.write("main.tf", TYPO.replace("    prevent", "    ignore_chnages = []\n    prevent"));
    assert_eq!(project.findings(""), [typo_in("main.tf")]);
}

#[test]
fn an_exact_repeat_is_new() {
    let quoting = |list: &str| TYPO.replace("prevent_destory = true", &format!("ignore_changes = [{list}]"));
    let project = accepted(&[("main.tf", &quoting(r#""input""#))]);
    project.run("check").exits(0);
    project.write("main.tf", quoting(r#""input", "input""#));
    project.run("check").exits(1).says("The baseline accepts 1 finding");
}

#[test]
fn the_same_fault_in_another_block_or_module_is_new() {
    let project = accepted(&[("main.tf", TYPO)]);
    project.write("other.tf", TYPO.replace("\"app\"", "\"other\""));
    project.write("copy/main.tf", TYPO);
    assert_eq!(project.findings(""), [typo_in("copy/main.tf"), typo_in("other.tf")]);
}

#[test]
fn a_finding_that_has_grown_more_severe_is_new_unless_configured_so() {
    let project = accepted(&[("main.tf", TYPO), ("user.tf", USER), ("base.tf", BASE)]);
    project.write("lifecycle-ls.toml", "rules.cbd-inherited = 'error'");
    project.write(FILE, project.read(FILE).replace("\"error\"", "\"warning\""));
    assert_eq!(project.findings(""), [typo_in("main.tf")]);
}

#[test]
fn updating_a_part_keeps_the_rest() {
    let project = accepted(&[("a/main.tf", TYPO), ("b/main.tf", TYPO), ("c/main.tf", TYPO)]);
    project.write("a/main.tf", CLEAN);
    project.run("check").exits(0).says("The baseline has 1 outdated line");
    project.run("check --write-baseline --select syntax").says("Wrote 3 findings");
    std::fs::remove_dir_all(project.path("c")).unwrap();
    project.run("check a --write-baseline").says("Wrote 1 finding");
    project.run("check").exits(0);
}

#[test]
fn its_place_can_be_configured() {
    let project = accepted(&[("main.tf", TYPO), ("lifecycle-ls.toml", "baseline = '.config/accepted.json'")]);
    assert!(project.read(".config/accepted.json").contains(r#""module":"..""#));
    project.run("check").exits(0);
}

#[test]
fn a_damaged_or_newer_baseline_stops_the_run_and_is_kept() {
    let project = Sandbox::new(&[("main.tf", TYPO), (FILE, "{\n<<<<<<< HEAD\n")]);
    project.run("check").exits(2).says("lifecycle-ls.baseline.json:2: the baseline is damaged");
    project.write(FILE, r#"{"version": 2}"#);
    project.run("check --write-baseline").exits(2).says("the baseline has version 2 and this release reads version 1");
    assert_eq!(project.read(FILE), r#"{"version": 2}"#);
}
