//! Hover, inlay hints and code lenses.

use super::Cursor;
use crate::Dialect;

const CHAIN: &str = r#"
resource "terraform_data" "image" {
  input = "v1"
}
locals {
  image = terraform_data.image.id
}
resource "terraform_data" "config" {
  triggers_replace = local.image
}
resource "terraform_data" "web" {
  input = terraform_data.config.id
  lifecycle {
    create_before_destroy = true
  }
}
"#;

fn hover(fixture: &str) -> String {
    let cursor = Cursor::new(fixture);
    cursor.analysis().hover(cursor.offset).map(|hover| hover.markdown).unwrap_or_default()
}

#[test]
fn a_header_tells_the_order_the_chain_and_what_else_is_replaced() {
    assert_eq!(
        hover(&CHAIN.replace("\"image\"", "\"im$0age\"")),
        "**`terraform_data.image`**\n\n\
         Replacement order: **create, then destroy**. It inherits `create_before_destroy` from what depends on it:\n\n\
         - `local.image`\n- `terraform_data.config`\n- `terraform_data.web`, which writes it\n\n\
         A replacement takes with it:\n\n\
         - `terraform_data.config`: `triggers_replace` is known only after apply"
    );
}

#[test]
fn only_new_values_in_forcing_arguments_spread_a_replacement() {
    let text = hover(
        r#"
$0resource "terraform_data" "a" { input = "x" }
resource "terraform_data" "configured" { triggers_replace = terraform_data.a.input }
resource "terraform_data" "updated" { input = terraform_data.a.id }
resource "terraform_data" "ordered" { depends_on = [terraform_data.a] }
resource "terraform_data" "ignoring" {
  triggers_replace = terraform_data.a.id
  lifecycle { ignore_changes = [triggers_replace] }
}
resource "terraform_data" "chosen" { triggers_replace = var.on ? terraform_data.a.id : "" }
resource "terraform_data" "triggered" {
  lifecycle {
    prevent_destroy      = true
    replace_triggered_by = [terraform_data.a]
  }
}
resource "terraform_data" "next" { triggers_replace = [terraform_data.triggered.id] }
"#,
    );
    let mut listed: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    listed.sort_unstable();
    assert!(text.contains("**destroy, then create**"), "{text}");
    assert_eq!(
        listed,
        [
            "`terraform_data.next`: `triggers_replace` is known only after apply",
            "`terraform_data.triggered`: `replace_triggered_by` names `terraform_data.a`; it has `prevent_destroy`",
            "possibly `terraform_data.chosen`: `triggers_replace` may change",
        ]
    );
}

#[test]
fn a_flag_from_one_of_several_callers_is_said_to_be_so() {
    let text = hover(
        r#"
module "a" { source = "./m" }
module "b" { source = "./m" }
resource "terraform_data" "web" {
  input = module.b.id
  lifecycle { create_before_destroy = true }
}
# file: m/main.tf
$0resource "terraform_data" "role" {}
output "id" { value = terraform_data.role.id }
"#,
    );
    assert!(text.contains("`terraform_data.web`, which writes it") && text.contains("in 1 of the 2 calls"), "{text}");
}

#[test]
fn an_argument_tells_whether_it_replaces() {
    let instance = |body: &str| hover(&format!("resource \"aws_instance\" \"web\" {{\n{body}\n}}\n"));
    let forcing = instance("a$0mi = \"x\"");
    assert!(
        forcing.starts_with("Changing `ami` **replaces** `aws_instance.web`, destroying the old object first."),
        "{forcing}"
    );
    assert!(
        instance("root_block_device {\n$0encrypted = true\n}").contains("`root_block_device.encrypted` **replaces**")
    );
    assert!(instance("dynamic \"ebs_block_device\" {\ncontent {\n$0device_name = 1\n}\n}").contains("**replaces**"));
    assert!(instance("$0ami = 1\nlifecycle { ignore_changes = [ami] }").contains("`ignore_changes` covers it"));
    assert!(hover("resource \"terraform_data\" \"a\" { $0input = 1 }").contains("**in place**"));
    for silent in ["ami = \"$0x\"", "$0count = 1", "$0no_such_argument = 1"] {
        assert_eq!(instance(silent), "");
    }
    assert_eq!(hover("resource \"other_thing\" \"a\" { $0name = 1 }"), "");
}

#[test]
fn a_key_tells_its_purpose_and_versions() {
    let fixture = "resource \"a_b\" \"c\" {\n  lifecycle {\n    replace_$0triggered_by = []\n  }\n}\n";
    assert!(hover(fixture).ends_with("changes.\n\nSince Terraform 1.2 or OpenTofu 1.6."));
    assert!(hover(&fixture.replace("resource", "data")).ends_with("It is not allowed in a data source."));
    let old = Cursor::for_tool(fixture, Dialect::Terraform, "1.1.0");
    assert!(old.analysis().hover(old.offset).unwrap().markdown.contains("checked for Terraform 1.1"));
}

#[test]
fn a_name_cannot_break_out_of_its_code_span() {
    let text = hover("$0resource \"a_b\" \"x`` [y](z)\t# h\" {}");
    assert!(text.starts_with("**``` a_b.x`` [y](z) # h ```**"), "{text}");
}

#[test]
fn hints_mark_heirs_and_forcing_arguments() {
    let cursor = Cursor::new(&format!("$0{CHAIN}").replace('\n', "\r\n"));
    let analysis = cursor.analysis();
    let hints = [analysis.inheritance_hints(cursor.whole()), analysis.forcing_hints(cursor.whole())].concat();
    let line = |offset: u32| cursor.text()[..offset as usize].rsplit('\n').next().unwrap();
    assert_eq!(
        Vec::from_iter(hints.iter().map(|hint| format!("{} <{}>", line(hint.offset), hint.label))),
        [
            r#"resource "terraform_data" "image" { <create_before_destroy, from terraform_data.web>"#,
            r#"resource "terraform_data" "config" { <create_before_destroy, from terraform_data.web>"#,
            "  triggers_replace = local.image <forces replacement>",
        ]
    );
}

#[test]
fn a_lens_counts_the_heirs_of_a_written_flag() {
    let cursor = Cursor::new(&format!("$0{CHAIN}"));
    let [lens] = &cursor.analysis().lenses()[..] else { panic!() };
    assert_eq!(lens.title, "2 resources inherit create_before_destroy");
    assert_eq!(
        cursor.excerpts(&lens.locations),
        [r#"resource "terraform_data" "image""#, r#"resource "terraform_data" "config""#]
    );
}
