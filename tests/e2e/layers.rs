//! Layers point one way: a file names only its own layer and those below it.

use std::fs;
use std::path::Path;

use crate::cases::files;

/// From the bottom up. The modules of one group may not name each other.
const ENGINE: &[&[&str]] = &[
    &["syntax"],
    &["eval", "providers"],
    &["model"],
    &["finding"],
    &["edit", "graph"],
    &["values"],
    &["planner", "terragrunt"],
    &["rules"],
    &["refactor"],
    &["ide"],
    &["workspace"],
    &["testing"],
];
const SERVER: &[&[&str]] = &[&["probe"], &["project"], &["cli", "lsp"]];

/// The top-level modules that code names through `crate::`, or by climbing out of its own with `super::`.
fn named(code: &str, depth: usize) -> Vec<String> {
    let word = |rest: &str| rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let climb = format!("use {}", "super::".repeat(depth));
    lines.flat_map(|line| line.split("crate::").skip(1).chain(line.strip_prefix(&climb))).map(word).collect()
}

fn faults(source: &str, layers: &[&[&str]]) -> Vec<String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let height = |module: &str| layers.iter().position(|group| group.contains(&module));
    let mut faults = Vec::new();
    for path in files(&source).into_iter().filter(|path| path.extension().is_some_and(|last| last == "rs")) {
        let name = path.strip_prefix(&source).unwrap().with_extension("");
        let steps: Vec<_> = name.iter().map(|step| step.to_str().unwrap()).filter(|step| *step != "mod").collect();
        let is_test = steps.iter().any(|step| matches!(*step, "tests" | "testing" | "pages"));
        if is_test || matches!(steps[0], "lib" | "main") {
            continue;
        }
        let own = height(steps[0]).unwrap_or_else(|| panic!("{} is in no layer", steps[0]));
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        // An item that the crate's root exports again is in no layer, and so is a fault too.
        let upward = named(code, steps.len())
            .into_iter()
            .filter(|other| other != steps[0] && height(other).is_none_or(|other| other >= own));
        faults.extend(upward.map(|other| format!("{} names crate::{other}", name.display())));
    }
    faults
}

#[test]
fn no_layer_names_one_above_it() {
    assert_eq!([faults("server/engine/src", ENGINE), faults("server/src", SERVER)].concat(), [""; 0]);
}

#[test]
fn a_use_against_the_order_is_seen() {
    let upside_down: Vec<_> = ENGINE.iter().rev().copied().collect();
    assert!(faults("server/engine/src", &upside_down).iter().any(|fault| fault.ends_with("names crate::syntax")));
}
