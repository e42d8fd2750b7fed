//! Finds what a provider plans for attributes that a configuration leaves out: defaults, and what an update recomputes.

use std::collections::BTreeMap;

use anyhow::Result;
use rmpv::Value;

use super::passes::{ForceNew, Found, Passes, Planned, field};
use super::schema::Variant::{self, A, B};
use super::schema::{Body, Member, Notes, sample, unknown};

const CALLS_PER_PLAN: usize = 6;

pub(super) fn examine<'a>(passes: &mut Passes<'a, '_>, Found { force_new, kept }: &Found<'a>) -> Result<Notes<'a>> {
    let mut notes = Notes::new();
    let (first, second) = (defaults(passes, A)?, defaults(passes, B)?);
    // A value that follows from the required arguments is no default.
    for (path, text) in first.into_iter().filter(|(path, text)| second.get(path) == Some(text)) {
        // The provider overlooks the removal of such a value, so it is not the same as none.
        let is_overlooked = text.is_empty() && kept.contains(path);
        if !is_overlooked && !passes.is_from_settings(&text) {
            notes.entry(path).or_default().insert("default".to_owned(), text.into());
        }
    }
    for &path in kept.iter().filter(|path| passes.paths[*path].computed && !path.contains('.')) {
        // A default that equals the sample is no proof.
        let note = notes.entry(path).or_default();
        if !note.contains_key("default") {
            note.insert("kept".to_owned(), true.into());
        }
    }
    if let (Some(first), Some(second)) = (update(passes, force_new, A, B)?, update(passes, force_new, B, A)?) {
        for (path, is_unknown) in first {
            let recomputed = is_unknown || second.get(path) != Some(&false);
            notes.entry(path).or_default().insert("recomputed".to_owned(), recomputed.into());
        }
    }
    Ok(notes)
}

fn decode(planned: &Planned) -> Value {
    rmpv::decode::read_value(&mut planned.msgpack.as_slice()).unwrap_or(Value::Nil)
}

/// What a new object with only its required attributes gets for the optional ones, as text. No default is no text.
fn defaults<'a>(passes: &mut Passes<'a, '_>, variant: Variant) -> Result<BTreeMap<&'a str, String>> {
    let mut found = BTreeMap::new();
    // With every block, and failing that with the required ones.
    for has_all_blocks in [true, false] {
        passes.calls_left = CALLS_PER_PLAN;
        let planned = passes.plan(&|passes| {
            let leaf = |member: &Member| match passes.pin(member, false) {
                Some(pinned) if member.path != "id" => pinned,
                _ if !member.required => Value::Nil,
                _ if passes.rejected.contains(member.path.as_str()) => unknown(),
                _ => sample(&member.ty, variant),
            };
            let is_wanted = |member: &Member| member.required || (has_all_blocks && member.is_block);
            let config = passes.schema.build(&leaf, &|it| passes.paths.contains_key(it.path.as_str()) && is_wanted(it));
            [Value::Nil, config.clone(), config]
        })?;
        if let Some(planned) = planned {
            collect_defaults(passes, passes.schema, &decode(&planned), &mut found);
            break;
        }
    }
    Ok(found)
}

fn collect_defaults<'a>(passes: &Passes, body: &'a Body, object: &Value, found: &mut BTreeMap<&'a str, String>) {
    for member in body.0.iter().filter(|member| object.is_map() && passes.paths.contains_key(member.path.as_str())) {
        let value = &object[member.name.as_str()];
        if let Some((nesting, inner)) = &member.nested {
            let item = if matches!(*nesting, "single" | "group") { value } else { &value[0] };
            collect_defaults(passes, inner, item, found);
        } else if member.optional && member.nested.is_none() && passes.pin(member, false).is_none() {
            let text = match value {
                Value::Nil if !member.computed && member.ty.is_string() => Some(String::new()),
                Value::String(text) => text.as_str().map(str::to_owned),
                Value::Boolean(_) | Value::Integer(_) | Value::F64(_) => Some(value.to_string()),
                _ => None,
            };
            found.extend(text.map(|text| (member.path.as_str(), text)));
        }
    }
}

/// Changes all that updates in place, and gives for each computed attribute whether the plan makes it unknown.
fn update<'a>(
    passes: &mut Passes<'a, '_>,
    force_new: &ForceNew,
    old: Variant,
    new: Variant,
) -> Result<Option<BTreeMap<&'a str, bool>>> {
    let is_forcing = |top: &str| force_new.keys().any(|path| path.split('.').next() == Some(top));
    let tops: Vec<_> = passes.paths.keys().copied().filter(|path| !path.contains('.') && !is_forcing(path)).collect();
    let is_open = |member: &&Member| member.computed && member.nested.is_none() && !tops.contains(&&*member.path);
    let computed: Vec<_> = passes.schema.0.iter().filter(is_open).filter(|it| passes.pin(it, true).is_none()).collect();
    let is_sampled = |passes: &Passes, member: &Member| !passes.rejected.contains(member.path.as_str());
    passes.calls_left = if tops.is_empty() { 0 } else { CALLS_PER_PLAN };
    let planned = passes.plan(&|passes| {
        let config = passes.side(new, &tops, None, false);
        let (mut prior, mut proposed) = (passes.side(old, &tops, None, true), config.clone());
        for member in computed.iter().filter(|member| is_sampled(passes, member)) {
            for value in [&mut prior, &mut proposed].into_iter().filter_map(|state| field(state, &member.name)) {
                *value = sample(&member.ty, A);
            }
        }
        [prior, proposed, config]
    })?;
    let state = planned.filter(|planned| planned.replacing.is_empty()).map(|planned| decode(&planned));
    let answers = |state: Value| {
        let sampled = computed.iter().filter(|member| is_sampled(passes, member));
        sampled.map(|&member| (member.path.as_str(), state[member.name.as_str()].is_ext())).collect()
    };
    Ok(state.map(answers))
}
