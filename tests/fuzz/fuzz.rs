//! The fuzz targets; `run` chooses one. Those in this file use only the engine's public interface.

#![no_main]

mod deployments;
mod downloads;

use std::path::Path;
use std::sync::LazyLock;

use lifecycle_engine::{Finding, Location, SourceFile, Workspace, apply_edits, select_edits};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("scanner") => scanner,
    Ok("json") => json,
    Ok("evaluator") => evaluator,
    Ok("fixes") => fixes,
    Ok("variables") => deployments::variables,
    Ok("terragrunt") => deployments::terragrunt,
    Ok("sources") => downloads::sources,
    Ok("archives") => downloads::archives,
    _ => panic!("FUZZ_TARGET must name a target"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));

fn native(text: String) -> SourceFile {
    SourceFile::new(Path::new("/m/main.tf"), text)
}

/// Checks a file alone, and that every span lies on character boundaries.
fn check(file: &SourceFile) -> (Workspace, Vec<Finding>) {
    let mut workspace = Workspace::default();
    workspace.set_file(file.clone());
    let findings = workspace.check(Path::new("/m"));
    let is_whole = |place: &Location| assert!(file.text().get(place.span.range()).is_some(), "{place:?}");
    for finding in &findings {
        is_whole(&finding.location);
        finding.related.iter().for_each(|related| is_whole(&related.location));
        finding.fixes.iter().flat_map(|fix| &fix.edits).for_each(|edit| is_whole(&edit.location));
    }
    (workspace, findings)
}

/// Also edits the text: cutting out its middle third must give what a cold load gives.
fn scanner(bytes: &[u8]) {
    let file = SourceFile::from_bytes(Path::new("/m/main.tf"), bytes.to_vec());
    check(&file);
    let Ok(text) = str::from_utf8(bytes) else { return };
    let [from, to] = [1, 2].map(|thirds| text.floor_char_boundary(text.len() * thirds / 3));
    let cut = [&text[..from], &text[to..]].concat();
    assert_eq!(check(&file.edited(cut.clone())).1, check(&native(cut)).1);
}

fn json(bytes: &[u8]) {
    check(&SourceFile::from_bytes(Path::new("/m/main.tf.json"), bytes.to_vec()));
}

/// `enabled` is evaluated with functions, and a forcing argument is searched for its inputs.
fn evaluator(bytes: &[u8]) {
    let Ok(expression) = str::from_utf8(bytes) else { return };
    check(&native(format!(
        "variable \"v\" {{\n  default = {{ a = [1, \"b\"] }}\n}}\nlocals {{\n  x = {expression}\n}}\n\
         resource \"local_file\" \"f\" {{\n  filename = \"f\"\n  content  = local.x\n  lifecycle {{\n    \
         enabled               = local.x\n    create_before_destroy = true\n  }}\n}}\n"
    )));
}

/// Fixes must settle, and leave a file that parsed still parsing.
fn fixes(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (mut file, mut parsed) = (native(text.to_owned()), false);
    for _ in 0..200 {
        let (workspace, findings) = check(&file);
        let parses = !findings.iter().any(|finding| finding.rule == "syntax" && finding.severity.name() == "error");
        assert!(parses || !parsed, "a fix broke the file:\n{}", file.text());
        let edits = select_edits(&workspace, &findings, true);
        if edits.is_empty() {
            return;
        }
        (file, parsed) = (native(apply_edits(&file, &edits)), parses);
    }
    panic!("the fixes never settle:\n{}", file.text());
}
