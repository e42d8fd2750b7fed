//! Holds the curated rows to the schemas and to each other.

use crate::providers::built_in::{Embedded, RELEASES, provider_versions, releases_for};
use crate::providers::facts::Coverage;
use crate::providers::hazards::{DataSource, FloatingLookup};
use crate::providers::table::{self, Row, Table, type_of};
use crate::providers::{Catalog, Forces, TypeKind};

/// The providers whose newest facts come from their source, which gives no schemas.
const SOURCE_ONLY: [&str; 9] =
    ["azurecaf", "cloudflare", "datadog", "fastly", "github", "hcloud", "okta", "pagerduty", "triton"];

fn rows() -> impl Iterator<Item = (&'static Table, &'static str)> {
    table::all().flat_map(|table| table.lines().map(move |line| (table, line)))
}

fn all_types() -> impl Iterator<Item = &'static str> {
    RELEASES.iter().flat_map(|release| release.index(TypeKind::Resource).keys().copied())
}

/// For a column of paths, the column that names the type they belong to.
fn owner_of(table: &Table, column: &str) -> Option<&'static str> {
    let prefix = if table.name() == "scalers" && column.ends_with("argument") { "scaler_" } else { column };
    let other = table.columns.iter().find(|it| it.strip_suffix("_type").is_some_and(|it| prefix.starts_with(it)));
    let is_path = column.contains("argument")
        || column.contains("attribute")
        || matches!(column, "governs" | "switch" | "address" | "rollout_policy");
    is_path.then(|| other.copied().unwrap_or("type"))
}

#[test]
fn tables_are_sorted_and_have_their_declared_columns() {
    for table in table::all() {
        assert_eq!(table.text.lines().next().unwrap(), table.columns.join("\t"), "{}", table.name());
        for pair in Vec::from_iter(table.lines()).windows(2) {
            assert!(pair[0] < pair[1], "{}: {:?} is out of order or repeated", table.name(), pair[1]);
        }
    }
    for (table, line) in rows() {
        assert_eq!(line.split('\t').count(), table.columns.len(), "{}: {line}", table.name());
        assert_eq!((table.check)(line), Ok(()), "{}: {line}", table.name());
    }
}

#[test]
fn every_type_and_path_is_in_the_schema() {
    let catalog = Catalog::default();
    let has = |name: &str, path: &str| {
        let schema = catalog.resource(name).map(|resource| resource.schema());
        schema.is_some_and(|schema| schema.is_none_or(|schema| path.is_empty() || schema.find(path).is_some()))
    };
    let mut missing = Vec::new();
    let of_data_sources = [DataSource::table().name(), FloatingLookup::table().name()];
    // Only azurerm 3 has this name.
    let rows = rows().filter(|(_, line)| !line.contains("enable_auto_scaling"));
    for (table, line) in rows.filter(|(table, _)| !of_data_sources.contains(&table.name())) {
        let paths =
            table.columns.iter().filter_map(|column| Some((owner_of(table, column)?, table.cell(line, column)?)));
        for (owner, paths) in paths.chain([("type", "")]) {
            let name = table.cell(line, owner).unwrap();
            for path in paths.replace("[0]", "").split(',') {
                let found = match name.strip_suffix('*') {
                    Some(prefix) => all_types().any(|name| name.starts_with(prefix) && has(name, path)),
                    None if name.is_empty() => path.is_empty(),
                    None => has(name, path),
                };
                if !found {
                    missing.push(format!("{}: {name} has no {path}", table.name()));
                }
            }
        }
    }
    assert_eq!(missing, Vec::<String>::new());
}

#[test]
fn data_sources_of_built_in_providers_exist() {
    let catalog = Catalog::default();
    for name in DataSource::table().lines().map(type_of) {
        let is_built_in = releases_for(name).next().is_some();
        assert_eq!(catalog.find(TypeKind::DataSource, name, 0..=u32::MAX).is_some(), is_built_in, "{name}");
    }
}

#[test]
fn a_table_with_one_row_a_type_has_no_second() {
    let single = "cbd_unsafe coverage data_sources machines name_limits needs_stop stateful suffix_generators \
                  trigger_holders unique_names";
    for (table, line) in rows().filter(|(table, _)| single.split(' ').any(|name| name == table.name())) {
        assert_eq!(Vec::from_iter(table.lines_with("type", type_of(line))), [line], "{}", table.name());
    }
}

#[test]
fn every_type_decodes_and_its_rows_agree() {
    let catalog = Catalog::default();
    let mut faults = Vec::new();
    for name in all_types() {
        let resource = catalog.resource(name).unwrap();
        let mut require = |holds: bool, fault: &str| faults.extend((!holds).then(|| format!("{name}: {fault}")));
        require(resource.schema().is_some() || SOURCE_ONLY.contains(&resource.provider()), "no schema");
        require(resource.name_limit().is_none() || resource.unique_name().is_some(), "a limit without a unique name");
        require(!resource.is_opt_in() || !resource.held_by().is_empty(), "opt-in, but nothing holds it");
        for row in resource.holds() {
            require(resource.forces(&row.user_argument) != Forces::Always, "a holder that is replaced too");
        }
        if let Some(row) = resource.needs_stop() {
            let toggle = resource.toggles().iter().find(|toggle| toggle.argument == row.switch);
            require(toggle.is_some_and(|toggle| !toggle.governs.is_empty()), "its stop switch governs nothing");
        }
        if let Some(row) = resource.cbd_unsafe() {
            require(row.overlapping_arguments.iter().all(|list| row.key_arguments.contains(list)), "a list is no key");
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn the_manual_counts_the_types_of_each_release() {
    let manual = include_str!("../../../../../docs/providers.md").replace(" (source)", "").replace(',', "");
    let row = |release: &'static Embedded, (_, version): (&str, &str)| {
        let types = release.index(TypeKind::Resource).keys().filter_map(|name| release.get(TypeKind::Resource, name));
        let all: Vec<_> = types.map(|facts| facts.coverage()).collect();
        let [full, partial, none] = [Coverage::Full, Coverage::Partial, Coverage::None]
            .map(|wanted| all.iter().filter(|&&own| own == wanted).count());
        let name = if release.name == "terraform" { "`terraform_data`" } else { release.name };
        format!("| {name} | {version} | {} | {full} | {partial} | {none} |", all.len())
    };
    let rows = RELEASES.iter().zip(provider_versions()).map(|(release, version)| row(release, version));
    assert_eq!(Vec::from_iter(rows.filter(|row| !manual.contains(row))), [""; 0]);
}
