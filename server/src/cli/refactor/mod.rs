//! `refactor`, and what `impact --fix` shares with it.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::{Args, Subcommand, ValueHint};
use lifecycle_engine::refactor::Request;

use super::args::ToolArgs;
use super::targets::{open_project, working_directory};
use super::terminal::{self, ProgressLine, count, listed, printable};
use super::{Status, diff};
use crate::project::paths::relative;
use crate::project::refactor::Refactored;
use crate::project::{self, Base, CallIndex, Project, project_root, repository_root};

/// Rename, move or forget blocks without changing the next plan
///
/// Run it in the module's folder. What cannot be made safe is refused with status 2, and no file is touched.
#[derive(Args)]
pub(super) struct RefactorArgs {
    #[command(subcommand)]
    refactoring: Refactoring,
}

#[derive(Subcommand)]
enum Refactoring {
    /// Rename a resource, a data source or a module call, and every reference to it
    Rename {
        /// Its address, such as aws_s3_bucket.logs
        old: String,
        /// Its new address, or its new name alone
        new: String,
        #[command(flatten)]
        common: Common,
    },
    /// Move resources, data sources and module calls to a new module
    Extract {
        #[arg(value_name = "ADDRESS", required = true)]
        addresses: Vec<String>,
        /// The folder of the new module
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        into: PathBuf,
        /// The name of its call [default: that of the folder]
        #[arg(long, value_name = "CALL")]
        name: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Turn `count` over a list into `for_each`
    ForEach {
        address: String,
        #[command(flatten)]
        common: Common,
    },
    /// Stop managing a resource or a module call, without destroying it
    Forget {
        address: String,
        #[command(flatten)]
        common: Common,
    },
    /// Write the rest of a refactoring that was killed between two files
    Finish,
}

#[derive(Args)]
struct Common {
    /// Print the changes as a patch and write nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    tool: ToolArgs,
}

#[derive(Args)]
pub(super) struct FixArgs {
    /// Write the `moved` blocks that the change left out, then report what remains
    #[arg(long)]
    fix: bool,
    /// Print those as a patch in place of the report, and write nothing
    #[arg(long, conflicts_with = "format")]
    pub(super) diff: bool,
}

pub(super) fn run(args: &RefactorArgs) -> anyhow::Result<Status> {
    let cwd = working_directory()?;
    let root = project_root(&cwd, repository_root(&cwd));
    let (request, common) = match &args.refactoring {
        Refactoring::Rename { old, new, common } => (Request::Rename { old: old.clone(), new: new.clone() }, common),
        Refactoring::Extract { addresses, into, name, common } => {
            let name = name.clone().unwrap_or_else(|| into.file_name().unwrap_or_default().to_string_lossy().into());
            (Request::Extract { addresses: addresses.clone(), into: into.clone(), name }, common)
        }
        Refactoring::ForEach { address, common } => (Request::ForEach { address: address.clone() }, common),
        Refactoring::Forget { address, common } => (Request::Forget { address: address.clone() }, common),
        Refactoring::Finish => {
            let written = open_project(&root, Default::default(), &cwd)?.finish(&cwd)?;
            terminal::log(&format!("Finished, with {} left to change.", count(written, "file")));
            return Ok(Status::Passed);
        }
    };
    // The process is about to end, and freeing a large workspace takes a good part of a run.
    let mut project = ManuallyDrop::new(open_project(&root, common.tool.overrides(), &cwd)?);
    let progress = ProgressLine::new();
    let index =
        CallIndex::build(&root, project.excludes(), &|done, total| progress.show("Seeking callers", done, total));
    project.set_index(index);
    drop(progress);
    let done = project.refactor(&cwd, &request).map_err(|reason| anyhow!("refused: {reason}"))?;
    deliver(&project, &done, common.diff, &cwd).map(|()| Status::Passed)
}

/// Does what the flags ask for, if anything. `project` then has the result, written or not.
pub(super) fn fix(
    args: &FixArgs,
    project: &mut Project,
    base: &mut Base,
    request: &project::Request<'_>,
    cwd: &Path,
) -> anyhow::Result<()> {
    if !args.fix && !args.diff {
        return Ok(());
    }
    let done = project.repair(base, request, cwd);
    let done = done.map_err(|reasons| anyhow!("refused: {}; write the `moved` blocks yourself", reasons.join("; ")))?;
    deliver(project, &done, args.diff, cwd)
}

fn deliver(
    project: &Project,
    Refactored { changes, notes }: &Refactored,
    as_patch: bool,
    cwd: &Path,
) -> anyhow::Result<()> {
    if as_patch {
        project.check_writable(changes, cwd)?;
        let patches = changes
            .iter()
            .map(|it| diff::render(&it.path, [it.old.as_ref(), it.new.as_ref()], cwd, terminal::has_colour()));
        terminal::print(&patches.collect::<String>())?;
    } else {
        project.write_all(changes, cwd)?;
    }
    let names = listed(changes.iter().map(|change| relative(&change.path, cwd)), 8);
    let summary = format!(
        "{} {}.",
        if as_patch { "Would change" } else { "Changed" },
        if names.is_empty() { "no file" } else { &names }
    );
    [&summary].into_iter().chain(notes).for_each(|line| terminal::log(&printable(line)));
    Ok(())
}
