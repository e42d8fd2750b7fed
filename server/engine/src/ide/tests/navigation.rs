//! Definitions, references and the chain of dependencies.

use super::Cursor;
use crate::ide::Neighbour;

const MODULE: &str = r#"
variable "ready" {}
module "net" { source = "./net" }
locals { image = terraform_data.image.id }
resource "terraform_data" "image" {
  input = "v1"
}
resource "terraform_data" "web" {
  input = [local.image, module.net.id]
  lifecycle {
    ignore_changes       = [input]
    replace_triggered_by = [terraform_data.image.input]
    postcondition {
      condition     = var.ready && self.input != module.net.id
      error_message = "no"
    }
  }
}
# file: net/main.tf
resource "terraform_data" "subnet" {}
output "id" { value = terraform_data.subnet.id }
"#;

fn at(cursor: &str) -> Cursor {
    Cursor::new(&MODULE.replacen(&cursor.replace("$0", ""), cursor, 1))
}

#[test]
fn definitions_are_found_from_lifecycle_blocks_only() {
    let cases: [(_, &[_]); 7] = [
        ("[terraform_data.ima$0ge", &[r#"resource "terraform_data" "image""#]),
        ("image.in$0put", &["input"]),
        ("[in$0put]", &["input"]),
        ("self.in$0put", &["input"]),
        ("var.$0ready", &[r#"variable "ready""#]),
        ("!= module.net.$0id", &[r#"output "id""#]),
        ("[local.$0image", &[]),
    ];
    for (place, expected) in cases {
        let cursor = at(place);
        assert_eq!(cursor.excerpts(&cursor.analysis().definitions(cursor.offset)), expected, "{place}");
    }
}

#[test]
fn references_are_the_mentions_in_lifecycle_blocks() {
    let cases: [(_, &[_]); 4] = [
        (r#""ima$0ge" {"#, &["terraform_data.image.input"]),
        ("$0input = [", &["input", "self.input"]),
        ("var.$0ready", &["var.ready"]),
        (r#""w$0eb""#, &[]),
    ];
    for (place, expected) in cases {
        let cursor = at(place);
        assert_eq!(cursor.excerpts(&cursor.analysis().references(cursor.offset, false)), expected, "{place}");
    }
    let cursor = at("var.$0ready");
    assert_eq!(
        cursor.excerpts(&cursor.analysis().references(cursor.offset, true)),
        [r#"variable "ready""#, "var.ready"]
    );
}

#[test]
fn the_chain_is_walked_both_ways_through_locals_and_modules() {
    let (web, subnet) = (at(r#""w$0eb""#), at(r#""sub$0net""#));
    let describe = |neighbours: Vec<Neighbour>| -> Vec<_> {
        let one = |(resource, spans): Neighbour| {
            let references: Vec<_> = spans.iter().map(|span| &web.text()[span.range()]).collect();
            format!("{} ({}): {}", resource.address, resource.detail, references.join(", "))
        };
        neighbours.into_iter().map(one).collect()
    };
    assert_eq!(web.analysis().resource_at(web.offset).unwrap().address, "terraform_data.web");
    assert_eq!(
        describe(web.analysis().dependencies("terraform_data.web")),
        [
            "terraform_data.image (): local.image, terraform_data.image.input",
            "terraform_data.subnet (in module.net): module.net.id"
        ]
    );
    assert_eq!(
        describe(subnet.analysis().dependents("terraform_data.subnet")),
        ["terraform_data.web (): module.net.id, module.net.id"]
    );
}
