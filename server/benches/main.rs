//! Prints the table of `docs/performance.md`: `cargo bench -- [DIR [FILE [SHARED]]]`.
//!
//! Without DIR it measures a generated workspace. FILE, relative to DIR, is the one that is typed in; without it, the
//! largest. SHARED is a file of a module with many callers, to compare with FILE. The ratios to TFLint need `tflint` on
//! `PATH`, and the server's memory needs Linux.

mod editing;
mod generate;
mod impact;
mod process;
mod shapes;

use std::path::{Path, PathBuf};
use std::process::Command;

use process::{Cost, median};

const BINARY: &str = env!("CARGO_BIN_EXE_lifecycle-ls");
const RUNS: usize = 11;

fn main() {
    let mut paths = std::env::args_os().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from);
    let scratch = tempfile::tempdir().unwrap();
    let root = paths.next().unwrap_or_else(|| generate::workspace(&scratch.path().join("generated"), 200));
    let root = dunce::canonicalize(root).expect("DIR must exist");
    let file = paths.next().map_or_else(|| largest_file(&root), |file| root.join(file));
    println!("Typing in {}\n\n| Work | Measured | Against | Ratio |\n|---|---|---|---|", file.display());
    cold_check(&root);
    let [copy, file] = impact::committed_copy(&root, &file, &scratch.path().join("copy"));
    let keystroke = editor(&copy, &file, tflint(file.parent().unwrap(), scratch.path()));
    paths.for_each(|shared| shared_module(&copy, [&copy.join(shared), &file], keystroke));
    impact::one_root(&copy, file.parent().unwrap(), keystroke);
    impact::deployments();
    scaling("files", 40, generate::workspace, check);
    scaling("blocks in a module", 2_000, generate::wide_module, check);
    scaling("length of a chain", 2_000, generate::chain, check);
    scaling("callers of a module", 200, shapes::callers, check);
    scaling("readers of a shared list", 500, shapes::shared_list, check);
    scaling("resources under `depends_on`", 500, shapes::depends_on, |dir| check(&dir.join("new")));
    scaling("replacements under `depends_on`", 500, shapes::depends_on, impact);
    scaling("instances that read a splat", 500, shapes::splats, impact);
    scaling("findings under a request for code actions", 200, shapes::findings, editing::select_all);
}

fn largest_file(root: &Path) -> PathBuf {
    let files =
        ignore::Walk::new(root).flatten().filter(|entry| entry.path().extension().is_some_and(|last| last == "tf"));
    files
        .max_by_key(|entry| entry.metadata().map_or(0, |about| about.len()))
        .expect("DIR must hold a .tf file")
        .into_path()
}

fn check(dir: &Path) -> Cost {
    Cost::of(Command::new(BINARY).args(["check", "--format", "json"]).current_dir(dir), &[0, 1]).unwrap()
}

fn impact(dir: &Path) -> Cost {
    Cost::of(Command::new(BINARY).args(["impact", "new", "--base-dir", "old"]).current_dir(dir), &[0, 1]).unwrap()
}

/// The two take turns, so that a busy moment costs both alike.
fn cold_check(root: &Path) {
    let read_all = ["-name", "*.tf", "-type", "f", "-exec", "cat", "{}", "+"];
    let cat = || Cost::of(Command::new("find").arg(".").args(read_all).current_dir(root), &[0]).unwrap();
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..RUNS).map(|_| (check(root).milliseconds, cat().milliseconds)).unzip();
    let (ours, theirs) = (median(ours), median(theirs));
    println!("| Cold `check` | {ours:.0} ms | `find` and `cat`, {theirs:.0} ms | {:.1} times |", ours / theirs);
}

/// With its bundled rules only, so that no plugin of the folder runs.
fn tflint(module: &Path, scratch: &Path) -> Option<f64> {
    let config = scratch.join("empty.hcl");
    std::fs::write(&config, "").unwrap();
    let run = || Cost::of(Command::new("tflint").arg("--config").arg(&config).current_dir(module), &[0, 2]);
    let runs: Result<Vec<_>, _> = (0..3).map(|_| run().map(|cost| cost.milliseconds)).collect();
    runs.inspect_err(|error| eprintln!("TFLint was not measured: {error}")).ok().map(median)
}

/// Returns the median of a keystroke.
fn editor(root: &Path, file: &Path, tflint: Option<f64>) -> f64 {
    let session = editing::measure(root, file);
    let times = [
        ("Keystroke, median", session.median),
        ("Keystroke, p99", session.p99),
        ("Start to first diagnostics", session.first),
    ];
    for (work, ours) in times {
        let against = tflint
            .map_or("|".to_owned(), |theirs| format!("TFLint on the module, {theirs:.0} ms | 1/{:.0}", theirs / ours));
        println!("| {work} | {ours:.2} ms | {against} |");
    }
    if let Some(rename) = session.rename {
        let keystroke = session.median;
        println!(
            "| Rename, median | {rename:.1} ms | A keystroke, {keystroke:.2} ms | {:.0} times |",
            rename / keystroke
        );
    }
    if let Some((early, late)) = session.peak_megabytes {
        let edits = editing::EDITS;
        println!(
            "| Peak memory after {edits} edits | {late:.1} MB | After 1000, {early:.1} MB | {:.2} times |",
            late / early
        );
    }
    session.median
}

fn shared_module(root: &Path, [file, root_file]: [&Path; 2], in_root: f64) {
    let (keystroke, peak) = editing::in_short(root, file);
    let ratio = keystroke / in_root;
    println!("| Keystroke in a shared module | {keystroke:.2} ms | In a root, {in_root:.2} ms | {ratio:.1} times |");
    peak.into_iter().for_each(|peak| println!("| Peak memory there | {peak:.1} MB | | |"));
    let [keystroke, in_root] = [file, root_file].map(|file| editing::in_name(root, file));
    let ratio = keystroke / in_root;
    println!("| One in a block's name there | {keystroke:.2} ms | In a root, {in_root:.2} ms | {ratio:.1} times |");
}

fn scaling(what: &str, size: usize, write: fn(&Path, usize) -> PathBuf, run: fn(&Path) -> Cost) {
    let scratch = tempfile::tempdir().unwrap();
    let dirs = [size, size * 10].map(|size| write(&scratch.path().join(size.to_string()), size));
    let runs: Vec<_> = (0..RUNS).map(|_| dirs.each_ref().map(|dir| run(dir))).collect();
    let [time, memory] = [|cost: &Cost| cost.milliseconds, |cost: &Cost| cost.megabytes]
        .map(|part| [0, 1].map(|which| median(runs.iter().map(|pair| part(&pair[which])).collect())));
    println!(
        "| Ten times the {what} | {:.0} ms, {:.0} MB | {:.0} ms, {:.0} MB | {:.1} and {:.1} times |",
        time[1],
        memory[1],
        time[0],
        memory[0],
        time[1] / time[0],
        memory[1] / memory[0],
    );
}
