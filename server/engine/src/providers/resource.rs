//! Everything that is known about one resource type.

use std::collections::BTreeMap;

use super::facts::*;
use super::schema::Object;
use super::stored::{self, Entry, Method};
use super::user::UserRows;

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
    unique_name: Option<UniqueName>,
    name_limit: Option<NameLimit>,
    held_by: Vec<NeedsCbd>,
    holds: Vec<NeedsCbd>,
    opt_in: Option<OptIn>,
    cbd_unsafe: Option<CbdUnsafe>,
    exclusive_values: Vec<ExclusiveValue>,
    toggles: Vec<Toggle>,
    needs_stop: Option<NeedsStop>,
    immutable: Vec<Immutable>,
    scaled_by: Vec<Scaler>,
    scales: Vec<Scaler>,
    self_scaling: Vec<SelfScaling>,
    machine: Option<Machine>,
    pass_through: Vec<PassThrough>,
    stateful: Option<Stateful>,
    suffix_generator: Option<SuffixGenerator>,
    trigger_holder: Option<TriggerHolder>,
    effective_ignores: Vec<EffectiveIgnore>,
    defaults: Vec<DefaultValue>,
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
        rows: &UserRows,
    ) -> Self {
        let provider_version = built_in_version.filter(|_| user_schema.is_none());
        let built_in_schema = generated.as_ref().map(|entry| Object::from_stored(&entry.schema));
        let schema = user_schema.clone().or_else(|| built_in_schema.clone());
        let generated = generated.unwrap_or_default();
        let coverage = rows.of::<TypeCoverage>(name).pop();
        let user_covers = coverage.as_ref().is_some_and(|row| row.evidence == Evidence::User);
        Self {
            name: name.to_owned(),
            provider_version,
            covered: if user_covers { schema.clone() } else { built_in_schema },
            coverage: coverage.map_or_else(|| generated_coverage(&generated), |row| row.coverage),
            force_new: force_new(name, generated.forcing, rows.of(name), schema.as_ref()),
            schema,
            unique_name: rows.of(name).pop(),
            name_limit: rows.of(name).pop(),
            held_by: rows.of(name),
            holds: rows.with("user_type", name),
            opt_in: rows.of(name).pop(),
            cbd_unsafe: rows.of(name).pop(),
            exclusive_values: rows.of(name),
            toggles: rows.of(name),
            needs_stop: rows.of(name).pop(),
            immutable: rows.of(name),
            scaled_by: rows.of(name),
            scales: rows.with("scaler_type", name),
            self_scaling: rows.of(name),
            machine: rows.of(name).pop(),
            pass_through: rows.of(name),
            stateful: rows.of(name).pop(),
            suffix_generator: rows.of(name).pop(),
            trigger_holder: rows.of(name).pop(),
            effective_ignores: rows.of(name),
            defaults: rows.of(name),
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

    pub(crate) fn unique_name(&self) -> Option<&UniqueName> {
        self.unique_name.as_ref()
    }

    pub(crate) fn name_limit(&self) -> Option<&NameLimit> {
        self.name_limit.as_ref()
    }

    /// The rows in which this type cannot be deleted.
    pub(crate) fn held_by(&self) -> &[NeedsCbd] {
        &self.held_by
    }

    /// The rows in which this type is the user.
    pub(crate) fn holds(&self) -> &[NeedsCbd] {
        &self.holds
    }

    pub(crate) fn is_opt_in(&self) -> bool {
        self.opt_in.is_some()
    }

    pub(crate) fn cbd_unsafe(&self) -> Option<&CbdUnsafe> {
        self.cbd_unsafe.as_ref()
    }

    pub(crate) fn exclusive_values(&self) -> &[ExclusiveValue] {
        &self.exclusive_values
    }

    pub(crate) fn toggles(&self) -> &[Toggle] {
        &self.toggles
    }

    pub(crate) fn needs_stop(&self) -> Option<&NeedsStop> {
        self.needs_stop.as_ref()
    }

    /// Empty for a type that can be updated.
    pub(crate) fn immutable(&self) -> &[Immutable] {
        &self.immutable
    }

    /// The rows in which this type is scaled.
    pub(crate) fn scaled_by(&self) -> &[Scaler] {
        &self.scaled_by
    }

    /// The rows in which this type is the scaler.
    pub(crate) fn scales(&self) -> &[Scaler] {
        &self.scales
    }

    pub(crate) fn self_scaling(&self) -> &[SelfScaling] {
        &self.self_scaling
    }

    pub(crate) fn machine(&self) -> Option<&Machine> {
        self.machine.as_ref()
    }

    pub(crate) fn pass_through(&self) -> &[PassThrough] {
        &self.pass_through
    }

    pub(crate) fn stateful(&self) -> Option<&Stateful> {
        self.stateful.as_ref()
    }

    pub(crate) fn suffix_generator(&self) -> Option<&SuffixGenerator> {
        self.suffix_generator.as_ref()
    }

    pub(crate) fn trigger_holder(&self) -> Option<&TriggerHolder> {
        self.trigger_holder.as_ref()
    }

    /// Whether ignoring this top-level attribute has an effect even where the schema calls it only computed.
    pub(crate) fn is_effective_ignore(&self, attribute: &str) -> bool {
        self.effective_ignores.iter().any(|row| row.attribute == attribute)
    }

    /// An argument's default as Terraform would convert it to a string: `true`, `2048`, `P224`.
    pub(crate) fn default_value(&self, path: &str) -> Option<&str> {
        self.defaults.iter().rfind(|row| row.argument == path).map(|row| &*row.value)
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
