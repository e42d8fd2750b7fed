//! `impact`: what the change since another version replaces or destroys.

mod annotations;
mod entries;
mod json;
mod markdown;
mod markup;
mod outlook;
mod tally;
mod text;
mod verdict;
mod words;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{ArgGroup, Args, ValueEnum, ValueHint};

use self::annotations::annotations;
use self::outlook::{DATA_LOSS, Outlook};
use self::tally::Tally;
use super::Status;
use super::args::ToolArgs;
use super::format::{github, gitlab};
use super::targets::{cannot_read, locate, no_files, open_project, working_directory};
use super::terminal::{self, ProgressLine};
use crate::project::paths::{folder_of, relative};
use crate::project::{CallIndex, Discovered, FailOn, Layout, Overrides, Project, Request, discover, project_root};

#[derive(Args)]
#[command(group = ArgGroup::new("earlier").required(true))]
pub(super) struct ImpactArgs {
    /// A root module, or a folder in which to find them
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    /// Compare with this git revision
    #[arg(long, value_name = "REV", group = "earlier")]
    base: Option<String>,
    /// Compare with this earlier copy of the folder
    #[arg(long, value_name = "DIR", group = "earlier", value_hint = ValueHint::DirPath)]
    base_dir: Option<PathBuf>,
    /// Read variables from this file too; a later one wins
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_file: Vec<PathBuf>,
    /// The value of terraform.workspace [default: unknown]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// In text, list every change with all its causes
    #[arg(short, long)]
    verbose: bool,
    /// The lowest severity of a finding that fails the run [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// Fail on a loss of data that no comment accepts
    #[arg(long)]
    fail_on_data_loss: bool,
    #[command(flatten)]
    fixing: super::refactor::FixArgs,
    #[command(flatten)]
    tool: ToolArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
    /// GitHub Actions annotations on the edited lines
    Github,
    /// A GitLab Code Quality report on the edited lines
    Gitlab,
}

pub(super) fn run(args: &ImpactArgs) -> anyhow::Result<Status> {
    let cwd = working_directory()?;
    let path = locate(&args.dir)?;
    let dir = if path.is_dir() { &path } else { folder_of(&path) };
    let var_files = args.var_file.iter().map(|path| var_file(path)).collect::<anyhow::Result<_>>()?;
    let overrides = Overrides { var_files, workspace: args.workspace.clone(), ..args.tool.overrides() };
    // The process is about to end, and freeing two large workspaces takes a good part of a run.
    let mut project = ManuallyDrop::new(open_project(&project_root(dir, Some(&cwd)), overrides, &cwd)?);
    let copy = args.base_dir.as_deref().map(folder).transpose()?;
    let progress = ProgressLine::new();
    let (base, (found, index)) = match &copy {
        // A copy of the folder has no earlier version of the callers outside it.
        Some(copy) => (Ok(project.base_in(copy, dir)), (modules(&project, dir, &cwd), None)),
        None => {
            let seeking = |done, total| progress.show("Seeking callers", done, total);
            let index = || CallIndex::build(project.root(), project.excludes(), &seeking);
            rayon::join(
                || project.base_at(args.base.as_deref().unwrap_or_default()),
                || (modules(&project, dir, &cwd), (project.root() != dir).then(index)),
            )
        }
    };
    let (mut base, found) = (ManuallyDrop::new(base?), found?);
    if let Some(copy) = copy.as_deref().filter(|copy| discover(copy, &Default::default()).folders().is_empty()) {
        bail!(no_files(Path::new(&relative(copy, &cwd))));
    }
    let request = Request { modules: found.folders(), named: Some(dir), ..Request::default() };
    match index {
        Some(index) => project.set_index(index),
        None => project.set_layout(Layout::new(found.modules, found.inputs).into()),
    }
    super::refactor::fix(&args.fixing, &mut project, &mut base, &request, &cwd)?;
    let compared = project.compare(&mut base, &request, &|done, total| progress.show("Reading", done, total));
    drop(progress);
    let (count, has_unreadable) = (compared.deployments, compared.has_unreadable);
    let outlook = Outlook::new(&project, &base, compared, &cwd);
    terminal::print(&match args.format {
        _ if args.fixing.diff => String::new(),
        Format::Text => text::render(&outlook, args.verbose),
        Format::Json => json::render(&outlook),
        Format::Markdown => markdown::render(&outlook),
        Format::Github => github::render(&annotations(&outlook)),
        Format::Gitlab => gitlab::render(&annotations(&outlook)),
    })?;
    terminal::log(&format!("Compared {}: {}.", terminal::count(count, "deployment"), totals(&outlook)));
    let fail_on = args.fail_on.unwrap_or(project.fail_on());
    let findings = || outlook.report.findings().iter();
    let fails_on_loss =
        (args.fail_on_data_loss || project.fail_on_data_loss()) && findings().any(|it| it.rule == DATA_LOSS);
    if fails_on_loss {
        terminal::log("The run fails on a loss of data; `lifecycle-ls explain data-loss` says how to accept one.");
    }
    let fails = fails_on_loss || findings().any(|finding| fail_on.fails(finding.severity));
    Ok(if has_unreadable {
        Status::CouldNotRun
    } else if fails {
        Status::Failed
    } else {
        Status::Passed
    })
}

/// The modules and input files under `dir`.
fn modules(project: &Project, dir: &Path, cwd: &Path) -> anyhow::Result<Discovered> {
    let mut found = discover(dir, project.excludes());
    [&mut found.modules, &mut found.inputs].into_iter().for_each(|all| all.retain(|it| !project.is_in_base_copy(it)));
    match found.unreadable.first() {
        Some(unreadable) => bail!(cannot_read(unreadable, cwd)),
        None if found.modules.is_empty() && found.inputs.is_empty() => bail!(no_files(Path::new(&relative(dir, cwd)))),
        None => Ok(found),
    }
}

fn folder(given: &Path) -> anyhow::Result<PathBuf> {
    let real = dunce::canonicalize(given).with_context(|| format!("cannot read {}", given.display()))?;
    if !real.is_dir() {
        bail!("{} is not a folder", given.display());
    }
    Ok(real)
}

fn var_file(given: &Path) -> anyhow::Result<PathBuf> {
    let real = dunce::canonicalize(given).with_context(|| format!("cannot read {}", given.display()))?;
    real.is_file().then_some(real).with_context(|| format!("cannot read {} as a file", given.display()))
}

/// For the last line of the log.
fn totals(outlook: &Outlook) -> String {
    let tally = Tally::of(outlook.changes().map(|(_, change)| change)).describe();
    let gaps = Some(outlook.gaps.len()).filter(|&it| it > 0).map(|it| terminal::count(it, "edit") + " not analysed");
    let parts: Vec<_> = Some(tally).filter(|it| !it.is_empty()).into_iter().chain(gaps).collect();
    if parts.is_empty() { terminal::printable(&verdict::clauses(outlook)).into_owned() } else { parts.join(", ") }
}
