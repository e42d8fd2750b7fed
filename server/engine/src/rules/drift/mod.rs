//! Plans that never settle, that replace things by surprise, or that the provider cannot carry out as they are shown.

pub(crate) mod competing_owners;
pub(crate) mod count_index_shift;
pub(crate) mod deferred_read;
pub(crate) mod floating_replacement;
pub(crate) mod perpetual_diff;
pub(crate) mod perpetual_replacement;
mod read_back;
pub(crate) mod stale_child;
#[cfg(test)]
mod tests;
pub(crate) mod update_needs_stop;

use super::Rule;

pub(super) const RULES: &[&Rule] = &[
    &competing_owners::RULE,
    &count_index_shift::RULE,
    &deferred_read::RULE,
    &floating_replacement::RULE,
    &perpetual_diff::RULE,
    &perpetual_replacement::RULE,
    &stale_child::RULE,
    &update_needs_stop::RULE,
];
