//! `check`, with `--fix`, `--diff` and `--write-baseline`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::Context;

use super::args::CheckArgs;
use super::plan::RealPlan;
use super::report::Report;
use super::summary::{self, Summary};
use super::targets::{Job, Plan, cannot_read, warn_of, working_directory};
use super::terminal::{self, ProgressLine, count};
use super::{Status, diff, format};
use crate::project::Change;
use crate::project::paths::relative;

pub(super) fn run(args: &CheckArgs) -> anyhow::Result<Status> {
    let cwd = working_directory()?;
    let Plan { jobs, mut problems, .. } = Plan::new(&args.paths, args.overrides(), &cwd)?;
    // The process is about to end, and freeing a large workspace takes a good part of a run.
    let mut jobs = ManuallyDrop::new(jobs.into_values().filter(|job| !job.folders().is_empty()).collect::<Vec<_>>());
    let progress = ProgressLine::new();
    for job in jobs.iter_mut() {
        job.load(&progress);
        let unreadable = job.folders().into_iter().flat_map(|dir| job.project.unreadable(dir));
        problems.extend(unreadable.map(|unreadable| cannot_read(unreadable, &cwd)));
        job.project.deployment_faults().iter().for_each(|fault| warn_of(fault, &cwd));
    }
    drop(progress);
    let status = if jobs.is_empty() {
        Ok(Status::CouldNotRun)
    } else if args.write_baseline {
        jobs.iter().try_for_each(|job| write_baseline(job, !problems.is_empty(), &cwd)).map(|()| Status::Passed)
    } else if args.diff {
        show_fixes(&mut jobs, args, &cwd)
    } else {
        report(&mut jobs, args, &cwd, &mut problems)
    };
    problems.iter().for_each(|problem| terminal::error(problem));
    Ok(status?.max(if problems.is_empty() { Status::Passed } else { Status::CouldNotRun }))
}

fn report(jobs: &mut [Job], args: &CheckArgs, cwd: &Path, problems: &mut Vec<String>) -> anyhow::Result<Status> {
    let (mut report, mut summary, mut status) = (Report::new(cwd), Summary::default(), Status::Passed);
    let plan = args.plan.as_deref().map(|path| RealPlan::read(path, &args.paths)).transpose()?;
    let progress = ProgressLine::new();
    for job in jobs {
        if args.fix {
            summary.fixed_files += write_fixes(job, args.unsafe_fixes, cwd, problems);
        }
        let mut outcome = job.project.check(&job.targets(), &|done, total| progress.show("Checking", done, total));
        plan.iter().try_for_each(|plan| plan.add_findings(&job.project, &mut outcome.findings))?;
        let fail_on = args.fail_on.unwrap_or(job.project.fail_on());
        if outcome.findings.iter().any(|finding| fail_on.fails(finding.severity)) {
            status = Status::Failed;
        }
        summary.files += job.file_count();
        summary.modules += job.folders().into_iter().filter(|dir| job.project.files(dir).next().is_some()).count();
        summary.accepted += outcome.accepted;
        summary.outdated += outcome.outdated;
        report.add(&job.project, outcome.findings);
    }
    drop(progress);
    terminal::print(&if args.statistics {
        summary::statistics(&report)
    } else {
        format::render(&report, args.format)
    })?;
    terminal::log(&summary.describe(&report));
    Ok(status)
}

/// Returns the number of files written.
fn write_fixes(job: &mut Job, allow_unsafe: bool, cwd: &Path, problems: &mut Vec<String>) -> usize {
    /// A file that another run has written meanwhile is read and fixed again, up to this many times.
    const MAX_TRIES: usize = 32;
    let (mut written, mut failed) = (BTreeSet::new(), BTreeMap::new());
    if allow_unsafe {
        let (project, changes) = job.project.converted(&job.targets());
        match project.write_all(&changes, cwd) {
            Ok(()) => (job.project, written) = (project, changes.into_iter().map(|change| change.path).collect()),
            Err(error) => problems.push(format!("cannot convert `count` to `for_each`: {error:#}")),
        }
    }
    for _ in 0..MAX_TRIES {
        failed.clear();
        for change in job.project.fix(&job.targets(), allow_unsafe) {
            match job.project.write_change(&change) {
                Ok(()) => drop(written.insert(change.path)),
                Err(error) => {
                    job.project.revert(&change);
                    failed.insert(change.path, error);
                }
            }
        }
        if failed.values().all(|error| error.kind() != ErrorKind::Interrupted) {
            break;
        }
    }
    problems.extend(
        failed
            .iter()
            .map(|(path, error)| format!("cannot fix {}, so it is left as it was: {error}", relative(path, cwd))),
    );
    written.len()
}

fn show_fixes(jobs: &mut [Job], args: &CheckArgs, cwd: &Path) -> anyhow::Result<Status> {
    let mut changes = BTreeMap::<_, (Option<String>, Option<String>)>::new();
    for job in jobs {
        if args.unsafe_fixes {
            let (project, converted) = job.project.converted(&job.targets());
            changes.extend(converted.into_iter().map(|change| (change.path, (change.old, change.new))));
            job.project = project;
        }
        for Change { path, old, new } in job.project.fix(&job.targets(), args.unsafe_fixes) {
            changes.entry(path).or_insert((Some(old), None)).1 = Some(new);
        }
    }
    let colour = terminal::has_colour();
    let patches =
        changes.iter().map(|(path, (old, new))| diff::render(path, [old.as_ref(), new.as_ref()], cwd, colour));
    terminal::print(&patches.collect::<String>())?;
    terminal::log(&format!("Would fix {}.", count(changes.len(), "file")));
    Ok(if changes.is_empty() { Status::Passed } else { Status::Failed })
}

fn write_baseline(job: &Job, some_are_unreadable: bool, cwd: &Path) -> anyhow::Result<()> {
    let name = relative(job.project.baseline_path(), cwd);
    let findings = job
        .project
        .write_baseline(&job.targets(), some_are_unreadable)
        .with_context(|| format!("cannot write {name}"))?;
    terminal::log(&format!("Wrote {} to {}.", count(findings, "finding"), terminal::printable(&name)));
    Ok(())
}
