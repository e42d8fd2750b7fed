//! What an unknown value leaves certain, and what is said of the rest.

use super::Diff;

#[test]
fn an_uncertain_change_names_what_it_lacks() {
    for (expression, lacks) in [
        ("local.settings.env", "`var.env` has no known value"),
        ("local.settings.zone", "the answer of `data.acme_zone.main`"),
        ("terraform_data.holder.input", "`var.env` has no known value"),
        ("terraform.workspace", "the workspace is not known"),
        ("aws_vpc.main.arn", "an attribute of `aws_vpc.main` is only in the state"),
        ("module.remote.name", "the module of `module.remote` is not on disk"),
        ("provider::acme::name()", "`triggers_replace` of `terraform_data.a` was not evaluated"),
    ] {
        let diff = Diff::new(&format!(
            r#"
 variable "env" {{}}
 data "acme_zone" "main" {{}}
 module "remote" {{ source = "acme/remote/aws" }}
 locals {{ settings = {{ env = var.env, zone = data.acme_zone.main.name }} }}
 resource "aws_vpc" "main" {{}}
 resource "terraform_data" "holder" {{ input = var.env }}
 resource "terraform_data" "a" {{
-  triggers_replace = "prod"
+  triggers_replace = {expression}
 }}"#
        ));
        let changes = diff.impact().changes;
        assert!(matches!(&changes[0].missing[..], [only] if only.starts_with(lacks)), "{expression}: {changes:?}");
    }
}

#[test]
fn instances_that_are_not_known_name_what_decides_them() {
    let diff = Diff::new(
        r#"
 variable "names" {}
-resource "terraform_data" "a" { for_each = var.names }
+resource "terraform_data" "b" { input = var.names }"#,
    );
    assert_eq!(diff.changes(), ["terraform_data.a may be destroyed", "terraform_data.b will be created"]);
    assert_eq!(diff.impact().changes.iter().map(|change| change.missing.len()).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_changed_key_beside_unknown_ones_reaches_only_its_readers() {
    let diff = Diff::new(
        r#"
 variable "overrides" {}
 variable "sites" {}
 locals {
-  settings = merge({ name = "app", size = 1 }, var.overrides)
+  settings = merge({ name = "app", size = 2, tier = 1 }, var.overrides)
-  hosts = flatten([for site in var.sites : [for host in site : { name = host, size = 1 }]])
+  hosts = flatten([for site in var.sites : [for host in site : { name = host, size = 2 }]])
 }
 module "m" {
   source   = "./m"
   settings = local.settings
 }
 resource "terraform_data" "host" {
   for_each         = { for host in local.hosts : host.name => host }
   triggers_replace = each.value.name
   input            = each.value.size
 }
 # file: m/main.tf
 variable "settings" {}
 resource "terraform_data" "name" { triggers_replace = [lookup(var.settings, "name", ""), try(var.settings.zone, "")] }
 resource "terraform_data" "size" { triggers_replace = var.settings.size }"#,
    );
    assert_eq!(diff.changes(), ["module.m.terraform_data.size may be replaced", "terraform_data.host may be updated"]);
}

#[test]
fn one_more_key_beside_unknown_ones_destroys_nothing() {
    for keys in [
        "toset(concat(var.others, local.names))",
        "setunion(var.others, local.names)",
        "toset(sort(distinct(compact(flatten([[for it in var.others : \"x-${it}\"], local.names])))))",
        "{ for name in concat(local.names, var.others) : upper(name) => name if name != \"\" }",
        "merge(var.others, { for name in local.names : name => 1 })",
        "merge({ for name in local.names : name => 1 }, var.others)",
    ] {
        let config = |names: &str| {
            format!(
                "variable \"others\" {{}}\nlocals {{ names = {names} }}\n\
                 resource \"terraform_data\" \"a\" {{\n  for_each = {keys}\n  triggers_replace = each.value\n}}\n\
                 resource \"terraform_data\" \"b\" {{\n  for_each = terraform_data.a\n  triggers_replace = each.value.id\n}}"
            )
        };
        let (one, two) = (config(r#"["x"]"#), config(r#"["w", "x"]"#));
        let both = |verb: &str| ["a", "b"].map(|name| format!("terraform_data.{name} may be {verb}"));
        assert_eq!(Diff::of(&one, &two).changes(), both("created"), "{keys}");
        assert_eq!(Diff::of(&two, &one).changes(), both("destroyed"), "{keys}");
    }
}

#[test]
fn a_known_key_that_hides_an_unknown_one_can_take_it_away() {
    let diff = Diff::new(
        r#"
 variable "others" {}
 resource "terraform_data" "a" {
-  for_each = { for key, value in merge(var.others, {}) : key => value if value != null }
+  for_each = { for key, value in merge(var.others, { old = null }) : key => value if value != null }
 }"#,
    );
    assert_eq!(diff.changes(), ["terraform_data.a may be destroyed"]);
}

#[test]
fn a_merge_of_unknown_maps_alone_is_the_same_in_both_versions() {
    let text = "variable \"a\" {}\nvariable \"b\" {}\nresource \"terraform_data\" \"x\" {\n  input = 1\n  \
                triggers_replace = [keys(merge(var.a, var.b)), tomap(merge(var.a, merge(var.b, var.a)))]\n}\n";
    assert_eq!(Diff::of(text, &text.replace('1', "2")).changes(), ["terraform_data.x will be updated"]);
}
