//! Holds the evaluator's table of expressions against `terraform console`.

use std::fs::File;

use crate::sandbox::{Run, Sandbox};
use crate::tools::Tool;

fn console(sandbox: &Sandbox, expression: &str) -> Run {
    sandbox.write("input", format!("{expression}\n"));
    Run::of(Tool::Terraform.command(sandbox.root()).arg("console").stdin(File::open(sandbox.path("input")).unwrap()))
}

#[test]
fn the_table_has_the_values_that_terraform_gives() {
    let sandbox = Sandbox::new(&[]);
    let is_wrong = |line: &&str| match line.split_once(" ==> ").unwrap() {
        (expression, "error") => console(&sandbox, expression).code == Some(0),
        (expression, value) => {
            console(&sandbox, expression).exits(0).stdout != console(&sandbox, value).exits(0).stdout
        }
    };
    let wrong: Vec<_> = include_str!("../../server/engine/src/eval/expressions.txt").lines().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
