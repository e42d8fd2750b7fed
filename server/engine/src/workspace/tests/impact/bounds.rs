//! Inputs that would overflow the stack, or never end, if work or depth followed them.

use super::Diff;

fn edited(text: &str) -> Diff {
    let beside = "resource \"terraform_data\" \"beside\" { triggers_replace = \"VERSION\" }\n";
    Diff::of(&format!("{beside}{text}").replace("VERSION", "1"), &format!("{beside}{text}").replace("VERSION", "2"))
}

fn sees_the_change_beside(text: &str) -> Diff {
    let diff = edited(text);
    assert!(diff.changes().contains(&"terraform_data.beside will be replaced".to_owned()));
    diff
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    let link = |at: usize| {
        format!("resource \"terraform_data\" \"r{at}\" {{ triggers_replace = terraform_data.r{}.id }}\n", at - 1)
    };
    let chain: String = (1..20_000).rev().map(link).collect();
    let impact = edited(&(chain + "resource \"terraform_data\" \"r0\" { triggers_replace = \"VERSION\" }\n")).impact();
    assert_eq!(impact.changes.len(), 20_001);
    assert!(impact.changes.iter().all(|change| change.certain && change.chains[0].len() <= 12));
}

#[test]
fn locals_may_double_at_each_level() {
    for double in ["[X, X]", "\"${X}${X}\"", "{ a = X, b = X }"] {
        let level = |at: usize| format!("l{at} = {}\n", double.replace('X', &format!("local.l{}", at - 1)));
        let locals: String = (1..=40).map(level).collect();
        let text = format!(
            "locals {{\nl0 = \"VERSION\"\n{locals}}}\nresource \"terraform_data\" \"a\" {{ triggers_replace = local.l40 }}\n"
        );
        assert_eq!(sees_the_change_beside(&text).changes()[0], "terraform_data.a may be replaced");
    }
}

#[test]
fn modules_may_double_at_each_level() {
    for calls in [
        "module \"a\" { source = \"NEXT\" }\nmodule \"b\" { source = \"NEXT\" }\n",
        "module \"a\" {\nsource = \"NEXT\"\ncount = 2\n}\n",
    ] {
        let level = |at: usize| format!("# file: m{at}/main.tf\n{}", calls.replace("NEXT", &format!("../m{}", at + 1)));
        let text = calls.replace("NEXT", "./m0") + &(0..40).map(level).collect::<String>();
        assert!(edited(&text).impact().notes[0].contains("too many instances"));
    }
}

#[test]
fn a_module_may_call_itself_and_locals_each_other() {
    sees_the_change_beside("module \"again\" { source = \"./\" }\n");
    sees_the_change_beside(
        "locals {\na = local.b\nb = local.a\n}\nresource \"terraform_data\" \"a\" { input = local.a }\n",
    );
}

#[test]
fn a_huge_count_is_treated_as_unknown() {
    let diff =
        sees_the_change_beside("resource \"terraform_data\" \"a\" {\ncount = 1e9\ntriggers_replace = \"VERSION\"\n}\n");
    assert_eq!(diff.changes()[0], "terraform_data.a may be replaced");
}

#[test]
fn many_instances_may_each_wait_for_many_others() {
    let text = r#"
resource "terraform_data" "a" {
  count = 10000
  input = "VERSION"
}
data "local_file" "late" {
  count      = 10000
  depends_on = [terraform_data.a]
}
resource "terraform_data" "b" {
  count = 10000
  input = data.local_file.late[count.index].id
  lifecycle { replace_triggered_by = [terraform_data.a] }
}
"#;
    assert_eq!(edited(text).changes()[1], "terraform_data.b will be replaced");
}
