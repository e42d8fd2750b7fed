//! A provider's switch, such as `allow_stopping_for_update`, on a type that lacks it.

use crate::edit::Patch;
use crate::finding::Fix;
use crate::model::{Decl, Fit};
use crate::providers::facts::Degree;
use crate::rules::shared::words::{did_you_mean, listed, suggestion};

/// The headline and the help. Nothing unless `name` is a switch and `decl` a resource of a known type.
pub(crate) fn explain(decl: Decl<'_>, name: &str) -> Option<(String, String)> {
    let (facts, catalog) = (decl.facts().resource?, decl.module.catalog());
    let types = catalog.types_with_toggle(name);
    let mut takers: Vec<_> = types.iter().collect();
    if takers.is_empty() {
        return None;
    }
    let shared = |other: &str| other.split('_').zip(facts.name().split('_')).take_while(|(a, b)| a == b).count();
    takers.sort_by_cached_key(|other| (std::cmp::Reverse(shared(other)), other.len()));
    let mut message = format!("`{}` has no `{name}`", facts.name());
    let mut help = format!("remove it: it is a switch of {}", listed(takers, 3));
    if let Some(row) = facts.immutable().first().filter(|_| is_pointless(decl, name)) {
        message += &match row.degree {
            Degree::Fully => ", since it cannot be updated: every change replaces it".to_owned(),
            Degree::Nearly => {
                format!(", since it cannot be updated, apart from {}", listed(&row.updatable_arguments, 2))
            }
        };
        let rollout = facts.immutable().iter().filter_map(|row| row.rollout_type.as_ref());
        if let Some(argument) = &row.rollout_argument {
            let users = listed(rollout, 3).replace("` and `", "` or `");
            help += &format!(". A change is rolled out when `{argument}` of a {users} names the new one");
            help.extend(row.rollout_policy.iter().map(|policy| format!(", as its `{policy}` says")));
        }
    } else {
        let own = facts.toggles().iter().map(|row| row.argument.as_str());
        message += &did_you_mean(suggestion(name, own));
    }
    Some((message, help))
}

/// Finishes a patch that removes the switch. Where the type can be updated, the user may have meant another one.
pub(crate) fn removal(patch: &mut Patch<'_>, decl: Decl<'_>, name: &str) -> Option<Fix> {
    let has_no_use = is_pointless(decl, name) && decl.fit([]) == Fit::Exact;
    patch.fix(has_no_use, format!("Remove {name}{}", if has_no_use { "" } else { " (nothing takes its place)" }))
}

/// Whether the switch is about updates, and the type has none.
pub(crate) fn is_pointless(decl: Decl<'_>, name: &str) -> bool {
    let catalog = decl.module.catalog();
    let taker = catalog.types_with_toggle(name).first().and_then(|taker| catalog.resource(taker));
    decl.facts().resource.is_some_and(|facts| !facts.immutable().is_empty())
        && taker.is_some_and(|taker| taker.toggles().iter().any(|row| row.argument == name && !row.governs.is_empty()))
}
