//! Compares `impact` with real plans, over random edits to random configurations.
//!
//! `IMPACT_SEEDS=0..60` picks other seeds than the few that always run. Each is one configuration and its edits.

mod config;
mod deployments;
mod plans;
mod random;

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

use self::config::Config;
use crate::sandbox::Sandbox;
use crate::tools::Tool;

const EDITS_PER_SEED: usize = 8;
const FAILURES: [(&str, &str); 2] =
    [("Instance cannot be destroyed", "prevent-destroy-violated"), ("Error: Cycle", "cbd-cycle")];

#[derive(Debug, Default)]
struct Tally {
    edits: usize,
    /// Nothing in the prediction reads "may".
    certain_edits: usize,
    failed_plans: usize,
    /// The plan failed in a way that `impact` does not claim to foresee.
    set_aside: usize,
    /// Instances that a real plan replaces or destroys, and how many of them were predicted with certainty.
    losses: usize,
    certain_losses: usize,
    /// Instances said to be perhaps replaced or destroyed, which were not.
    idle_doubts: usize,
}

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

/// The actions of each instance, spelt as a plan spells them.
fn real_actions(plan: &Value) -> BTreeMap<&str, String> {
    let managed = items(plan, "resource_changes").iter().filter(|change| change["mode"] == "managed");
    let actions = |change: &Value| {
        items(&change["change"], "actions").iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
    };
    managed.map(|change| (change["address"].as_str().unwrap(), actions(change))).collect()
}

/// The same, with whether they are certain.
fn predicted_actions(report: &Value) -> BTreeMap<&str, (&str, bool)> {
    let mut predicted = BTreeMap::new();
    for change in items(report, "changes") {
        for instance in items(change, "instances") {
            let actions = match instance["action"].as_str().unwrap() {
                "replace" if change["create_first"] == true => "create delete",
                "replace" => "delete create",
                "destroy" => "delete",
                other => other,
            };
            predicted.insert(instance["address"].as_str().unwrap(), (actions, instance["certain"] == true));
        }
    }
    predicted
}

/// What is wrong with a prediction.
fn judge(report: &Value, plan: &Result<Value, String>, tally: &mut Tally) -> Vec<String> {
    let severities = |rule: &str| -> Vec<_> {
        items(report, "diagnostics").iter().filter(|it| it["rule"] == rule).map(|it| it["severity"].clone()).collect()
    };
    let is_sure_of = |rule: &str| severities(rule).iter().any(|severity| severity == "error");
    let plan = match plan {
        Ok(plan) => plan,
        Err(output) => {
            let Some((_, rule)) = FAILURES.iter().find(|(words, _)| output.contains(words)) else {
                tally.set_aside += 1;
                return Vec::new();
            };
            (tally.edits, tally.failed_plans) = (tally.edits + 1, tally.failed_plans + 1);
            tally.certain_edits += usize::from(is_sure_of(rule));
            return Vec::from_iter(severities(rule).is_empty().then(|| format!("missed: {output}")));
        }
    };
    let (real, predicted) = (real_actions(plan), predicted_actions(report));
    let mut faults: Vec<_> =
        FAILURES.iter().filter(|it| is_sure_of(it.1)).map(|it| format!("false {}", it.1)).collect();
    for (address, actions) in real.iter().filter(|(_, actions)| actions.contains("delete")) {
        tally.losses += 1;
        match predicted.get(address) {
            Some(&(said, is_certain)) if said == actions => tally.certain_losses += usize::from(is_certain),
            said => faults.push(format!("missed: {address} is `{actions}`, not {said:?}")),
        }
    }
    for (address, &(said, is_certain)) in
        predicted.iter().filter(|(at, it)| real.get(*at).is_none_or(|real| real != it.0))
    {
        tally.idle_doubts += usize::from(!is_certain && said.contains("delete"));
        faults.extend(is_certain.then(|| format!("wrong: {address} is {:?}, not `{said}`", real.get(address))));
    }
    tally.edits += 1;
    tally.certain_edits += usize::from(predicted.values().all(|(_, is_certain)| *is_certain));
    faults
}

fn write(sandbox: &Sandbox, folder: &str, config: &Config) {
    config.files().into_iter().for_each(|(name, text)| sandbox.write(&format!("{folder}/{name}"), text));
}

/// Prints what is wrong, and keeps both versions where it says.
fn try_seed(seed: u64, tally: &mut Tally) -> usize {
    let (mut rng, tool, sandbox) = (Rng::with_seed(seed), Tool::BOTH[seed as usize % 2], Sandbox::new(&[]));
    let (before, dir) = (random::config(&mut rng), sandbox.path("after"));
    ["before", "after"].into_iter().for_each(|folder| write(&sandbox, folder, &before));
    tool.apply(&dir);
    let version = tool.run(&dir, "version -json").json()["terraform_version"].as_str().unwrap().to_owned();
    let args =
        format!("impact --base-dir ../before --format json --dialect {} --tool-version {version}", tool.dialect());
    let mut wrong = 0;
    for number in 0..EDITS_PER_SEED {
        let mut after = before.clone();
        while after.files() == before.files() {
            (0..rng.usize(1..=5)).for_each(|_| random::edit(&mut rng, &mut after));
        }
        write(&sandbox, "after", &after);
        tool.run(&dir, "get").exits(0);
        let faults = judge(&sandbox.run_in("after", &args).json(), &tool.plan(&dir), tally);
        if !faults.is_empty() {
            let kept = format!("{}/impact-{seed}-{number}", env!("CARGO_TARGET_TMPDIR"));
            write(&sandbox, &format!("{kept}/before"), &before);
            write(&sandbox, &format!("{kept}/after"), &after);
            println!("{tool:?}, in {kept}: {faults:#?}");
            wrong += 1;
        }
    }
    wrong
}

#[test]
fn no_loss_is_missed_and_no_certainty_is_wrong() {
    let seeds = std::env::var("IMPACT_SEEDS").unwrap_or_else(|_| "0..6".to_owned());
    let (first, end) = seeds.split_once("..").expect("IMPACT_SEEDS is a range, such as 0..60");
    let mut tally = Tally::default();
    let wrong: usize = (first.parse().unwrap()..end.parse().unwrap()).map(|seed| try_seed(seed, &mut tally)).sum();
    println!("{tally:#?}");
    assert_eq!(wrong, 0);
    assert!(tally.losses > 0 && tally.set_aside * 10 <= tally.edits);
}
