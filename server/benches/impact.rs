//! What `impact` costs for an edit of one line.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Cost, median};
use crate::{BINARY, RUNS, check, editing, generate};

const MANY: usize = 500;
const PROBE: &str = "probe.tf";
const TRIGGER: &str = "resource \"terraform_data\" \"probe\" {\n  triggers_replace = var.probe\n}\nvariable \"probe\" {\n  default = 1\n}\n";

fn commit(dir: &Path) {
    for args in ["init -q", "add -A", "-c user.name=Bench -c user.email=bench@example.com commit -qm Base"] {
        Cost::of(Command::new("git").args(args.split(' ')).current_dir(dir), &[0]).unwrap();
    }
}

fn impact(dir: &Path, within: &Path) -> f64 {
    let mut command = Command::new(BINARY);
    command.args(["impact", "--base", "HEAD", "--format", "json"]).arg(within).current_dir(dir);
    Cost::of(&mut command, &[0, 1]).unwrap().milliseconds
}

/// The two take turns, so that a busy moment costs both alike.
fn row(work: &str, against: &str, ours: impl Fn() -> f64, theirs: impl Fn() -> f64) {
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..RUNS).map(|_| (ours(), theirs())).unzip();
    let (ours, theirs) = (median(ours), median(theirs));
    println!("| {work} | {ours:.0} ms | {against}, {theirs:.0} ms | {:.2} times |", ours / theirs);
}

/// Commits a copy of `root`, with a probe beside `file`. Returns the places of the two in the copy.
pub fn committed_copy(root: &Path, file: &Path, copy: &Path) -> [PathBuf; 2] {
    let copied = |path: &Path| copy.join(path.strip_prefix(root).unwrap());
    for entry in ignore::Walk::new(root).flatten().filter(|entry| entry.path().is_file()) {
        fs::create_dir_all(copied(entry.path()).parent().unwrap()).unwrap();
        fs::copy(entry.path(), copied(entry.path())).unwrap();
    }
    fs::write(copied(file).with_file_name(PROBE), TRIGGER).unwrap();
    commit(copy);
    [copy, &copied(file)].map(|path| dunce::canonicalize(path).unwrap())
}

/// Edits the probe in `module`: first in an editor, where a keystroke takes that long, and then on disk.
pub fn one_root(copy: &Path, module: &Path, keystroke: f64) {
    let (probe, edited) = (module.join(PROBE), TRIGGER.replace('1', "2"));
    let hint = editing::until_hint(copy, &probe, [TRIGGER, &edited]);
    println!("| An edit to its hint | {hint:.0} ms | A keystroke, {keystroke:.2} ms | {:.0} times |", hint / keystroke);
    fs::write(probe, edited).unwrap();
    let cold = || check(copy).milliseconds;
    row("`impact` for one line", "Cold `check`", || impact(copy, copy), cold);
    row("The same, given that root", "Cold `check`", || impact(copy, module), cold);
}

/// One root of 120 blocks, deployed by variable files or by Terragrunt units. The edit reaches one deployment.
pub fn deployments() {
    type Input = fn(usize, usize) -> (String, String);
    let var_file: Input = |number, value| (format!("app/envs/e{number}.tfvars"), format!("probe = {value}\n"));
    let unit: Input = |number, value| {
        let include = "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
        (format!("live/e{number}/terragrunt.hcl"), format!("{include}inputs = {{\n  probe = {value}\n}}\n"))
    };
    for (kind, input) in [("variable files", var_file), ("Terragrunt units", unit)] {
        let [many, one] = [MANY, 1].map(|count| {
            let scratch = tempfile::tempdir().unwrap();
            let write = |(name, text): (String, String)| {
                let path = scratch.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            };
            generate::wide_module(&scratch.path().join("app"), 120);
            write(("app/probe.tf".into(), TRIGGER.into()));
            write(("root.hcl".into(), "terraform {\n  source = \"../../app\"\n}\n".into()));
            (0..count).for_each(|number| write(input(number, 1)));
            commit(scratch.path());
            write(input(0, 2));
            scratch
        });
        let run = |dir: &tempfile::TempDir| impact(dir.path(), Path::new("."));
        row(&format!("`impact` on one of {MANY} {kind}"), "With one", || run(&many), || run(&one));
    }
}
