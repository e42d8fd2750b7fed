//! Tests that drive the real executable.

mod cli;
mod impact;
mod lsp;
#[path = "../support/sandbox.rs"]
mod sandbox;
