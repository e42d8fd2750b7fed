//! `impact`: what the change since another version replaces or destroys.

mod json;
mod markdown;

mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{ArgGroup, Args, ValueEnum, ValueHint};
use lifecycle_engine::{Action, Cause, Change, Impact, Severity, SourceFile};

use super::Status;
use super::args::ToolArgs;
use super::report::Report;
use super::targets::{cannot_read, locate, no_files, open_project, working_directory};
use super::terminal::{self, ProgressLine};
use crate::project::paths::{folder_of, relative};
use crate::project::{Base, CallIndex, Compared, FailOn, Project, Request, discover, project_root};

const DATA_LOSS: &str = "data-loss";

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
    /// The lowest severity of a finding that fails the run [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// Fail on a loss of data that no comment accepts
    #[arg(long)]
    fail_on_data_loss: bool,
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
}

/// All that is printed.
struct Outlook<'a> {
    /// The findings, and the text behind every location.
    report: Report<'a>,
    /// The changes of each root module that has any, by its path. The most destructive come first.
    roots: Vec<(String, Vec<Change>)>,
    notes: Vec<String>,
}

pub(super) fn run(args: &ImpactArgs) -> anyhow::Result<Status> {
    let cwd = working_directory()?;
    let path = locate(&args.dir)?;
    let dir = if path.is_dir() { &path } else { folder_of(&path) };
    // The process is about to end, and freeing two large workspaces takes a good part of a run.
    let mut project = ManuallyDrop::new(open_project(&project_root(dir, Some(&cwd)), args.tool.overrides(), &cwd)?);
    let copy = args.base_dir.as_deref().map(folder).transpose()?;
    let mut base = ManuallyDrop::new(match &copy {
        Some(copy) => project.base_in(copy, dir),
        None => project.base_at(args.base.as_deref().unwrap_or_default())?,
    });

    let var_files = args.var_file.iter().map(|path| var_file(&project, path)).collect::<anyhow::Result<Vec<_>>>()?;
    let modules = modules(&project, &base, dir, copy.as_deref(), &cwd)?;
    let progress = ProgressLine::new();
    // A copy of the folder has no earlier version of the callers outside it.
    if copy.is_none() && project.root() != dir {
        let index = CallIndex::build(project.root(), project.excludes(), &|done, total| {
            progress.show("Seeking callers", done, total)
        });
        project.set_index(index);
    }
    let request = Request { modules, named: Some(dir), var_files, workspace: args.workspace.clone(), cancelled: None };
    let compared = project.compare(&mut base, &request, &|done, total| progress.show("Reading", done, total));
    drop(progress);
    if let Some(unreadable) = compared.unreadable.first() {
        bail!(cannot_read(unreadable, &cwd));
    }
    let (count, outlook) = (compared.impacts.len(), Outlook::new(&project, &base, compared, &cwd));
    terminal::print(&match args.format {
        Format::Text => text::render(&outlook),
        Format::Json => json::render(&outlook),
        Format::Markdown => markdown::render(&outlook),
    })?;
    terminal::log(&format!("Compared {}: {}.", terminal::count(count, "root module"), outlook.totals()));
    let fail_on = args.fail_on.unwrap_or(project.fail_on());
    let findings = || outlook.report.findings().iter();
    let fails_on_loss =
        (args.fail_on_data_loss || project.fail_on_data_loss()) && findings().any(|it| it.rule == DATA_LOSS);
    if fails_on_loss {
        terminal::log("The run fails on a loss of data; `lifecycle-ls explain data-loss` says how to accept one.");
    }
    let fails = fails_on_loss || findings().any(|finding| fail_on.fails(finding.severity));
    Ok(if fails { Status::Failed } else { Status::Passed })
}

/// The modules under `dir`, in either version.
fn modules(
    project: &Project,
    base: &Base,
    dir: &Path,
    copy: Option<&Path>,
    cwd: &Path,
) -> anyhow::Result<BTreeSet<PathBuf>> {
    let (found, earlier) = (discover(dir, project.excludes()), base.modules(dir));
    match (copy, found.unreadable.first()) {
        (_, Some(unreadable)) => bail!(cannot_read(unreadable, cwd)),
        _ if found.modules.is_empty() => bail!(no_files(Path::new(&relative(dir, cwd)))),
        (Some(copy), _) if earlier.is_empty() => bail!(no_files(Path::new(&relative(copy, cwd)))),
        _ => Ok(found.modules.into_iter().chain(earlier).filter(|module| !project.is_in_base_copy(module)).collect()),
    }
}

fn folder(given: &Path) -> anyhow::Result<PathBuf> {
    let real = dunce::canonicalize(given).with_context(|| format!("cannot read {}", given.display()))?;
    if !real.is_dir() {
        bail!("{} is not a folder", given.display());
    }
    Ok(real)
}

fn var_file(project: &Project, given: &Path) -> anyhow::Result<SourceFile> {
    let real = dunce::canonicalize(given).with_context(|| format!("cannot read {}", given.display()))?;
    project.file(&real).with_context(|| format!("cannot read {} as a file", given.display()))
}

impl<'a> Outlook<'a> {
    fn new(project: &Project, base: &Base, compared: Compared, cwd: &'a Path) -> Self {
        let mut outlook = Self { report: Report::new(cwd), roots: Vec::new(), notes: compared.notes };
        let line = |it: &lifecycle_engine::NotAnalysed| {
            format!("`{}`: {}; {}.", relative(&it.location.path, cwd), it.reason, it.help)
        };
        outlook.notes.extend(compared.not_analysed.iter().map(line));
        let mut findings = Vec::new();
        for mut impact in compared.impacts {
            let name = relative(&impact.deployment.root, cwd);
            outlook.remember(&impact, [project, &base.project]);
            let place = if name == "." { String::new() } else { format!("In `{name}`: ") };
            outlook.notes.extend(impact.notes.iter().map(|note| format!("{place}{note}")));
            findings.append(&mut impact.findings);
            impact.changes.sort_by_key(|change| {
                std::cmp::Reverse((change.action.is_destructive(), change.certain, change.action))
            });
            outlook.roots.extend((!impact.changes.is_empty()).then_some((name, impact.changes)));
        }
        // A module that several roots call gives each of them the same finding.
        findings.sort_by(|a, b| (&a.location, a.rule, &a.message).cmp(&(&b.location, b.rule, &b.message)));
        findings.dedup_by(|a, b| (&a.location, a.rule, &a.message) == (&b.location, b.rule, &b.message));
        outlook.report.add(project, findings);
        outlook
    }

    /// A location lies in the project, or in a file that was deleted.
    fn remember(&mut self, impact: &Impact, [project, base]: [&Project; 2]) {
        let causes =
            impact.changes.iter().flat_map(|change| change.chains.iter().flatten()).map(|cause| &cause.location);
        let related = impact.findings.iter().flat_map(|finding| &finding.related).map(|related| &related.location);
        let own = impact.changes.iter().map(|it| &it.location).chain(impact.findings.iter().map(|it| &it.location));
        for location in own.chain(related).chain(causes) {
            self.report.remember(project, location);
            if !self.report.has_text(location) {
                self.report.remember(base, location);
            }
        }
    }

    /// Such as "1 will be replaced, 2 may be updated". It counts instances, as a plan does.
    fn totals(&self) -> String {
        let changes = || self.roots.iter().flat_map(|(_, changes)| changes).flat_map(|change| &change.instances);
        let kinds =
            [Action::Replace, Action::Destroy, Action::Update, Action::Create].map(|it| [(it, true), (it, false)]);
        let total = |(action, certain): (Action, bool)| {
            let count = changes().filter(|change| (change.action, change.certain) == (action, certain)).count();
            (count > 0).then(|| format!("{count} {}", action.verb(certain)))
        };
        let totals: Vec<_> = kinds.into_iter().flatten().filter_map(total).collect();
        match (totals.is_empty(), self.notes.is_empty()) {
            (true, _) if self.report.findings().iter().any(|it| it.severity == Severity::Error) => {
                "the plan fails".to_owned()
            }
            (true, true) => "no changes".to_owned(),
            (true, false) => "no changes found, but see the notes".to_owned(),
            (false, _) => totals.join(", "),
        }
    }
}

/// What follows a change's address.
fn predicate(change: &Change) -> String {
    match (change.action, change.create_first) {
        _ if change.is_module => change.verb(),
        (Action::Replace, true) => format!("{}, creating first", change.verb()),
        (Action::Replace, false) => format!("{}, destroying first", change.verb()),
        _ => change.verb(),
    }
}

/// Less the chains with which another one starts.
fn chains(change: &Change) -> impl Iterator<Item = &[Cause]> {
    let all = || change.chains.iter().map(Vec::as_slice);
    all().filter(move |chain| !all().any(|other| other.len() > chain.len() && other.starts_with(chain)))
}

/// A line for each thing that happens to instances with keys.
fn instance_lines(change: &Change) -> Vec<String> {
    const NAMED: usize = 3;
    if matches!(&change.instances[..], [only] if only.address.contains("[?]")) {
        return vec!["its instances are not known, so there may be none".to_owned()];
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for instance in change.instances.iter().filter(|instance| instance.address != change.address) {
        groups.entry((instance.action, instance.certain)).or_default().push(format!("`{}`", instance.address));
    }
    let line = |((action, certain), names): ((Action, bool), Vec<String>)| {
        let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
        let maybe = if certain { "" } else { "maybe " };
        format!("{maybe}{}: {}{more}", action.name(), names[..names.len().min(NAMED)].join(", "))
    };
    groups.into_iter().rev().map(line).collect()
}
