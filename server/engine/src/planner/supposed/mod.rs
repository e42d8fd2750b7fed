//! The changes that `check` supposes, and the questions that a hazard asks of a change, supposed or planned.
//!
//! Planning a deployment twice for each supposition would be too slow for a keystroke. So the [`Tracer`] finds the
//! inputs of each argument, and a supposed change of one input changes the arguments that have it.

mod change;
mod forcing;
mod inputs;
mod readers;
mod suppositions;
mod trace;
mod trace_memory;
mod trace_names;
mod users;
pub(crate) mod waiting;

pub(crate) use change::{Answer, Basis, PlannedChange};
pub(crate) use forcing::{Cause, Written, written_arguments};
pub(crate) use inputs::Weight;

pub(crate) use suppositions::{Event, Supposition};
pub(crate) use trace::Tracer;
