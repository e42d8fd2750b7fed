//! Maintains `server/engine/data/generated`. Run it as `cargo xtask`.

mod facts;
mod pack;
mod release;
#[path = "../engine/src/providers/schema_json.rs"]
mod schema_json;
#[path = "../engine/src/providers/stored.rs"]
mod stored;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::pack::Provider;
use crate::release::Release;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Maintains the generated provider facts")]
struct Arguments {
    /// The folder of generated files
    #[arg(long, global = true, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/server/engine/data/generated"))]
    data: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Read a release's schemas and probe what forces replacement
    Refresh {
        /// A provider in the hashicorp namespace, or `terraform` for the built-in one
        provider: String,
        /// The release; by default the newest that `terraform init` finds
        version: Option<String>,
        /// Read the schemas only, and keep the force-new facts that still fit them
        #[arg(long)]
        no_probe: bool,
    },
    /// Print a provider's generated force-new and coverage facts
    Print { provider: String },
    /// Replace a provider's generated facts with those in a file of the form that `print` writes
    Load { provider: String, file: PathBuf },
}

fn main() -> Result<()> {
    let Arguments { data, command } = Arguments::parse();
    let path = |release: &str| data.join(format!("{release}.bin"));
    match command {
        Command::Refresh { provider, version, no_probe } => {
            let release = Release::install(&provider, version.as_deref())?;
            let major = release.version.split('.').next().unwrap_or_default();
            refresh(&path(&format!("{provider}-{major}")), &release, !no_probe)
        }
        Command::Print { provider } => {
            let text = facts::print(&Provider::read(&path(&provider))?);
            match io::stdout().write_all(text.as_bytes()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                written => Ok(written?),
            }
        }
        Command::Load { provider: name, file } => {
            let text = std::fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let mut provider = Provider::read(&path(&name))?;
            facts::load(&mut provider, &text).with_context(|| format!("in {}", file.display()))?;
            provider.write(&path(&name))
        }
    }
}

fn refresh(path: &Path, release: &Release, probe: bool) -> Result<()> {
    let mut provider = release.schemas()?;
    if probe && let Some(text) = release.probe()? {
        facts::load(&mut provider, &text).context("in the probe's output")?;
    }
    if path.exists() {
        facts::carry_over(&Provider::read(path)?, &mut provider);
    }
    provider.write(path)?;
    eprintln!("wrote {} for version {}", path.display(), provider.version);
    Ok(())
}
