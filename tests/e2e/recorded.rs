//! Holds `check` and `graph` against what the real tools did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

use crate::cases::cases;
use crate::sandbox::{BINARY, Run};

const DIALECTS: [&str; 2] = ["terraform", "opentofu"];

pub fn report(case: &Path, args: &str) -> Value {
    let report =
        Run::of(Command::new(BINARY).current_dir(case).args(args.split(' ')).args(["--format", "json"])).json();
    for message in report["diagnostics"].as_array().into_iter().flatten().map(|it| it["message"].as_str().unwrap()) {
        let besides_names: usize = message.split('`').step_by(2).map(|words| words.chars().count()).sum();
        assert!(besides_names <= 140, "this headline is too long: {message}");
    }
    report
}

pub fn list<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + Clone + use<'a> {
    object[key].as_array().unwrap().iter()
}

/// `judge` gives what is wrong with one case.
pub fn all_pass(kind: &str, judge: impl Fn(&Path, &Value) -> Vec<String> + Sync) {
    let judged = |(case, expected): (PathBuf, Value)| {
        judge(&case, &expected).into_iter().map(|fault| format!("{}: {fault}", case.display())).collect::<Vec<_>>()
    };
    let faults: Vec<_> = cases(kind).into_par_iter().flat_map(judged).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Whether we point into the top-level block that the real tool blames, if it blames one.
fn in_same_block(case: &Path, theirs: &Value, ours: &Value) -> bool {
    let (Some(file), Some(line)) = (theirs["file"].as_str(), theirs["line"].as_u64()) else { return true };
    let text = String::from_utf8_lossy(&std::fs::read(case.join(file)).unwrap()).into_owned();
    let starts_block = |line: &&str| line.starts_with(char::is_alphabetic) && line.contains('{');
    let block =
        |line: u64| text.trim_start_matches('\u{feff}').lines().take(line as usize).filter(starts_block).count();
    let last = theirs["end_line"].as_u64().unwrap_or(line);
    ours["file"] == file && (block(line)..=block(last)).contains(&block(ours["line"].as_u64().unwrap()))
}

fn same_verdict(case: &Path, expected: &Value) -> Vec<String> {
    let judge = |dialect: &str| {
        let version = expected.get(dialect)?["version"].as_str().unwrap();
        let ours = report(case, &format!("check --dialect {dialect} --tool-version {version}"));
        let fails = |report| list(report, "diagnostics").any(|found| found["severity"] == "error");
        let level = if fails(&expected[dialect]) { "error" } else { "warning" };
        let at_level = |report| list(report, "diagnostics").filter(move |found| found["severity"] == level);
        let is_matched =
            at_level(&expected[dialect]).any(|theirs| at_level(&ours).any(|ours| in_same_block(case, theirs, ours)));
        let agrees =
            fails(&ours) == fails(&expected[dialect]) && (is_matched || at_level(&expected[dialect]).count() == 0);
        (!agrees).then(|| format!("{dialect} gave {}, and we gave {ours}", expected[dialect]))
    };
    DIALECTS.into_iter().filter_map(judge).collect()
}

#[test]
fn lifecycle_blocks_fail_where_the_real_tools_fail() {
    all_pass("conformance", same_verdict);
}

#[test]
fn unusual_syntax_fails_where_the_real_tools_fail() {
    all_pass("syntax", same_verdict);
}

#[test]
fn the_flag_reaches_what_the_real_planner_gives_it_to() {
    all_pass("propagation", |case, expected| {
        let judge = |dialect: &str| {
            let key = if expected[dialect].is_array() { dialect } else { "create_before_destroy" };
            let theirs: BTreeSet<_> = list(expected, key).map(Value::as_str).collect();
            let graph = report(case, &format!("graph --dialect {dialect}"));
            let flagged = list(&graph, "resources").filter(|resource| resource["create_before_destroy"] == true);
            let ours: BTreeSet<_> = flagged.map(|resource| resource["address"].as_str()).collect();
            (ours != theirs).then(|| format!("{dialect} flags {theirs:?}, and we flag {ours:?}"))
        };
        DIALECTS.into_iter().filter_map(judge).collect()
    });
}
