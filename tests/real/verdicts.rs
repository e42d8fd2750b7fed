//! Compares our verdict and our graph with a real plan, on generated modules.
//!
//! `MODULES=500 FIRST_SEED=1000 cargo test --test real verdicts -- --nocapture` runs any number of them.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::generated;
use crate::sandbox::{Run, Sandbox};
use crate::tools::Tool;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The resources that the planner's trace says have the flag. Unlike the state, it covers those without instances.
fn flagged_in(trace: &str) -> BTreeSet<String> {
    let passes = trace.lines().filter_map(|line| line.split_once("ForcedCBDTransformer: ")).map(|(_, message)| message);
    let flagged = passes.filter(|message| message.starts_with("forcing") || message.contains("already has"));
    let planned = flagged.filter(|message| message.contains("nodeExpandPlannableResource"));
    planned.filter_map(|message| Some(message.split('"').nth(1)?.strip_suffix(" (expand)")?.to_owned())).collect()
}

/// The file and the number of the top-level block that holds a line.
fn block_at(sandbox: &Sandbox, file: &str, line: &str) -> Option<(String, usize)> {
    let text = std::fs::read_to_string(sandbox.path(file)).ok()?;
    let before = text.lines().take(line.parse().ok()?);
    Some((file.to_owned(), before.filter(|line| line.starts_with(char::is_alphabetic)).count()))
}

/// The tool stops at its first failing phase, so each block that it blames must have an error of ours. A cycle comes
/// without a place.
fn compare_places(sandbox: &Sandbox, stderr: &str, errors: &[String]) -> Result<(), String> {
    let place = |error: &String| {
        let mut parts = error.split([':', ' ']);
        block_at(sandbox, parts.next()?, parts.next()?)
    };
    let ours: BTreeSet<_> = errors.iter().filter_map(place).collect();
    let blamed = |diagnostic: &str| {
        let (file, rest) = diagnostic.split_once("  on ")?.1.split_once(" line ")?;
        block_at(sandbox, file, rest.split([',', ':']).next()?)
    };
    let theirs: BTreeSet<_> = stderr.split("Error: ").skip(1).filter_map(blamed).collect();
    let misses_cycle = stderr.contains("Error: Cycle")
        && !errors.iter().any(|error| error.contains("lifecycle-cycle") || error.contains("replace-trigger-self"));
    if theirs.is_subset(&ours) && !misses_cycle {
        Ok(())
    } else {
        Err(format!("we report {errors:?}, and it says {stderr}"))
    }
}

/// Whether the module plans, or how we disagree.
fn compare(sandbox: &Sandbox, tool: Tool) -> Result<bool, String> {
    let version = tool.run(sandbox.root(), "version -json").json()["terraform_version"].as_str().unwrap().to_owned();
    let options = format!("--dialect {} --tool-version {version}", tool.dialect());
    let errors: Vec<_> = sandbox.findings(&options).into_iter().filter(|found| found.contains(" error ")).collect();
    let trace = sandbox.path(&format!("{}.log", tool.dialect()));
    let real = match tool.run(sandbox.root(), "init") {
        Run { code: Some(0), .. } => {
            Run::of(tool.command(sandbox.root()).arg("plan").env("TF_LOG_CORE", "trace").env("TF_LOG_PATH", &trace))
        }
        failed => failed,
    };
    match (real.code == Some(0), errors.is_empty()) {
        (true, false) => return Err(format!("it plans, and we report {errors:?}")),
        (false, true) => return Err(format!("we report no error, and it says {}", real.stderr)),
        (false, false) => return compare_places(sandbox, &real.stderr, &errors).map(|()| false),
        (true, true) => {}
    }
    let graph = sandbox.run(&format!("graph --format json {options}")).json();
    let flagged =
        graph["resources"].as_array().unwrap().iter().filter(|resource| resource["create_before_destroy"] == true);
    let ours: BTreeSet<_> = flagged.map(|resource| resource["address"].as_str().unwrap().to_owned()).collect();
    let theirs = flagged_in(&std::fs::read_to_string(trace).unwrap());
    if ours == theirs { Ok(true) } else { Err(format!("we disagree on {:?}", ours.symmetric_difference(&theirs))) }
}

#[test]
fn generated_modules_get_the_real_verdict_and_the_real_flags() {
    let first = setting("FIRST_SEED", 0);
    let judge = |seed: u64| {
        let files = generated::project(seed);
        let listing: String = files.iter().map(|(path, text)| format!("# file: {path}\n{text}")).collect();
        let sandbox = Sandbox::new(&[]);
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        Tool::BOTH.map(|tool| compare(&sandbox, tool).map_err(|why| format!("seed {seed}, {tool:?}: {why}\n{listing}")))
    };
    let results: Vec<_> = (first..first + setting("MODULES", 40)).into_par_iter().flat_map_iter(judge).collect();
    let count = |plans| results.iter().filter(|result| **result == Ok(plans)).count();
    println!(
        "of {} runs, {} planned with the same flags and {} failed in the same blocks",
        results.len(),
        count(true),
        count(false)
    );
    let faults: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count(true) > 0 && count(false) > 0);
}
