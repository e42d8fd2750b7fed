use serde_json::json;

use crate::providers::facts::Evidence;
use crate::providers::hazards::{Behaviour, Clash, Confidence};
use crate::providers::{Catalog, Forces, Type, TypeKind};

fn add(catalog: &mut Catalog, table: &str, cells: &[(&str, &str)]) -> Result<(), String> {
    catalog.add_facts(table, &cells.iter().map(|(column, cell)| (column.to_string(), cell.to_string())).collect())
}

fn resource_schema(name: &str, attributes: &[&str]) -> serde_json::Value {
    let attributes: serde_json::Map<_, _> =
        attributes.iter().map(|name| (name.to_string(), json!({ "type": "string", "optional": true }))).collect();
    json!({ "resource_schemas": { name: { "block": { "attributes": attributes } } } })
}

fn document(providers: serde_json::Value) -> String {
    json!({ "format_version": "1.0", "provider_schemas": providers }).to_string()
}

#[test]
fn a_private_providers_schema_is_read() {
    let block = json!({
        "attributes": {
            "pair": { "type": ["tuple", ["string", ["object", { "on": "bool" }]]], "computed": true },
            "ports": { "required": true, "nested_type": {
                "nesting_mode": "map", "attributes": { "number": { "type": "number", "required": true } } } },
        },
        "block_types": { "disk": { "nesting_mode": "set", "min_items": 1, "block": {} } },
    });
    let types = json!({ "acme_vm": { "version": 0, "block": block } });
    let json =
        document(json!({ "example.com/acme/acme": { "resource_schemas": types, "data_source_schemas": types } }));
    let mut catalog = Catalog::default();
    catalog.add_schemas(&format!("{json}\r\n")).unwrap();

    let resource = catalog.resource("acme_vm").unwrap();
    assert_eq!((resource.provider(), resource.provider_version()), ("acme", None));
    let schema = resource.schema().unwrap();
    assert!(matches!(&schema.get("pair").unwrap().ty, Type::Tuple(items) if items[1].object().is_some()));
    assert!(matches!(schema.get("ports").unwrap().ty, Type::Map(_)) && !schema.get("ports").unwrap().is_block);
    assert!(schema.find("ports.number").unwrap().required);
    assert!(schema.get("disk").unwrap().is_block && schema.get("disk").unwrap().required);
    assert_eq!(resource.forces("ports"), Forces::Unknown);
    assert_eq!(catalog.find(TypeKind::DataSource, "acme_vm", 0..=0).unwrap().schema(), Some(schema));
    assert!(Catalog::default().resource("acme_vm").is_none());
}

#[test]
fn a_newer_schema_keeps_the_facts_but_they_do_not_cover_what_it_adds() {
    let mut catalog = Catalog::default();
    let aws = resource_schema("aws_iam_role", &["name", "description", "novel"]);
    catalog.add_schemas(&document(json!({ "registry.terraform.io/hashicorp/aws": aws }))).unwrap();
    let role = catalog.resource("aws_iam_role").unwrap();
    assert_eq!(role.provider_version(), None);
    assert!(role.schema().unwrap().get("novel").is_some() && role.unique_name().is_some());
    let answers = ["name", "description", "novel"].map(|path| role.forces(path));
    assert_eq!(answers, [Forces::Always, Forces::Never, Forces::Unknown]);
}

#[test]
fn derived_facts_come_before_the_built_in_ones_unless_they_have_no_answers() {
    let mut aws = resource_schema("aws_iam_role", &["name", "description"]);
    aws["provider_version"] = json!("6.99.0");
    for (force_new, expected) in [(json!({}), Forces::Never), (json!(null), Forces::Always)] {
        aws["resource_schemas"]["aws_iam_role"]["force_new"] = force_new;
        let mut catalog = Catalog::default();
        catalog.add_schemas(&document(json!({ "registry.terraform.io/hashicorp/aws": aws }))).unwrap();
        assert_eq!(catalog.resource("aws_iam_role").unwrap().forces("name"), expected);
    }
}

#[test]
fn the_beta_schema_wins_over_its_twin() {
    let mut catalog = Catalog::default();
    let providers = json!({
        "registry.opentofu.org/hashicorp/google-beta": resource_schema("google_compute_disk", &["name", "beta"]),
        "registry.terraform.io/hashicorp/google": resource_schema("google_compute_disk", &["name"]),
    });
    catalog.add_schemas(&document(providers)).unwrap();
    assert!(catalog.resource("google_compute_disk").unwrap().schema().unwrap().get("beta").is_some());
}

#[test]
fn what_is_not_a_schema_is_refused_whole() {
    let broken =
        json!({ "resource_schemas": { "b_x": { "block": { "attributes": { "size": { "type": ["list"] } } } } } });
    for (json, cause) in [
        (String::new(), "not the output of"),
        ("{}".to_owned(), "format_version"),
        ("[".repeat(100_000), "not the output of"),
        (r#"{"format_version":"2.0"}"#.to_owned(), "format \"2.0\""),
        (r#"{"format_version":"1.0"}"#.to_owned(), "after `init`"),
        (document(json!({ "a": resource_schema("a_x", &[]), "b": broken })), r#""b_x": "size" has no valid type"#),
    ] {
        let mut catalog = Catalog::default();
        let error = catalog.add_schemas(&json).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert!(catalog.resource("a_x").is_none());
    }
}

#[test]
fn rows_alone_describe_a_private_type() {
    let mut catalog = Catalog::default();
    let name = [("type", "acme_vm"), ("name_argument", "name"), ("scope_arguments", "site, rack")];
    add(&mut catalog, "unique_names", &name).unwrap();
    add(&mut catalog, "force_new", &[("type", "acme_vm"), ("attribute", "image")]).unwrap();
    let vm = catalog.resource("acme_vm").unwrap();
    let name = vm.unique_name().unwrap();
    assert_eq!(name.scope_arguments, ["site", "rack"]);
    assert_eq!((name.on_clash, name.confidence, name.evidence), (Clash::Collides, Confidence::Sure, Evidence::User));
    assert_eq!((vm.forces("image"), vm.forces("size")), (Forces::Always, Forces::Unknown));

    add(&mut catalog, "coverage", &[("type", "acme_vm"), ("coverage", "full")]).unwrap();
    assert_eq!(catalog.resource("acme_vm").unwrap().forces("size"), Forces::Never);
}

#[test]
fn a_users_row_wins_in_that_catalog_only() {
    let mut catalog = Catalog::default();
    add(&mut catalog, "force_new", &[("type", "aws_iam_role"), ("attribute", "path"), ("forces", "never")]).unwrap();
    let name = [("type", "aws_iam_role"), ("name_argument", "name"), ("confidence", "likely")];
    add(&mut catalog, "unique_names", &name).unwrap();
    let role = catalog.resource("aws_iam_role").unwrap();
    assert_eq!((role.forces("path"), role.forces("name")), (Forces::Never, Forces::Always));
    assert!(role.forcing_inside("").all(|row| row.attribute != "path"));
    assert_eq!(role.unique_name().unwrap().confidence, Confidence::Likely);
    assert!(role.schema().is_some() && role.provider_version().is_some());
    assert_eq!(Catalog::default().resource("aws_iam_role").unwrap().forces("path"), Forces::Always);
}

#[test]
fn a_row_reaches_every_lookup_that_it_bears_on() {
    let mut catalog = Catalog::default();
    let held = [("type", "aws_acm_certificate"), ("user_type", "acme_proxy"), ("user_argument", "tls.certificate")];
    add(&mut catalog, "needs_cbd", &held).unwrap();
    let row = &catalog.resource("acme_proxy").unwrap().holds()[0];
    assert!(matches!(catalog.resource("aws_acm_certificate").unwrap().held_by(), [_, .., last] if last == row));

    add(&mut catalog, "update_toggles", &[("type", "acme_vm"), ("argument", "allow_stopping_for_update")]).unwrap();
    assert_eq!(catalog.types_with_toggle("allow_stopping_for_update")[..2], ["acme_vm", "google_compute_instance"]);

    add(&mut catalog, "data_sources", &[("type", "acme_account"), ("behaviour", "stable")]).unwrap();
    assert_eq!(catalog.data_source_behaviour("acme_account"), Some(Behaviour::Stable));
    assert!(catalog.resource("acme_account").is_none());
}

#[test]
fn a_bad_row_says_what_is_wrong_and_changes_nothing() {
    let vm = ("type", "acme_vm");
    for (table, cells, message) in [
        ("forcenew", &[vm][..], "there is no table \"forcenew\"; the tables are force_new, force_when,"),
        ("force_new", &[vm], "in `force_new`, `attribute` is missing"),
        ("force_new", &[("attribute", "a")], "`type` is missing"),
        ("force_new", &[vm, ("argument", "a")], "no column \"argument\"; the columns are type, attribute, forces"),
        ("force_new", &[vm, ("attribute", "disk[0].size")], "a dotted path without indexes"),
        ("force_new", &[vm, ("attribute", "a\tb")], "`attribute` holds a control character"),
        ("force_new", &[vm, ("attribute", "a"), ("forces", "yes")], "must be one of always, conditional,"),
        ("force_new", &[("type", "acme_*"), ("attribute", "a")], "must name one type"),
        ("name_limits", &[vm, ("max_length", "-1")], "`max_length` must be a whole number"),
    ] {
        let mut catalog = Catalog::default();
        let error = add(&mut catalog, table, cells).unwrap_err();
        assert!(error.contains(message), "{error}");
        assert!(catalog.resource("acme_vm").is_none());
    }
}
