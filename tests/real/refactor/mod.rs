//! Runs random sequences of refactorings on random modules. The real plan must stay empty.
//!
//! `REFACTOR_SEEDS=0..60` picks other seeds than the few that always run.

mod random;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::tools::Tool;

const STEPS: usize = 16;

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

/// By id: whether the object is created before it is destroyed, and the ids of all that it waits for.
fn objects(sandbox: &Sandbox) -> BTreeMap<String, (bool, BTreeSet<String>)> {
    let state: Value = serde_json::from_str(&sandbox.read("terraform.tfstate")).unwrap();
    let id = |instance: &Value| instance["attributes"]["id"].as_str().unwrap().to_owned();
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for resource in items(&state, "resources") {
        let parts =
            ["module", "type", "name"].iter().filter_map(|key| resource[key].as_str()).flat_map(|it| it.split('.'));
        let address: Vec<_> = parts.filter_map(|part| part.split('[').next()).collect();
        blocks.entry(address.join(".")).or_default().extend(items(resource, "instances"));
    }
    let object = |instance: &Value| {
        let awaited = items(instance, "dependencies").iter().filter_map(|block| blocks.get(block.as_str()?));
        (id(instance), (instance["create_before_destroy"] == true, awaited.flatten().map(|it| id(it)).collect()))
    };
    blocks.values().flatten().map(|instance| object(instance)).collect()
}

/// Gives the kind of each refactoring that was done, or `refused`.
fn run(seed: u64) -> Vec<String> {
    let (mut rng, tool) = (Rng::with_seed(seed), Tool::BOTH[seed as usize % 2]);
    let sandbox = Sandbox::new(&[("lifecycle-ls.toml", "")]);
    let root = sandbox.root();
    random::project(&mut rng).iter().for_each(|(name, text)| sandbox.write(name, text));
    tool.run(root, "fmt").exits(0);
    tool.apply(root);
    let (before, mut log, mut kinds) = (objects(&sandbox), format!("seed {seed}, {tool:?}\n"), Vec::new());
    for step in 0..STEPS {
        let (dir, args) = random::refactoring(&mut rng, root, step);
        let run = sandbox.run_in(&dir, &format!("refactor {args}"));
        log += &format!("{dir}$ {args}\n{}", run.stderr);
        // All values are known here, so a predicted change is a fault of the refactoring or of the planner.
        assert!(run.code == Some(0) || (run.stderr.contains("refused") && !run.stderr.contains("next plan")), "{log}");
        kinds.push(if run.code == Some(0) { args.split(' ').next().unwrap() } else { "refused" }.to_owned());
    }
    let must = |args: &str| {
        let run = tool.run(root, args);
        assert_eq!(run.code, Some(0), "{log}{args}: {}{}", run.stdout, run.stderr);
    };
    ["fmt -check -diff -recursive", "init"].into_iter().for_each(must);
    let plan = tool.plan(root).unwrap_or_else(|error| panic!("{log}{error}"));
    let may_forget = kinds.iter().any(|kind| kind == "forget");
    let outputs = plan["output_changes"].as_object().into_iter().flat_map(|outputs| outputs.values());
    for change in items(&plan, "resource_changes").iter().map(|it| &it["change"]).chain(outputs) {
        assert!(change["actions"][0] == "no-op" || (may_forget && change["actions"][0] == "forget"), "{log}{change}");
    }
    must("apply tfplan");
    let after = objects(&sandbox);
    for (id, (flag, awaited)) in &after {
        let (old_flag, old_awaited) = &before[id];
        assert_eq!(flag, old_flag, "{log}");
        assert!(old_awaited.iter().all(|other| awaited.contains(other) || !after.contains_key(other)), "{log}");
    }
    kinds
}

#[test]
fn the_plan_stays_empty_after_any_sequence() {
    let seeds = std::env::var("REFACTOR_SEEDS").unwrap_or_else(|_| "0..4".to_owned());
    let (first, end) = seeds.split_once("..").expect("REFACTOR_SEEDS is a range such as 0..60");
    let mut tally = BTreeMap::<_, usize>::new();
    let kinds: Vec<_> = (first.parse::<u64>().unwrap()..end.parse().unwrap()).into_par_iter().flat_map(run).collect();
    kinds.iter().for_each(|kind| *tally.entry(kind.as_str()).or_default() += 1);
    println!("{tally:?}");
    assert!(["extract", "for-each", "forget", "rename"].iter().all(|kind| tally.contains_key(kind)), "{tally:?}");
}
