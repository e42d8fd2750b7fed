//! Exit status, flags, and the small commands.

use std::path::Path;

use super::*;
use crate::sandbox::{Run, Sandbox};

#[test]
fn the_exit_status_follows_the_worst_finding() {
    Sandbox::new(&[("main.tf", CLEAN)]).run("check").exits(0).says("Checked 1 file in 1 module: no findings.");
    Sandbox::new(&[("main.tf", TYPO)]).run("check").exits(1).says("1 error.");
    let hinted = Sandbox::new(&[("user.tf", USER), ("base.tf", BASE)]);
    hinted.run("check").exits(0).says("Checked 2 files in 1 module: 1 hint.\n--fix mends 1 finding.");
    hinted.run("check --fail-on hint").exits(1);
}

#[test]
fn finding_no_file_is_never_a_pass() {
    let project = Sandbox::new(&[("README.md", ""), (".hidden.tf", TYPO)]);
    project.run("check").exits(2).says("found no Terraform or OpenTofu file in .");
    project.run("graph").exits(2).says("found no Terraform or OpenTofu file in .");
    project.run("check README.md").exits(2).says("README.md is not a file that Terraform or OpenTofu loads");
}

#[test]
fn a_missing_path_is_named_and_the_rest_is_checked() {
    let run = Sandbox::new(&[("main.tf", TYPO)]).run("check --format json gone .").exits(2).says("cannot read gone");
    assert_eq!(run.findings(), [typo_in("main.tf")]);
}

#[test]
fn select_and_ignore_narrow_the_rules() {
    let project = Sandbox::new(&[("main.tf", TYPO), ("user.tf", USER), ("base.tf", BASE)]);
    assert_eq!(project.findings("--select syntax,cbd-inherited"), ["user.tf:4 hint cbd-inherited"]);
    assert_eq!(project.findings("--ignore cbd-inherited"), [typo_in("main.tf")]);
    project.run("check --select cbd-inheritted").exits(2).says("did you mean `cbd-inherited`?");
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    let project = Sandbox::new(&[("main.tf", CLEAN)]);
    project.run("check --unsafe-fixes").exits(2).says("--fix");
    project.run("check --tool-version latest").exits(2).says("`latest` is not a version");
    project.run("check --dialect pulumi").exits(2).says("opentofu");
}

#[test]
fn statistics_count_each_rule() {
    let project = Sandbox::new(&[("a/main.tf", TYPO), ("b/main.tf", TYPO), ("user.tf", USER), ("base.tf", BASE)]);
    let counts = project.run("check --statistics").exits(1).stdout;
    assert_eq!(counts, "     2  error    unsupported-argument\n     1  hint     cbd-inherited\n");
}

#[test]
fn explain_lists_the_rules_and_prints_each_page() {
    let project = Sandbox::new(&[]);
    let list = project.run("explain").exits(0).stdout;
    assert_eq!(list.lines().count(), lifecycle_engine::rules().count());
    assert!(project.run("explain cbd-inherited").exits(0).stdout.starts_with("# cbd-inherited\n"));
    project.run("explain sintax").exits(2).says("did you mean `syntax`?");
}

#[test]
fn the_version_names_the_providers() {
    let version = Sandbox::new(&[]).run("--version").exits(0).stdout;
    assert!(version.starts_with(concat!("lifecycle-ls ", env!("CARGO_PKG_VERSION"), "\n")));
    let (name, release) = lifecycle_engine::provider_versions().next().unwrap();
    assert!(version.contains(&format!("  {name} {release}\n")), "{version}");
}

#[test]
#[cfg(unix)]
fn bash_completes_rule_names() {
    let project = Sandbox::new(&[]);
    project.write("completions", project.run("completions bash").exits(0).stdout);
    let script = r#"source ./completions
        COMP_WORDS=(lifecycle-ls check --select cbd-inh) COMP_CWORD=3
        "$(complete -p lifecycle-ls | grep -o '_lifecycle[a-z_-]*')" lifecycle-ls cbd-inh --select
        echo "${COMPREPLY[@]}""#;
    assert_eq!(Run::of(project.command("bash").args(["-c", script])).stdout, "cbd-inherited\n");
}

#[test]
fn generated_docs_are_current() {
    for (name, args) in [("docs/rules.md", "explain --all"), ("docs/lifecycle-ls.schema.json", "config-schema")] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        let current = Sandbox::new(&[]).run(args).exits(0).stdout;
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &current).unwrap();
        }
        let committed = std::fs::read_to_string(path).unwrap_or_default();
        assert!(committed.lines().eq(current.lines()), "{name} is stale: UPDATE_DOCS=1 cargo test generated_docs");
    }
}
