//! Maintains `server/engine/data/generated`. Run it as `cargo xtask`.

mod facts;
mod go;
mod pack;
mod release;
mod scan;
#[path = "../engine/src/providers/schema_json.rs"]
mod schema_json;
#[path = "../engine/src/providers/stored.rs"]
mod stored;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::pack::Provider;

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
    /// Install a release, read its schemas and probe what forces replacement
    Refresh {
        /// A source such as `hashicorp/aws`, or `terraform` for the built-in provider
        provider: String,
        /// The release; by default the newest that `terraform init` finds
        version: Option<String>,
        /// Also keep the probe's output in this file, for `import`
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
    },
    /// Build in a file that `refresh --save` or `lifecycle-ls facts` wrote
    Import { file: PathBuf },
    /// Read what forces replacement from a release's Go source, where there is no binary to probe
    Scan {
        /// The provider's name, such as `okta`
        provider: String,
        version: String,
        /// A checkout of that release
        source: PathBuf,
    },
    /// Print the generated force-new and coverage facts of a major version, such as `aws-6`
    Print { provider: String },
    /// Replace a provider's generated facts with those in a file of the form that `print` writes
    Load { provider: String, file: PathBuf },
}

fn main() -> Result<()> {
    let Arguments { data, command } = Arguments::parse();
    let path = |release: &str| data.join(format!("{release}.bin"));
    match command {
        Command::Refresh { provider, version, save } => {
            let json = release::describe(&provider, version.as_deref())?;
            save.map(|file| std::fs::write(file, &json)).transpose()?;
            import(&data, &json)
        }
        Command::Import { file } => {
            import(&data, &std::fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?)
        }
        Command::Scan { provider: name, version, source } => {
            let provider = Provider { version, entries: scan::scan(&go::Program::read(&source)?, &name) };
            let examined = provider.entries.values().filter(|entry| entry.examined.is_some()).count();
            eprintln!("examined {examined} of {} types", provider.entries.len());
            provider.write(&file_of(&data, &name, &provider))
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

fn import(data: &Path, json: &str) -> Result<()> {
    let (name, mut provider) = release::read(json)?;
    let path = file_of(data, &name, &provider);
    if path.exists() {
        facts::carry_over(&Provider::read(&path)?, &mut provider);
    }
    provider.write(&path)?;
    eprintln!("wrote {} for version {}", path.display(), provider.version);
    Ok(())
}

fn file_of(data: &Path, name: &str, provider: &Provider) -> PathBuf {
    data.join(format!("{name}-{}.bin", provider.version.split('.').next().unwrap_or_default()))
}
