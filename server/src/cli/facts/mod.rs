//! `facts`

use super::Status;

/// Derive replacement facts from an installed provider
#[derive(clap::Args)]
#[command(hide = true)]
pub(super) struct FactsArgs {}

pub(super) fn run(_: &FactsArgs) -> anyhow::Result<Status> {
    anyhow::bail!("this command is not available in this version")
}
