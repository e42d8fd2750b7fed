//! `moved` and `removed` blocks.

pub(crate) mod moved_invalid;
pub(crate) mod moved_missing;
pub(crate) mod removed_without_destroy;

use super::Rule;

pub(super) const RULES: &[&Rule] = &[&moved_invalid::RULE, &moved_missing::RULE, &removed_without_destroy::RULE];
