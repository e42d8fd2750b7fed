//! Has the real Terraform judge what our fixes write. Cloud providers are only initialised and validated.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use lifecycle_engine::{Dialect, Fix, Folder, SourceFile, Workspace, apply_edits, is_config_file};
use rayon::prelude::*;

use crate::cases::{cases, copy_of, files, fixture};
use crate::sandbox::Sandbox;
use crate::tools::Tool;

const FOR_TERRAFORM: &str = "--dialect terraform --tool-version 1.15.5";

fn contents(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    files(sandbox.root()).iter().map(|path| fs::read(path).unwrap()).collect()
}

/// The fixes of each finding, with its rule. The command line applies only the first of each.
fn offered(sandbox: &Sandbox) -> Vec<(&'static str, Vec<Fix>)> {
    let mut paths = files(sandbox.root());
    paths.retain(|path| is_config_file(&path.file_name().unwrap().to_string_lossy()));
    let (dirs, mut workspace) = (BTreeSet::from_iter(paths.iter().filter_map(|it| it.parent())), Workspace::default());
    for dir in &dirs {
        let mut folder = Folder::default();
        (folder.settings.dialect, folder.settings.version) = (Some(Dialect::Terraform), "1.15.5".parse().ok());
        folder.files = paths.iter().filter(|path| path.parent() == Some(dir)).map(|path| read(path)).collect();
        workspace.set_folder(folder.indexed(dir));
    }
    dirs.iter().flat_map(|dir| workspace.check(dir)).map(|finding| (finding.rule, finding.fixes)).collect()
}

fn read(path: &Path) -> SourceFile {
    SourceFile::from_bytes(path, fs::read(path).unwrap_or_default())
}

fn apply(fix: &Fix) {
    for edits in fix.edits.chunk_by(|a, b| a.location.path == b.location.path) {
        fs::write(&edits[0].location.path, apply_edits(&read(&edits[0].location.path), edits)).unwrap();
    }
}

/// Applies one fix of one finding, if given, and then the first fix of all that remain.
///
/// Nothing if no fix applies, or if the case keeps an error that has none. Else what the real tool objects to.
fn judge(case: &Path, choice: Option<(usize, usize)>) -> Option<Result<(), String>> {
    let (sandbox, terraform) = (copy_of(case), Tool::Terraform);
    let before = contents(&sandbox);
    choice.into_iter().for_each(|(finding, fix)| apply(&offered(&sandbox)[finding].1[fix]));
    sandbox.run(&format!("check --fix --unsafe-fixes {FOR_TERRAFORM}"));
    let keeps_error = sandbox.findings(FOR_TERRAFORM).iter().any(|found| found.contains(" error "));
    if contents(&sandbox) == before || keeps_error {
        return None;
    }
    let was_formatted = terraform.run(case, "fmt -check -recursive").code == Some(0);
    let steps = was_formatted.then_some("fmt -check -diff -recursive").into_iter().chain(["init", "validate"]);
    let failed = steps.map(|args| terraform.run(sandbox.root(), args)).find(|run| run.code != Some(0));
    Some(failed.map_or(Ok(()), |run| Err(format!("{} {choice:?}:\n{}{}", case.display(), run.stdout, run.stderr))))
}

/// Returns how many cases their first fixes changed. Each other kind of fix is tried in the first case that offers it.
fn all_valid(folders: impl IntoIterator<Item = PathBuf>) -> usize {
    let (mut runs, mut kinds) = (Vec::new(), BTreeSet::new());
    for case in folders {
        for (finding, (rule, fixes)) in offered(&copy_of(&case)).into_iter().enumerate() {
            let kind = |at: usize| (rule, at, fixes[at].title.split(' ').next().map(str::to_owned));
            let others = (1..fixes.len()).filter(|&at| kinds.insert(kind(at)));
            runs.extend(others.map(|at| (case.clone(), Some((finding, at)))));
        }
        runs.push((case, None));
    }
    let verdicts: Vec<_> = runs.par_iter().filter_map(|(case, choice)| Some((judge(case, *choice)?, choice))).collect();
    let faults: Vec<_> = verdicts.iter().filter_map(|(verdict, _)| verdict.clone().err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    println!("{} fixed modules passed", verdicts.len());
    verdicts.iter().filter(|(_, choice)| choice.is_none()).count()
}

#[test]
fn fixed_language_faults_are_valid() {
    assert!(all_valid(cases("conformance").into_iter().map(|(case, _)| case)) >= 60);
}

#[test]
fn fixed_hazards_are_valid() {
    // There is no offline build of Triton's provider.
    let (mut reports, mut kinds) = (cases("reports"), BTreeSet::new());
    // A cloud provider takes seconds to start, so each kind of fix is tried on one report.
    reports.retain(|(case, _)| {
        let first =
            offered(&copy_of(case)).into_iter().find_map(|(rule, fixes)| Some((rule, fixes.into_iter().next()?)));
        first.is_some_and(|(rule, fix)| kinds.insert((rule, fix.title.split(' ').take(2).collect::<String>())))
    });
    let cases = cases("hazards").into_iter().chain(reports).map(|(case, _)| case);
    assert!(all_valid(cases.filter(|case| !case.ends_with("report-triton-machine-name"))) >= 30);
}

#[test]
fn fixed_examples_and_awkward_modules_are_valid() {
    let parents = [fixture("fixes"), fixture("../../examples")];
    let folders = parents.iter().flat_map(|dir| fs::read_dir(dir).unwrap()).map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|it| !it.ends_with("ci") && !it.ends_with("pull-request")).collect();
    assert_eq!(all_valid(folders.clone()), folders.len());
}

/// What the next plan does besides moves, as `address action`.
pub fn planned(sandbox: &Sandbox) -> Vec<String> {
    let plan = Tool::Terraform.run(sandbox.root(), "plan -json").exits(0).stdout;
    let messages = plan.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let changes = messages.filter(|it| it["type"] == "planned_change" && it["change"]["action"] != "move");
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let mut actions: Vec<_> =
        changes.map(|it| text(&it["change"]["resource"]["addr"]) + " " + &text(&it["change"]["action"])).collect();
    actions.sort();
    actions
}

#[test]
fn each_trigger_that_mends_a_self_trigger_fires_on_the_next_edit() {
    let cases: [(&str, &str, &[&str]); 4] = [
        ("\"old\"", "self.input", &["[0] replace", "[1] replace"]),
        ("[\"old\", \"b\"][count.index]", "terraform_data.vm", &["[0] replace"]),
        ("[\"old\", \"b\"][count.index]", "terraform_data.vm[0].input", &["[0] replace", "[1] replace"]),
        ("[\"a\", \"old\"][count.index]", "terraform_data.vm[0].input", &["[1] update"]),
    ];
    cases.par_iter().for_each(|(input, entry, expected)| {
        let lifecycle = format!("lifecycle {{\ncreate_before_destroy = true\nreplace_triggered_by = [{entry}]\n}}");
        let text = format!("resource \"terraform_data\" \"vm\" {{\ncount = 2\ninput = {input}\n{lifecycle}\n}}\n");
        let sandbox = Sandbox::new(&[("main.tf", &text)]);
        sandbox.run("check --fix --unsafe-fixes --select replace-trigger-self").exits(0);
        assert_eq!(sandbox.findings(""), [""; 0]);
        Tool::Terraform.run(sandbox.root(), "apply -auto-approve").exits(0);
        sandbox.write("main.tf", sandbox.read("main.tf").replacen("old", "new", 1));
        let plan = planned(&sandbox);
        let own =
            plan.iter().filter(|it| it.starts_with("terraform_data.vm[")).map(|it| &it["terraform_data.vm".len()..]);
        assert_eq!(own.collect::<Vec<_>>(), *expected, "{input} {entry}");
    });
}

#[test]
fn a_generated_name_follows_the_next_edit_of_a_literal() {
    let text = "resource \"local_file\" \"hosts\" {\ncount = 1\nfilename = \"${count.index}.ini\"\ncontent = var.v\n\
                file_permission = \"0600\"\nlifecycle {\ncreate_before_destroy = true\n}\n}\nvariable \"v\" { default = \"\" }\n";
    let sandbox = Sandbox::new(&[("main.tf", text)]);
    sandbox.run("check --fix --unsafe-fixes --select cbd-name-collision").exits(0);
    assert_eq!(sandbox.findings(""), [""; 0]);
    Tool::Terraform.apply(sandbox.root());
    sandbox.write("main.tf", sandbox.read("main.tf").replacen("0600", "0640", 1).replacen("count = 1", "count = 2", 1));
    Tool::Terraform.run(sandbox.root(), "apply -auto-approve").exits(0);
    assert_eq!(files(sandbox.root()).iter().filter(|path| path.extension().is_some_and(|it| it == "ini")).count(), 2);
}
