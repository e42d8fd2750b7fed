//! The values of one deployment, evaluated on demand.

mod defaults;
mod known;
mod size;

pub(crate) use defaults::{default_of, is_exact};
pub(crate) use known::{Given, Values};
pub(crate) use size::*;
