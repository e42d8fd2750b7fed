//! What deleting an object does. A provider goes by the settings in the state, which are those of the old version.

use crate::eval::Value;
use crate::planner::{Plan, Step};
use crate::providers::ResourceType;
use crate::providers::loss::{DeleteEffect, OnDelete};

/// A setting that the object has, or may have.
pub(super) struct Setting {
    pub row: OnDelete,
    /// False when its value is unknown.
    pub is_certain: bool,
    pub is_default: bool,
}

/// Whether the object only leaves the state. Nothing when that rests on an unknown value.
pub(super) fn keeps(plan: &Plan<'_>, step: &Step<'_>) -> Option<bool> {
    if step.forgets() {
        return Some(true);
    }
    setting(plan, step, DeleteEffect::Keeps).map_or(Some(false), |setting| setting.is_certain.then_some(true))
}

/// The most certain of the settings that have this effect.
pub(super) fn setting(plan: &Plan<'_>, step: &Step<'_>, effect: DeleteEffect) -> Option<Setting> {
    let facts = plan.facts(step)?;
    let exists = |argument: &str| facts.schema().is_none_or(|schema| schema.find(argument).is_some());
    let major = facts.provider_version().and_then(|version| version.split('.').next()?.parse::<usize>().ok());
    let in_force = rows(facts).into_iter().filter(|row| row.effect == effect).filter_map(|row| {
        let is_default = step.values_at(&row.argument).0.is_empty();
        // A real plan has the state, in which every default is written out.
        let by_default = row.default_since.is_some_and(|since| major.is_none_or(|major| major >= since));
        let is_on = if is_default {
            Some(by_default && exists(&row.argument) && !plan.is_real)
        } else {
            had(step, &row.argument, &row.value)
        };
        let overridden =
            row.override_argument.as_deref().map(|it| if exists(it) { had(step, it, "true") } else { Some(true) });
        let stands = overridden.map_or(Some(true), |overridden| overridden.map(|it| !it));
        let is_certain = is_on.and(stands).is_some();
        (is_on != Some(false) && stands != Some(false)).then_some(Setting { row, is_certain, is_default })
    });
    in_force.max_by_key(|setting| (setting.is_certain, !setting.is_default))
}

/// Whether an argument had a value. Nothing when it is unknown.
fn had(step: &Step<'_>, argument: &str, wanted: &str) -> Option<bool> {
    match step.values_at(argument).0.first() {
        Some(Value::Bool(value)) => Some(value.to_string() == wanted),
        Some(value) if value.is_unknown() => None,
        value => Some(value.and_then(Value::as_str) == Some(wanted)),
    }
}

/// The protection in `stateful` counts as one more row: after the provider's, and before the type's own.
fn rows(facts: &ResourceType) -> Vec<OnDelete> {
    let protection = facts.stateful().and_then(|row| {
        Some(OnDelete {
            type_name: row.type_name.clone(),
            argument: row.protection_argument.clone()?,
            value: row.protecting_value.clone().unwrap_or_else(|| "true".into()),
            effect: DeleteEffect::Refuses,
            default_since: row.protected_by_default.then_some(0),
            override_argument: None,
            evidence: row.evidence,
        })
    });
    let (general, own) =
        facts.on_delete().split_at(facts.on_delete().partition_point(|row| row.type_name.ends_with('*')));
    let mut rows = Vec::<OnDelete>::new();
    for row in general.iter().chain(&protection).chain(own) {
        rows.retain(|earlier| (&earlier.argument, &earlier.value) != (&row.argument, &row.value));
        rows.push(row.clone());
    }
    rows
}
