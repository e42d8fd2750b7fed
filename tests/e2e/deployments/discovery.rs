//! Which deployments are found.

use super::{Edited, NONE, SIZED, items, text};
use crate::sandbox::Sandbox;

/// Each deployment's name and variable files, for a root `app` and files that all set `size`.
fn found(files: &[&str], more: &[(&str, &str)]) -> Vec<String> {
    let sized = files.iter().map(|file| (*file, if file.ends_with(".json") { r#"{"size": 1}"# } else { "size = 1\n" }));
    let sandbox = Sandbox::new(
        &[("app/main.tf", SIZED)].into_iter().chain(sized).chain(more.iter().copied()).collect::<Vec<_>>(),
    );
    let listing = sandbox.run("deployments --format json").exits(0).json();
    let describe = |it| {
        [text(it, "name")]
            .into_iter()
            .chain(items(it, "var_files").flat_map(|it| it.as_str()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    items(&listing, "deployments").map(describe).collect()
}

#[test]
fn variable_files_are_found_in_the_usual_layouts() {
    for [dev, prod] in [
        ["app/dev.tfvars", "app/prod.tfvars.json"],
        ["app/stages/dev.tfvars", "app/stages/prod.tfvars"],
        ["app/env/dev/terraform.tfvars", "app/env/prod/terraform.tfvars"],
        ["app/env/dev/values.tfvars", "app/env/prod/values.tfvars"],
        ["config/dev/app.tfvars", "config/prod/app.tfvars"],
        ["config/app/dev.tfvars", "config/app/prod.tfvars"],
    ] {
        assert_eq!(found(&[dev, prod], &[]), [format!("app@dev {dev}"), format!("app@prod {prod}")]);
    }
}

#[test]
fn a_store_of_shared_files_claims_no_variable_file() {
    let found = found(
        &["shared/test/app.tfvars", "shared/test/common.tfvars"],
        &[("shared/variables.tf", "variable \"size\" {}\n")],
    );
    assert_eq!(found, ["app shared/test/common.tfvars shared/test/app.tfvars", "shared"]);
}

#[test]
fn automatic_and_common_files_come_first_and_backend_files_are_no_deployments() {
    let files = [
        "app/z.auto.tfvars",
        "app/terraform.tfvars",
        "app/vars/shared.tfvars",
        "app/vars/prod.tfvars",
        "app/vars/backend.tfvars",
        "app/backend/prod.tfvars",
    ];
    assert_eq!(
        found(&files, &[]),
        ["app app/terraform.tfvars app/z.auto.tfvars app/vars/shared.tfvars app/vars/prod.tfvars"]
    );
}

#[test]
fn samples_and_lone_files_are_not_guessed() {
    assert_eq!(
        found(&["app/examples/a.tfvars", "app/examples/b.tfvars", "app/sample.tfvars", "all.tfvars"], &[]),
        ["app"]
    );
    let required = SIZED.replace("default = \"none\"", "");
    assert_eq!(found(&["app/live.tfvars"], &[("app/main.tf", &required)]), ["app app/live.tfvars"]);
    assert_eq!(found(&["config/dev/app.tfvars"], &[("other/app/main.tf", SIZED)]), ["app", "other/app"]);
}

#[test]
fn workspaces_come_from_maps_and_not_from_comparisons() {
    let with = |value: &str| {
        found(
            &[],
            &[(
                "app/more.tf",
                &format!("locals {{\n  env = terraform.workspace\n  all = {{ a = 1, b = 2 }}\n  own = {value}\n}}\n"),
            )],
        )
    };
    for value in
        ["local.all[local.env]", "lookup(local.all, terraform.workspace, 0)", "local.all[\"${terraform.workspace}\"]"]
    {
        assert_eq!(with(value), ["app@a", "app@b"], "{value}");
    }
    assert_eq!(with("local.env == \"a\" ? 1 : 2"), ["app"]);
}

#[test]
fn atlantis_passes_files_and_variables() {
    let atlantis = "\u{feff}version: 3\r\nprojects:\r\n- &base {dir: app, workflow: eu}\r\n- {<<: *base, workflow: us}\r\nworkflows:\r\n  eu: {plan: {steps: [init, {plan: {extra_args: [-var-file, ../eu.tfvars]}}]}}\r\n  us: {plan: {steps: [{plan: {extra_args: [-var-file=../us.tfvars, -var, size=fixed]}}]}}";
    let project = Edited::new(&[
        ("app/main.tf", SIZED),
        ("atlantis.yaml", atlantis),
        ("eu.tfvars", "size = 1"),
        ("us.tfvars", "size = 1"),
    ]);
    project.edit("eu.tfvars", "1", "2").edit("us.tfvars", "1", "2").omits_nothing();
    assert_eq!(project.changes(), ["app@eu terraform_data.disk replace"]);
    assert_eq!(project.edit("atlantis.yaml", "fixed", "other").causes(), ["atlantis.yaml:7", "eu.tfvars:1"]);
    project.edit("atlantis.yaml", "[init,", "[{run: ./prepare},").omits("atlantis.yaml", "workflow changed");
}

#[test]
fn aliases_that_multiply_are_refused() {
    let levels: String = (1..30).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}, *a{0}]\n", at - 1)).collect();
    let project = Edited::new(&[("app/main.tf", SIZED)]);
    project.0.write("atlantis.yaml", format!("a0: &a0 [x]\n{levels}"));
    project.omits("atlantis.yaml", "past a limit");
    project.0.run("deployments").exits(0).says("atlantis.yaml: this file");
}

#[test]
fn each_version_has_its_own_list_of_deployments() {
    let project = Edited::new(&[("app/main.tf", SIZED), ("all.tfvars", "size = 1")]);
    project.0.write("lifecycle-ls.toml", "[[deployments]]\nroot = \"app\"\nvar-files = [\"all.tfvars\"]\n");
    assert_eq!(project.changes(), NONE);
    assert_eq!(project.edit("all.tfvars", "1", "2").changes(), ["app terraform_data.disk replace"]);
    crate::git::commit(&project.0);
    assert_eq!(
        project.edit("lifecycle-ls.toml", "\"]\n", "\"]\nvars = { size = 3 }\n").causes(),
        ["lifecycle-ls.toml:4"]
    );
    project.0.write("lifecycle-ls.toml", "[[deployments]]\nroot = \"app\"\n".repeat(2));
    project.0.run("deployments").exits(2).says("lifecycle-ls.toml:4: two deployments");
}

#[test]
fn a_committed_file_counts_although_git_would_ignore_it() {
    let project = Edited::new(&[("main.tf", SIZED), ("envs/prod.tfvars", "size = 1")]);
    project.0.write(".gitignore", "*.tfvars\n");
    assert_eq!(project.edit("main.tf", "none", "other").changes(), NONE);
    assert_eq!(project.edit("envs/prod.tfvars", "1", "2").changes(), [". terraform_data.disk replace"]);
}

#[test]
fn names_start_at_the_working_directory_and_a_folder_narrows_the_answer() {
    let project = Edited::new(&[
        ("a/main.tf", SIZED),
        ("b/main.tf", SIZED),
        ("vars/a/x.tfvars", "size = 1"),
        ("vars/a/y.tfvars", "size = 1"),
        ("lifecycle-ls.toml", ""),
    ]);
    project.edit("vars/a/x.tfvars", "size = 1", "").edit("vars/a/y.tfvars", "1", "1 # one").edit(
        "b/main.tf",
        "none",
        "some",
    );
    project.0.write("vars/a/x.tfvars", "size = 2");
    assert_eq!(project.changes_with("a"), ["a@x terraform_data.disk replace"]);
    assert_eq!(project.0.run_in("a", "impact --base HEAD --format json").json()["changes"][0]["deployment"], ".@x");
}
