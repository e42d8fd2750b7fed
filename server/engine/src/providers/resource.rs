//! Everything that is known about one resource type.

use std::collections::BTreeMap;

use super::facts::*;
use super::rows::Rows;
use super::schema::Object;
use super::stored::{self, Entry, Method};
use super::table::Row;

#[derive(Clone, Debug)]
pub(crate) struct ResourceType {
    name: String,
    provider_version: Option<&'static str>,
    schema: Option<Object>,
    /// The schema that `coverage` speaks of, which may be older than the user's.
    covered: Option<Object>,
    coverage: Coverage,
    /// Sorted by attribute.
    force_new: Vec<ForceNew>,
    rows: Rows,
}

/// The part of a type's name that names its provider.
pub(super) fn provider_of(type_name: &str) -> &str {
    type_name.split_once('_').map_or(type_name, |(provider, _)| provider)
}

impl ResourceType {
    /// Layers the generated facts, the curated rows and the user's rows; a later layer wins.
    pub(super) fn assemble(
        name: &str,
        built_in_version: Option<&'static str>,
        generated: Option<Entry>,
        user_schema: Option<Object>,
        rows: Rows,
    ) -> Self {
        let provider_version = built_in_version.filter(|_| user_schema.is_none());
        let built_in_schema = generated.as_ref().map(|entry| Object::from_stored(&entry.schema));
        let schema = user_schema.clone().or_else(|| built_in_schema.clone());
        let generated = generated.unwrap_or_default();
        let coverage = rows.parse::<TypeCoverage>("type", name).pop();
        let user_covers = coverage.as_ref().is_some_and(|row| row.evidence == Evidence::User);
        Self {
            name: name.to_owned(),
            provider_version,
            covered: if user_covers { schema.clone() } else { built_in_schema },
            coverage: coverage.map_or_else(|| generated_coverage(&generated), |row| row.coverage),
            force_new: force_new(name, generated.forcing, rows.parse("type", name), schema.as_ref()),
            schema,
            rows,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// `aws`; `google` for google-beta too; `terraform` for `terraform_data`.
    pub(crate) fn provider(&self) -> &str {
        provider_of(&self.name)
    }

    /// The release that the built-in facts describe, or nothing when the user supplied the schema or the type.
    pub(crate) fn provider_version(&self) -> Option<&str> {
        self.provider_version
    }

    pub(crate) fn schema(&self) -> Option<&Object> {
        self.schema.as_ref()
    }

    /// Whether a change at a dotted path without indexes replaces the resource.
    ///
    /// For a block this is about adding or removing it. A path into an attribute, such as `triggers.key`, gets the
    /// attribute's answer.
    pub(crate) fn forces(&self, path: &str) -> Forces {
        match self.force_new_row(path) {
            Some(row) => row.forces,
            None if self.coverage == Coverage::Full && self.covers(path) => Forces::Never,
            None => Forces::Unknown,
        }
    }

    /// The row behind `forces`, if there is one.
    pub(crate) fn force_new_row(&self, path: &str) -> Option<&ForceNew> {
        let row = |path: &str| {
            let index = self.force_new.binary_search_by(|row| row.attribute.as_str().cmp(path)).ok()?;
            Some(&self.force_new[index])
        };
        row(path).or_else(|| row(enclosing_attribute(self.schema.as_ref(), path)?))
    }

    fn covers(&self, path: &str) -> bool {
        let Some(covered) = &self.covered else { return true };
        covered.find(path).is_some() || enclosing_attribute(Some(covered), path).is_some()
    }

    /// The rows that say `Always` or `Conditional`, in order of attribute.
    pub(crate) fn forcing(&self) -> impl Iterator<Item = &ForceNew> {
        self.force_new.iter().filter(|row| matches!(row.forces, Forces::Always | Forces::Conditional))
    }

    /// Those of them that lie below a dotted path.
    pub(crate) fn forcing_inside(&self, path: &str) -> impl Iterator<Item = &ForceNew> {
        let parent = [path, "."].concat();
        let rows = self.force_new[self.force_new.partition_point(|row| row.attribute < parent)..].iter();
        let inside = rows.take_while(move |row| row.attribute.starts_with(&parent));
        inside.filter(|row| matches!(row.forces, Forces::Always | Forces::Conditional))
    }

    /// This type's rows in a table, weakest first: its provider's, its own, the user's.
    pub(crate) fn rows<R: Row>(&self) -> &[R] {
        self.rows_by("type")
    }

    /// The rows that name this type in a column whose name ends in `type`.
    pub(crate) fn rows_by<R: Row>(&self, column: &'static str) -> &[R] {
        self.rows.get(column, &self.name)
    }

    /// Whether ignoring this top-level attribute has an effect even where the schema calls it only computed.
    pub(crate) fn is_effective_ignore(&self, attribute: &str) -> bool {
        self.rows::<EffectiveIgnore>().iter().any(|row| row.attribute == attribute)
    }

    /// An argument's default as Terraform would convert it to a string: `true`, `2048`, `P224`.
    pub(crate) fn default_value(&self, path: &str) -> Option<&str> {
        self.rows::<DefaultValue>().iter().rfind(|row| row.argument == path).map(|row| &*row.value)
    }
}

/// The start of `path` that names an attribute which the rest leads into. With no schema, that is the first step.
fn enclosing_attribute<'a>(schema: Option<&Object>, path: &'a str) -> Option<&'a str> {
    let mut starts = path.match_indices('.').map(|(dot, _)| &path[..dot]);
    let Some(schema) = schema else { return starts.next() };
    starts.map_while(|start| Some((start, schema.find(start)?))).find(|(_, member)| !member.is_block).map(|hit| hit.0)
}

fn generated_coverage(entry: &Entry) -> Coverage {
    match entry.coverage {
        Some((stored::Coverage::Full, _)) => Coverage::Full,
        Some((stored::Coverage::Partial, _)) => Coverage::Partial,
        Some((stored::Coverage::None, _)) | None => Coverage::None,
    }
}

fn force_new(
    name: &str,
    generated: Vec<stored::Forcing>,
    curated: Vec<ForceNew>,
    schema: Option<&Object>,
) -> Vec<ForceNew> {
    let generated = generated.into_iter().map(|row| ForceNew {
        type_name: name.to_owned(),
        attribute: row.path,
        forces: if row.conditional { Forces::Conditional } else { Forces::Always },
        evidence: match row.method {
            Method::Probe => Evidence::Probe,
            Method::Source => Evidence::Source,
        },
    });
    let takes = |path: &str| schema.is_none_or(|schema| schema.find(path).is_some_and(|member| member.is_settable()));
    let curated = curated.into_iter().filter(|row| row.type_name == name || takes(&row.attribute));
    let mut by_attribute = BTreeMap::new();
    for row in generated.chain(curated) {
        by_attribute.insert(row.attribute.clone(), row);
    }
    by_attribute.into_values().collect()
}
