//! Values that come from files.

use crate::sandbox::Sandbox;

fn probe(expression: &str) -> String {
    format!("resource \"terraform_data\" \"a\" {{\n  triggers_replace = {expression}\n}}\n")
}

/// Whether each change is certain.
fn changes(sandbox: &Sandbox, flags: &str) -> Vec<bool> {
    let report = sandbox.run(&format!("impact new --base-dir old --format json {flags}")).exits(0).json();
    report["changes"].as_array().unwrap().iter().map(|change| change["certain"] == true).collect()
}

#[cfg(unix)]
#[test]
fn fileset_lists_what_each_tool_lists() {
    let sandbox = Sandbox::new(&[("old/d/a.txt", ""), ("old/d/b.txt", ""), ("old/real/c.txt", "")]);
    sandbox.symlink("old/d/linked", "../real");
    let lists = |pattern: &str, names: &str, flags: &str| {
        sandbox.write("old/main.tf", probe(&format!("join(\" \", fileset(\"d\", \"{pattern}\"))")));
        sandbox.write("new/main.tf", probe(&format!("\"{names}\"")));
        changes(&sandbox, flags)
    };
    for (pattern, names, flags) in [
        ("**", "a.txt b.txt linked/c.txt", ""),
        ("a{,1}.txt", "a.txt", ""),
        (".//linked/../b*", "b.txt", ""),
        ("../*/[ac].txt", "../real/c.txt a.txt", ""),
        ("[!a]*", "a.txt", "--dialect terraform"),
        ("[!a]*", "b.txt", "--dialect opentofu"),
    ] {
        assert_eq!(lists(pattern, names, flags), [false; 0], "{pattern}");
    }
    assert_eq!(lists("[!a]*", "a.txt", ""), [false]);
    assert_eq!(lists("*", "a.txt", ""), [true]);
}

#[test]
fn a_template_that_cannot_be_rendered_still_changes_with_what_it_includes() {
    let (main, looped) =
        (probe("templatefile(\"t\", {})"), "${file(\"part\")}${templatefile(\"t\", {})}".repeat(50) + "${absent}");
    let sandbox =
        Sandbox::new(&[("old/main.tf", &main), ("new/main.tf", &main), ("old/t", &looped), ("new/t", &looped)]);
    sandbox.write("old/part", "one");
    sandbox.write("new/part", "one");
    assert_eq!(changes(&sandbox, ""), [false; 0]);
    sandbox.write("new/part", "two");
    assert_eq!(changes(&sandbox, ""), [false]);
}

#[test]
fn an_archive_changes_with_the_files_in_it_and_no_others() {
    let main = "data \"archive_file\" \"code\" {\n  source_dir = \"src\"\n  excludes = [\"*.md\", \"tests\"]\n}\n"
        .to_owned()
        + &probe("data.archive_file.code.output_base64sha256");
    let sandbox =
        Sandbox::new(&[("old/main.tf", &main), ("new/main.tf", &main), ("old/src/a.py", ""), ("new/src/a.py", "")]);
    sandbox.write("new/src/notes.md", "new");
    sandbox.write("new/src/tests/a.py", "new");
    assert_eq!(changes(&sandbox, ""), [false; 0]);
    sandbox.write("new/src/a.py", "new");
    assert_eq!(changes(&sandbox, ""), [true]);
}

#[test]
fn a_policy_document_surely_changes_only_with_its_meaning() {
    let main = |statement: &str| {
        format!("data \"aws_iam_policy_document\" \"p\" {{\n  statement {{\n{statement}\n  }}\n}}\n")
            + &probe("data.aws_iam_policy_document.p.json")
    };
    let sandbox = Sandbox::new(&[("old/main.tf", &main("actions = [\"a\", \"b\"]"))]);
    for (statement, expected) in [
        ("actions = [\"b\", \"a\"]", &[false]),
        ("actions = [\"a\", \"b\"]\nsid = \"\"\nresources = []", &[false]),
        ("actions = [\"a\", \"b\", \"c\"]", &[true]),
    ] {
        sandbox.write("new/main.tf", main(statement));
        assert_eq!(changes(&sandbox, ""), expected, "{statement}");
    }
}
