//! The rules that need two versions.

use super::Diff;
use crate::rules;

fn examples(page: &str, heading: &str) -> Vec<Diff> {
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default();
    section.split("```diff\n").skip(1).map(|rest| Diff::new(rest.split("```").next().unwrap())).collect()
}

#[test]
fn each_page_shows_a_change_that_raises_its_rule_and_one_that_does_not() {
    for rule in rules().filter(|rule| rule.judges_only_changes()) {
        let ([bad], [good]) = (&examples(rule.page(), "Example")[..], &examples(rule.page(), "Use instead")[..]) else {
            panic!("{} needs one of each", rule.name());
        };
        let mut findings = bad.findings();
        findings.retain(|finding| rule.name() == "data-loss" || finding != "hint data-loss");
        assert_eq!(findings, [format!("{} {}", rule.severity().name(), rule.name())]);
        assert_eq!(good.findings(), [""; 0], "{}", rule.name());
    }
}

#[test]
fn the_flag_cures_a_cycle() {
    let page = rules().find(|rule| rule.name() == "cbd-cycle").unwrap().page();
    let fixed = examples(page, "Example").remove(0).fixed();
    assert_eq!(fixed.findings(), [""; 0]);
    assert!(fixed.text().contains("create_before_destroy = true"));
}

#[test]
fn a_failure_that_is_only_possible_is_a_warning_and_can_be_suppressed() {
    let diff = r#"
 variable "size" {}
 resource "terraform_data" "db" {
-  triggers_replace = var.size
+  triggers_replace = "large"
   lifecycle {
     prevent_destroy = true
   }
 }"#;
    assert_eq!(Diff::new(diff).findings(), ["warning prevent-destroy-violated"]);
    let suppressed = diff.replace(" resource", " # lifecycle-ls: ignore[prevent-destroy-violated]\n resource");
    assert_eq!(Diff::new(&suppressed).findings(), [""; 0]);
}

/// The `from` and `to` of each block that the fixes write. They must leave nothing to destroy.
fn moves(diff: &str) -> Vec<String> {
    let fixed = Diff::new(diff).fixed();
    assert!(fixed.impact().changes.iter().all(|change| !change.action.is_destructive()), "{:?}", fixed.changes());
    let ends: Vec<_> = fixed
        .text()
        .lines()
        .filter_map(|line| line.strip_prefix("  from = ").or(line.strip_prefix("  to   = ")))
        .collect();
    ends.chunks(2).map(|ends| ends.join(" -> ")).collect()
}

#[test]
fn renames_that_refer_to_each_other_are_all_found() {
    let diff = r#"
-resource "terraform_data" "a" {
+resource "terraform_data" "b" {
   count = 2
   input = 1
 }
-resource "terraform_data" "c" {
-  triggers_replace = terraform_data.a[0].id
+resource "terraform_data" "d" {
+  triggers_replace = terraform_data.b[0].id
 }"#;
    assert_eq!(moves(diff), ["terraform_data.a -> terraform_data.b", "terraform_data.c -> terraform_data.d"]);
}

#[test]
fn the_fix_mends_a_chain_that_the_rename_broke() {
    let text = |name: &str, history: &str| {
        let ends = history.split(' ').filter_map(|it| it.split_once('>'));
        let blocks: String =
            ends.map(|(from, to)| format!("\nmoved {{\n  from = t.{from}\n  to   = t.{to}\n}}\n")).collect();
        format!("# A project.\nresource \"t\" \"{name}\" {{}}\n{blocks}")
    };
    for (before, name, edited, mended) in [
        ("a>b", "c", "a>c", "a>b b>c"),
        ("a>b", "c", "a>b", "a>b b>c"),
        ("a>b", "a", "a>b", "b>a"),
        ("x>a a>b", "a", "x>a a>a", "x>b b>a"),
        ("x>a a>y y>b", "a", "x>a a>y y>b", "x>y b>a y>b"),
        ("a>b b[0]>b[1]", "a", "a>b b[0]>b[1]", "b>a a[0]>a[1]"),
    ] {
        let fixed = Diff::of(&text("b", before), &text(name, edited)).fixed();
        assert!(fixed.text().ends_with(&text(name, mended)), "{}", fixed.text());
        assert_eq!((fixed.findings(), fixed.changes()), (vec![], vec![]));
    }
    assert_eq!(Diff::of(&text("b", ""), &text("b", "b>c")).findings(), ["error moved-invalid"]);
}

#[test]
fn a_switch_to_for_each_moves_each_instance() {
    let diff = r#"
 resource "terraform_data" "a" {
-  count = 2
-  input = ["x", "y"][count.index]
+  for_each = toset(["y", "x"])
+  input    = each.key
 }"#;
    assert_eq!(
        moves(diff),
        [r#"terraform_data.a[0] -> terraform_data.a["x"]"#, r#"terraform_data.a[1] -> terraform_data.a["y"]"#]
    );
}

#[test]
fn calls_move_as_a_whole_and_resources_move_into_them() {
    let module = "\n # file: m/main.tf\n resource \"terraform_data\" \"x\" {\n input = 1\n }";
    let renamed = "-module \"a\" {\n+module \"b\" {\n   source = \"./m\"\n }";
    assert_eq!(moves(&format!("{renamed}{module}")), ["module.a -> module.b"]);
    let counted = " module \"a\" {\n+  count = 1\n   source = \"./m\"\n }";
    assert_eq!(moves(&format!("{counted}{module}")), ["module.a -> module.a[0]"]);
    let extracted = "-resource \"terraform_data\" \"y\" {\n-input = 1\n+module \"a\" {\n+  source = \"./m\"\n }";
    assert_eq!(moves(&format!("{extracted}{module}")), ["terraform_data.y -> module.a.terraform_data.x"]);
}

#[test]
fn one_thing_giving_way_to_another_is_no_rename() {
    let other_call = r#"
-module "alice" {
-  name   = "alice"
+module "bob" {
+  name   = "bob"
   source = "./m"
 }
 resource "terraform_data" "shrinks" {
-  count = 2
+  count = 1
 }
 resource "terraform_data" "grows" {
-  count = 1
+  count = 2
 }
 # file: m/main.tf
 variable "name" {}
 resource "random_id" "suffix" {
   byte_length = 4
 }"#;
    assert_eq!(Diff::new(other_call).findings(), [""; 0]);
}

#[test]
fn a_rename_with_a_small_edit_is_still_a_rename() {
    let findings = |old: &str, new: &str| {
        let text =
            |name, body: &str| format!("resource \"aws_instance\" \"{name}\" {{\n{}\n}}\n", body.replace(';', "\n"));
        let mut findings = Diff::of(&text("a", old), &text("b", new)).findings();
        findings.retain(|finding| finding.ends_with("moved-missing"));
        findings
    };
    assert_eq!(findings("ami = 1", "ami = 1;tags = { a = 1 }"), ["warning moved-missing"]);
    assert_eq!(findings("ami = 1;monitoring = true", "ami = 1;monitoring = false"), ["warning moved-missing"]);
    // The object would be replaced even after a move.
    assert_eq!(findings("ami = 1;monitoring = true", "ami = 2;monitoring = true"), ["hint moved-missing"]);
    assert_eq!(findings("ami = 1;monitoring = true", "ami = 2;monitoring = false"), [""; 0]);
}

#[test]
fn each_pairing_of_twins_is_offered() {
    let text = |names: [&str; 2]| names.map(|name| format!("resource \"t\" \"{name}\" {{\n  count = 2\n}}\n")).concat();
    let diff = Diff::of(&text(["a", "b"]), &text(["c", "d"]));
    let findings = diff.impact().findings;
    let titles: Vec<_> = findings.iter().flat_map(|finding| &finding.fixes).map(|fix| fix.title.as_str()).collect();
    let [from_a, from_b] =
        ["a", "b"].map(|name| format!("Add a moved block from t.{name} (the plan keeps that object)"));
    assert_eq!(titles, [&from_a, &from_b, &from_a, &from_b]);
    assert_eq!(diff.fixed().changes(), [""; 0]);
}

#[test]
fn a_call_whose_module_is_not_on_disk_is_paired_too() {
    let source = "   source = \"acme/thing/aws\"\n }";
    assert_eq!(moves(&format!("-module \"a\" {{\n+module \"b\" {{\n{source}")), ["module.a -> module.b"]);
    assert_eq!(moves(&format!(" module \"a\" {{\n+  count = 1\n{source}")), ["module.a -> module.a[0]"]);
}

#[test]
fn removed_blocks_may_save_all_that_such_a_call_holds() {
    let call = "module \"a\" {\n  source = \"acme/thing/aws\"\n}\n";
    let removed = "removed {\n  from = module.a.t.x\n  lifecycle {\n    destroy = false\n  }\n}\n";
    assert_eq!(Diff::of(call, "").changes(), ["module.a will be destroyed"]);
    assert_eq!(Diff::of(call, removed).changes(), ["module.a may be destroyed"]);
}

#[test]
fn a_call_that_was_already_faulty_is_only_a_hint() {
    let config = |more: &str| {
        format!("module \"m\" {{\nsource = \"./m\"\nold = 1\n{more}\n}}\n# file: m/main.tf\nvariable \"needed\" {{}}\n")
    };
    let findings = Diff::of(&config(""), &config("new = 1")).impact().findings;
    let mut said: Vec<_> = findings.iter().map(|it| format!("{}: {}", it.severity.name(), it.message)).collect();
    said.sort();
    let expected = [
        "error: the plan will fail, because `module.m` has no variable `new`",
        "hint: the plan already fails, because `module.m` does not set `needed`",
        "hint: the plan already fails, because `module.m` has no variable `old`",
    ];
    assert_eq!(said, expected);
}
