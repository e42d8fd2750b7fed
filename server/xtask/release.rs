//! Installs one provider release in a scratch folder and asks it questions. It is never configured.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::pack::Provider;
use crate::schema_json;
use crate::stored::{Entry, Kind, Member, Schema, Type};

/// The provider of `terraform_data`, which is part of Terraform and has no binary to probe.
const BUILT_IN: &str = "terraform";

pub struct Release {
    name: String,
    pub version: String,
    schema_json: String,
    folder: TempDir,
}

impl Release {
    pub fn install(name: &str, wanted: Option<&str>) -> Result<Self> {
        let folder = TempDir::new()?;
        let configuration = if name == BUILT_IN {
            json!({ "terraform": { "required_version": wanted.unwrap_or(">= 1.4") },
                    "resource": { "terraform_data": { "any": {} } } })
        } else {
            let requirement = json!({ "source": format!("hashicorp/{name}"), "version": wanted.unwrap_or(">= 0") });
            json!({ "terraform": { "required_providers": { name: requirement } } })
        };
        std::fs::write(folder.path().join("main.tf.json"), configuration.to_string())?;
        terraform(folder.path(), &["init", "-input=false"])?;
        let versions: Value = serde_json::from_str(&terraform(folder.path(), &["version", "-json"])?)?;
        let version = if name == BUILT_IN {
            &versions["terraform_version"]
        } else {
            &versions["provider_selections"][address(name)]
        };
        let version = version.as_str().context("`terraform version` names no version")?.to_owned();
        let schema_json = terraform(folder.path(), &["providers", "schema", "-json"])?;
        Ok(Self { name: name.to_owned(), version, schema_json, folder })
    }

    /// The release's types, with no force-new facts yet.
    pub fn schemas(&self) -> Result<Provider> {
        let described = schema_json::read(&self.schema_json).map_err(|error| anyhow!(error))?;
        let entries = described.into_iter().filter(|described| described.provider == self.name).map(|described| {
            let schema = if described.kind == Kind::Resource { described.schema } else { top_level(described.schema) };
            ((described.kind, described.name), Entry { schema, ..Entry::default() })
        });
        Ok(Provider { version: self.version.clone(), entries: entries.collect() })
    }

    /// The probed facts, in the form that `facts::load` reads.
    pub fn probe(&self) -> Result<Option<String>> {
        if self.name == BUILT_IN {
            return Ok(None);
        }
        let schemas = self.folder.path().join("schemas.json");
        std::fs::write(&schemas, &self.schema_json)?;
        let mut command = Command::new("python3");
        command.args(["-m", "probe", &self.name]).arg(self.binary()?).arg(schemas);
        run(command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/server/xtask"))).map(Some)
    }

    fn binary(&self) -> Result<PathBuf> {
        let release = self.folder.path().join(".terraform/providers").join(address(&self.name)).join(&self.version);
        let platform = release.read_dir()?.next().context("`terraform init` installed nothing")??.path();
        let mut files = platform.read_dir()?.flatten();
        let binary = files.find(|file| file.file_name().to_string_lossy().starts_with("terraform-provider-"));
        Ok(binary.with_context(|| format!("no provider in {}", platform.display()))?.path())
    }
}

fn address(name: &str) -> String {
    format!("registry.terraform.io/hashicorp/{name}")
}

fn terraform(folder: &Path, arguments: &[&str]) -> Result<String> {
    run(Command::new("terraform").args(arguments).current_dir(folder).env_remove("TF_DATA_DIR"))
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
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
