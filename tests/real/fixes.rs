//! Has the real Terraform judge what our fixes write. Cloud providers are only initialised and validated.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::cases::{cases, copy_of, files, fixture};
use crate::sandbox::Sandbox;
use crate::tools::Tool;

const FOR_TERRAFORM: &str = "--dialect terraform --tool-version 1.15.5";

fn contents(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    files(sandbox.root()).iter().map(|path| fs::read(path).unwrap()).collect()
}

/// Nothing if no fix applies, or if the case keeps an error that has none. Else what the real tool objects to.
fn judge(case: &Path) -> Option<Result<(), String>> {
    let (sandbox, terraform) = (copy_of(case), Tool::Terraform);
    let before = contents(&sandbox);
    sandbox.run(&format!("check --fix --unsafe-fixes {FOR_TERRAFORM}"));
    let keeps_error = sandbox.findings(FOR_TERRAFORM).iter().any(|found| found.contains(" error "));
    if contents(&sandbox) == before || keeps_error {
        return None;
    }
    let was_formatted = terraform.run(case, "fmt -check -recursive").code == Some(0);
    let steps = was_formatted.then_some("fmt -check -diff -recursive").into_iter().chain(["init", "validate"]);
    let failed = steps.map(|args| terraform.run(sandbox.root(), args)).find(|run| run.code != Some(0));
    Some(failed.map_or(Ok(()), |run| Err(format!("{}:\n{}{}", case.display(), run.stdout, run.stderr))))
}

/// Returns how many cases were fixed.
fn all_valid(folders: impl IntoIterator<Item = PathBuf>) -> usize {
    let verdicts: Vec<_> = Vec::from_iter(folders).par_iter().filter_map(|case| judge(case)).collect();
    let faults: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.clone().err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    println!("{} fixed modules passed", verdicts.len());
    verdicts.len()
}

#[test]
fn fixed_language_faults_are_valid() {
    assert!(all_valid(cases("conformance").into_iter().map(|(case, _)| case)) >= 60);
}

#[test]
fn fixed_hazards_are_valid() {
    // There is no offline build of Triton's provider.
    let cases =
        cases("hazards").into_iter().map(|(case, _)| case).filter(|case| !case.ends_with("report-triton-machine-name"));
    assert!(all_valid(cases) >= 25);
}

#[test]
fn fixed_examples_and_awkward_modules_are_valid() {
    let parents = [fixture("fixes"), fixture("../../examples")];
    let folders: Vec<_> =
        parents.iter().flat_map(|dir| fs::read_dir(dir).unwrap()).map(|entry| entry.unwrap().path()).collect();
    assert_eq!(all_valid(folders.clone()), folders.len());
}
