//! Questions about expressions that several rules ask: what is the value, and what can change it.

mod forcing;
mod inputs;
pub(crate) mod schema_path;
mod size;
mod trace;
mod trace_names;
mod users;
mod values;

pub(crate) use forcing::{Cause, Written, written_arguments};
pub(crate) use inputs::{Inputs, Weight};
pub(crate) use size::{Size, has_twin, is_switch, same_repetition};
pub(crate) use trace::Tracer;
pub(crate) use values::{Given, Values};
