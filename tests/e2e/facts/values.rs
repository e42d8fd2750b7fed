//! Facts that depend on the values.

use super::action;

#[track_caller]
fn expect(type_name: &str, cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        assert_eq!(action(type_name, body), *expected, "{body}");
    }
}

#[test]
fn a_disk_is_replaced_when_it_shrinks() {
    expect(
        "google_compute_disk",
        &[("size = «20|100»", "update"), ("size = «100|20»", "replace"), ("size = «100|var.size»", "replace?")],
    );
}

#[test]
fn a_cache_is_replaced_when_its_version_goes_down() {
    expect(
        "aws_elasticache_replication_group",
        &[("engine_version = \"«6.2|7.0»\"", "update"), ("engine_version = \"«7.0|6.x»\"", "replace")],
    );
}

#[test]
fn a_flexible_server_is_upgraded_in_place() {
    let cases = [("version = \"«13|17»\"", "update"), ("version = \"«17|13»\"", "replace")];
    expect("azurerm_postgresql_flexible_server", &cases);
}

#[test]
fn a_storage_account_is_replaced_when_it_gains_or_loses_zones() {
    let replication = |change: &str| format!("account_replication_type = \"«{change}»\"");
    let [same, gains, loses] = ["LRS|GRS", "LRS|ZRS", "GZRS|GRS"].map(replication);
    expect("azurerm_storage_account", &[(&same, "update"), (&gains, "replace"), (&loses, "replace")]);
}

#[test]
fn an_azure_region_has_two_spellings() {
    let [same, other] = ["West Europe", "North Europe"].map(|new| format!("location = \"«westeurope|{new}»\""));
    expect("azurerm_resource_group", &[(&same, ""), (&other, "replace")]);
}

#[test]
fn a_google_name_may_stand_for_its_self_link() {
    let [same, other] = ["net", "other"].map(|name| format!("network = \"«net|projects/p/global/networks/{name}»\""));
    expect("google_compute_subnetwork", &[(&same, "replace?"), (&other, "replace")]);
    let link = |version: &str, project: &str| {
        format!("network = \"https://www.googleapis.com/compute/{version}/projects/{project}/global/networks/net\"")
    };
    expect("google_compute_subnetwork", &[(&link("«v1|beta»", "p"), "replace?"), (&link("v1", "«p|q»"), "replace")]);
    expect("google_storage_bucket", &[("location = \"«eu|EU»\"", "replace?")]);
}

#[test]
fn a_subnetwork_may_only_grow() {
    expect(
        "google_compute_subnetwork",
        &[("ip_cidr_range = \"10.0.0.0/«24|20»\"", "update"), ("ip_cidr_range = \"10.«0|1».0.0/24\"", "replace")],
    );
}

#[test]
fn a_switch_that_is_not_known_leaves_the_answer_open() {
    expect("aws_instance", &[("user_data = \"«a|b»\"; user_data_replace_on_change = var.on", "replace?")]);
}

#[test]
fn a_manifest_is_replaced_for_its_identity_only() {
    let object = |name, data| {
        format!(
            "manifest = {{ kind = \"ConfigMap\", metadata = {{ name = \"{name}\" }}, data = {{ a = \"{data}\" }} }}"
        )
    };
    expect("kubernetes_manifest", &[(&object("a", "«1|2»"), "update"), (&object("«a|b»", "1"), "replace")]);
    let yaml = |name, data| format!("yaml_body = <<END;kind: ConfigMap;metadata:;  name: {name};data:;  a: {data};END");
    expect(
        "kubectl_manifest",
        &[
            (&yaml("${var.name}", "«1|2»"), "update"),
            (&yaml("«a|b»", "${var.data}"), "replace"),
            (&yaml("${var.«a|b»}", "1"), "replace?"),
        ],
    );
}

#[test]
fn an_omitted_argument_has_the_providers_default() {
    expect(
        "aws_iam_role",
        &[
            ("«|path = \"/\"»", ""),
            ("«path = \"/a/\"|»", "replace"),
            ("«|description = \"\"»", ""),
            ("«name = \"a\"|»", ""),
            ("«name|name_prefix» = \"a\"", "replace"),
        ],
    );
}

#[test]
fn a_release_is_replaced_for_its_name_and_namespace_only() {
    expect("helm_release", &[("version = \"«1|2».0.0\"", "update"), ("namespace = \"«a|b»\"", "replace")]);
}
