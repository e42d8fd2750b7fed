//! Plants a secret in every kind of input, leads it to every place that prints something, and looks for it in all that
//! the program says. `SECRET_SEEDS=0..50` tries more.

use fastrand::Rng;
use serde_json::json;

use crate::git::{commit, git};
use crate::lsp::editor::{Editor, full_capabilities};
use crate::sandbox::{BINARY, Run, Sandbox};

/// Every secret starts with it.
const MARK: &str = "xyzzy";

const PLAIN: &str = "variable \"v\" {}\n";
const SENSITIVE: &str = "variable \"v\" {\n  sensitive = true\n}\n";

/// A root module's name, what it declares, the expression that has the secret, and another file. `SECRET` stands for it.
const INPUTS: [(&str, &str, &str, (&str, &str)); 12] = [
    ("tfvars", PLAIN, "var.v", ("terraform.tfvars", "v = \"SECRET\"\n")),
    ("json", PLAIN, "var.v", ("a.auto.tfvars.json", "{\"v\": \"SECRET\"}\n")),
    ("environment", PLAIN, "var.v.k", ("envs/prod.tfvars", "v = { k = \"SECRET\", SECRET = 1 }\n")),
    ("keys", PLAIN, "keys(var.v)[0]", ("terraform.tfvars", "v = {\n  SECRET = 1\n}\n")),
    ("unit", PLAIN, "var.v", ("terragrunt.hcl", "locals {\n  l = \"SECRET\"\n}\ninputs = {\n  v = local.l\n}\n")),
    (
        "configured",
        PLAIN,
        "var.v",
        ("../lifecycle-ls.toml", "[[deployments]]\nroot = \"configured\"\nvars = { v = \"SECRET\" }\n"),
    ),
    ("default", "", "var.v", ("v.tf", "variable \"v\" {\n  default   = \"SECRET\"\n  sensitive = true\n}\n")),
    (
        "callee",
        SENSITIVE,
        "var.v",
        ("../caller/main.tf", "module \"m\" {\n  source = \"../callee\"\n  v      = \"SECRET\"\n}\n"),
    ),
    ("marked", "", "local.l", ("l.tf", "locals {\n  l = sensitive(\"SECRET\")\n}\n")),
    (
        "argument",
        "",
        "aws_db_instance.d.password",
        ("d.tf", "resource \"aws_db_instance\" \"d\" {\n  password = \"SECRET\"\n}\n"),
    ),
    ("file", "", "yamldecode(file(\"f.yaml\")).k", ("f.yaml", "k: SECRET\n")),
    ("template", "", "templatefile(\"t.tftpl\", {})", ("t.tftpl", "SECRET")),
];

/// Secrets that no expression reads.
const SETTINGS: &str = r#"terraform {
  backend "http" {
    address  = "https://user:SECRET@example.invalid/state"
    password = "SECRET"
  }
}
provider "aws" {
  secret_key = "SECRET"
}
module "m" {
  source = "git::https://user:SECRET@example.invalid/m.git?ref=v1"
}
resource "aws_sqs_queue" "q" {}
"#;

/// Each leaves the secret readable. `X` stands for what it wraps.
const DETOURS: [&str; 7] =
    ["X", "\"${X}-a\"", "upper(X)", "[X][0]", "{ k = X }.k", "try(X, \"\")", "join(\"\", [for it in [X] : it])"];

/// Blocks whose findings and changes name a key, a path or a value.
const USES: &str = r#"resource "terraform_data" "guarded" {
  triggers_replace = [local.s, try(file(local.s), fileset(local.s, "*"), null)]
  lifecycle {
    prevent_destroy = true
  }
}
resource "aws_sqs_queue" "keyed" {
  for_each = toset([local.s])
  name     = each.key
}
resource "aws_iam_role" "named" {
  name = local.s
  path = "/EDITION/"
  lifecycle {
    create_before_destroy = true
  }
}
resource "terraform_data" "triggered" {
  for_each = { (local.s) = 1, other = { a = 1 }[local.s] }
  lifecycle {
    replace_triggered_by = [aws_sqs_queue.keyed[each.key]]
  }
}
module "inner" {
  source   = "../inner"
  for_each = { for it in [local.s] : it => it }
}
"#;

/// The files of one version. The code follows from `seed` alone, and a secret may be the same in the next edition.
fn version(seed: u64, edition: u64) -> Vec<(String, String)> {
    let (mut random, mut files) = (Rng::with_seed(seed), Vec::new());
    for (root, declarations, source, (name, text)) in INPUTS {
        let expr = (0..2).fold(source.to_owned(), |inner, _| random.choice(DETOURS).unwrap().replace('X', &inner));
        let secret = format!("{MARK}{}", random.u64(..1000) + edition * u64::from(random.u8(..4) > 0));
        let uses = USES.replace("EDITION", &edition.to_string());
        files.push((format!("{root}/main.tf"), format!("{declarations}locals {{\n  s = {expr}\n}}\n{uses}")));
        let path = name.strip_prefix("../").map_or_else(|| format!("{root}/{name}"), str::to_owned);
        files.push((path, text.replace("SECRET", &secret)));
    }
    files.push(("settings/main.tf".into(), SETTINGS.replace("SECRET", &format!("{MARK}{edition}"))));
    files.push(("inner/main.tf".into(), "resource \"aws_s3_bucket\" \"b\" {}\n".into()));
    files
}

#[track_caller]
fn assert_silent(seed: u64, what: &str, text: &str) {
    let text = text.to_lowercase();
    let leaks: Vec<_> = text.split(['\n', '{']).filter(|part| part.contains(MARK)).take(12).collect();
    assert!(leaks.is_empty(), "seed {seed}, {what}: {leaks:#?}");
}

fn printed(seed: u64, sandbox: &Sandbox, args: &str) -> String {
    let run = Run::of(sandbox.command(BINARY).args(args.split(' ')).env("TF_VAR_v", MARK));
    assert!(!run.stderr.contains("panicked") && !run.stderr.contains("Usage:"), "{run:#?}");
    assert_silent(seed, args, &(run.stderr + &run.stdout));
    run.stdout
}

fn ask_the_commands(seed: u64, sandbox: &Sandbox) {
    for format in ["text --verbose", "markdown", "github", "gitlab"] {
        printed(seed, sandbox, &format!("impact --base HEAD --format {format}"));
    }
    let report = printed(seed, sandbox, "impact --base HEAD --format json");
    for (root, ..) in INPUTS {
        assert!(report.contains(&format!("\"{root}/main.tf\"")), "seed {seed}: nothing is said of {root}");
    }
    for format in ["text", "concise", "json", "sarif", "github", "gitlab"] {
        printed(seed, sandbox, &format!("check --format {format}"));
    }
    for format in ["text", "json", "dot", "mermaid"] {
        printed(seed, sandbox, &format!("graph tfvars --format {format}"));
    }
    printed(seed, sandbox, "deployments");

    let change = json!({"actions": ["create", "delete"], "before": {"name": MARK, "path": "a"}, "after": {"name": MARK, "path": MARK}});
    let role = json!({"address": "aws_iam_role.named", "mode": "managed", "type": "aws_iam_role", "name": "named", "change": change});
    sandbox.write(
        "plan.json",
        json!({"format_version": "1.2", "planned_values": {}, "resource_changes": [role]}).to_string(),
    );
    assert!(printed(seed, sandbox, "check tfvars --plan plan.json").contains("error[cbd-name-collision]"));
}

/// Hovers over the start and the end of each line that reads or gives a secret.
fn ask_the_server(seed: u64, editor: &mut Editor, files: &[(String, String)]) {
    editor.initialize(json!({ "capabilities": full_capabilities(), "rootUri": editor.uri("") }));
    let mut said = String::new();
    for (name, text) in files.iter().filter(|(name, _)| [".tf", ".tfvars", ".hcl"].iter().any(|it| name.ends_with(it)))
    {
        editor.open(name);
        if text.contains("\"named\"") {
            let is_compared = |it: &serde_json::Value| it["code"] == "cbd-name-collision" && it["severity"] == 1;
            editor.wait("a comparison", |editor| {
                editor.shown(name).iter().any(|it| is_compared(it) || it["code"] == "prevent-destroy-violated")
            });
        }
        let lines =
            text.lines().enumerate().filter(|(_, line)| ["local.s", " s = ", MARK].iter().any(|it| line.contains(it)));
        for (line, character) in lines.flat_map(|(number, line)| [(number, 2), (number, line.len() - 1)]) {
            let place = json!({ "textDocument": { "uri": editor.uri(name) }, "position": { "line": line, "character": character } });
            said += &editor.request("textDocument/hover", place).to_string();
        }
        let range =
            json!({ "start": { "line": 0, "character": 0 }, "end": { "line": text.lines().count(), "character": 0 } });
        for method in ["textDocument/inlayHint", "textDocument/codeLens"] {
            said += &editor
                .request(method, json!({ "textDocument": { "uri": editor.uri(name) }, "range": range }))
                .to_string();
        }
    }
    assert!(said.contains("aws_iam_role.named"), "{said}");
    assert_silent(seed, "the server", &json!([editor.published, editor.received, editor.connection.log]).to_string());
    assert_silent(seed, "a hover or hint", &said);
}

#[test]
fn no_output_shows_a_planted_secret() {
    let seeds = std::env::var("SECRET_SEEDS").unwrap_or_else(|_| "0..1".into());
    let (first, end) = seeds.split_once("..").expect("SECRET_SEEDS is a range, such as 0..50");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let (mut editor, edited) = (Editor::launch(&[]), version(seed, 2));
        version(seed, 1).iter().for_each(|(name, text)| editor.disk.write(name, text));
        git(&editor.disk, &format!("init -q; remote add origin https://user:{MARK}@example.invalid/a.git"));
        commit(&editor.disk);
        edited.iter().for_each(|(name, text)| editor.disk.write(name, text));
        ask_the_commands(seed, &editor.disk);
        ask_the_server(seed, &mut editor, &edited);

        // A parser's error is apt to quote its line.
        for (name, text) in edited.iter().filter(|(_, text)| text.contains(MARK)) {
            editor.disk.write(name, text.replacen(MARK, &format!("\" {MARK}"), 1));
            if name.ends_with(".toml") {
                printed(seed, &editor.disk, "check");
                editor.disk.write(name, text);
            }
        }
        printed(seed, &editor.disk, "check");
        printed(seed, &editor.disk, "impact --base HEAD");
    }
}
