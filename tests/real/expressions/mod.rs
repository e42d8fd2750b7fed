//! Holds the evaluator against `terraform console` and `tofu console`.

mod grammar;

use std::collections::BTreeMap;
use std::fs::File;

use crate::sandbox::{Run, Sandbox};
use crate::tools::Tool;
use grammar::Grammar;

const PER_SEED: usize = 1000;

/// The JSON of an expression's value, or `error`, in a form that the console prints as a valid string.
fn encoded(expression: &str) -> String {
    format!("urlencode(try(jsonencode({expression}), \"error\"))")
}

/// For each expression, what the console prints for [`encoded`], and for the value itself.
fn console(tool: Tool, expressions: &[String]) -> Vec<(String, String)> {
    let rows: String = expressions.iter().map(|it| format!("\"@\", {}, try({it}, null),\n", encoded(it))).collect();
    let sandbox =
        Sandbox::new(&[("main.tf", &format!("locals {{\n all = [\n{rows}]\n}}\n")), ("input", "local.all\n")]);
    let run = Run::of(tool.command(sandbox.root()).arg("console").stdin(File::open(sandbox.path("input")).unwrap()));
    let printed = run.exits(0).stdout;
    let row = |row: &str| {
        let (encoded, value) = row.split_once(",\n").unwrap();
        (encoded.trim().to_owned(), value.trim().trim_end_matches(',').to_owned())
    };
    let rows: Vec<_> = printed.trim_end().strip_suffix(']').unwrap().split("\n  \"@\",\n").skip(1).map(row).collect();
    assert_eq!(rows.len(), expressions.len());
    rows
}

/// Whether what the console prints reads back as the same value. It shows types, which JSON does not.
fn reads_back(printed: &str) -> bool {
    let has_long_number = printed.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 15);
    !has_long_number && !["EOT", "\\", "${", "%{", "Inf", "(known after apply)"].iter().any(|it| printed.contains(it))
}

/// Edits each expression into the other of its pair. Gives the pairs that `impact` sees a change in, with its certainty.
fn changed(tool: Tool, pairs: &[[String; 2]]) -> BTreeMap<usize, bool> {
    let module = |side: usize| -> String {
        let block =
            |at: usize| format!("resource \"terraform_data\" \"e{at}\" {{\n  input = {}\n}}\n", pairs[at][side]);
        (0..pairs.len()).map(block).collect()
    };
    let sandbox = Sandbox::new(&[("old/main.tf", &module(0)), ("new/main.tf", &module(1))]);
    let report = sandbox.run(&format!("impact new --base-dir old --format json --dialect {}", tool.dialect()));
    let change = |change: &serde_json::Value| {
        (change["address"].as_str().unwrap()["terraform_data.e".len()..].parse().unwrap(), change["certain"] == true)
    };
    report.exits(0).json()["changes"].as_array().unwrap().iter().map(change).collect()
}

#[test]
fn the_table_has_the_values_that_the_tools_give() {
    let table = include_str!("../../../server/engine/src/eval/expressions.txt");
    let sides = table.lines().flat_map(|line| line.split(" ==> "));
    let sides: Vec<String> = sides.map(|side| if side == "error" { "[][0]" } else { side }.to_owned()).collect();
    for tool in Tool::BOTH {
        let printed = console(tool, &sides);
        let rows = table.lines().zip(printed.chunks(2));
        let wrong: Vec<_> = rows.filter(|(_, printed)| printed[0] != printed[1]).collect();
        assert!(wrong.is_empty(), "{tool:?}: {wrong:#?}");
    }
}

/// `EXPRESSION_SEEDS=0..50` tries more.
#[test]
fn generated_expressions_are_exact_or_unknown() {
    let seeds = std::env::var("EXPRESSION_SEEDS").unwrap_or_else(|_| "0..2".to_owned());
    let (from, to) = seeds.split_once("..").unwrap();
    let (mut wrong, mut unknown, mut tried) = (Vec::new(), 0, 0);
    for (seed, tool) in (from.parse().unwrap()..to.parse().unwrap()).flat_map(|seed| Tool::BOTH.map(|it| (seed, it))) {
        let mut grammar = Grammar::new(seed);
        let expressions: Vec<_> = (0..PER_SEED).map(|_| grammar.expression()).collect();
        let (mut by_json, mut by_type) = (Vec::new(), Vec::new());
        for (expression, (json, printed)) in expressions.iter().zip(console(tool, &expressions)) {
            by_type.extend(reads_back(&printed).then(|| [format!("try({expression}, null)"), printed]));
            by_json.extend(json.starts_with('"').then(|| [encoded(expression), json]));
        }
        let (count, pairs) = (by_json.len(), [by_json, by_type].concat());
        tried += count;
        for (at, is_certain) in changed(tool, &pairs) {
            wrong.extend(is_certain.then(|| format!("{tool:?}, seed {seed}: {} is {}", pairs[at][0], pairs[at][1])));
            unknown += usize::from(!is_certain && at < count);
        }
    }
    println!("{tried} expressions: {} wrong, {unknown} unknown", wrong.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(unknown * 20 < tried, "{unknown} of {tried} are unknown");
}
