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
        assert!(sees_the_change_beside(&text).impact().not_analysed.is_empty());
        let edit = |at: usize| format!("# file: m{at}/edited.tf\nlocals {{ a = \"VERSION\" }}\n");
        let reached = text + &(0..40).map(edit).collect::<String>();
        assert!(edited(&reached).impact().not_analysed[0].reason.contains("too many instances"));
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

#[test]
fn each_instance_may_pick_from_a_list_of_all() {
    let picks =
        ["element(concat(A[*].id, [0]), count.index)", "A.*.id[count.index]", "[for a in A : a.id][count.index]"];
    let reader = |(at, pick): (usize, &&str)| {
        let pick = pick.replace('A', "terraform_data.a");
        format!("resource \"terraform_data\" \"b{at}\" {{\ncount = 60\ntriggers_replace = {pick}\n}}\n")
    };
    let source = "resource \"terraform_data\" \"a\" {\ncount = 60\ntriggers_replace = count.index == 7 ? \"VERSION\" : \"\"\n}\n";
    let readers: String = picks.iter().enumerate().map(reader).collect();
    let impact =
        Diff::of(&(source.replace("VERSION", "1") + &readers), &(source.replace("VERSION", "2") + &readers)).impact();
    let instances = impact.changes.iter().flat_map(|change| &change.instances);
    let replaced: Vec<_> = instances.map(|it| format!("{} {}", it.address, it.certain)).collect();
    assert_eq!(replaced, ["a", "b0", "b1", "b2"].map(|name| format!("terraform_data.{name}[7] true")));
    assert_eq!(impact.not_analysed, []);
}

#[test]
fn a_costly_expression_is_evaluated_again_for_whatever_differs() {
    for costly in [
        "[for i in range(99) : i + count.index][0]",
        "[for j in range(6) : [for i in range(99) : i + j][0]][count.index]",
        "[for j in range(6) : [for i in range(99) : [j]][*][0]][count.index][0]",
    ] {
        let version =
            |value: &str| format!("resource \"terraform_data\" \"a\" {{\ncount = 6\ntriggers_replace = {value}\n}}\n");
        assert_eq!(Diff::of(&version("count.index"), &version(costly)).changes(), [""; 0], "{costly}");
    }
}

#[test]
fn a_limit_is_named_where_it_leaves_a_doubt() {
    let version = |keys: usize, other: usize| {
        let map = format!("{{ for i in range({keys}) : i => format(\"%09999d\", i) }}");
        let keyed = format!("resource \"terraform_data\" \"a\" {{\nfor_each = {map}\n}}\n");
        format!("{keyed}resource \"terraform_data\" \"b\" {{\ninput = {other}\n}}\n")
    };
    let reasons = |before: &str, after: &str| {
        Vec::from_iter(Diff::of(before, after).impact().not_analysed.into_iter().map(|it| it.reason))
    };
    assert!(reasons(&version(200, 0), &version(199, 0))[0].starts_with("this value is past a limit"));
    assert!(reasons(&version(200, 0), &version(2, 0))[0].starts_with("a value in it was past a limit"));
    assert_eq!(reasons(&version(200, 0), &version(200, 1)), [""; 0]);
}
