//! Holds `check` against the model-labelled hazards, their safe twins, and what is too far-fetched to report.

use std::path::Path;

use serde_json::Value;

use crate::cases::copy_of;
use crate::recorded::{all_pass, list, report};

fn all_kinds_pass(judge: impl Fn(&Path, &Value) -> Vec<String> + Sync) {
    ["hazards", "reports", "noise"].into_iter().for_each(|kind| all_pass(kind, &judge));
}

fn gist(finding: &Value) -> String {
    format!("{} {}", finding["rule"], finding["address"])
}

#[test]
fn each_hazard_is_found_with_a_next_step_and_nothing_else_is_more_than_a_hint() {
    all_kinds_pass(|case, expected| {
        let ours = report(case, "check");
        let is_same = |wanted: &Value, found: &Value| {
            let is_graded = wanted.get("severity").map_or(found["severity"] != "hint", |it| *it == found["severity"]);
            gist(wanted) == gist(found) && is_graded && found["help"].is_string()
        };
        let is_silent =
            |found: &Value| expected["silent"].as_array().into_iter().flatten().any(|it| gist(it) == gist(found));
        let is_wanted = |found: &Value| list(expected, "findings").any(|wanted| is_same(wanted, found));
        let missed =
            list(expected, "findings").filter(|wanted| !list(&ours, "diagnostics").any(|it| is_same(wanted, it)));
        let extra =
            list(&ours, "diagnostics").filter(|it| (it["severity"] != "hint" || is_silent(it)) && !is_wanted(it));
        missed.map(|it| format!("missed {it}")).chain(extra.map(|it| format!("false {it}"))).collect()
    });
}

#[test]
fn a_hazards_fix_removes_it_raises_nothing_and_settles() {
    all_kinds_pass(|case, expected| {
        let before = report(case, "check");
        let is_fixable = |finding: &Value| {
            list(&before, "diagnostics").any(|own| gist(own) == gist(finding) && list(own, "fixes").count() > 0)
        };
        let judge = |finding: &Value| {
            let (sandbox, fix) =
                (copy_of(case), format!("check --fix --unsafe-fixes --select {}", finding["rule"].as_str().unwrap()));
            sandbox.run(&fix);
            let after = report(sandbox.root(), "check");
            let is_left =
                list(&after, "diagnostics").any(|left| left["severity"] != "hint" || gist(left) == gist(finding));
            let settles = sandbox.run(&format!("{fix} --diff")).stdout.is_empty();
            (is_left || !settles).then(|| format!("after the fix: {after}"))
        };
        list(expected, "findings").filter(|finding| is_fixable(finding)).filter_map(judge).collect()
    });
}
