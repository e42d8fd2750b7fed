//! Terragrunt units, beyond the recorded cases.

use super::{Edited, NONE, SIZED};

const REPLACED: [&str; 1] = ["live/app terraform_data.disk replace"];
const MAYBE: [&str; 1] = ["live/app terraform_data.disk replace?"];

/// One unit of the module `SIZED`, whose own text starts on line 1.
fn unit(text: &str, more: &[(&str, &str)]) -> Edited {
    let text = format!("{text}\nterraform {{\n  source = \"../../module\"\n}}\n");
    Edited::new(&[&[("module/main.tf", SIZED), ("live/app/terragrunt.hcl", &text)], more].concat())
}

#[test]
fn a_cause_is_the_edited_line_that_the_input_reads() {
    let project = unit(
        "locals {\n  env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n}\ninputs = merge(local.env.locals, { other = 1 })",
        &[("live/env.hcl", "\u{feff}locals {\r\n\tunused = 1\r\n\tsize = \"é1\"\r\n}")],
    );
    project.edit("live/env.hcl", "1", "2").edit("live/app/terragrunt.hcl", "other = 1", "other = 2");
    assert_eq!(project.omits_nothing().changes(), REPLACED);
    assert_eq!(project.causes(), ["live/env.hcl:3"]);
}

#[test]
fn a_file_that_was_looked_for_counts_when_it_appears() {
    let project = unit("inputs = read_terragrunt_config(\"../extra.hcl\", { inputs = {} }).inputs", &[]);
    project.0.write("live/extra.hcl", "inputs = { size = 1 }\n");
    assert_eq!(project.changes(), REPLACED);
}

#[test]
fn the_units_own_files_are_laid_over_the_module() {
    let main = SIZED.replace("var.size", "file(\"size.txt\")");
    let project = unit("", &[("live/app/main.tf", &main), ("live/app/size.txt", "1"), ("module/size.txt", "1")]);
    assert_eq!(project.edit("module/main.tf", "none", "some").edit("module/size.txt", "1", "2").changes(), NONE);
    assert_eq!(project.edit("live/app/size.txt", "1", "2").changes(), REPLACED);
}

#[test]
fn an_unknown_piece_of_a_generated_file_is_an_unknown_value() {
    let generate = "generate \"o\" {\n  path = \"override.tf\"\n  contents = <<END\nvariable \"size\" {\n  default = \"${get_env(\"A\")}-one\"\n}\nEND\n}";
    assert_eq!(unit(generate, &[]).edit("live/app/terragrunt.hcl", "\"A\"", "\"B\"").changes(), MAYBE);
    let project = unit(generate, &[]);
    assert_eq!(project.edit("live/app/terragrunt.hcl", "one", "two").changes(), REPLACED);
    assert_eq!(project.causes(), ["live/app/terragrunt.hcl:3"]);
}

#[test]
fn inputs_whose_names_are_unknown_may_leave_a_default_in_force() {
    let project = unit("inputs = yamldecode(sops_decrypt_file(\"secrets.yaml\"))", &[("live/app/secrets.yaml", "a")]);
    assert_eq!(project.edit("module/main.tf", "none", "some").changes(), MAYBE);
    project.edit("live/app/secrets.yaml", "a", "b").omits("live/app/secrets.yaml", "nothing is decrypted");
}

#[test]
fn what_is_not_followed_is_listed() {
    let files = [("live/app/prod.yaml", "size: 1"), ("live/app/notes.txt", "1")];
    let project = unit("inputs = yamldecode(file(\"${get_env(\"ENV\")}.yaml\"))", &files);
    project.edit("live/app/notes.txt", "1", "2").omits_nothing();
    project.edit("live/app/prod.yaml", "1", "2").omits("live/app/prod.yaml", "unknown part");

    let project = unit("iam_role = \"one\"\ninputs = { size = 1 }", &[]);
    project.edit("live/app/terragrunt.hcl", "one", "two").edit("live/app/terragrunt.hcl", "1", "2");
    assert_eq!(project.omits("live/app/terragrunt.hcl", "another account").changes(), MAYBE);

    let hook = "terraform {\n  before_hook \"a\" {\n    commands = [\"plan\"]\n    execute = [\"sh\", \"-c\", \"./go.sh one\"]\n  }\n}\n";
    let files = [("live/root.hcl", hook), ("live/app/go.sh", "1")];
    let include = "include {\n  path = \"../root.hcl\"\n}";
    unit(include, &files).edit("live/root.hcl", "one", "two").omits("live/root.hcl", "before_hook");
    unit(include, &files).edit("live/app/go.sh", "1", "2").omits("live/app/go.sh", "no hook is run");
    unit(include, &files).edit("live/root.hcl", "}\n}", "}").omits("live/root.hcl", "cannot be parsed");
}

#[test]
fn values_that_refer_to_themselves_and_files_outside_are_unknown() {
    let text = "locals {\n  a = local.b\n  b = local.a\n  c = read_terragrunt_config(\"terragrunt.hcl\")\n  d = file(\"/etc/hostname\")\n}\ninputs = { size = 1, other = [local.a, local.c, local.d] }";
    let project = unit(text, &[]);
    assert_eq!(project.edit("live/app/terragrunt.hcl", "size = 1", "size = 2").changes(), REPLACED);
    assert!(project.0.run("deployments").stdout.contains("cannot be evaluated"));
}

#[test]
fn a_dependency_outside_the_working_directory_is_followed() {
    let module = format!("{SIZED}output \"size\" {{\n  value = var.size\n}}\n");
    let other = "terraform {\n  source = \"../../module\"\n}\ninputs = { size = 1 }\n";
    let project = unit(
        "dependency \"net\" {\n  config_path = \"../net\"\n}\ninputs = { size = dependency.net.outputs.size }",
        &[("module/main.tf", &module), ("live/net/terragrunt.hcl", other)],
    );
    assert_eq!(project.edit("live/net/terragrunt.hcl", "1", "2").causes(), ["live/net/terragrunt.hcl:4"]);
    let report = project.0.run_in("live/app", "impact --base HEAD --format json").json();
    assert_eq!(Vec::from_iter(super::items(&report, "changes").map(|it| super::text(it, "deployment"))), ["."]);
}

#[test]
fn a_bump_of_a_fetched_source_is_answered_like_any_edit() {
    let origin = crate::git::repository(&[("disk/main.tf", SIZED)]);
    crate::git::git(&origin, "tag v1");
    origin.write("disk/main.tf", SIZED.replace("none", "some"));
    crate::git::git(&origin, "commit -qam Next; tag v2");
    let source = format!("terraform {{\n  source = \"git::file://{}//disk?ref=v1\"\n}}\n", origin.root().display());
    let (project, cache) = (Edited::new(&[("live/app/terragrunt.hcl", &source)]), tempfile::tempdir().unwrap());
    project.edit("live/app/terragrunt.hcl", "ref=v1", "ref=v2").omits("live/app/terragrunt.hcl", "not on disk");
    let run = |args: &str| {
        let mut command = project.0.command(crate::sandbox::BINARY);
        crate::sandbox::Run::of(command.env("LIFECYCLE_LS_CACHE", cache.path()).args(args.split(' '))).exits(0)
    };
    run("fetch --base HEAD");
    run("impact --base HEAD").says(": 1 will be replaced.");
}
