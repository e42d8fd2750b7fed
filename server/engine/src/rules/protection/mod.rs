//! `prevent_destroy`, and objects that need protecting.

pub(crate) mod destroy_needs_snapshot;
pub(crate) mod prevent_destroy_conflict;
pub(crate) mod prevent_destroy_lifted;
pub(crate) mod prevent_destroy_violated;
pub(crate) mod unprotected_stateful;

use super::Rule;

pub(super) const RULES: &[&Rule] = &[
    &destroy_needs_snapshot::RULE,
    &prevent_destroy_conflict::RULE,
    &prevent_destroy_lifted::RULE,
    &prevent_destroy_violated::RULE,
    &unprotected_stateful::RULE,
];
