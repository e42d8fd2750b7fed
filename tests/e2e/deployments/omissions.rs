//! An edit whose effect is not known is listed, and one that was followed is not.

use std::fs;

use super::{Edited, NONE, SIZED};

fn environments() -> Edited {
    Edited::new(&[
        ("main.tf", SIZED),
        ("envs/dev.tfvars", "size = \"s3cr3t\"\n"),
        ("envs/prod.tfvars", "size = 1\n"),
        ("README.md", "a"),
    ])
}

#[test]
fn a_faulty_file_is_named_and_the_other_deployments_are_answered() {
    let project = environments();
    project
        .edit("envs/dev.tfvars", "t\"", "t")
        .edit("envs/prod.tfvars", "1", "2")
        .omits("envs/dev.tfvars", "has errors");
    assert_eq!(project.changes(), [".@prod terraform_data.disk replace"]);
    for format in ["text", "markdown", "json", "github"] {
        let run = project.0.run(&format!("impact --base HEAD --format {format}")).exits(1);
        assert!(run.stdout.contains("envs/dev.tfvars") && !format!("{run:?}").contains("s3cr3t"), "{run:?}");
    }
    crate::git::commit(&project.0);
    project.edit("envs/dev.tfvars", "t\n", "t\"\n").omits("envs/dev.tfvars", "in the base version");
}

#[test]
fn a_template_of_variable_files_is_no_deployment() {
    let project = environments();
    project.0.write("envs/new.tfvars", "{% if large %}\nsize = 9\n{% endif %}\n");
    crate::git::commit(&project.0);
    project.edit("main.tf", "var.size", "[var.size]");
    assert_eq!(project.changes(), ["dev", "prod"].map(|name| format!(".@{name} terraform_data.disk replace")));
    project.0.run("impact --base HEAD").exits(0);
}

#[test]
fn a_pipeline_is_listed_when_what_it_passes_changes() {
    let workflow = ".github/workflows/apply.yml";
    let project = Edited::new(&[("main.tf", SIZED), (workflow, "name: a\nenv:\n  TF_VAR_size: 1\n")]);
    project.edit(workflow, "name: a", "name: b").0.run("impact --base HEAD").says(": no changes.");
    project.edit(workflow, "1", "2").omits(workflow, "passes to Terraform");
}

#[test]
fn a_providers_region_is_listed_unless_every_block_takes_it() {
    let provider = "provider \"aws\" {\n  region = \"eu-west-1\"\n}\nresource \"aws_sqs_queue\" \"q\" {}\n";
    let older = "terraform {\n  required_providers {\n    aws = { version = \"~> 5.0\" }\n  }\n}\n";
    for other in [older, "data \"aws_region\" \"here\" {}\n"] {
        let project = Edited::new(&[("main.tf", provider), ("other.tf", other)]);
        project.edit("main.tf", "west-1", "west-2").omits("main.tf", "`region` of provider `aws`");
    }
    // From version 6 on, the queue keeps the region that it has in the state.
    let project = Edited::new(&[("main.tf", provider)]);
    project.edit("main.tf", "west-1", "west-2").0.run("impact --base HEAD").says(": no changes.");
}

#[test]
fn a_file_that_a_provider_reads_on_every_plan_reaches_its_readers() {
    for (block, attribute) in [
        ("data \"external\" \"x\" {\n  program = [\"python\", \"./src/a.py\"]\n}", "data.external.x.result"),
        ("data \"kubectl_path_documents\" \"x\" {\n  pattern = \"src/*.py\"\n}", "data.kubectl_path_documents.x.id"),
        ("resource \"archive_file\" \"x\" {\n  source_dir = \"src\"\n}", "archive_file.x.output_md5"),
    ] {
        let text = format!("{block}\nresource \"terraform_data\" \"a\" {{\n  triggers_replace = {attribute}\n}}\n");
        let project = Edited::new(&[("main.tf", &text), ("src/a.py", "1")]);
        assert_eq!(project.edit("src/a.py", "1", "2").changes(), [". terraform_data.a replace?"], "{block}");
    }
}

#[test]
fn a_function_may_read_a_configuration_file() {
    for call in ["file(\"other.tf\")", "filemd5(false ? \"a.txt\" : local.path)", "data.archive_file.all.output_md5"] {
        let others =
            "locals {\n  path = \"other.tf\"\n}\ndata \"archive_file\" \"all\" {\n  source_dir = \"../app\"\n}\n";
        let text = format!("{others}resource \"terraform_data\" \"a\" {{\n  triggers_replace = {call}\n}}\n");
        let project = Edited::new(&[("app/main.tf", &text), ("app/other.tf", "# 1\n")]);
        assert_eq!(project.edit("app/other.tf", "1", "2").changes(), ["app terraform_data.a replace"], "{call}");
    }
}

#[test]
fn an_environment_that_gives_way_to_another_may_not_keep_its_state() {
    let project = environments();
    std::fs::remove_file(project.0.path("envs/prod.tfvars")).unwrap();
    project.0.write("envs/live.tfvars", "size = 2\n");
    project.omits("envs/live.tfvars", "`prod` is gone and `live` is new");
    assert_eq!(project.changes(), [".@live terraform_data.disk replace?"]);
}

#[test]
fn a_variable_file_with_an_unusual_name_is_listed() {
    let project = environments();
    project.0.write("terraform.tfvars.example", "size = 1");
    project.0.write("terraform.tfvars.staging", "size = 1");
    project.omits("terraform.tfvars.staging", "no known deployment");
}

#[test]
fn a_deleted_environment_is_listed_and_destroys_nothing() {
    let project = environments();
    fs::remove_file(project.0.path("envs/dev.tfvars")).unwrap();
    assert_eq!(project.omits("envs/dev.tfvars", "`.@dev` is no longer deployed").changes(), NONE);
    assert!(!project.0.run("impact --base HEAD").stderr.contains("no changes"));
}

#[test]
fn a_file_that_no_plan_reads_changes_nothing() {
    let project = environments();
    assert_eq!(project.edit("README.md", "a", "b").omits_nothing().changes(), NONE);
}

#[test]
fn a_removed_line_is_the_cause_of_what_falls_back_on_the_default() {
    let project = Edited::new(&[("main.tf", SIZED), ("terraform.tfvars", "other = 1\nsize = 1\n")]);
    assert_eq!(project.edit("terraform.tfvars", "size = 1\n", "").causes(), ["terraform.tfvars:1"]);
}

#[test]
fn with_flags_the_files_of_other_environments_are_not_read() {
    let project = environments();
    project.edit("envs/dev.tfvars", "s3", "S3").edit("envs/prod.tfvars", "1", "2");
    assert_eq!(project.changes_with("--var-file envs/prod.tfvars"), [". terraform_data.disk replace"]);
    assert_eq!(project.report("--var-file envs/prod.tfvars")["not_analysed"][0]["file"], "envs/dev.tfvars");
}

#[test]
fn the_default_for_unnamed_workspaces_is_listed() {
    let main = SIZED.replace("var.size", "lookup({ prod = 1 }, terraform.workspace, 2)");
    Edited::new(&[("main.tf", &main)]).edit("main.tf", "2)", "3)").omits("main.tf", "workspaces that the map lacks");
}

#[test]
fn a_providers_settings_are_listed_at_the_edit() {
    let main = format!(
        "{SIZED}variable \"profile\" {{}}\nprovider \"aws\" {{\n  profile = var.profile\n}}\nprovider \"aws\" {{\n  alias = \"b\"\n  profile = \"b\"\n}}\nresource \"aws_sqs_queue\" \"q\" {{\n}}\n"
    );
    let files = [("main.tf", main.as_str()), ("terraform.tfvars", "profile = \"a\"\nsize = 1\n")];
    let project = Edited::new(&files);
    project
        .edit("terraform.tfvars", "\"a\"", "\"c\"")
        .edit("terraform.tfvars", "1", "2")
        .omits("terraform.tfvars", "another account");
    assert_eq!(project.changes(), [". terraform_data.disk replace?"]);
    Edited::new(&files)
        .edit("main.tf", "\"q\" {", "\"q\" {\n  provider = aws.b")
        .omits("main.tf", "`provider` of `aws_sqs_queue.q`");
    Edited::new(&files).edit("main.tf", "var.profile", "\"a\"").omits_nothing();
}

#[cfg(unix)]
#[test]
fn an_edit_is_followed_through_a_link() {
    let project = Edited::new(&[("app/main.tf", SIZED), ("account.tfvars", "size = 1")]);
    project.0.symlink("app/account.auto.tfvars", "../account.tfvars");
    crate::git::commit(&project.0);
    assert_eq!(project.edit("account.tfvars", "1", "2").omits_nothing().changes(), ["app terraform_data.disk replace"]);
}

#[cfg(unix)]
#[test]
fn a_file_outside_the_root_counts_for_the_root_that_reads_it() {
    for path in ["\"../data/size.txt\"", "\"linked/size.txt\"", "var.size"] {
        let main = SIZED.replace("= var.size", &format!("= file({path})"));
        let inputs = if path == "var.size" { "size = \"../data/size.txt\"" } else { "" };
        let project = Edited::new(&[("app/main.tf", &main), ("app/terraform.tfvars", inputs), ("data/size.txt", "1")]);
        project.0.symlink("app/linked", "../data");
        crate::git::commit(&project.0);
        assert_eq!(project.edit("data/size.txt", "1", "2").changes(), ["app terraform_data.disk replace"], "{path}");
    }
}
