//! `facts`: derives a provider's facts from the binary that `init` installed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};

use super::terminal::{self, ProgressLine};
use super::{Status, targets};
use crate::probe::{self, Installed, installed};
use crate::project::paths::{normalize, relative};
use crate::project::{Disk, Overrides, Project, project_root};

/// Derive replacement facts from an installed provider
///
/// Runs the provider that `terraform init` or `tofu init` installed, unconfigured and without your environment
/// variables, and asks it to plan made-up changes. Commit the file that this writes, and list it under `schemas` in
/// lifecycle-ls.toml.
#[derive(clap::Args)]
pub(super) struct FactsArgs {
    /// The provider's name or source, such as `snowflake` or `snowflakedb/snowflake`
    provider: String,
    /// The root module in which `init` was run
    #[arg(default_value = ".")]
    root: PathBuf,
    /// The release to use, where several are installed
    #[arg(long, value_name = "VERSION")]
    provider_version: Option<String>,
    /// The file to write [default: provider-facts/NAME-MAJOR.json in the project's top folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: &FactsArgs) -> anyhow::Result<Status> {
    let (cwd, root) = (targets::working_directory()?, targets::locate(&args.root)?);
    let provider = choose(args, &root, &cwd)?;
    let Installed { source, version, .. } = &provider;
    // A fault in the configuration is passed over, since it may already list the file that is yet to be written.
    let project = Project::open_in(Arc::new(Disk), &project_root(&root, Some(&cwd)), Overrides::default());
    let (name, major) = (source.rsplit('/').next().unwrap_or_default(), version.split('.').next().unwrap_or_default());
    let default = || project.root().join("provider-facts").join(format!("{name}-{major}.json"));
    let output = args.output.as_ref().map_or_else(default, |path| normalize(&cwd.join(path)));
    let shown = relative(&output, &cwd);
    if !project.encloses(&output) {
        bail!("cannot write {shown}: it lies outside the project");
    }

    let progress = ProgressLine::new();

    let derived = probe::derive(&provider, None, &|done, total| progress.count(name, done, total, "types"));
    drop(progress);
    let derived = derived.with_context(|| format!("cannot derive facts from {source} {version}"))?;
    project.update_file(&output, || Ok(derived.json)).with_context(|| format!("cannot write {shown}"))?;

    let [full, partial, none] = ["full", "partial", "none"].map(|word| derived.coverage.get(word).unwrap_or(&0));
    let types = terminal::count(full + partial + none, "resource type");
    let listed = toml::Value::from(relative(&output, project.root()));
    terminal::print(&format!(
        "Wrote {shown} for {source} {version}.\n\
         Coverage of {types}: {full} full, {partial} partial, {none} none.\n\
         Commit it, and list it in lifecycle-ls.toml:\n\n  schemas = [{listed}]\n"
    ))?;
    Ok(Status::Passed)
}

/// The one installed provider that the arguments name.
fn choose(args: &FactsArgs, root: &Path, cwd: &Path) -> anyhow::Result<Installed> {
    let folder = root.join(std::env::var_os("TF_DATA_DIR").unwrap_or(".terraform".into())).join("providers");
    let wanted = format!("/{}", args.provider.to_lowercase());
    let (mut matching, others): (Vec<_>, Vec<_>) = installed(&folder).into_iter().partition(|it| {
        format!("/{}", it.source).ends_with(&wanted) && args.provider_version.as_ref().is_none_or(|v| *v == it.version)
    });
    let list =
        |all: &[Installed]| all.iter().map(|it| format!("{} {}", it.source, it.version)).collect::<Vec<_>>().join(", ");
    let folder = relative(&folder, cwd);
    match matching.len() {
        1 => Ok(matching.remove(0)),
        0 if others.is_empty() => {
            bail!("no provider is installed in {folder}; run `terraform init` or `tofu init` first")
        }
        0 => bail!("that provider is not installed in {folder}, which has {}", list(&others)),
        _ => bail!("{folder} has {}; choose one with its whole source or --provider-version", list(&matching)),
    }
}
