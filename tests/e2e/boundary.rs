//! What may be read, shown and written.

use std::process::Stdio;

use crate::git::git;
use crate::sandbox::{BINARY, Sandbox};

const SECRET: &str = "s3cr3t";
const QUOTED: &str =
    "resource \"terraform_data\" \"x\" {\n  input = 1\n  lifecycle {\n    ignore_changes = [\"input\"]\n  }\n}\n";
const GUARDED: &str = "resource \"terraform_data\" \"x\" {\n  triggers_replace = var.v\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n";

/// The repository is `repo`, so that there is an outside.
fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox =
        Sandbox::new(&[("outside/s3cr3t", "token: s3cr3t\n"), ("outside/x.tf", QUOTED), ("repo/main.tf", "")]);
    files.iter().for_each(|(name, text)| sandbox.write(&format!("repo/{name}"), text));
    git(&sandbox, "init -q repo");
    git(&sandbox, "-C repo config example.token s3cr3t");
    git(&sandbox, "-C repo add -A");
    git(&sandbox, "-C repo commit -qm Save");
    sandbox
}

/// All that `impact` and `check` print, which must not hold the secret.
#[track_caller]
fn printed(sandbox: &Sandbox) -> String {
    let commands = [
        "impact --base HEAD",
        "impact --base HEAD --format json",
        "impact --base HEAD --format markdown",
        "check",
        "check --format sarif",
    ];
    let text: String = commands.map(|args| sandbox.run_in("repo", args)).map(|run| run.stdout + &run.stderr).concat();
    assert!(!text.contains(SECRET), "{text}");
    text
}

#[test]
fn a_key_is_hidden_however_a_secret_reaches_it() {
    let sandbox = repository(&[("terraform.tfvars", "v = \"s3cr3t\"\n"), ("token.txt", SECRET)]);
    let declarations = "variable \"v\" {}\nvariable \"w\" {\n  default   = \"s3cr3t\"\n  sensitive = true\n}\nlocals {\n  l = { k = var.v }\n}\nresource \"terraform_data\" \"d\" {\n  input = var.v\n}\nresource \"terraform_data\" \"e\" {\n  for_each = toset([var.v])\n  input    = each.key\n}\n";
    for key in [
        "var.v",
        "nonsensitive(var.w)",
        "local.l.k",
        "file(\"token.txt\")",
        "terraform_data.d.input",
        "keys(terraform_data.e)[0]",
        "values(terraform_data.e)[0].input",
        "sensitive(\"s3cr3t\")",
    ] {
        sandbox.write(
            "repo/main.tf",
            format!("{declarations}resource \"terraform_data\" \"x\" {{\n  for_each = toset([{key}])\n}}\n"),
        );
        assert!(printed(&sandbox).contains("terraform_data.x[(hidden)]"), "{key}");
    }
}

#[test]
fn a_key_that_the_configuration_spells_out_is_shown_beside_a_secret() {
    let sandbox = repository(&[("terraform.tfvars", "v = \"s3cr3t\"\n")]);
    sandbox.write(
        "repo/main.tf",
        "variable \"v\" {}\nresource \"terraform_data\" \"x\" {\n  for_each = { db = var.v }\n}\n",
    );
    assert!(printed(&sandbox).contains(r#"terraform_data.x[\"db\"]"#));
}

#[test]
fn a_line_that_gives_a_secret_is_named_and_not_quoted() {
    let (plain, sensitive) = (
        format!("variable \"v\" {{}}\n{GUARDED}"),
        format!("variable \"v\" {{\n  default   = \"old\"\n  sensitive = true\n}}\n{GUARDED}"),
    );
    let call = "module \"m\" {\n  source = \"./m\"\n  v      = \"old\"\n}\n";
    for (files, line) in [
        ([("terraform.tfvars", "v = \"old\"\n"), ("main.tf", &plain)], 1),
        ([("a.auto.tfvars.json", "{\n\"v\": \"old\"}"), ("main.tf", &plain)], 2),
        ([("main.tf", &sensitive), ("other.tf", "")], 2),
        ([("main.tf", call), ("m/main.tf", &sensitive)], 3),
    ] {
        let (sandbox, (name, text)) = (repository(&files), files[0]);
        sandbox.write(&format!("repo/{name}"), text.replace("old", SECRET));
        assert!(printed(&sandbox).contains(&format!("{name}:{line}")), "{name}");
    }
}

#[test]
fn a_secret_that_is_tried_as_a_path_is_not_shown() {
    let main = format!("variable \"v\" {{}}\n{}", GUARDED.replace("var.v", "try(file(var.v), fileset(var.v, \"*\"))"));
    let sandbox = repository(&[("terraform.tfvars", "v = \"token.txt\"\n"), ("token.txt", ""), ("main.tf", &main)]);
    for path in ["s3cr3t", "/s3cr3t", "../outside/s3cr3t"] {
        sandbox.write("repo/terraform.tfvars", format!("v = \"{path}\"\n"));
        assert!(printed(&sandbox).contains("terraform_data.x"));
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_read_from_outside_the_repository_or_from_git() {
    let sandbox = repository(&[]);
    sandbox.symlink("repo/link", "../outside");
    sandbox.write("outside/token.txt", SECRET);
    for keys in [
        "fileset(\".\", \"link/**\")",
        "fileset(\"link\", \"*\")",
        "toset([file(\".git/config\")])",
        "toset([file(\"link/token.txt\")])",
    ] {
        sandbox.write("repo/main.tf", format!("resource \"terraform_data\" \"x\" {{\n  for_each = {keys}\n}}\n"));
        assert!(printed(&sandbox).contains("terraform_data.x[?]"), "{keys}");
    }
    sandbox.write("repo/.env", "token: s3cr3t\n");
    for (name, target) in [
        ("a.tf", "../outside/s3cr3t"),
        ("b.tf", ".git/config"),
        ("c.tf", ".env"),
        ("lifecycle-ls.toml", "../outside/s3cr3t"),
    ] {
        sandbox.symlink(&format!("repo/{name}"), target);
        printed(&sandbox);
        sandbox.run_in("repo", "check").exits(2).says(name);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_outside_the_repository() {
    let sandbox = repository(&[("lifecycle-ls.toml", "baseline = \"link/baseline.json\"\n")]);
    sandbox.symlink("repo/link", "../outside");
    sandbox.run_in("repo", "check --write-baseline").exits(2).says("outside the project");
    sandbox.symlink("repo/x.tf", "../outside/x.tf");
    sandbox.run_in("repo", "check --fix").exits(2).says("leads out of the project");
    assert_eq!(
        (sandbox.read("outside/x.tf").as_str(), sandbox.path("outside/baseline.json").exists()),
        (QUOTED, false)
    );
}

#[test]
fn the_baseline_keeps_the_findings_of_a_file_that_does_not_parse() {
    let sandbox = Sandbox::new(&[("main.tf", QUOTED)]);
    sandbox.run("check --write-baseline").exits(0);
    sandbox.write("main.tf", b"\xff\xfe");
    sandbox.run("check --write-baseline");
    sandbox.write("main.tf", QUOTED);
    sandbox.run("check").exits(0);
}

fn run_together(sandbox: &Sandbox, commands: impl Iterator<Item = String>) {
    let start = |args: String| {
        sandbox.command(BINARY).args(args.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut run in commands.map(start).collect::<Vec<_>>() {
        assert_eq!(run.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn runs_that_write_at_the_same_time_lose_nothing() {
    let misspelt = "resource \"terraform_data\" \"y\" {\n  lifecycle {\n    prevent_destory = true\n  }\n}\n";
    let sandbox = Sandbox::new(&[("lifecycle-ls.toml", "")]);
    (0..8).for_each(|number| sandbox.write(&format!("m{number}/main.tf"), [QUOTED, misspelt].concat()));
    run_together(&sandbox, (0..8).map(|number| format!("check --write-baseline m{number}")));
    assert_eq!(sandbox.findings(""), [""; 0]);
    let fix = |rule| format!("check --no-baseline --fix --unsafe-fixes --select {rule}");
    run_together(&sandbox, ["ignore-changes-quoted", "unsupported-argument"].into_iter().map(fix));
    assert_eq!(sandbox.findings("--no-baseline"), [""; 0]);
}
