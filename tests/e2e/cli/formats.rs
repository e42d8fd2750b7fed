//! The output formats of `check`.

use std::process::Stdio;

use serde_json::{Value, json};

use super::*;
use crate::sandbox::{BINARY, Run, Sandbox};

fn output(files: &[(&str, &str)], format: &str) -> Run {
    Sandbox::new(files).run(&format!("check --format {format}"))
}

#[test]
fn text_shows_the_source_the_related_places_and_the_fix() {
    let text = output(&[("main.tf", TYPO), ("user.tf", USER), ("base.tf", BASE)], "text").stdout;
    for expected in [
        "error[unsupported-argument]: ",
        " --> main.tf:3:5\n  |\n3 |     prevent_destory = true\n  |     ^^^^^^^^^^^^^^^\n",
        "hint[cbd-inherited]: ",
        " ::: base.tf:1:",
        "= fix: Propagate create_before_destroy to 1 dependency",
    ] {
        assert!(text.contains(expected), "{expected:?} is not in\n{text}");
    }
}

#[test]
fn more_than_ten_hints_take_one_line_each() {
    let lines_of = |hints: usize| {
        let unused = "# lifecycle-ls: ignore[no-such-rule]\n".repeat(hints);
        let text = output(&[("main.tf", TYPO), ("hints.tf", &unused)], "text").stdout;
        assert!(text.contains(" --> main.tf:3:5\n"), "{text}");
        text.lines().filter(|line| line.starts_with("hints.tf:")).count()
    };
    assert_eq!([lines_of(10), lines_of(11)], [0, 11]);
}

#[test]
fn colour_follows_the_environment() {
    let project = Sandbox::new(&[("main.tf", TYPO)]);
    let coloured = |variables: &[(&str, &str)]| {
        let run = Run::of(project.command(BINARY).arg("check").envs(variables.iter().copied()));
        run.stdout.contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let many: String = (0..1000).map(|n| TYPO.replace("app", &format!("app{n}"))).collect();
    let project = Sandbox::new(&[("main.tf", &many)]);
    let mut child = project.command(BINARY).arg("check").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(ended.stderr.starts_with(b"Checked 1 file") && !String::from_utf8_lossy(&ended.stderr).contains("pipe"));
}

#[test]
fn json_has_the_documented_fields_and_counts_columns_in_characters() {
    let padding = "é😀".repeat(200);
    let line = format!("\u{feff}/* {padding} */ resource \"terraform_data\" \"app\" {{ prevent_destroy = true }}\r\n");
    let document = output(&[("a/main.tf", &line)], "json").json();
    let found = &document["diagnostics"][0];
    let expected = json!({ "version": 1, "diagnostics": [{
        "rule": "unsupported-argument", "severity": "error", "message": found["message"], "address": "terraform_data.app",
        "file": "a/main.tf", "line": 1, "column": 442, "end_line": 1, "end_column": 457,
        "help": found["help"], "deployments": found["deployments"], "related": [], "fixes": found["fixes"],
    }] });
    assert_eq!(document, expected);
}

#[test]
fn sarif_has_rule_help_related_places_and_a_fix_that_applies() {
    let document = output(&[("user.tf", USER), ("base.tf", BASE)], "sarif").json();
    let (run, result) = (&document["runs"][0], &document["runs"][0]["results"][0]);
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&rule["id"], &result["ruleId"], &result["level"]], ["cbd-inherited", "cbd-inherited", "note"]);
    assert!(rule["help"]["markdown"].as_str().unwrap().contains("create_before_destroy"));
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"], "base.tf");

    let mut text: Vec<char> = BASE.chars().collect();
    let offset = |line: &Value, column: &Value| {
        let before = BASE.split_inclusive('\n').take(line.as_u64().unwrap() as usize - 1);
        before.flat_map(str::chars).count() + column.as_u64().unwrap() as usize - 1
    };
    for replacement in result["fixes"][0]["artifactChanges"][0]["replacements"].as_array().unwrap().iter().rev() {
        let at = &replacement["deletedRegion"];
        let range = offset(&at["startLine"], &at["startColumn"])..offset(&at["endLine"], &at["endColumn"]);
        text.splice(range, replacement["insertedContent"]["text"].as_str().unwrap().chars());
    }
    assert_eq!(String::from_iter(text), FIXED_BASE);
}

#[test]
fn gitlab_fingerprints_are_distinct_and_survive_moved_lines() {
    let issues = |text: &str| output(&[("a/main.tf", text), ("b/main.tf", text)], "gitlab").json();
    let (before, after) = (issues(TYPO), issues(&format!("\n\n{TYPO}")));
    assert_eq!(after[0]["location"], json!({ "path": "a/main.tf", "lines": { "begin": 5, "end": 5 } }));
    assert_eq!([&after[0]["check_name"], &after[0]["severity"]], ["unsupported-argument", "critical"]);
    assert_eq!(before[0]["fingerprint"], after[0]["fingerprint"]);
    assert_ne!(after[0]["fingerprint"], after[1]["fingerprint"]);
    assert_eq!(output(&[("main.tf", CLEAN)], "gitlab").json(), json!([]));
}

#[test]
#[cfg(unix)]
fn an_odd_path_stays_text_in_every_format() {
    let name = "a\"b,c\n::error::50% <i>\x1b[2J/main.tf";
    let source = TYPO.replace("true", "true # \x1b[2J\u{9b}2J");
    let of = |format| output(&[(name, &source)], format);
    let spelt_out = r#"a"b,c\n::error::50% <i>\u{1b}[2J/main.tf:3:5"#;

    assert!(of("concise").stdout.starts_with(&format!("{spelt_out}: error[unsupported-argument]: ")));
    let text = of("text").stdout;
    assert!(text.contains(spelt_out) && !text.contains(['\x1b', '\u{9b}']), "{text}");
    assert_eq!(of("json").json()["diagnostics"][0]["file"], name);
    assert_eq!(of("gitlab").json()[0]["location"]["path"], name);
    assert_eq!(
        of("sarif").json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%22b%2Cc%0A%3A%3Aerror%3A%3A50%25%20%3Ci%3E%1B%5B2J/main.tf"
    );
    let annotation = of("github").stdout;
    let start = r#"::error title=lifecycle-ls (unsupported-argument),file=a"b%2Cc%0A%3A%3Aerror%3A%3A50%25 <i>\u{1b}[2J/main.tf,line=3,endLine=3,col=5,endColumn=20::"#;
    assert!(annotation.starts_with(start) && annotation.lines().count() == 1, "{annotation}");
}
