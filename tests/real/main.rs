//! Tests that compare with real Terraform and OpenTofu. `. .ci/env` provides both, with providers that need no network.

#[path = "../support/sandbox.rs"]
mod sandbox;
mod tools;

mod expressions;
