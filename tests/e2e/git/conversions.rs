//! Files that git stores in another form than it checks out.

use super::{assert_clean, changes, clone, commit, git, impact, repository, resource};
use crate::sandbox::Sandbox;

#[test]
fn converted_line_endings_and_keywords_are_no_change() {
    let main = |n| resource("a", "[file(\"init.ps1\"), <<END\ntext\nEND\n]") + &resource("b", n);
    for attributes in ["* text eol=crlf", "* text=auto eol=crlf ident", "* eol=crlf"] {
        let origin = repository(&[("main.tf", &main("1")), ("init.ps1", "$Id$\nb\n"), (".gitattributes", attributes)]);
        let sandbox = clone(&origin, "");
        assert_clean(&sandbox);
        sandbox.write("init.ps1", sandbox.read("init.ps1"));
        sandbox.write("main.tf", main("2").replace('\n', "\r\n"));
        assert_eq!(changes(&sandbox, "HEAD"), ["terraform_data.b replace"], "{attributes}");
    }
}

#[test]
fn line_endings_count_in_a_file_that_git_does_not_convert() {
    let files =
        [("main.tf", &*resource("a", "file(\"init.sh\")")), ("init.sh", "a\n"), (".gitattributes", "*.sh -text")];
    let sandbox = repository(&files);
    git(&sandbox, "config core.autocrlf true");
    sandbox.write("init.sh", "a\r\n");
    assert_eq!(changes(&sandbox, "HEAD"), ["terraform_data.a replace"]);
}

#[test]
fn a_filtered_file_is_unchanged_or_named_and_nothing_configured_runs() {
    let sandbox =
        Sandbox::new(&[("main.tf", &resource("a", "1")), (".gitattributes", "*.tf filter=sealed diff=sealed")]);
    git(&sandbox, "init -q");
    let configure = |text: &str| sandbox.write(".git/config", sandbox.read(".git/config") + text);
    configure("[filter \"sealed\"]\nclean = tr a-z b-za\nsmudge = tr b-za a-z\n");
    commit(&sandbox);
    configure("clean = touch ran\nsmudge = touch ran\n[diff \"sealed\"]\ntextconv = touch ran\n");
    configure("[core]\nfsmonitor = touch ran\npager = touch ran\n");
    assert_clean(&sandbox);
    sandbox.write("main.tf", resource("a", "22"));
    let run = impact(&sandbox, "HEAD");
    assert!((run.stdout + &run.stderr).contains("git stores it through the filter `sealed`"));
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_link_that_is_checked_out_as_a_file_is_no_change() {
    let origin = Sandbox::new(&[("main.tf", &resource("a", "file(\"link\")")), ("target", "text")]);
    origin.symlink("link", "target");
    git(&origin, "init -q");
    commit(&origin);
    assert_clean(&clone(&origin, "-c core.symlinks=false"));
}
