//! The same comparison for variable files, workspaces and Terragrunt units. Each edit is applied before the next.
//!
//! `DEPLOYMENT_SEEDS=0..30` picks other seeds. They take turns at the three kinds.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Tally, items, judge};
use crate::sandbox::{Run, Sandbox};
use crate::tools::Tool;

const EDITS_PER_SEED: usize = 3;
/// Each variable's name, its type, and the values that it takes.
const VARIABLES: [(&str, &str, &[&str]); 5] = [
    ("text", "type = string", &["\"a\"", "\"b\"", "1", "\"1\"", "null"]),
    ("copies", "type = number", &["0", "1", "2", "\"2\""]),
    ("list", "type = list(string)", &["[]", "[\"a\"]", "[\"a\", 1]", "[\"a\", \"1\"]"]),
    ("map", "type = map(string)", &["{}", "{ a = 1 }", "{ a = 2 }", "{ b = 1 }", "{ a = 1, b = 1 }"]),
    ("untyped", "", &["1", "\"1\"", "true", "[1]", "\"[1]\""]),
];
const BODY: &str = r#"
variable "upstream" { default = "none" }
resource "terraform_data" "text" { triggers_replace = [var.text] }
resource "terraform_data" "list" { triggers_replace = var.list }
resource "terraform_data" "untyped" { triggers_replace = var.untyped }
resource "terraform_data" "upstream" { triggers_replace = var.upstream }
resource "terraform_data" "copies" { count = var.copies }
resource "terraform_data" "map" {
  for_each         = toset(["a", "b"])
  triggers_replace = lookup(var.map, each.key, "none")
}
output "known" { value = join(",", var.list) }
output "computed" { value = terraform_data.text.id }
"#;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    VarFiles,
    Workspaces,
    Terragrunt,
}

/// The defaults, what all environments share, a file that loads unasked, and the two environments.
#[derive(Clone, PartialEq)]
struct Project {
    layers: [BTreeMap<&'static str, &'static str>; 5],
    is_deep: bool,
    reads_computed: bool,
}

impl Project {
    fn edit(&mut self, rng: &mut Rng) {
        let (layer, (name, _, values)) = (rng.usize(..5), VARIABLES[rng.usize(..VARIABLES.len())]);
        match rng.usize(..12) {
            0 => self.is_deep ^= true,
            1 => self.reads_computed ^= true,
            2..5 if layer > 0 => drop(self.layers[layer].remove(name)),
            _ => drop(self.layers[layer].insert(name, values[rng.usize(..values.len())])),
        }
    }

    fn files(&self, kind: Kind) -> Vec<(&'static str, String)> {
        let lines =
            |layer: usize| self.layers[layer].iter().map(|(name, it)| format!("{name} = {it}\n")).collect::<String>();
        let declare = |(name, ty, _): (&str, &str, _)| {
            format!("variable \"{name}\" {{\n{ty}\ndefault = {}\n}}\n", self.layers[0][name])
        };
        let module = VARIABLES.map(declare).concat() + BODY;
        let unit = |layer: usize, more: &str| {
            let strategy = if self.is_deep { "deep" } else { "shallow" };
            let include =
                format!("include {{\npath = find_in_parent_folders(\"root.hcl\")\nmerge_strategy = \"{strategy}\"\n}}");
            format!("{include}\nterraform {{\nsource = \"../app\"\n}}\ninputs = {{\n{}{more}", lines(layer))
        };
        match kind {
            Kind::VarFiles => vec![
                ("app/main.tf", module),
                ("app/envs/common.tfvars", lines(1)),
                ("app/terraform.tfvars", lines(2)),
                ("app/envs/dev.tfvars", lines(3) + "upstream = 1"),
                ("app/envs/prod.tfvars", lines(4) + "upstream = 2"),
            ],
            Kind::Workspaces => {
                let own = format!("merge({{\n{}}}, local.all[terraform.workspace])", lines(0));
                let locals = format!(
                    "locals {{\nall = {{\ndev = {{\n{}}}\nprod = {{\n{}}}\n}}\nown = {own}\n}}\n",
                    lines(3),
                    lines(4)
                );
                vec![(
                    "app/main.tf",
                    locals + &BODY.replace("var.upstream", "terraform.workspace").replace("var.", "local.own."),
                )]
            }
            Kind::Terragrunt => {
                let output = if self.reads_computed { "computed" } else { "known" };
                let reads = format!(
                    "upstream = dependency.dev.outputs.{output}\n}}\ndependency \"dev\" {{\nconfig_path = \"../dev\"\n}}\n"
                );
                let state = "path = \"${get_terragrunt_dir()}/../${path_relative_to_include()}.tfstate\"";
                let backend = format!(
                    "remote_state {{\nbackend = \"local\"\ngenerate = {{ path = \"backend.tf\", if_exists = \"overwrite\" }}\nconfig = {{ {state} }}\n}}"
                );
                vec![
                    ("app/main.tf", module),
                    ("root.hcl", format!("{backend}\ninputs = {{\n{}}}\n", lines(1))),
                    ("prod/terraform.tfvars", lines(2)),
                    ("dev/terragrunt.hcl", unit(3, "}\n")),
                    ("prod/terragrunt.hcl", unit(4, &reads)),
                ]
            }
        }
    }
}

/// Plans one environment and applies that plan.
fn deploy(sandbox: &Sandbox, kind: Kind, environment: &str) -> Value {
    let run = |args: &str| match kind {
        Kind::Terragrunt => {
            let mut command = Command::new("terragrunt");
            command.current_dir(sandbox.path("after").join(environment)).env("TG_TF_PATH", "terraform");
            Run::of(command.env("TG_NON_INTERACTIVE", "true").env("TG_TF_FORWARD_STDOUT", "true").args(args.split(' ')))
                .exits(0)
        }
        _ => Run::of(
            Tool::Terraform
                .command(&sandbox.path("after/app"))
                .env("TF_WORKSPACE", environment)
                .args(args.split_whitespace()),
        )
        .exits(0),
    };
    let files = if kind == Kind::VarFiles {
        format!(" -var-file=envs/common.tfvars -var-file=envs/{environment}.tfvars")
    } else {
        String::new()
    };
    let saved = sandbox.path("tfplan");
    run(&format!("plan -out={}{files}", saved.display()));
    let plan = run(&format!("show -json {}", saved.display())).json();
    run(&format!("apply {}", saved.display()));
    plan
}

#[test]
fn no_loss_is_missed_in_any_deployment() {
    let seeds = std::env::var("DEPLOYMENT_SEEDS").unwrap_or_else(|_| "0..3".to_owned());
    let (first, end) = seeds.split_once("..").expect("DEPLOYMENT_SEEDS is a range, such as 0..30");
    let mut tally = Tally::default();
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let (mut rng, sandbox) = (Rng::with_seed(seed), Sandbox::new(&[]));
        let kind = [Kind::VarFiles, Kind::Workspaces, Kind::Terragrunt][seed as usize % 3];
        let write = |folder: &str, it: &Project| {
            it.files(kind).iter().for_each(|(name, text)| sandbox.write(&format!("{folder}/{name}"), text))
        };
        let mut project = Project { layers: Default::default(), is_deep: rng.bool(), reads_computed: rng.bool() };
        project.layers[0].extend(VARIABLES.map(|(name, _, values)| (name, values[1])));
        (0..16).for_each(|_| project.edit(&mut rng));
        write("after", &project);
        ["dev", "prod"].into_iter().for_each(|environment| drop(deploy(&sandbox, kind, environment)));
        for _ in 0..EDITS_PER_SEED {
            write("before", &project);
            (0..6).for_each(|_| project.edit(&mut rng));
            write("after", &project);
            let report = sandbox.run_in("after", "impact --base-dir ../before --format json").json();
            for environment in ["dev", "prod"] {
                let name = if kind == Kind::Terragrunt { environment.to_owned() } else { format!("app@{environment}") };
                let own = json!({ "changes": Vec::from_iter(items(&report, "changes").iter().filter(|it| it["deployment"] == name)) });
                let faults = judge(&own, &Ok(deploy(&sandbox, kind, environment)), &mut tally);
                assert!(faults.is_empty(), "seed {seed}, {name}: {faults:#?}\n{:#?}\n{report:#}", project.files(kind));
            }
        }
    }
    println!("{tally:#?}");
    assert!(tally.losses > 0);
}
