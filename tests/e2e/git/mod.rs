//! `impact --base` in repositories as teams have them.

mod checkouts;
#[cfg(unix)]
mod conversions;
mod history;

use crate::sandbox::{BINARY, Run, Sandbox};

/// Keeps the machine's own git settings out of a test.
const ISOLATED: [(&str, &str); 2] = [("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")];
const NONE: [&str; 0] = [];

/// Runs git once for each command between semicolons.
#[track_caller]
pub fn git(sandbox: &Sandbox, commands: &str) {
    let settings =
        ["user.name=Test", "user.email=test@example.com", "init.defaultBranch=main", "protocol.file.allow=always"];
    for command in commands.split(';') {
        let mut git = sandbox.command("git");
        git.envs(ISOLATED).args(settings.iter().flat_map(|setting| ["-c", setting]));
        Run::of(git.args(command.split_whitespace())).exits(0);
    }
}

#[track_caller]
pub fn commit(sandbox: &Sandbox) {
    git(sandbox, "add -A; commit -qm Save");
}

#[track_caller]
pub fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    git(&sandbox, "init -q");
    commit(&sandbox);
    sandbox
}

#[track_caller]
pub fn clone(origin: &Sandbox, options: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    git(origin, "config uploadpack.allowFilter true");
    git(&sandbox, &format!("clone -q {options} file://{} .", origin.root().display()));
    sandbox
}

/// A resource that is replaced when `trigger`, an expression, changes.
fn resource(name: &str, trigger: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  triggers_replace = {trigger}\n}}\n")
}

fn impact(sandbox: &Sandbox, base: &str) -> Run {
    Run::of(sandbox.command(BINARY).envs(ISOLATED).args(["impact", "--format=json", &format!("--base={base}")]))
}

/// As `address action`, with a question mark where it is not certain.
#[track_caller]
fn changes(sandbox: &Sandbox, base: &str) -> Vec<String> {
    let describe = |it: &serde_json::Value| {
        ["address", "action"].map(|key| it[key].as_str().unwrap()).join(" ")
            + if it["certain"] == true { "" } else { "?" }
    };
    impact(sandbox, base).exits(0).json()["changes"].as_array().unwrap().iter().map(describe).collect()
}

#[track_caller]
fn assert_clean(sandbox: &Sandbox) {
    impact(sandbox, "HEAD").exits(0).says(": no changes.");
}
