//! Random modules, and random refactorings of them.

use std::fs;
use std::path::Path;

use fastrand::Rng;

use crate::cases::files;

const HEAD: &str = r#"variable "on" {
  type    = bool
  default = true
}

variable "names" {
  type    = list(string)
  default = ["z", "a", "m"]
}

variable "token" {
  default   = "t"
  sensitive = true
}

locals {
  ports = [443, 80]
  teams = [{ name = "web", size = 2 }, { name = "db", size = 1 }]
}
"#;

const CHILD: &str = r#"variable "input" {}

resource "terraform_data" "inner" {
  input = var.input
}

output "id" {
  value = terraform_data.inner.id
}
"#;

/// A way to repeat a block: the argument, what an instance reads of it, and an instance's key.
const REPETITIONS: [(&str, &str, &str); 8] = [
    ("", "path.module", ""),
    ("", "var.names", ""),
    ("", "local.teams", ""),
    ("count = length(var.names)", "\"${var.names[count.index]}-${count.index}\"", "[1]"),
    ("count = var.on ? length(local.ports) : 0", "element(local.ports, count.index)", "[0]"),
    ("count = length(local.teams)", "local.teams[count.index].size + count.index", "[1]"),
    ("count = 2", "count.index", "[1]"),
    ("for_each = toset(var.names)", "each.key", "[\"m\"]"),
];

/// An earlier block's address, and the key of one of its instances.
type Earlier = (String, &'static str);

fn reading(rng: &mut Rng, earlier: &[Earlier]) -> String {
    let Some((address, key)) = rng.choice(earlier) else { return "0".to_owned() };
    let is_counted = key.len() == "[0]".len();
    match rng.usize(..6) {
        0 if is_counted => format!("{address}[*].id"),
        1 if is_counted => format!("element({address}.*.id, 3)"),
        2 if !key.is_empty() => format!("[for key, it in {address} : \"${{key}}=${{it.id}}\"]"),
        3 => format!("\"<${{{address}{key}.id}}>\""),
        _ => format!("{address}{key}.id"),
    }
}

/// `fmt` has yet to lay it out.
pub fn project(rng: &mut Rng) -> [(&'static str, String); 3] {
    let (mut texts, mut earlier) = ([HEAD.to_owned(), String::new()], Vec::<Earlier>::new());
    for number in 0..12 {
        let (repetition, own, key) = REPETITIONS[rng.usize(..REPETITIONS.len())];
        let mut body = format!("{repetition}\ninput = [{own}, {}] # reads {number}\n", reading(rng, &earlier));
        let is_call = rng.usize(..5) == 0;
        match rng.choice(&earlier).filter(|(address, _)| !address.starts_with("module")) {
            _ if is_call || rng.bool() => {}
            Some((address, key)) if rng.bool() => {
                body += &format!("triggers_replace = {address}{key}.triggers_replace\n")
            }
            _ => body += "triggers_replace = var.token\n",
        }
        if let Some((address, key)) = rng.choice(&earlier).filter(|_| rng.usize(..4) == 0) {
            body += &format!("depends_on = [{address}{}]\n", if rng.bool() { key } else { "" });
        }
        let trigger = rng.choice(&earlier).filter(|(address, _)| !address.starts_with("module") && rng.usize(..6) == 0);
        let trigger = trigger.map(|(address, key)| format!("replace_triggered_by = [{address}{key}]\n"));
        let flag = if rng.usize(..8) == 0 { "create_before_destroy = true\n" } else { "" };
        let (address, block) = match is_call {
            true => (format!("module.b{number}"), format!("module \"b{number}\" {{\nsource = \"./child\"\n{body}}}")),
            false => (
                format!("terraform_data.b{number}"),
                format!(
                    "resource \"terraform_data\" \"b{number}\" {{\n{body}lifecycle {{\n{flag}{}}}\n}}",
                    trigger.unwrap_or_default()
                ),
            ),
        };
        earlier.push((address, key));
        texts[rng.usize(..2)] += &format!("\n# Block {number}.\n{block}\n");
        if rng.usize(..3) == 0 {
            texts[1] += &format!("\noutput \"o{number}\" {{\nvalue = {}\n}}\n", reading(rng, &earlier));
        }
    }
    let [main, other] = texts;
    [("main.tf", main), ("other.tf", other), ("child/main.tf", CHILD.to_owned())]
}

/// The folder and the address of every resource and call, and whether it is counted over a list.
fn blocks(root: &Path) -> Vec<(String, String, bool)> {
    let mut found = Vec::new();
    for path in files(root).into_iter().filter(|path| path.extension().is_some_and(|last| last == "tf")) {
        let dir = path.parent().unwrap().strip_prefix(root).unwrap().display().to_string();
        for line in fs::read_to_string(&path).unwrap().lines() {
            match line.split('"').collect::<Vec<_>>()[..] {
                ["resource ", kind, _, name, ..] => found.push((dir.clone(), format!("{kind}.{name}"), false)),
                ["module ", name, ..] => found.push((dir.clone(), format!("module.{name}"), false)),
                _ if line.starts_with("  count") && line.contains("length(") => found.last_mut().unwrap().2 = true,
                _ => {}
            }
        }
    }
    found
}

/// A folder, and the arguments to run in it. Names are few, so that earlier ones come back.
pub fn refactoring(rng: &mut Rng, root: &Path, step: usize) -> (String, String) {
    let blocks = blocks(root);
    let counted: Vec<_> = blocks.iter().filter(|block| block.2).collect();
    let kind = rng.usize(..10);
    let (dir, address, _) =
        rng.choice(counted).filter(|_| kind < 2).unwrap_or_else(|| &blocks[rng.usize(..blocks.len())]);
    let args = match kind {
        0..2 => format!("for-each {address}"),
        2..4 => format!("forget {address}"),
        4..7 => format!("rename {address} {}", rng.choice(["p", "q", "r", "b0", "b1", "b2"]).unwrap()),
        _ => {
            let others = blocks.iter().filter(|block| block.0 == *dir && rng.usize(..4) == 0);
            let others: Vec<_> = others.map(|block| block.1.as_str()).collect();
            format!("extract {address} {} --into m{step}", others.join(" "))
        }
    };
    (dir.clone(), args)
}
