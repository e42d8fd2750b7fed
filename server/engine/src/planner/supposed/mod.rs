//! Finds the changes that are worth supposing: which inputs can replace a resource.

mod forcing;
mod inputs;
mod trace;
mod trace_names;
mod users;

pub(crate) use forcing::{Cause, Written, written_arguments};
pub(crate) use inputs::{Inputs, Weight};
pub(crate) use trace::Tracer;
