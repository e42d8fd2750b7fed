//! Tests that drive the real executable.

mod impact;
#[path = "../support/sandbox.rs"]
mod sandbox;
