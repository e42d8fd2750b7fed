//! Plans that the provider cannot carry out as they are shown.

pub(crate) mod update_needs_stop;

use super::Rule;

pub(super) const RULES: &[&Rule] = &[&update_needs_stop::RULE];
