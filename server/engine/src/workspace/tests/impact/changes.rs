//! What the recorded cases cannot show: cloud providers, unknown inputs, and the causes.

use super::Diff;
use crate::Dialect;
use crate::ide::effects::effects;
use crate::testing::Project;

#[test]
fn provider_facts_tell_a_replacement_from_an_update() {
    let diff = Diff::new(
        r#"
 resource "aws_instance" "image" {
-  ami = "ami-1"
+  ami = "ami-2"
 }
 resource "aws_instance" "tags" {
-  tags = { team = "a" }
+  tags = { team = "b" }
 }
 resource "acme_thing" "unknown" {
-  size = 1
+  size = 2
 }"#,
    );
    let expected = [
        "acme_thing.unknown may be replaced",
        "aws_instance.image will be replaced",
        "aws_instance.tags will be updated",
    ];
    assert_eq!(diff.changes(), expected);
    assert!(diff.impact().changes[0].chains[0][0].message.contains("no provider facts"));
}

#[test]
fn what_rests_on_an_input_without_a_value_is_only_possible() {
    let diff = Diff::new(
        r#"
 variable "env" {}
 resource "terraform_data" "same" {
   triggers_replace = provider::acme::hash(var.env)
 }
 resource "terraform_data" "branch" {
-  triggers_replace = var.env == "prod" ? "large" : "small"
+  triggers_replace = var.env == "prod" ? "huge" : "small"
 }
 resource "terraform_data" "suffix" {
-  triggers_replace = "${var.env}-db"
+  triggers_replace = "${var.env}-store"
 }
 resource "terraform_data" "counted" {
   count = length(var.env)
-  triggers_replace = 1
+  triggers_replace = 2
 }"#,
    );
    let expected = ["branch may be replaced", "counted may be replaced", "suffix will be replaced"];
    assert_eq!(diff.changes(), expected.map(|change| format!("terraform_data.{change}")));
}

#[test]
fn a_module_that_is_not_on_disk_is_never_read_as_safe() {
    let diff = Diff::new(
        r#"
 module "db" {
   source  = "acme/db/aws"
-  version = "1.0.0"
+  version = "2.0.0"
 }
 module "same" {
   source = "acme/db/aws"
 }
 resource "terraform_data" "reader" {
   triggers_replace = module.db.id
 }"#,
    );
    assert_eq!(diff.changes(), [""; 0]);
    assert!(matches!(&diff.impact().not_analysed[..], [line] if line.reason.contains("`module.db` changed")));
}

#[test]
fn a_chain_ends_at_the_edited_entry() {
    let diff = Diff::new(
        r#"
 locals {
   settings = {
-    image = "ami-1"
+    image = "ami-2"
     size  = "t3.small"
   }
 }
 module "app" {
   source = "./app"
   image  = local.settings.image
 }
 resource "terraform_data" "dns" {
   triggers_replace = module.app.id
 }
 # file: app/main.tf
 variable "image" {}
 resource "aws_instance" "this" {
   ami = var.image
 }
 output "id" {
   value = aws_instance.this.id
 }"#,
    );
    let impacts = [diff.impact()];
    let [effect] = &effects(&impacts)[..] else { panic!("{impacts:#?}") };
    assert_eq!(&diff.text()[effect.location.span.range()], "image");
    assert_eq!(effect.label, "replaces module.app.aws_instance.this, and 1 more");
    assert_eq!(
        effect.changes[1].1.iter().map(|cause| &cause.message).collect::<Vec<_>>(),
        [
            "`triggers_replace` is known only after apply",
            "`module.app.id` is known only after apply",
            "`module.app.aws_instance.this` is replaced",
            "`ami` changed",
            "`module.app.var.image` changed",
            "`local.settings` changed",
        ]
    );
}

#[test]
fn half_typed_text_predicts_nothing() {
    let impact =
        Diff::new(" resource \"terraform_data\" \"a\" {\n-  triggers_replace = \"a\"\n+  triggers_replace = \"a\n }")
            .impact();
    assert!(impact.is_broken && impact.changes.is_empty());
    assert_eq!(impact.findings[0].rule, "syntax");
}

#[test]
fn line_endings_change_nothing_but_a_heredoc() {
    for (value, changes) in [("[\n\"é\",\n]", &[][..]), ("<<-E\n  é\n  E", &["terraform_data.a will be replaced"])] {
        let text = format!("resource \"terraform_data\" \"a\" {{\n  triggers_replace = {value}\n}}\n");
        assert_eq!(Diff::of(&text, &text.replace('\n', "\r\n")).changes(), changes);
    }
}

#[test]
fn an_edit_reaches_through_a_provider_a_deleted_output_and_an_override() {
    let provider =
        " provider \"aws\" {\n-region = \"a\"\n+region = \"b\"\n }\n resource \"aws_s3_directory_bucket\" \"a\" {}";
    assert_eq!(Diff::new(provider).changes(), ["aws_s3_directory_bucket.a may be replaced"]);
    let output = r#"
 module "m" { source = "./m" }
 resource "terraform_data" "a" { triggers_replace = module.m }
 # file: m/main.tf
 output "kept" { value = 1 }
-output "gone" { value = 1 }"#;
    assert_eq!(Diff::new(output).changes(), ["terraform_data.a will be replaced"]);
    let overridden = r#"
 locals { size = 1 }
 resource "terraform_data" "a" { triggers_replace = local.size }
+# file: override.tf
+locals { size = 2 }"#;
    assert_eq!(Diff::new(overridden).changes(), ["terraform_data.a will be replaced"]);
}

#[test]
fn only_opentofu_keeps_the_objects_of_a_call_that_gains_count() {
    let version = |count| {
        format!(
            "module \"m\" {{\nsource = \"./m\"\n{count}\n}}\n# file: m/main.tf\nresource \"terraform_data\" \"a\" {{}}\n"
        )
    };
    let with = |dialect, release| {
        let workspace = |count| Project::new(&version(count)).tool(dialect, release).workspace();
        Diff { before: workspace(""), after: workspace("count = 1") }.changes()
    };
    assert_eq!(with(Dialect::Terraform, "1.15.5"), ["module.m.terraform_data.a will be destroyed"]);
    assert_eq!(with(Dialect::OpenTofu, "1.11.5"), [""; 0]);
    assert_eq!(Diff::of(&version(""), &version("count = 1")).changes(), ["module.m.terraform_data.a may be destroyed"]);
}

#[test]
fn a_loop_through_a_module_that_is_not_on_disk_is_no_change() {
    let diff = r#"
 resource "terraform_data" "a" {
-  triggers_replace=module.m.out
+  triggers_replace = module.m.out
 }
 module "m" {
   source  = "acme/m/aws"
   profile = terraform_data.a.triggers_replace
 }"#;
    assert_eq!(Diff::new(diff).changes(), [""; 0]);
}
