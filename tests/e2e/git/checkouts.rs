//! Work trees that hold less than the repository, or more than one.

use super::{assert_clean, changes, clone, commit, git, impact, repository, resource};
use crate::sandbox::Sandbox;

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    let main = |n| resource("a", "filemd5(\"../build/app.zip\")") + &resource("b", n);
    let sandbox =
        repository(&[("app/main.tf", &main("1")), ("build/app.zip", "x"), ("db/main.tf", &resource("c", "1"))]);
    for options in ["--no-sparse-index", "--sparse-index"] {
        git(&sandbox, &format!("sparse-checkout set {options} app"));
        assert_clean(&sandbox);
    }
    sandbox.write("app/main.tf", main("2"));
    assert_eq!(changes(&sandbox, "HEAD"), ["terraform_data.b replace"]);
}

#[test]
fn a_partial_clone_downloads_nothing_and_names_the_command_that_does() {
    let origin = repository(&[("main.tf", &resource("a", "1"))]);
    origin.write("main.tf", resource("a", "2"));
    commit(&origin);
    for filter in ["blob:none", "tree:0"] {
        let sandbox = clone(&origin, &format!("--filter={filter}"));
        assert_clean(&sandbox);
        let said = impact(&sandbox, "HEAD~1");
        let said = said.stdout + &said.stderr;
        let advice = said.split('`').find_map(|quoted| quoted.strip_prefix("git diff "));
        git(&sandbox, &format!("diff {}", advice.expect(&said)));
        assert_eq!(changes(&sandbox, "HEAD~1"), ["terraform_data.a replace"]);
    }
}

#[test]
fn a_linked_work_tree_has_its_own_head() {
    let (first, second) = (repository(&[("main.tf", &resource("a", "1"))]), Sandbox::new(&[]));
    git(&first, &format!("worktree add -q -b topic {}", second.root().display()));
    second.write("main.tf", resource("a", "2"));
    commit(&second);
    assert_clean(&second);
    assert_eq!(changes(&second, "main"), ["terraform_data.a replace"]);
}

#[test]
fn a_submodule_is_read_at_the_commit_that_the_base_records() {
    let library = repository(&[("main.tf", &resource("a", "1"))]);
    let sandbox = repository(&[("main.tf", "module \"m\" {\n  source = \"./lib\"\n}\n")]);
    git(&sandbox, &format!("submodule add -q {} lib", library.root().display()));
    commit(&sandbox);
    assert_clean(&sandbox);
    sandbox.write("lib/main.tf", resource("a", "2"));
    assert_eq!(changes(&sandbox, "HEAD"), ["module.m.terraform_data.a replace"]);
    git(&sandbox, "-C lib commit -qam Edit");
    commit(&sandbox);
    assert_clean(&sandbox);
    assert_eq!(changes(&sandbox, "HEAD~1"), ["module.m.terraform_data.a replace"]);
}

#[test]
fn an_edit_that_git_overlooks_still_counts() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = repository(&[("main.tf", &resource("a", "1")), (".gitignore", "extra.tf\n")]);
        git(&sandbox, &format!("update-index {flag} main.tf"));
        sandbox.write("main.tf", resource("a", "2"));
        sandbox.write("extra.tf", resource("b", "1"));
        git(&sandbox, "add -f extra.tf");
        assert_eq!(changes(&sandbox, "HEAD"), ["terraform_data.a replace", "terraform_data.b create"]);
    }
}
