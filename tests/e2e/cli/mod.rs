//! The command line.

mod baseline;
mod commands;
mod configuration;
mod discovery;
mod fix;
mod formats;
mod graph;
mod providers;

/// An error at 3:5.
const TYPO: &str = r#"resource "terraform_data" "app" {
  lifecycle {
    prevent_destory = true
  }
}
"#;

const CLEAN: &str = "resource \"terraform_data\" \"clean\" {}\n";

/// A hint on line 4, whose safe fix turns [`BASE`] into [`FIXED_BASE`].
const USER: &str = r#"resource "terraform_data" "user" {
  input = terraform_data.base.id
  lifecycle {
    create_before_destroy = true
  }
}
"#;

const BASE: &str = r#"resource "terraform_data" "base" {
  input = "é" # kept
}
"#;

const FIXED_BASE: &str = r#"resource "terraform_data" "base" {
  input = "é" # kept

  lifecycle {
    create_before_destroy = true
  }
}
"#;

const NONE: [&str; 0] = [];

/// The finding of [`TYPO`] in `file`.
fn typo_in(file: &str) -> String {
    format!("{file}:3 error unsupported-argument")
}

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}
