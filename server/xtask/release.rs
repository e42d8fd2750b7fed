//! Installs one provider release in a scratch folder and asks it questions.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use lifecycle_ls::probe;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::pack::Provider;
use crate::schema_json::{self, Described};
use crate::stored::{Kind, Member, Schema, Type};

/// The provider of `terraform_data`, which is part of Terraform and has no binary to probe.
const BUILT_IN: &str = "terraform";
/// By name, the providers whose plans read their settings, with made-up ones that need no request to accept.
const SETTINGS: &str = include_str!("settings.json");

/// The release's schemas and facts, as `lifecycle-ls facts` writes them.
pub fn describe(source: &str, wanted: Option<&str>) -> Result<String> {
    let (scratch, name) = (TempDir::new()?, source.rsplit('/').next().unwrap_or_default());
    let folder = scratch.path();
    let configuration = if source == BUILT_IN {
        json!({ "terraform": { "required_version": wanted.unwrap_or(">= 1.4") },
                "resource": { "terraform_data": { "any": {} } } })
    } else {
        let requirement = json!({ "source": source, "version": wanted.unwrap_or(">= 0") });
        json!({ "terraform": { "required_providers": { name: requirement } } })
    };
    std::fs::write(folder.join("main.tf.json"), configuration.to_string())?;
    terraform(folder, &["init", "-input=false"])?;
    if source == BUILT_IN {
        let versions: Value = serde_json::from_str(&terraform(folder, &["version", "-json"])?)?;
        let mut schemas: Value = serde_json::from_str(&terraform(folder, &["providers", "schema", "-json"])?)?;
        schemas["provider_schemas"]["terraform.io/builtin/terraform"]["provider_version"] =
            versions["terraform_version"].clone();
        return Ok(schemas.to_string());
    }
    let provider = probe::installed(&folder.join(".terraform/providers")).pop().context("`init` installed nothing")?;
    let settings: Value = serde_json::from_str(SETTINGS)?;
    let progress = |done: usize, total| {
        if done % 100 == 99 {
            eprintln!("{} of {total} types", done + 1);
        }
    };
    let derived = probe::derive(&provider, settings.get(name), &progress)?;
    eprintln!("coverage: {:?}", derived.coverage);
    Ok(derived.json)
}

/// The name and the types of the one provider in such a text.
pub fn read(json: &str) -> Result<(String, Provider)> {
    let described = schema_json::read(json).map_err(|error| anyhow!(error))?;
    let name = described[0].source.rsplit('/').next().unwrap_or_default().to_owned();
    let version = described[0].version.clone().context("the file has schemas, but no facts")?;
    let entries = described.into_iter().map(|Described { kind, name, mut entry, .. }| {
        if kind != Kind::Resource {
            entry.schema = top_level(entry.schema);
        }
        ((kind, name), entry)
    });
    Ok((name, Provider { version, entries: entries.collect() }))
}

fn terraform(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("terraform");
    command.args(arguments).current_dir(folder).env_remove("TF_DATA_DIR").stderr(Stdio::inherit());
    let output = command.output().context("cannot run terraform")?;
    ensure!(output.status.success(), "terraform failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn top_level(mut schema: Schema) -> Schema {
    let root = schema.objects.pop().unwrap_or_default();
    let members = root.into_iter().map(|member| Member { ty: without_objects(member.ty), ..member });
    Schema { objects: vec![members.collect()] }
}

fn without_objects(ty: Type) -> Type {
    match ty {
        Type::List(item) => Type::List(Box::new(without_objects(*item))),
        Type::Set(item) => Type::Set(Box::new(without_objects(*item))),
        Type::Map(item) => Type::Map(Box::new(without_objects(*item))),
        Type::Tuple(_) | Type::Object(_) => Type::Dynamic,
        primitive => primitive,
    }
}
