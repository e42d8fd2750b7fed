//! Tests that drive the real executable.

mod cli;
mod impact;
#[path = "../support/sandbox.rs"]
mod sandbox;
