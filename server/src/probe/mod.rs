//! Asks a provider binary which arguments force replacement. `lifecycle-ls facts` and `cargo xtask` both run it.
//!
//! The provider is asked for plans between made-up states. It is never asked to read or apply anything.

mod installed;
mod omitted;
mod passes;
mod plugin;
mod proxy;
mod schema;
mod wire;

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value as Json, json};

pub use self::installed::{Installed, installed};
use self::passes::Passes;
use self::plugin::Plugin;
use self::schema::{Body, Notes};

/// What was learnt about one release.
pub struct Derived {
    /// In the form of `terraform providers schema -json`, with the facts added and one type to a line.
    pub json: String,
    /// The number of resource types whose coverage is `full`, `partial` and `none`.
    pub coverage: BTreeMap<&'static str, usize>,
}

/// `settings` are the arguments of a `provider` block; without them the provider is not configured. `progress` is told
/// how many of how many resource types are done.
pub fn derive(provider: &Installed, settings: Option<&Json>, progress: &dyn Fn(usize, usize)) -> Result<Derived> {
    let mut plugin = Plugin::new(&provider.binary, settings)?;
    let schemas = plugin.schemas()?;
    let (mut coverage, mut resources) = (BTreeMap::new(), Vec::new());
    for (done, (name, schema)) in schemas.resources.iter().enumerate() {
        progress(done, schemas.resources.len());
        let (mut passes, mut notes) = (Passes::new(&mut plugin, name, schema), Notes::new());
        let found = passes.examine()?;
        let covered = match &found {
            Some(found) if found.force_new.values().any(|word| matches!(*word, "unknown" | "unexamined")) => "partial",
            Some(_) => "full",
            None => "none",
        };
        *coverage.entry(covered).or_default() += 1;
        if let Some(found) = &found {
            notes = omitted::examine(&mut passes, found)?;
            for (path, flag) in passes.lenient_spellings(&found.force_new)? {
                notes.entry(path).or_default().insert(flag.to_owned(), true.into());
            }
        }
        let facts = json!({ "force_new": found.map(|it| it.force_new), "block": schema.to_json(&notes) });
        resources.push(format!("{}: {facts}", json!(name)));
    }
    let plain = |types: &BTreeMap<String, Body>| {
        let line = |(name, body): (_, &Body)| {
            format!("{}: {}", json!(name), json!({ "block": body.to_json(&Default::default()) }))
        };
        types.iter().map(line).collect::<Vec<_>>().join(",\n")
    };
    let json = format!(
        "{{\"format_version\": \"1.0\", \"provider_schemas\": {{{}: {{\"provider_version\": {},\n\
         \"resource_schemas\": {{\n{}\n}},\n\
         \"data_source_schemas\": {{\n{}\n}},\n\
         \"ephemeral_resource_schemas\": {{\n{}\n}}}}}}}}\n",
        json!(provider.source),
        json!(provider.version),
        resources.join(",\n"),
        plain(&schemas.data_sources),
        plain(&schemas.ephemerals),
    );
    Ok(Derived { json, coverage })
}
