//! `fetch`

use super::Status;

/// Download the remote modules that the project calls
#[derive(clap::Args)]
#[command(hide = true)]
pub(super) struct FetchArgs {}

pub(super) fn run(_: &FetchArgs) -> anyhow::Result<Status> {
    anyhow::bail!("this command is not available in this version")
}
