//! What `create_before_destroy` does where it is written, inherited or missing.

pub(crate) mod attachment;
pub(crate) mod collision;
pub(crate) mod cycle;
pub(crate) mod destroy_provisioner;
pub(crate) mod exclusive_value;
pub(crate) mod false_overridden;
pub(crate) mod health_gate;
pub(crate) mod inherited;
pub(crate) mod missing;
pub(crate) mod missing_strict;
pub(crate) mod name_collision;
pub(crate) mod origin;
pub(crate) mod propagation;

use super::Rule;

pub(super) const RULES: &[&Rule] = &[
    &attachment::RULE,
    &cycle::RULE,
    &destroy_provisioner::RULE,
    &exclusive_value::RULE,
    &false_overridden::RULE,
    &health_gate::RULE,
    &inherited::RULE,
    &missing::RULE,
    &missing_strict::RULE,
    &name_collision::RULE,
];
