//! Configurations in which many things share one, so that a careless walk costs the square of their size.

use std::path::{Path, PathBuf};

use crate::generate::write;

const FLAG: &str = "  lifecycle {\n    create_before_destroy = true\n  }\n";

fn each(size: usize, text: impl Fn(usize) -> String) -> String {
    (0..size).map(text).collect()
}

fn role(number: usize, more: &str) -> String {
    format!("resource \"aws_iam_role\" \"r{number}\" {{\n  name = \"r{number}\"\n  path = var.path\n{more}}}\n")
}

fn flagged(number: usize, input: &str) -> String {
    format!("resource \"terraform_data\" \"x{number}\" {{\n  triggers_replace = {input}\n{FLAG}}}\n")
}

fn module(dir: &Path, text: &str) -> PathBuf {
    write(dir, "main.tf", &format!("variable \"path\" {{}}\n{text}"));
    dir.to_owned()
}

/// Each root hands its flag to the resources of one module.
pub fn callers(dir: &Path, size: usize) -> PathBuf {
    let output = "output \"id\" {\n  value = aws_iam_role.r1.id\n}\n";
    module(&dir.join("shared"), &(each(10, |number| role(number, "")) + output));
    let root = "module \"m\" {\n  source = \"../shared\"\n}\n".to_owned() + &flagged(0, "module.m.id");
    (0..size).for_each(|number| write(&dir.join(format!("root{number}")), "main.tf", &root));
    dir.to_owned()
}

/// Each flagged resource reads one entry, and so depends on all.
pub fn shared_list(dir: &Path, size: usize) -> PathBuf {
    let pairs = each(size, |number| role(number, "") + &flagged(number, &format!("local.arns[{number}]")));
    let entries = each(size, |number| format!("    aws_iam_role.r{number}.arn,\n"));
    module(dir, &format!("{pairs}locals {{\n  arns = [\n{entries}  ]\n}}\n"))
}

/// Every resource of one module depends on every resource of another, and an edit replaces them all.
pub fn depends_on(dir: &Path, size: usize) -> PathBuf {
    for version in ["old", "new"] {
        module(&dir.join(version).join("lower"), &each(size, |number| role(number, "")));
        module(&dir.join(version).join("upper"), &each(size, |number| flagged(number, "var.path")));
        let call =
            |name, more| format!("module \"{name}\" {{\n  source = \"./{name}\"\n  path = \"/{version}/\"\n{more}}}\n");
        write(&dir.join(version), "main.tf", &(call("lower", "") + &call("upper", "  depends_on = [module.lower]\n")));
    }
    dir.to_owned()
}

/// Each instance picks its own element of a list of all instances, in each of the usual ways.
pub fn splats(dir: &Path, size: usize) -> PathBuf {
    let picks = [
        "element(terraform_data.a[*].id, count.index)",
        "terraform_data.a.*.id[count.index]",
        "element(concat(terraform_data.a[*].id, [\"\"]), count.index)",
        "[for it in terraform_data.a : it.id][count.index]",
    ];
    let counted = |name: &str, value: &str| {
        format!("resource \"terraform_data\" \"{name}\" {{\n  count = {size}\n  triggers_replace = {value}\n}}\n")
    };
    for version in ["old", "new"] {
        let readers = each(picks.len(), |number| counted(&format!("b{number}"), picks[number]));
        module(&dir.join(version), &(counted("a", &format!("\"{version}\"")) + &readers));
    }
    dir.to_owned()
}

/// One file in which each block has a finding with a fix.
pub fn findings(dir: &Path, size: usize) -> PathBuf {
    module(dir, &each(size, |number| role(number, FLAG)))
}
