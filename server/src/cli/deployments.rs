//! `deployments`: which deployments are found, and why, so that a user can check the guess.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};
use lifecycle_engine::{Deployment, Location};
use serde::Serialize;

use super::Status;
use super::format::to_json;
use super::report::Report;
use super::targets::{Plan, warn_of, working_directory};
use super::terminal::{self, ProgressLine, count, printable};
use crate::project::paths::relative;
use crate::project::{Overrides, Project};

#[derive(Args)]
pub(super) struct DeploymentsArgs {
    /// Folders to search
    #[arg(value_name = "PATH", default_value = ".", value_hint = ValueHint::DirPath)]
    paths: Vec<PathBuf>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Default, Serialize)]
struct Listing {
    version: u32,
    deployments: Vec<Listed>,
    unread_var_files: Vec<String>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    /// Absent for a Terragrunt unit whose module is not on disk.
    root: Option<String>,
    /// A source that has to be downloaded.
    source: Option<String>,
    workspace: Option<String>,
    var_files: Vec<String>,
    found_by: &'static str,
    file: Option<String>,
    /// What could not be read or evaluated.
    problems: Vec<String>,
}

impl Listed {
    fn new(deployment: &Deployment, project: &Project, report: &mut Report<'_>, cwd: &Path) -> Self {
        let mut problem = |location: &Location, what: &str| {
            report.remember(project, [location]);
            let place = report.place(location);
            format!("{}:{}: {what}", place.file, place.line)
        };
        let mut problems: Vec<_> =
            deployment.all_faults().map(|fault| problem(&fault.location, &fault.reason)).collect();
        problems.extend(deployment.failure().map(|at| problem(at, "this cannot be evaluated, and counts as unknown")));
        let (found_by, file) = deployment.found_by.clone().unzip();
        Self {
            name: deployment.name.clone(),
            root: deployment.has_module().then(|| relative(&deployment.root, cwd)),
            source: deployment.remote_source().map(|(source, _)| source.to_string()),
            workspace: deployment.workspace.clone(),
            var_files: deployment.var_files().iter().map(|file| relative(file.path(), cwd)).collect(),
            found_by: found_by.unwrap_or("a module that nothing calls"),
            file: file.filter(|file| *file != deployment.root).map(|file| relative(&file, cwd)),
            problems,
        }
    }

    fn write(&self, text: &mut String) {
        let why = self.file.iter().fold(self.found_by.to_owned(), |why, file| format!("{why}: {file}"));
        let module = match (&self.source, &self.root) {
            (Some(source), Some(_)) => Some(format!("{source}, downloaded")),
            (Some(source), None) => Some(format!("{source}, not downloaded")),
            (None, Some(root)) => Some(root.clone()).filter(|root| self.name.split('@').next() != Some(root)),
            (None, None) => Some("not known".to_owned()),
        };
        let var_files = Some(self.var_files.join(", ")).filter(|files| !files.is_empty());
        let rows = [
            ("found by", Some(why)),
            ("module", module),
            ("workspace", self.workspace.clone()),
            ("var files", var_files),
        ];
        let _ = writeln!(text, "{}", printable(&self.name));
        for (label, value) in rows.into_iter().chain(self.problems.iter().map(|it| ("problem", Some(it.clone())))) {
            text.extend(value.map(|value| format!("  {label:<10} {}\n", printable(&value))));
        }
    }
}

pub(super) fn run(args: &DeploymentsArgs) -> anyhow::Result<Status> {
    let cwd = working_directory()?;
    let Plan { jobs, problems, .. } = Plan::new(&args.paths, Overrides::default(), &cwd)?;
    let (mut listing, mut report) = (Listing { version: 1, ..Listing::default() }, Report::new(&cwd));
    let asked: Vec<_> = args.paths.iter().filter_map(|path| dunce::canonicalize(path).ok()).collect();
    let is_asked = |path: &Path| asked.iter().any(|asked| path.starts_with(asked));
    for mut job in jobs.into_values() {
        job.load(&ProgressLine::new());
        let (project, folders) = (&job.project, job.folders());
        project.atlantis_fault().into_iter().for_each(|fault| warn_of(fault, &cwd));
        let is_own = |it: &Deployment| {
            (folders.contains(&*it.root) || (it.is_unit() && is_asked(&it.dir)))
                && (asked.contains(&it.dir) || !project.is_spare(it))
        };
        let own = project.deployments().filter(|it| is_own(it));
        listing.deployments.extend(own.map(|it| Listed::new(it, project, &mut report, &cwd)));
        let unread = project.unread_var_files().into_iter().filter(|file| is_asked(file));
        listing.unread_var_files.extend(unread.map(|file| relative(file, &cwd)));
    }
    listing.deployments.sort_by(|a, b| a.name.cmp(&b.name));
    listing.deployments.dedup_by(|a, b| a.name == b.name);
    terminal::print(&match args.format {
        Format::Json => to_json(&listing),
        Format::Text => render(&listing),
    })?;
    terminal::log(&format!("Found {}.", count(listing.deployments.len(), "deployment")));
    problems.iter().for_each(|problem| terminal::error(problem));
    Ok(if problems.is_empty() { Status::Passed } else { Status::CouldNotRun })
}

fn render(listing: &Listing) -> String {
    const NAMED: usize = 10;
    let mut text = String::new();
    listing.deployments.iter().for_each(|deployment| deployment.write(&mut text));
    if !listing.unread_var_files.is_empty() {
        let files = terminal::listed(listing.unread_var_files.iter().cloned(), NAMED);
        let _ = writeln!(
            text,
            "\nNo deployment reads {}.\nList those in use under [[deployments]] in lifecycle-ls.toml.",
            printable(&files)
        );
    }
    text
}
