//! `--fix` and `--diff`.

use std::fs;

use super::*;
use crate::sandbox::{BINARY, Run, Sandbox};

fn fixable() -> Sandbox {
    Sandbox::new(&[("user.tf", USER), ("base.tf", BASE)])
}

#[test]
fn a_fix_is_written_once_and_the_run_exits_on_what_remains() {
    let project = fixable();
    project.run("check --fix --fail-on hint").exits(0).says("Fixed 1 file.");
    assert!(!project.run("check --fix").stderr.contains("Fixed"));
    assert_eq!(project.read("base.tf"), FIXED_BASE);
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 2);
}

#[test]
fn a_fix_keeps_a_byte_order_mark_and_line_endings() {
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let project = Sandbox::new(&[("user.tf", USER), ("base.tf", &as_on_windows(BASE))]);
    project.run("check --fix").exits(0);
    assert_eq!(project.read("base.tf"), as_on_windows(FIXED_BASE));
}

#[test]
fn an_unsafe_fix_needs_its_flag() {
    let refusing = FIXED_BASE.replace("true", "false");
    let project = Sandbox::new(&[("user.tf", USER), ("base.tf", &refusing)]);
    project.run("check --fix").says("--fix --unsafe-fixes mends");
    assert_eq!(project.read("base.tf"), refusing);
    project.run("check --fix --unsafe-fixes").exits(0);
    assert_eq!(project.read("base.tf"), FIXED_BASE);
}

#[test]
fn the_diff_writes_nothing_and_git_applies_it() {
    let project = Sandbox::new(&[("my app/user.tf", USER), ("my app/base.tf", BASE)]);
    let patch = project.run("check --diff").exits(1).says("Would fix 1 file.").stdout;
    assert_eq!(project.read("my app/base.tf"), BASE);

    project.write("fix.patch", patch);
    Run::of(project.command("git").args(["apply", "fix.patch"])).exits(0);

    assert_eq!(project.read("my app/base.tf"), FIXED_BASE);
    assert_eq!(project.run("check --fix --diff").exits(0).stdout, "");
}

#[test]
fn an_excluded_file_is_not_edited() {
    let project = fixable();
    project.write("lifecycle-ls.toml", "exclude = ['base.tf']");
    project.run("check --fix --unsafe-fixes").exits(0);
    assert_eq!(project.read("base.tf"), BASE);
}

#[test]
fn a_read_only_file_is_named_and_the_others_are_fixed() {
    let project = fixable();
    project.write("other/user.tf", USER);
    project.write("other/base.tf", BASE);
    let mut permissions = fs::metadata(project.path("base.tf")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("base.tf"), permissions).unwrap();

    let run = project.run("check --fix --format json").exits(2);

    assert_eq!(run.findings(), ["user.tf:4 hint cbd-inherited"]);
    run.says("cannot fix base.tf, so it is left as it was: it is read-only");
    assert_eq!([project.read("base.tf"), project.read("other/base.tf")], [BASE, FIXED_BASE]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_linked_file_is_fixed_once_and_keeps_its_links_and_mode() {
        let project = Sandbox::new(&[("shared/base.tf", BASE), ("a/user.tf", USER), ("b/user.tf", USER)]);
        project.symlink("a/base.tf", "../shared/base.tf");
        project.symlink("b/base.tf", "../shared/base.tf");
        fs::set_permissions(project.path("shared/base.tf"), fs::Permissions::from_mode(0o640)).unwrap();

        project.run("check --fix --unsafe-fixes --fail-on hint").exits(0).says("Fixed 1 file.");

        assert_eq!(project.read("shared/base.tf"), FIXED_BASE);
        assert!(project.path("a/base.tf").is_symlink() && project.path("b/base.tf").is_symlink());
        assert_eq!(fs::metadata(project.path("shared/base.tf")).unwrap().permissions().mode() & 0o777, 0o640);
    }

    /// Fixes a file that is larger than the process may write. At that size the kernel kills the process in the middle
    /// of the write or, if the signal is ignored, fails the write as a full disk does.
    fn fix_with_a_size_limit(trap: &str) -> (Sandbox, Run) {
        let large = format!("{BASE}{}", "# padding\n".repeat(1000));
        let project = Sandbox::new(&[("user.tf", USER), ("base.tf", &large)]);
        let script = format!("{trap} ulimit -c 0; ulimit -f 2; exec \"$0\" check --fix");
        let run = Run::of(project.command("sh").args(["-c", &script, BINARY]));
        assert_eq!(project.read("base.tf"), large);
        (project, run)
    }

    #[test]
    fn being_killed_while_writing_leaves_the_old_file_and_nothing_that_terraform_loads() {
        let (project, run) = fix_with_a_size_limit("");
        assert_eq!(run.code, None, "{run:?}");
        project.run("check --fix").exits(0).says("Fixed 1 file.\nChecked 2 files");
    }

    #[test]
    fn running_out_of_space_leaves_the_old_file_and_says_so() {
        let (project, run) = fix_with_a_size_limit("trap '' XFSZ;");
        run.exits(2).says("cannot fix base.tf, so it is left as it was: File too large");
        assert_eq!(fs::read_dir(project.root()).unwrap().count(), 2);
    }
}
