//! Keeps `examples/` and the README's excerpt true.

use std::path::Path;

use crate::cases::copy_of;

#[test]
fn each_example_gives_its_finding_and_its_fix_mends_it() {
    let sandbox = copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    let rules: Vec<_> = sandbox.findings("").iter().map(|found| found.split_once(' ').unwrap().1.to_owned()).collect();
    let expected = [
        "hint cbd-inherited",
        "hint cbd-health-gate",
        "error unsupported-argument",
        "error replace-trigger-self",
        "warning cbd-name-collision",
    ];
    assert_eq!(rules, expected);
    sandbox.run("check --fix --unsafe-fixes").exits(0);
    assert_eq!(sandbox.findings(""), [""; 0]);
}
