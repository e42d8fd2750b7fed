//! `graph`: the managed resources of a root module, and where each gets `create_before_destroy`.

mod drawing;

use std::collections::BTreeSet;

use anyhow::{anyhow, bail};
use lifecycle_engine::{Finding, GraphResource, Severity};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Status;
use super::args::{GraphArgs, GraphFormat};
use super::format::{link, to_json};
use super::report::Report;
use super::targets::{cannot_read, locate, no_files, open_project, working_directory};
use super::terminal::{self, printable};
use crate::project::paths::folder_of;
use crate::project::{nearest, project_root};

pub(super) fn run(args: &GraphArgs) -> anyhow::Result<Status> {
    let cwd = working_directory()?;
    let path = locate(&args.dir)?;
    let dir = if path.is_dir() { &path } else { folder_of(&path) };
    let mut project = open_project(&project_root(dir, Some(&cwd)), args.tool.overrides(), &cwd)?;
    project.load(dir);
    if let Some(unreadable) = project.unreadable(dir).next() {
        bail!(cannot_read(unreadable, &cwd));
    }
    if !project.has_files(dir) {
        bail!(no_files(&args.dir));
    }
    let mut resources = project.workspace().graph(dir);
    let dirs: BTreeSet<_> = resources.iter().map(|it| folder_of(&it.location.path)).chain([dir]).collect();
    let mut damage = Report::new(&cwd);
    damage.add(&project, dirs.iter().flat_map(|dir| project.workspace().check(dir)).filter(is_damage).collect());
    if let Some(address) = &args.focus {
        resources = focus(resources, address)?;
    }
    let mut report = Report::new(&cwd);
    report.remember(&project, resources.iter().map(|resource| &resource.location));
    terminal::print(&match args.format {
        GraphFormat::Text => text(&resources),
        GraphFormat::Json => json(&resources, &report),
        GraphFormat::Dot => drawing::dot(&resources),
        GraphFormat::Mermaid => drawing::mermaid(&resources),
    })?;
    for Finding { location, message, .. } in damage.findings() {
        terminal::warning(&format!("the graph may be incomplete: {}: {message}", link(&damage.place(location))));
    }
    Ok(Status::Passed)
}

/// Whether a finding means that some code was not understood.
fn is_damage(finding: &Finding) -> bool {
    finding.rule == "limit-exceeded" || (finding.rule == "syntax" && finding.severity == Severity::Error)
}

/// Keeps one resource, all that it depends on and all that depends on it.
fn focus(mut resources: Vec<GraphResource>, address: &str) -> anyhow::Result<Vec<GraphResource>> {
    if !resources.iter().any(|resource| resource.address == address) {
        let near = nearest(address, resources.iter().map(|resource| resource.address.as_str()));
        let advice = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        return Err(anyhow!("there is no resource `{address}`{advice}"));
    }
    let edges = || resources.iter().flat_map(|from| from.depends_on.iter().map(|to| (&*from.address, &**to)));
    let mut kept = reachable(address, edges());
    kept.extend(reachable(address, edges().map(|(from, to)| (to, from))));
    resources.retain(|resource| kept.contains(&resource.address));
    Ok(resources)
}

fn reachable<'a>(start: &'a str, edges: impl Iterator<Item = (&'a str, &'a str)>) -> FxHashSet<String> {
    let mut next: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    edges.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(address) = pending.pop() {
        seen.insert(address.to_owned());
        pending.extend(next.remove(address).unwrap_or_default());
    }
    seen
}

fn text(resources: &[GraphResource]) -> String {
    let line = |resource: &GraphResource| {
        let from = match &resource.inherited_from[..] {
            [first, second, rest @ ..] if rest.len() > 1 => format!("{first}, {second} and {} more", rest.len()),
            few => few.join(", "),
        };
        let order = match (resource.create_before_destroy, resource.explicit, resource.uncertain) {
            (false, ..) => "destroy first".to_owned(),
            (_, true, _) => "create first, as written".to_owned(),
            (.., true) => format!("may create first, inherited from {from} through a module that is not on disk"),
            _ => format!("create first, inherited from {from}"),
        };
        format!("{}: {}\n", printable(&resource.address), printable(&order))
    };
    resources.iter().map(line).collect()
}

fn json(resources: &[GraphResource], report: &Report) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        resources: Vec<Resource<'a>>,
    }
    #[derive(Serialize)]
    struct Resource<'a> {
        address: &'a str,
        create_before_destroy: bool,
        explicit: bool,
        uncertain: bool,
        inherited_from: &'a [String],
        depends_on: &'a [String],
        file: &'a str,
        line: usize,
    }
    let resources = resources.iter().map(|resource| {
        let place = report.place(&resource.location);
        Resource {
            address: &resource.address,
            create_before_destroy: resource.create_before_destroy,
            explicit: resource.explicit,
            uncertain: resource.uncertain,
            inherited_from: &resource.inherited_from,
            depends_on: &resource.depends_on,
            file: place.file,
            line: place.line,
        }
    });
    to_json(&Document { version: 1, resources: resources.collect() })
}
