//! Hostile input, under a 2 GiB cap: the run ends, and still reports the fault in the file beside it.

#![cfg(target_os = "linux")]

use crate::sandbox::{BINARY, Run, Sandbox};

const NEIGHBOUR: &str = "resource \"terraform_data\" \"beside\" {\n  lifecycle {\n    prevent_destory = true\n  }\n}\n";
const FLAG: &str = "  lifecycle {\n    create_before_destroy = true\n  }\n";

/// The other findings, as `severity rule` without repeats.
fn survives(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<String> {
    let sandbox = Sandbox::new(&[("beside.tf", NEIGHBOUR)]);
    files.into_iter().for_each(|(name, bytes)| sandbox.write(&name, bytes));
    let script = "ulimit -v 2097152 && exec \"$0\" check --format json";
    let mut findings = Run::of(sandbox.command("sh").args(["-c", script, BINARY])).exits(1).findings();
    let beside = findings.iter().position(|found| found == "beside.tf:3 error unsupported-argument");
    findings.remove(beside.expect("the neighbour is checked"));
    let mut kinds: Vec<_> = findings.iter().map(|found| found.split_once(' ').unwrap().1.to_owned()).collect();
    kinds.sort();
    kinds.dedup();
    kinds
}

fn one_file(name: &str, text: impl Into<Vec<u8>>) -> Vec<String> {
    survives([(name.to_owned(), text.into())])
}

/// A value in each place where it is parsed, evaluated or searched for inputs.
fn used(value: &str) -> String {
    format!(
        "variable \"v\" {{}}\nlocals {{\n  x = {value}\n}}\n\
         resource \"local_file\" \"f\" {{\n  count = length(local.x)\n  filename = \"f\"\n  content = local.x\n{FLAG}}}\n"
    )
}

#[test]
fn open_brackets() {
    for bracket in ["[", "(", "{", "\"${"] {
        assert!(!one_file("main.tf", used(&bracket.repeat(100_000))).is_empty());
    }
    assert_eq!(one_file("main.tf.json", "[".repeat(100_000)), ["warning limit-exceeded"]);
    assert!(!one_file("main.tf", "a {\n".repeat(100_000)).is_empty());
}

#[test]
fn nesting_on_which_the_parser_takes_exponential_time() {
    let nested =
        |innermost: &str, closer: &str| ["1+1+{a=".repeat(40), innermost.to_owned(), closer.repeat(40)].concat();
    assert_eq!(one_file("main.tf", used(&nested("var.v", "}"))), ["warning cbd-name-collision"]);
    for broken in [nested("1", ""), nested("1 & 2", "}")] {
        assert!(one_file("main.tf", used(&broken)).contains(&"error syntax".to_owned()));
    }
}

#[test]
fn a_huge_object() {
    let object =
        |entries: usize| format!("{{\n{}}}", (0..entries).map(|key| format!("k{key} = var.v\n")).collect::<String>());
    assert!(one_file("main.tf", used(&object(60_000))).iter().all(|kind| kind.ends_with("cbd-name-collision")));
    assert!(one_file("main.tf", used(&object(200_000))).contains(&"warning limit-exceeded".to_owned()));
}

#[test]
fn a_file_of_40_megabytes() {
    assert_eq!(one_file("main.tf", "# filler\n".repeat(4_500_000)), ["warning limit-exceeded"]);
}

#[test]
fn binary_bytes() {
    let mut bytes = vec![0; 1 << 20];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    assert_eq!(one_file("main.tf", bytes.clone()), ["error syntax"]);
    assert!(
        one_file("main.tf", bytes.iter().map(|byte| byte & 0x7f).collect::<Vec<_>>())
            .contains(&"error syntax".to_owned())
    );
}

#[test]
fn a_chain_of_20_000_resources() {
    for flagged_from in [1, 20_000] {
        let link = |number: usize| {
            let flag = if number >= flagged_from { FLAG } else { "" };
            format!(
                "resource \"terraform_data\" \"r{number}\" {{\n  input = terraform_data.r{}.id\n{flag}}}\n",
                number - 1
            )
        };
        let file = "resource \"local_file\" \"f\" {\n  filename = \"f\"\n  content = terraform_data.r20000.output\n";
        let ends = format!("resource \"terraform_data\" \"r0\" {{}}\n{file}{FLAG}}}\n");
        let text = ends + &(1..=20_000).map(link).collect::<String>();
        assert!(one_file("main.tf", text).contains(&"hint cbd-inherited".to_owned()));
    }
}

#[test]
fn a_module_that_calls_itself() {
    assert_eq!(one_file("main.tf", "module \"again\" {\n  source = \"./\"\n}\n"), ["error limit-exceeded"]);
}

#[test]
fn modules_that_double_at_each_of_40_levels() {
    let level = |depth: usize| {
        let call = |name| {
            format!(
                "module \"{name}\" {{\n  source = \"{}/m{}\"\n  v = var.v\n}}\n",
                if depth == 0 { "." } else { ".." },
                depth + 1
            )
        };
        let calls = if depth < 40 { call("a") + &call("b") } else { String::new() };
        (
            if depth == 0 { "main.tf".to_owned() } else { format!("m{depth}/main.tf") },
            (calls + &if depth < 10 { used("var.v") } else { "variable \"v\" {}\n".to_owned() }).into_bytes(),
        )
    };
    assert!(survives((0..=40).map(level)).iter().any(|kind| kind.ends_with("limit-exceeded")));
}

#[test]
fn locals_that_double_at_each_of_40_levels() {
    for doubled in ["[local.N, local.N]", "\"${local.N}${local.N}\"", "{ a = local.N.a, b = local.N.b }"] {
        let level = |depth: usize| format!("  l{depth} = {}\n", doubled.replace('N', &format!("l{}", depth - 1)));
        let text =
            format!("locals {{\n  l0 = \"x\"\n{}}}\n{}", (1..=40).map(level).collect::<String>(), used("local.l40"));
        assert!(one_file("main.tf", text).iter().all(|kind| kind.ends_with("cbd-name-collision")));
    }
}
