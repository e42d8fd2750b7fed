//! What `lifecycle-ls.toml` may hold. The doc comments become the descriptions of its JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use lifecycle_engine::{Dialect, Severity};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "lifecycle-ls.toml", !default)]
pub(super) struct Document {
    /// The tool that runs this code.
    #[schemars(with = "DialectName", default)]
    pub dialect: Option<Word<Dialect>>,
    /// That tool's version.
    #[schemars(with = "String", default, skip_serializing_if = "Option::is_none", pattern(VERSION))]
    pub tool_version: Option<Spanned<String>>,
    /// The lowest severity that fails a run; by default `warning`.
    #[schemars(with = "FailOn", default)]
    pub fail_on: Word<FailOn>,
    /// Whether `impact` fails on a loss of data that no comment accepts.
    #[schemars(default)]
    pub fail_on_data_loss: bool,
    /// Paths that are neither checked nor fixed, in the syntax of .gitignore.
    #[schemars(with = "Vec<String>", default)]
    pub exclude: Vec<Spanned<String>>,
    /// The file of accepted findings.
    #[schemars(with = "String", default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<PathBuf>,
    /// Files that hold the output of `terraform providers schema -json`.
    #[schemars(with = "Vec<String>", default)]
    pub schemas: Vec<Spanned<PathBuf>>,
    #[schemars(with = "Rules", default)]
    pub rules: Levels,
    /// Settings for some paths. A later override wins.
    #[schemars(default)]
    pub overrides: Vec<Override>,
    /// How root modules are deployed, where that cannot be guessed.
    #[schemars(default)]
    pub deployments: Vec<DeploymentEntry>,
    /// Rows to add to the tables of provider facts, by table and column name.
    #[schemars(with = "BTreeMap<String, Vec<BTreeMap<String, String>>>", default)]
    pub facts: BTreeMap<String, Vec<Spanned<BTreeMap<String, String>>>>,
}

const VERSION: &str = r"^v?[0-9]+\.[0-9]+";

pub(super) type Levels = BTreeMap<Spanned<String>, Word<Level>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Override {
    /// The paths that it covers, in the syntax of .gitignore.
    #[schemars(with = "Vec<String>")]
    pub paths: Vec<Spanned<String>>,
    #[schemars(with = "DialectName", default)]
    pub dialect: Option<Word<Dialect>>,
    #[schemars(with = "String", default, skip_serializing_if = "Option::is_none", pattern(VERSION))]
    pub tool_version: Option<Spanned<String>>,
    #[serde(default)]
    #[schemars(with = "Rules")]
    pub rules: Levels,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct DeploymentEntry {
    /// The folder of the root module, relative to this file.
    #[schemars(with = "String")]
    pub root: Spanned<PathBuf>,
    /// What follows `@` in its name. By default it is that of the last variable file, or else the workspace.
    #[schemars(with = "String", default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// As for `-var-file`, relative to this file. A later one wins.
    #[serde(default)]
    pub var_files: Vec<PathBuf>,
    /// As for `-backend-config`, relative to this file.
    #[serde(default)]
    pub backend_files: Vec<PathBuf>,
    /// The value of `terraform.workspace`.
    #[schemars(with = "String", default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// As for `-var`. They win over every file.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub vars: BTreeMap<Spanned<String>, serde_json::Value>,
}

#[derive(JsonSchema)]
#[schemars(remote = "Dialect", rename_all = "lowercase")]
#[expect(dead_code, reason = "it only describes the engine's type")]
enum DialectName {
    Terraform,
    OpenTofu,
}

/// A key for each rule.
struct Rules;

impl JsonSchema for Rules {
    fn schema_name() -> Cow<'static, str> {
        "Rules".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let level = generator.subschema_for::<Level>();
        let rules = lifecycle_engine::rules()
            .map(|rule| (rule.name(), json_schema!({ "description": rule.summary(), "allOf": [level] })));
        json_schema!({ "type": "object", "additionalProperties": false, "properties": rules.collect::<BTreeMap<_, _>>() })
    }
}

pub(crate) fn config_schema() -> Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Document>()
}

/// One of a few words. A value of any other type is answered with those words too.
#[derive(Default)]
pub(super) struct Word<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let word = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(word) => word,
            toml::Value::Array(_) => {
                return Err(D::Error::custom(
                    "this takes one word; a key such as `exclude` belongs above the first `[table]`",
                ));
            }
            other => other.to_string(),
        };
        T::deserialize(word.into_deserializer()).map(Self)
    }
}

/// The lowest severity that fails a run.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FailOn {
    Error,
    #[default]
    Warning,
    Hint,
    Never,
}

impl FailOn {
    pub(crate) fn fails(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Hint => true,
            Self::Never => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    /// At the severity that the rule gives.
    On,
    Hint,
    Warning,
    Error,
}

impl Level {
    pub(crate) fn apply(self, own: Severity) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::On => Some(own),
            Self::Hint => Some(Severity::Hint),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}
