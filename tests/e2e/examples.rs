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

#[test]
fn the_readme_shows_lines_of_a_real_finding() {
    let sandbox = copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    let shown = sandbox.run("check").exits(1).stdout.replace("--> ", "--> examples/");
    let excerpt = include_str!("../../README.md").split("```text").nth(1).and_then(|rest| rest.split("```").next());
    excerpt.unwrap().lines().for_each(|line| assert!(shown.contains(line), "{line}"));
}

#[test]
fn the_readme_shows_the_comment_of_the_example() {
    const COMMAND: &str = "impact --base-dir ../before --format markdown";
    let sandbox = copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/pull-request"));
    let comment = sandbox.run_in("after", COMMAND).exits(0).stdout;
    let quoted: String = comment.lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect();
    let readme = include_str!("../../README.md").replace('\r', "");
    assert!(readme.contains(COMMAND) && readme.contains(&format!("\n\n{quoted}\n")), "the README lacks:\n{quoted}");
}
