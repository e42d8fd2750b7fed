//! The way in: the built-in facts, with a user's schemas and rows laid over them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::built_in::releases_for;
use super::facts::Toggle;
use super::hazards::{Behaviour, DataSource, FloatingLookup};
use super::resource::{Release, ResourceType};
use super::rows::Rows;
use super::schema::Object;
use super::schema_json;
use super::stored::{Entry, Kind};
use super::table::{self, Row, type_of};

/// What is known about providers. The default holds the built-in facts and costs nothing to make.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    rows: Rows,
    /// For each kind, the types that the user said something about.
    amended: [FxHashMap<String, Amended>; 3],
}

#[derive(Clone, Debug, Default)]
struct Amended {
    schema: Option<Object>,
    /// From `lifecycle-ls facts`. Each comes before the built-in release of its major version.
    derived: Vec<(Release, Entry)>,
    rows: Rows,
    /// The type in each release that has it.
    variants: OnceLock<Vec<ResourceType>>,
}

impl Catalog {
    /// Adds the output of `lifecycle-ls facts`, or of `terraform providers schema -json`. With the second, a type that is
    /// built in keeps its other facts.
    pub fn add_schemas(&mut self, json: &str) -> Result<(), String> {
        let mut described = schema_json::read(json)?;
        // A beta provider has all that its stable twin has, under the same names, so it is added last.
        described.sort_by_key(|described| described.source.ends_with("-beta"));
        for schema_json::Described { source, version, kind, name, entry } in described {
            let amended = self.amend(kind, &name);
            match version {
                Some(version) => amended.derived.insert(0, (Release::new(&source, &version), entry)),
                None => amended.schema = Object::from_stored(entry.schema),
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
        self.rows.add(table, &line);
        let cells = table.columns.iter().zip(line.split('\t')).filter(|_| table.path != DataSource::table().path);
        let types = cells.filter(|(column, cell)| column.ends_with("type") && !cell.is_empty()).map(|(_, cell)| cell);
        types.collect::<BTreeSet<_>>().iter().for_each(|name| self.amend(Kind::Resource, name).rows.add(table, &line));
        Ok(())
    }

    fn amend(&mut self, kind: Kind, name: &str) -> &mut Amended {
        let amended = self.amended[kind as usize].entry(name.to_owned()).or_default();
        amended.variants.take();
        amended
    }

    /// A type in the newest of the `allowed` major versions, which is the one that `init` installs. Where that has no
    /// facts, it is the type in the nearest major version that has, [doubted](ResourceType::doubted).
    ///
    /// The built-in schema of a data source or an ephemeral resource has the top-level members only.
    pub(crate) fn find(&self, kind: Kind, name: &str, allowed: RangeInclusive<u32>) -> Option<&ResourceType> {
        let variants = self.amended[kind as usize].get(name).map(|amended| amended.variants(kind, name));
        let majors = variants.into_iter().flatten().filter_map(|variant| Some(variant.release()?.major));
        let releases = releases_for(name);
        let newest = majors.chain(releases.clone().map(|release| release.major)).max().unwrap_or_default();
        let wanted = newest.min(*allowed.end()).max(*allowed.start());
        let distance = |major: u32| (major < wanted, major.abs_diff(wanted));
        let found = match variants {
            Some(variants) => variants.iter().min_by_key(|it| it.release().map(|release| distance(release.major)))?,
            None => {
                let exact = releases.clone().filter(|it| it.major == wanted).find_map(|it| it.get(kind, name));
                let others = releases.filter(|it| it.index(kind).contains_key(name));
                exact.or_else(|| others.min_by_key(|it| distance(it.major))?.get(kind, name))?
            }
        };
        Some(if found.release().is_none_or(|release| release.major == wanted) { found } else { found.doubted() })
    }

    /// A managed resource's type, where nothing says which version of its provider is in use.
    pub(crate) fn resource(&self, name: &str) -> Option<&ResourceType> {
        self.find(Kind::Resource, name, 0..=u32::MAX)
    }

    /// Nothing for a data source that may return something else on any run.
    pub(crate) fn data_source_behaviour(&self, name: &str) -> Option<Behaviour> {
        self.rows.parse::<DataSource>("type", name).pop().map(|row| row.behaviour)
    }

    pub(crate) fn floating_lookups(&self, data_source: &str) -> Vec<FloatingLookup> {
        self.rows.parse("type", data_source)
    }

    /// The types that take a switch. Empty for a word that is no switch.
    pub(crate) fn types_with_toggle(&self, argument: &str) -> Vec<String> {
        let types = self.rows.parse::<Toggle>("argument", argument).into_iter().map(|row| row.type_name);
        Vec::from_iter(types.collect::<BTreeSet<_>>())
    }
}

impl Amended {
    fn variants(&self, kind: Kind, name: &str) -> &[ResourceType] {
        self.variants.get_or_init(|| {
            let variant = |entry| ResourceType::new(name, entry, self.schema.clone(), self.rows.clone());
            let built_in = releases_for(name).filter_map(|it| it.entry(kind, name));
            let mut known: Vec<_> = self.derived.iter().cloned().chain(built_in).collect();
            // A type that the user's probe could not ask about does not hide built-in answers.
            known.sort_by_key(|(_, entry)| entry.examined.is_none());
            let known: Vec<_> = known.into_iter().map(Some).map(variant).collect();
            if known.is_empty() { vec![variant(None)] } else { known }
        })
    }
}
