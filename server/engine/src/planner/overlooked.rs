//! The edits that a provider does not take for a change.

use std::collections::BTreeSet;

use crate::eval::Value;
use crate::providers::{ResourceType, Sameness};

/// `new` with the old value of each top-level argument that is only spelt differently, or that the provider keeps while
/// the block leaves it out. An argument that `is_inherited` from the provider's configuration is left out too.
pub(super) fn keep_overlooked(
    facts: Option<&ResourceType>,
    old: &Value,
    new: Value,
    is_inherited: impl Fn(&str) -> bool,
) -> Value {
    let (Some(facts), Ok(before), Ok(after)) = (facts.filter(|_| *old != new), old.fields(), new.fields()) else {
        return new;
    };
    let mut fields = after.clone();
    for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let (was, is) = (before.get(name), after.get(name));
        let Some(observed) = facts.observed(name).filter(|_| was != is) else { continue };
        let is_region = facts.equates(name, Sameness::Region);
        let plain = |value: Option<&Value>| {
            let text = value?.as_str()?;
            if is_region {
                return Some(text.to_lowercase().replace(' ', ""));
            }
            let text = text.strip_suffix('.').filter(|_| observed.ignores_dot).unwrap_or(text);
            Some(if observed.ignores_case { text.to_lowercase() } else { text.to_owned() })
        };
        let is_kept = observed.kept && (is.is_none() || is_inherited(name));
        if is_kept || plain(was).is_some_and(|was| Some(was) == plain(is)) {
            fields.remove(name);
            fields.extend(was.map(|was| (name.clone(), was.clone())));
        }
    }
    Value::object(fields)
}
