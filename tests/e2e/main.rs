//! Tests that drive the real executable.

#[path = "../support/cases.rs"]
mod cases;
mod cli;
mod examples;
mod impact;
mod lsp;
mod recorded;
#[path = "../support/sandbox.rs"]
mod sandbox;
mod survival;
