//! Mistakes in `replace_triggered_by`.

pub(crate) mod invalid;
pub(crate) mod never_fires;
pub(crate) mod no_instance;
pub(crate) mod scope;
pub(crate) mod self_reference;

use super::Rule;

pub(super) const RULES: &[&Rule] =
    &[&invalid::RULE, &never_fires::RULE, &no_instance::RULE, &scope::RULE, &self_reference::RULE];
