//! Tests that compare with real Terraform and OpenTofu. `. .ci/env` provides both, with providers that need no network.

#[path = "../support/cases.rs"]
mod cases;
#[path = "../support/sandbox.rs"]
mod sandbox;
mod tools;

mod applies;
mod completions;
mod expressions;
mod facts;
mod fixes;
mod generated;
mod hazards;
mod impact;
mod record;
mod refactor;
mod verdicts;
