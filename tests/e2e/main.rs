//! Tests that drive the real executable.

#[path = "../support/sandbox.rs"]
mod sandbox;
