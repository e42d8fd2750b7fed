//! The way in: the built-in facts, with a user's schemas and rows laid over them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::facts::{Behaviour, DataSource, Toggle};
use super::resource::ResourceType;
use super::rows::Rows;
use super::schema::Object;
use super::stored::Kind;
use super::table::{self, Row, type_of};
use super::{built_in, schema_json};

/// What is known about providers. The default holds the built-in facts and costs nothing to make.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// The rows of the `data_sources` table.
    data_rows: Rows,
    /// The types that the user said something about.
    resources: FxHashMap<String, Amended>,
    data_sources: FxHashMap<String, Object>,
    ephemerals: FxHashMap<String, Object>,
    /// For each switch that the user added a type to, all of its types.
    toggles: FxHashMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default)]
struct Amended {
    schema: Option<Object>,
    rows: Rows,
    assembled: OnceLock<Box<ResourceType>>,
}

static TOGGLES: LazyLock<FxHashMap<&str, Vec<String>>> = LazyLock::new(|| {
    let table = Toggle::table();
    let mut types = FxHashMap::<_, Vec<_>>::default();
    for line in table.lines() {
        types.entry(table.cell(line, "argument").unwrap_or_default()).or_default().push(type_of(line).to_owned());
    }
    types
});

/// The name of each built-in provider, with the release that its facts describe.
pub fn provider_versions() -> impl Iterator<Item = (&'static str, &'static str)> {
    built_in::PROVIDERS.iter().map(|provider| (provider.name, provider.version()))
}

impl Catalog {
    /// Adds the output of `terraform providers schema -json`. A type that is built in keeps its other facts.
    pub fn add_schemas(&mut self, json: &str) -> Result<(), String> {
        let mut described = schema_json::read(json)?;
        // A beta provider has all that its stable twin has, under the same names, so it is added last.
        described.sort_by_key(|described| described.provider.ends_with("-beta"));
        for schema_json::Described { kind, name, schema, .. } in described {
            let schema = Object::from_stored(&schema);
            match kind {
                Kind::Resource => self.amend(&name).schema = Some(schema),
                Kind::DataSource => drop(self.data_sources.insert(name, schema)),
                Kind::Ephemeral => drop(self.ephemerals.insert(name, schema)),
            }
        }
        Ok(())
    }

    /// Adds a row to a table, by column name. Lists are comma-separated, and a column that is left out is empty.
    pub fn add_facts(&mut self, table: &str, row: &BTreeMap<String, String>) -> Result<(), String> {
        let Some(table) = table::all().find(|known| known.name() == table) else {
            let names: Vec<_> = table::all().map(|table| table.name()).collect();
            return Err(format!("there is no table {table:?}; the tables are {}", names.join(", ")));
        };
        let line = table.user_line(row).map_err(|problem| format!("in `{}`, {problem}", table.name()))?;
        if type_of(&line).ends_with('*') {
            return Err(format!("in `{}`, `type` must name one type", table.name()));
        }
        if table.path == DataSource::table().path {
            self.data_rows.add(table, &line);
            return Ok(());
        }
        let types = table.columns.iter().zip(line.split('\t')).filter(|(column, _)| column.ends_with("type"));
        for name in types.map(|(_, name)| name).filter(|name| !name.is_empty()).collect::<BTreeSet<_>>() {
            self.amend(name).rows.add(table, &line);
        }
        if table.path == Toggle::table().path {
            self.add_toggle(Toggle::parse(&line)?);
        }
        Ok(())
    }

    fn amend(&mut self, name: &str) -> &mut Amended {
        let amended = self.resources.entry(name.to_owned()).or_default();
        amended.assembled.take();
        amended
    }

    fn add_toggle(&mut self, toggle: Toggle) {
        let built_in = TOGGLES.get(toggle.argument.as_str());
        let types = self.toggles.entry(toggle.argument).or_insert_with(|| built_in.cloned().unwrap_or_default());
        if let Err(index) = types.binary_search(&toggle.type_name) {
            types.insert(index, toggle.type_name);
        }
    }

    pub(crate) fn resource(&self, name: &str) -> Option<&ResourceType> {
        let Some(amended) = self.resources.get(name) else { return built_in::resource(name) };
        Some(
            amended
                .assembled
                .get_or_init(|| Box::new(built_in::assemble(name, amended.schema.clone(), amended.rows.clone()))),
        )
    }

    /// A built-in schema has the top-level members only: the objects inside them are `Dynamic`.
    pub(crate) fn data_source(&self, name: &str) -> Option<&Object> {
        self.data_sources.get(name).or_else(|| built_in::data_source(name))
    }

    /// As shallow as `data_source`.
    pub(crate) fn ephemeral(&self, name: &str) -> Option<&Object> {
        self.ephemerals.get(name).or_else(|| built_in::ephemeral(name))
    }

    /// Nothing for a data source that may return something else on any run.
    pub(crate) fn data_source_behaviour(&self, name: &str) -> Option<Behaviour> {
        self.data_rows.parse::<DataSource>("type", name).pop().map(|row| row.behaviour)
    }

    /// The types that take a switch, in order of name. Empty for a word that is no switch.
    pub(crate) fn types_with_toggle(&self, argument: &str) -> &[String] {
        self.toggles.get(argument).or_else(|| TOGGLES.get(argument)).map_or(&[], Vec::as_slice)
    }
}
