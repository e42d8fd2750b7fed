use std::path::Path;

use crate::testing::{Project, ROOT};
use crate::{apply_edits, suppressions};

const RULE: &str = "unused-suppression";
const FOUND: &str = "hint cbd-inherited: create_before_destroy = true";
const UNUSED: &str = "hint unused-suppression: cbd-inherited";
const COMMENT: &str = "# lifecycle-ls: ignore[cbd-inherited] on purpose";

/// A module with one `cbd-inherited` finding. Each `<place>` is dropped, or replaced by the text given for it.
fn module(texts: &[(&str, &str)]) -> String {
    let template = r#"<top>resource "terraform_data" "base" {}

<block>resource "terraform_data" "user" {<header>
<other>  input = terraform_data.base.id
<lifecycle>  lifecycle {
<line>    create_before_destroy = true<trailing>
  }
}
<end>"#;
    let text_for = |place| texts.iter().find(|(name, _)| *name == place).map_or("", |(_, text)| text);
    template.split(['<', '>']).enumerate().map(|(at, part)| if at % 2 == 0 { part } else { text_for(part) }).collect()
}

fn marks(place: &str, text: &str) -> Vec<String> {
    Project::new(&module(&[(place, text)])).marks()
}

#[test]
fn a_comment_covers_its_line_the_next_item_or_the_file() {
    for (place, text) in [
        ("trailing", format!(" {COMMENT}")),
        ("header", format!(" {COMMENT}")),
        ("line", format!("    {COMMENT}\n")),
        ("lifecycle", format!("  {COMMENT}\n")),
        ("block", format!("{COMMENT}\n\n# more\n")),
        ("top", format!("{COMMENT}\n\n")),
        ("end", "# lifecycle-ls: ignore-file[cbd-inherited]\n".into()),
        ("line", "    //lifecycle-ls:ignore[ cbd-inherited, ]\n".into()),
        ("line", "/* lifecycle-ls: ignore[cbd-inherited] é */".into()),
    ] {
        assert_eq!(marks(place, &text), [""; 0], "{place}: {text}");
    }
}

#[test]
fn a_comment_elsewhere_covers_nothing_and_is_reported() {
    assert_eq!(marks("other", &format!("  {COMMENT}\n")), [UNUSED, FOUND]);
    assert_eq!(marks("top", &format!("{COMMENT}\n")), [UNUSED, FOUND]);
    assert_eq!(marks("end", &format!("{COMMENT}\n")), [FOUND, UNUSED]);
    assert_eq!(marks("end", "# file: other.tf\n# lifecycle-ls: ignore-file[cbd-inherited]\n"), [FOUND, UNUSED]);
}

#[test]
fn the_same_words_in_a_string_are_no_comment() {
    let heredoc = "  triggers_replace = <<EOT\n# lifecycle-ls: ignore-file[cbd-inherited]\nEOT\n";
    assert_eq!(marks("other", heredoc), [FOUND]);
}

#[test]
fn each_name_is_judged_alone() {
    for names in ["syntax, cbd-inherited", "cbd-inherited, syntax"] {
        let comment = |names| module(&[("trailing", &format!(" # lifecycle-ls: ignore[{names}] why"))]);
        let project = Project::new(&comment(names));
        assert_eq!(project.marks(), ["hint unused-suppression: syntax"]);
        assert_eq!(project.fixed(RULE).text(), comment("cbd-inherited"));
    }
}

#[test]
fn the_fix_removes_the_comment_and_no_code() {
    for (place, text) in
        [("other", format!("  {COMMENT}\n")), ("trailing", " # lifecycle-ls: ignore[syntax]".to_owned())]
    {
        assert_eq!(Project::new(&module(&[(place, &text)])).fixed(RULE).text(), module(&[]));
    }
    let inline = module(&[("block", "/* lifecycle-ls: ignore[syntax] */ ")]);
    assert_eq!(Project::new(&inline).fixed(RULE).text(), module(&[]));
}

#[test]
fn an_unknown_rule_or_form_is_reported() {
    let project = Project::new(&module(&[("trailing", " # lifecycle-ls: ignore[cbd-inheritted]")]));
    assert_eq!(project.finding(RULE).message, "there is no rule `cbd-inheritted`; did you mean `cbd-inherited`?");
    assert_eq!(project.fixed(RULE).marks(), [""; 0]);
    for form in ["ignore", "ignore[]", "ignore[syntax", "disable[syntax]"] {
        let comment = format!("# lifecycle-ls: {form}");
        assert_eq!(marks("trailing", &format!(" {comment}")), [FOUND, &format!("hint {RULE}: {comment}")]);
    }
}

#[test]
fn a_comment_is_not_unused_while_its_rule_is_off_its_file_is_broken_or_it_says_so() {
    assert_eq!(marks("other", "  # lifecycle-ls: ignore[unprotected-stateful]\n"), [FOUND]);
    assert_eq!(marks("other", "  # lifecycle-ls: ignore[syntax, unused-suppression]\n"), [FOUND]);
    assert!(!marks("other", &format!("  {COMMENT}\n  broken = (\n")).contains(&UNUSED.to_owned()));
}

#[test]
fn each_written_suppression_works() {
    for saved in [|text: String| text, |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let text = saved(module(&[]));
        let project = Project::new(&text);
        let workspace = project.workspace();
        let file = workspace.file(&Path::new(ROOT).join("main.tf")).unwrap();
        let fixes = suppressions(file, &workspace.check(Path::new(ROOT))[0]);
        let written: Vec<_> = fixes
            .iter()
            .map(|fix| apply_edits(&crate::SourceFile::new(&fix.edits[0].location.path, text.clone()), &fix.edits))
            .collect();
        let expected = [
            ("line", "    # lifecycle-ls: ignore[cbd-inherited]\n"),
            ("block", "# lifecycle-ls: ignore[cbd-inherited]\n"),
            ("top", "# lifecycle-ls: ignore-file[cbd-inherited]\n\n"),
        ];
        assert_eq!(written, expected.map(|it| saved(module(&[it]))));
        assert!(written.iter().all(|text| Project::new(text).workspace().check(Path::new(ROOT)).is_empty()));
    }
}

#[test]
fn a_comment_for_an_unlikely_edit_is_not_unused() {
    let marks = |type_name| {
        let block = format!("resource \"{type_name}\" \"a\" {{\n  name = \"a\"\n}}\n");
        Project::new(&format!("# lifecycle-ls: ignore[cbd-name-collision]\n{block}")).marks().len()
    };
    assert_eq!((marks("aws_iam_role"), marks("aws_lb_listener")), (0, 1));
}
