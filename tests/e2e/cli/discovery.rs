//! Which files are checked, and with which callers.

use super::*;
use crate::sandbox::{BINARY, Run, Sandbox};

/// Creates first only when a caller passes `id` on to something that does.
const FIXED_NAME: &str = r#"resource "aws_db_parameter_group" "app" {
  name   = "app"
  family = var.path
}
variable "path" {}
output "id" {
  value = aws_db_parameter_group.app.id
}
"#;

const CREATES_FIRST: &str = r#"module "role" {
  source = "../modules/role"
  path   = var.path
}
variable "path" {}
resource "terraform_data" "user" {
  input = module.role.id
  lifecycle {
    create_before_destroy = true
  }
}
"#;

#[test]
fn gitignore_hides_folders_but_not_a_modules_own_files() {
    let ignored = [("build/main.tf", TYPO), ("app/main.tf", CLEAN), ("app/local.tf", TYPO)];
    let project = Sandbox::new(&ignored);
    project.write(".gitignore", "build/\nlocal.tf\n");
    assert_eq!(project.findings(""), [typo_in("app/local.tf")]);
    assert_eq!(project.findings("build"), [typo_in("build/main.tf")]);
}

#[test]
fn caches_are_skipped_and_other_hidden_folders_are_not() {
    let project =
        Sandbox::new(&[(".terraform/x/main.tf", TYPO), (".terragrunt-cache/main.tf", TYPO), (".infra/main.tf", TYPO)]);
    assert_eq!(project.findings(""), [typo_in(".infra/main.tf")]);
}

#[test]
fn a_file_is_judged_with_its_module_and_shown_alone() {
    let project = Sandbox::new(&[("main.tf", TYPO), ("user.tf", USER), ("base.tf", BASE)]);
    let run = project.run("check --format json user.tf").exits(0).says("Checked 1 file in 1 module");
    assert_eq!(run.findings(), ["user.tf:4 hint cbd-inherited"]);
}

#[test]
fn a_module_is_reported_once_however_it_is_reached() {
    let shared = call("shared", "../shared");
    let project = Sandbox::new(&[("a/main.tf", &shared), ("b/main.tf", &shared), ("shared/main.tf", TYPO)]);
    assert_eq!(project.findings(". shared ./shared/main.tf a/../shared"), [typo_in("shared/main.tf")]);
    assert_eq!(project.findings("a"), NONE);
    assert_eq!(project.run_in("a", "check --format json ..").findings(), [typo_in("../shared/main.tf")]);
}

#[test]
fn callers_are_sought_in_the_project() {
    let project = Sandbox::new(&[("app/main.tf", CREATES_FIRST), ("modules/role/main.tf", FIXED_NAME)]);
    let inside = || project.run_in("modules/role", "check --format json").findings();
    assert_eq!(project.findings("modules/role"), ["modules/role/main.tf:2 warning cbd-name-collision"]);
    assert_eq!(inside(), NONE);
    project.write("lifecycle-ls.toml", "");
    assert_eq!(inside(), ["main.tf:2 warning cbd-name-collision"]);
}

#[test]
fn a_caller_is_found_however_its_source_is_written() {
    let values = "locals {\n  name = \"role\"\n  path = \"../modules/role\"\n}\nvariable \"up\" { default = \"..\" }\n";
    for source in
        ["local.path", "\"../modules/${local.name}\"", "\"${var.up}/modules/role\"", "/* */ \"../modules/role\""]
    {
        let caller = CREATES_FIRST.replace("\"../modules/role\"", source);
        assert_ne!(caller, CREATES_FIRST);
        let project =
            Sandbox::new(&[("app/main.tf", &caller), ("app/values.tf", values), ("modules/role/main.tf", FIXED_NAME)]);
        assert_eq!(project.findings("modules/role"), ["modules/role/main.tf:2 warning cbd-name-collision"], "{source}");
        project.run("check app --diff").exits(1);
        project
            .write("other/main.tf", format!("{values}module \"role\" {{\n  source = {source}\n  path = \"/\"\n}}\n"));
        project.run("check app --diff").exits(0);
    }
}

#[test]
fn the_root_of_the_file_system_is_not_searched_for_callers() {
    let project = Sandbox::new(&[("app/main.tf", CREATES_FIRST), ("modules/role/main.tf", FIXED_NAME)]);
    let top = project.root().ancestors().last().unwrap();
    Run::of(project.command(BINARY).current_dir(top).arg("check").arg(project.path("modules/role"))).exits(0);
}

#[test]
fn a_fix_never_changes_the_plan_of_a_caller_that_is_not_checked() {
    let project = Sandbox::new(&[("app/main.tf", CREATES_FIRST), ("modules/role/main.tf", FIXED_NAME)]);
    project.run("check app --diff").exits(1);
    // From inside `app`, the module lies outside the project and may have any caller.
    project.run_in("app", "check --diff").exits(0);
    project.write("other/main.tf", "module \"role\" {\n  source = \"../modules/role\"\n  path   = \"/\"\n}\n");
    project.run("check app --diff").exits(0);
    project.run("check app --diff --unsafe-fixes").exits(1);
}

#[test]
fn a_downloaded_module_is_in_the_graph_and_never_reported() {
    let manifest = r#"{"Modules": [{"Key": "", "Dir": "."}, {"Key": "net", "Dir": ".terraform/modules/net"}]}"#;
    let project = Sandbox::new(&[
        ("main.tf", &call("net", "acme/net/aws")),
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/net/main.tf", TYPO),
    ]);
    assert_eq!(project.findings(""), NONE);
    assert_eq!(project.run("graph").stdout, "module.net.terraform_data.app: destroy first\n");
}

#[test]
#[cfg(unix)]
fn symlinks_neither_loop_nor_repeat_a_finding() {
    let project = Sandbox::new(&[("real/main.tf", TYPO), ("app/main.tf", &call("linked", "../alias"))]);
    project.symlink("alias", "real");
    project.symlink("real/loop", "..");
    project.symlink("copy/main.tf", "../real/main.tf");
    assert_eq!(project.findings(""), [typo_in("real/main.tf")]);
    assert_eq!(project.findings("alias real"), [typo_in("real/main.tf")]);
    assert_eq!(project.findings("copy"), [typo_in("copy/main.tf")]);
    assert_eq!(project.run("graph app").stdout, "module.linked.terraform_data.app: destroy first\n");
}

#[test]
#[cfg(unix)]
fn a_module_that_calls_itself_through_a_symlink_ends() {
    let project = Sandbox::new(&[("main.tf", &call("again", "./again")), ("typo.tf", TYPO)]);
    project.symlink("again", ".");
    assert!(project.findings("").contains(&typo_in("typo.tf")));
}

#[test]
#[cfg(unix)]
fn a_folder_of_files_for_others_to_link_is_not_faulted_for_what_they_declare() {
    let shared = "resource \"terraform_data\" \"a\" {\n  lifecycle {\n    replace_triggered_by = [terraform_data.clean]\n  }\n}\n";
    let project = Sandbox::new(&[("shared/a.tf", shared), ("prod/main.tf", CLEAN)]);
    project.run("check shared").exits(1);
    project.symlink("prod/a.tf", "../shared/a.tf");
    project.run("check").exits(0);
    project.run("check shared").exits(0);
}

#[test]
#[cfg(unix)]
fn what_cannot_be_read_is_named_once_and_the_rest_is_checked() {
    let project = Sandbox::new(&[("main.tf", TYPO), ("folder.tf/README.md", "")]);
    Run::of(project.command("mkfifo").args(["pipe.tf", ".tool-versions", ".terraform.lock.hcl"])).exits(0);
    project.symlink("dangling.tf", "gone");
    project.symlink("to-pipe.tf", "pipe.tf");

    let run =
        project.run("check --format json . main.tf").exits(2).says("cannot read pipe.tf: it is not a regular file");

    assert_eq!(run.findings(), [typo_in("main.tf")]);
    let named: Vec<_> =
        run.stderr.lines().filter_map(|it| it.strip_prefix("error: cannot read ")?.split(':').next()).collect();
    assert_eq!(named, ["dangling.tf", "pipe.tf", "to-pipe.tf"]);
}

#[test]
fn a_file_that_is_not_utf8_or_too_large_costs_only_itself() {
    let project = Sandbox::new(&[("main.tf", TYPO)]);
    project.write("latin1.tf", b"# caf\xe9\n");
    project.write("huge.tf", " ".repeat(lifecycle_engine::MAX_FILE_BYTES + 1));
    let shown = project.run("check").exits(1).stdout;
    assert!(["UTF-8", "16 MiB", "prevent_destory"].iter().all(|text| shown.contains(text)), "{shown}");
}
