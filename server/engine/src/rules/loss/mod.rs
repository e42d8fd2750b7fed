//! Changes that lose data, and the protections that refuse them.

use super::Rule;

pub(super) const RULES: &[&Rule] = &[];
