//! Mistakes in `ignore_changes`, and values that need it.

pub(crate) mod ineffective;
pub(crate) mod invalid;
pub(crate) mod missing;
pub(crate) mod quoted;

use super::Rule;

pub(super) const RULES: &[&Rule] = &[&ineffective::RULE, &invalid::RULE, &missing::RULE, &quoted::RULE];
