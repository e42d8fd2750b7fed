//! The major version in use picks the facts.

use super::{compare, edited, requires};

const RENAMED: &str = "resource \"aws_db_instance\" \"a\" {\n  identifier = \"«orders|sales»\"\n}\n";
const CALL: &str = "module \"m\" {\n  source = \"./m\"\n}\n";

fn lock(version: &str) -> String {
    format!("provider \"registry.terraform.io/hashicorp/aws\" {{\n  version = \"{version}\"\n}}\n")
}

/// Before version 5, a new `identifier` replaces a database.
#[test]
fn the_roots_constraint_or_lock_file_picks_the_facts_for_its_modules() {
    for (constraint, locked, expected) in [
        ("~> 4.0", None, "replace"),
        ("~> 5.0", None, "update"),
        (">= 4.0", None, "update"),
        (">= 4.0", Some("4.50.0"), "replace"),
        ("~> 5.0", Some("4.50.0"), "update"),
        ("~> 3.0", None, "replace?"),
        (">= 99.0", None, "replace?"),
    ] {
        let (main, locked) = (requires("aws", constraint) + CALL, locked.map(lock).unwrap_or_default());
        let sandbox = edited(&[("main.tf", &main), ("m/main.tf", RENAMED), (".terraform.lock.hcl", &locked)]);
        assert_eq!(compare(&sandbox).0, [format!("module.m.aws_db_instance.a {expected}")], "{constraint} {locked}");
    }
}

#[test]
fn another_major_version_is_said_once() {
    let vpc = "resource \"aws_vpc\" \"a\" {}\nresource \"aws_vpc\" \"b\" {}\n";
    for (constraint, locked, resources, said) in [
        ("~> «5|6».0", "", vpc, Some("from 5.x to 6.x")),
        ("«~>|>=» 5.0", "", vpc, Some("from 5.x to the newest")),
        (">= 5.0", &*lock("«5|6».1.0"), vpc, Some("from 5.x to 6.x")),
        (">= 5.0", &*lock("5.«1|2».0"), vpc, None),
        ("«>=|~>» 5.0", "", vpc, None),
        ("~> «5|6».0", "", "", None),
    ] {
        let main = requires("aws", constraint) + resources;
        let (changes, text) = compare(&edited(&[("main.tf", &main), (".terraform.lock.hcl", locked)]));
        assert_eq!(changes, [""; 0]);
        assert_eq!(text.matches("the provider `hashicorp/aws` goes").count(), usize::from(said.is_some()), "{text}");
        assert!(text.contains(said.unwrap_or_default()), "{text}");
    }
}

#[test]
fn another_source_is_said_once() {
    let required = "terraform {\n  required_providers {\n    aws = { source = \"«hashicorp|acme»/aws\" }\n  }\n}\n";
    let main = required.to_owned() + "resource \"aws_vpc\" \"a\" {}\nresource \"aws_vpc\" \"b\" {}\n";
    let (_, text) = compare(&edited(&[("main.tf", &main)]));
    assert_eq!(
        text.matches("`acme/aws` takes over the resources of the provider `hashicorp/aws`").count(),
        1,
        "{text}"
    );
}
