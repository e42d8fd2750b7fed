//! `refactor`

use super::Status;

/// Rename, move or forget blocks without changing the next plan
#[derive(clap::Args)]
#[command(hide = true)]
pub(super) struct RefactorArgs {}

pub(super) fn run(_: &RefactorArgs) -> anyhow::Result<Status> {
    anyhow::bail!("this command is not available in this version")
}
