//! Tests that drive the real executable.

mod agreement;
mod boundary;
#[path = "../support/cases.rs"]
mod cases;
mod cli;
mod deployments;
mod examples;
mod facts;
mod fetch;
mod git;
mod hazards;
mod impact;
mod layers;
mod lsp;
mod manual;
mod recorded;
mod refactor;
mod report;
#[path = "../support/sandbox.rs"]
mod sandbox;
mod survival;
mod tools;
mod values;
