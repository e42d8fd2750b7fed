//! Plans a change, and has the rules judge the plan.

use std::path::Path;
use std::sync::Arc;

use super::Workspace;
use crate::edit::text::{line_start, next_line};
use crate::finding::{Finding, Severity};
use crate::graph::Graph;
use crate::model::{Address, Deployment, Kind};
use crate::planner::{self, Impact, PlanError, Prior};
use crate::rules;
use crate::syntax::{Attr, Block, Location, Problem, SourceFile, Span};
use crate::values::{Files, NoFiles, may_quote};

/// One version of a project.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub workspace: &'a Workspace,
    pub files: &'a dyn Files,
}

impl Snapshot<'_> {
    /// What a plan of the deployment `new` would do if `old`, of the version `before`, were applied and had not drifted.
    ///
    /// Locations lie in this version's files, or in those of `before` where a whole file was deleted.
    pub fn impact_since(self, before: Self, old: Option<&Arc<Deployment>>, new: &Arc<Deployment>) -> Impact {
        let mut impact = Impact { deployment: new.clone(), ..Impact::default() };
        let graph_of = |version: Self, it: &Arc<Deployment>| Some(version.workspace.graph_of(&it.root)?.deployed(it));
        let (Some(mut graph), mut old) = (graph_of(self, new), old.and_then(|old| graph_of(before, old))) else {
            return impact;
        };
        impact.findings = syntax_errors(self, &graph, before);
        if !impact.findings.is_empty() {
            let notes = vec!["Nothing is predicted while an edited file has errors.".to_owned()];
            return Impact { notes, is_broken: true, ..impact };
        }
        old.iter_mut().for_each(|old| graph.align_calls(old));
        impact.notes.extend(old.iter().flat_map(|old| undeclared_inputs(&graph, &old.deployment)));
        let base = old.as_ref().map(|graph| planner::Snapshot { graph, files: before.files });
        if let Ok(Some((plan, notes))) =
            planner::plan(Prior::Base(base), planner::Snapshot { graph: &graph, files: self.files })
        {
            (impact.changes, impact.findings) = (planner::collect(&plan), rules::judge(&plan));
            rules::loss::annotate(&plan, &mut impact.changes);
            impact.notes.extend(notes);
            impact.not_analysed.clone_from(&plan.not_analysed);
            if old.iter().flat_map(Graph::modules).any(|module| !module.is_complete()) {
                impact.notes.push(
                    "Part of the base version could not be read, so what it declared there counts as new.".into(),
                );
            }
        }
        impact
    }
}

/// A variable can be declared in a generated file that the project lacks.
fn undeclared_inputs(graph: &Graph, old: &Deployment) -> Vec<String> {
    let (new, root) = (&graph.deployment, graph.root().module);
    let names: std::collections::BTreeSet<_> = new.input_names().chain(old.input_names()).collect();
    let changed = names.into_iter().filter(|name| new.input(name).map(Attr::text) != old.input(name).map(Attr::text));
    let is_read = |variable: &Address| root.files.iter().any(|file| file.text().contains(&variable.to_string()));
    let undeclared =
        changed.map(|name| Address::untyped(Kind::Variable, name)).filter(|it| root.find(it).is_none() && is_read(it));
    undeclared
        .map(|variable| format!("`{variable}` changed, and is not followed because no file declares it."))
        .collect()
}

impl Workspace {
    /// The hazards that applying a plan of the module in `root` will hit, in order of position.
    pub fn check_plan(&self, root: &Path, json: &[u8]) -> Result<Vec<Finding>, PlanError> {
        let graph = self.graph_of(root).ok_or(PlanError::NoModule)?;
        let planned = planner::plan(Prior::Plan(json), planner::Snapshot { graph, files: &NoFiles })?;
        Ok(planned.map(|(plan, _)| rules::judge(&plan)).unwrap_or_default())
    }

    /// Whether the line on which a location starts may be quoted. Only configuration may, and not a sensitive value.
    pub fn may_quote(&self, Location { path, span }: &Location) -> bool {
        let Some((file, graph)) = self.file(path).zip(path.parent().and_then(|dir| self.graph_of(dir))) else {
            return false;
        };
        let line = Span::new(
            line_start(file.text(), span.start as usize),
            next_line(file.text(), span.start as usize).saturating_sub(1),
        );
        [line.start, span.start, line.end]
            .into_iter()
            .filter_map(|at| file.block_at(at))
            .all(|block| may_quote(graph.root(), block, line))
    }

    /// Whether the module in `dir` shows signs of being applied by itself: a provider's configuration, a backend or a
    /// lock file.
    pub fn looks_deployed(&self, dir: &Path) -> bool {
        let is_sign = |block: Block<'_>| {
            block.name() == "provider"
                || (block.name() == "terraform" && block.items().any(|item| matches!(item.name(), "backend" | "cloud")))
        };
        self.module(dir).is_some_and(|module| module.folder.lock_file.is_some() || module.blocks().any(is_sign))
    }
}

/// Half-typed text would read as deleted blocks and changed values.
fn syntax_errors(new: Snapshot<'_>, graph: &Graph, old: Snapshot<'_>) -> Vec<Finding> {
    let is_edited = |file: &SourceFile| old.workspace.file(file.path()).is_none_or(|old| old.text() != file.text());
    let is_suspect = |file: &SourceFile| file.problems().next().is_some() && is_edited(file);
    let suspects = graph.modules().filter(|module| module.files.iter().any(is_suspect));
    let findings = suspects.flat_map(|module| new.workspace.check(&module.dir));
    let is_fault = |finding: &Finding| match finding.rule {
        "syntax" => finding.severity == Severity::Error,
        rule => rule == "limit-exceeded",
    };
    let in_modules = findings
        .filter(|finding| is_fault(finding) && new.workspace.file(&finding.location.path).is_some_and(is_edited));
    let var_files = graph.deployment.var_files().iter().filter_map(|file| {
        let (span, problem) =
            file.problems().find(|(_, problem)| **problem != Problem::NotUtf8 { only_in_comments: true })?;
        let why = if problem.is_limit() { "is past a limit of size or nesting" } else { "cannot be parsed" };
        Some(Finding::new("syntax", Severity::Error, file.locate(span), format!("this variable file {why}")))
    });
    in_modules.chain(var_files).collect()
}
