//! The JSON of a plan, and the files that are easily given in its place.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::eval::{Pending, Value};
use crate::syntax::without_mark;

/// Why a file cannot be used as a plan. It reads as the end of a sentence that starts with the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlanError {
    Binary,
    State,
    /// The messages that `plan -json` prints as it runs.
    Log,
    NotUtf8,
    /// Not JSON, or not in the form of a plan.
    Malformed,
    /// The major number of a `format_version` that is not known.
    Version(u32),
    /// The folder has no configuration file.
    NoModule,
    /// It has this resource, and the source does not.
    OtherSource(String),
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary => f.write_str("is a binary plan"),
            Self::State => f.write_str("is a state, not a plan"),
            Self::Log => f.write_str("is the log of `plan -json`, which lacks the values"),
            Self::NotUtf8 => f.write_str("is not UTF-8 or UTF-16"),
            Self::Malformed => f.write_str("is not the whole JSON of a plan"),
            Self::Version(major) => {
                write!(f, "has format version {major}, and only 0 and 1 are known; update lifecycle-ls")
            }
            Self::NoModule => {
                return f.write_str("needs the folder of the root module that was planned, and this one has no module");
            }
            Self::OtherSource(address) => {
                write!(f, "has `{address}`, which this module lacks, so it is of another folder or version")
            }
        }?;
        f.write_str(
            "; run `terraform plan -out=tfplan` and `terraform show -json tfplan > plan.json`, or the same with `tofu`",
        )
    }
}

impl std::error::Error for PlanError {}

/// Read first, since the rest may have any form in another kind of file.
#[derive(Deserialize)]
struct Header {
    format_version: Option<String>,
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<IgnoredAny>,
    lineage: Option<IgnoredAny>,
    #[serde(rename = "@level")]
    level: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Plan {
    #[serde(default)]
    resource_changes: Vec<ResourceChange>,
}

#[derive(Deserialize)]
pub(super) struct ResourceChange {
    pub address: String,
    pub mode: String,
    pub deposed: Option<IgnoredAny>,
    pub change: Change,
}

#[derive(Deserialize)]
pub(super) struct Change {
    pub actions: Vec<String>,
    #[serde(default)]
    before: Json,
    #[serde(default)]
    after: Json,
    #[serde(default)]
    after_unknown: Json,
}

/// The parser's own errors are dropped, because they quote values.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<ResourceChange>, PlanError> {
    if bytes.starts_with(b"PK") {
        return Err(PlanError::Binary);
    }
    let text = decode(bytes).ok_or(PlanError::NotUtf8)?;
    let text = without_mark(&text);
    let header = serde_json::Deserializer::from_str(text).into_iter::<Header>().next();
    let header = header.and_then(Result::ok).ok_or(PlanError::Malformed)?;
    match header.format_version.as_deref().and_then(|version| version.split('.').next()?.parse().ok()) {
        _ if header.level.is_some() => Err(PlanError::Log),
        None if header.lineage.is_some() => Err(PlanError::State),
        None => Err(PlanError::Malformed),
        Some(major @ 2..) => Err(PlanError::Version(major)),
        Some(_) if header.planned_values.is_none() && header.resource_changes.is_none() => Err(PlanError::State),
        Some(_) => serde_json::from_str(text).map(|plan: Plan| plan.resource_changes).map_err(|_| PlanError::Malformed),
    }
}

/// `>` in Windows PowerShell 5 writes UTF-16.
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    match bytes.strip_prefix(b"\xff\xfe").map(<[u8]>::as_chunks) {
        Some((units, _)) => char::decode_utf16(units.iter().copied().map(u16::from_le_bytes)).map(Result::ok).collect(),
        None => str::from_utf8(bytes).ok().map(Cow::from),
    }
}

impl Change {
    pub fn before(&self) -> Value {
        Value::from_json(&self.before)
    }

    pub fn after(&self) -> Value {
        with_unknowns(&self.after, &self.after_unknown)
    }
}

/// `unknown` mirrors the value, with `true` where a part is known only after apply.
fn with_unknowns(value: &Json, unknown: &Json) -> Value {
    match (value, unknown) {
        (_, Json::Bool(true)) => Value::unknown(0, Pending::Yes),
        (Json::Array(items), Json::Array(_)) => {
            Value::tuple(items.iter().enumerate().map(|(at, item)| with_unknowns(item, &unknown[at])).collect())
        }
        (Json::Object(fields), Json::Object(unknowns)) => {
            let names = fields.keys().chain(unknowns.keys().filter(|name| !fields.contains_key(*name)));
            Value::object(names.map(|name| (name.into(), with_unknowns(&value[name], &unknown[name]))).collect())
        }
        _ => Value::from_json(value),
    }
}
