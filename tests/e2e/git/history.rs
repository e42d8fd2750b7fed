//! Which commit a revision stands for.

use super::{NONE, changes, clone, commit, git, impact, repository, resource};
use crate::sandbox::{BINARY, Run, Sandbox};

const REPLACED: [&str; 1] = ["terraform_data.a replace"];

/// On the branch `topic`, which edits one resource while `main` gains another.
fn branch_behind() -> Sandbox {
    let sandbox = repository(&[("main.tf", &resource("a", "1"))]);
    git(&sandbox, "branch topic");
    sandbox.write("later.tf", resource("later", "1"));
    commit(&sandbox);
    git(&sandbox, "tag -a v1 -m v1; checkout -q topic");
    sandbox.write("main.tf", resource("a", "2"));
    commit(&sandbox);
    sandbox
}

#[test]
fn what_the_base_branch_gained_is_not_destroyed() {
    let sandbox = branch_behind();
    for base in ["main", "v1", "main...HEAD", "main...", "main...topic"] {
        assert_eq!(changes(&sandbox, base), REPLACED, "{base}");
    }
    assert!(changes(&sandbox, "main^{tree}").contains(&"terraform_data.later destroy".to_owned()));
    git(&sandbox, "merge -q --no-commit main");
    assert_eq!(changes(&sandbox, "main"), REPLACED);
}

#[test]
fn a_shallow_merge_commit_is_compared_with_its_parent() {
    let origin = branch_behind();
    git(&origin, "merge -q --no-edit main");
    let sandbox = clone(&origin, "--depth=1");
    impact(&sandbox, "origin/main").exits(2).says("this clone is shallow");
    git(&sandbox, "fetch -q --depth=1 origin main");
    assert_eq!(changes(&sandbox, "FETCH_HEAD"), REPLACED);
}

#[test]
fn every_object_and_reference_format_is_read() {
    for options in ["--object-format=sha256", "--ref-format=reftable"] {
        let sandbox = Sandbox::new(&[("main.tf", &resource("a", "1"))]);
        git(&sandbox, &format!("init -q {options}; config core.splitIndex true; config index.version 4"));
        commit(&sandbox);
        assert_eq!(changes(&sandbox, "main"), NONE);
        sandbox.write("main.tf", resource("a", "2"));
        assert_eq!(changes(&sandbox, "main"), REPLACED);
    }
}

#[test]
fn a_revision_is_never_an_option_and_a_missing_git_is_named() {
    let sandbox = repository(&[("main.tf", "")]);
    for base in ["--all", "HEAD\nHEAD", "@{upstream}", "main...nowhere", "two words 7"] {
        impact(&sandbox, base).exits(2).says("git has no revision");
    }
    let without_git = Run::of(sandbox.command(BINARY).env("PATH", sandbox.root()).args(["impact", "--base", "HEAD"]));
    without_git.exits(2).says("cannot run `git`");
}
