//! The language server, driven over stdio.

mod actions;
mod changes;
mod connection;
mod diagnostics;
mod download;
pub(crate) mod editor;
mod endurance;
mod features;
mod graph;
mod impact;
mod protocol;
mod refactor;
mod workspace;

const CLEAN: &str = "resource \"terraform_data\" \"app\" {\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n";
const MISSPELT: &str = "resource \"terraform_data\" \"app\" {\n  lifecycle {\n    prevent_destory = true\n  }\n}\n";

/// Hands `create_before_destroy` on to `IMAGE`.
const WEB: &str = r#"resource "terraform_data" "web" {
  input = terraform_data.image.id

  lifecycle {
    create_before_destroy = true
  }
}
"#;
const IMAGE: &str = "resource \"terraform_data\" \"image\" {\n  input = \"v1\"\n}\n";
const FLAGGED_IMAGE: &str = r#"resource "terraform_data" "image" {
  input = "v1"

  lifecycle {
    create_before_destroy = true
  }
}
"#;

/// A root module that hands the flag on to the resource of `modules/role`.
const CALLER: &str = r#"module "role" {
  source = "../modules/role"
}

resource "terraform_data" "web" {
  input = module.role.id

  lifecycle {
    create_before_destroy = true
  }
}
"#;
const ROLE: &str = r#"resource "terraform_data" "role" {
  input = "app"
}

output "id" {
  value = terraform_data.role.id
}
"#;
