//! What the rules have in common.

pub(crate) mod change;
pub(crate) mod context;
pub(crate) mod hazard;
pub(crate) mod report;
pub(crate) mod schema_path;
pub(crate) mod schema_words;
pub(crate) mod suppression;
pub(crate) mod when;
pub(crate) mod words;
