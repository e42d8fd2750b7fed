//! What Terraform and OpenTofu refuse to load.

pub(crate) mod invalid_action_trigger;
pub(crate) mod invalid_condition;
pub(crate) mod invalid_enabled;
pub(crate) mod invalid_lifecycle_block;
pub(crate) mod invalid_module_argument;
pub(crate) mod lifecycle_cycle;
pub(crate) mod limit_exceeded;
pub(crate) mod non_constant_flag;
pub(crate) mod override_dropped_key;
pub(crate) mod syntax;
pub(crate) mod undeclared_reference;
pub(crate) mod unsupported_argument;
pub(crate) mod unused_suppression;

use super::Rule;

pub(super) const RULES: &[&Rule] = &[
    &invalid_action_trigger::RULE,
    &invalid_condition::RULE,
    &invalid_enabled::RULE,
    &invalid_lifecycle_block::RULE,
    &invalid_module_argument::RULE,
    &lifecycle_cycle::RULE,
    &limit_exceeded::RULE,
    &non_constant_flag::RULE,
    &override_dropped_key::RULE,
    &syntax::RULE,
    &undeclared_reference::RULE,
    &unsupported_argument::RULE,
    &unused_suppression::RULE,
];
