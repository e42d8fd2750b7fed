//! Plans a change, and has the rules judge the plan.

use std::path::Path;
use std::sync::Arc;

use super::Workspace;
use crate::edit::text::{line_start, next_line};
use crate::finding::{Finding, Severity};
use crate::graph::Graph;
use crate::model::{Address, Bearing, Deployment, Input, Kind, Module, NotAnalysed, Outside};
use crate::planner::{self, Impact, PlanError, Prior};
use crate::rules;
use crate::syntax::{Block, Item, Location, SourceFile, Span};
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
        self.impact_sharing(before, old, new, &planner::Untouched::default())
    }

    /// The same, where the deployment's outputs may have asked what the edit reaches already.
    pub(super) fn impact_sharing(
        self,
        before: Self,
        old: Option<&Arc<Deployment>>,
        new: &Arc<Deployment>,
        untouched: &planner::Untouched,
    ) -> Impact {
        let mut impact = Impact { deployment: new.clone(), ..Impact::default() };
        let (Some(mut graph), mut old) =
            (self.workspace.graph_for(new), old.and_then(|old| before.workspace.graph_for(old)))
        else {
            return impact;
        };
        impact.findings = syntax_errors(self, &graph, before);
        if !impact.findings.is_empty() {
            let reason = "this file has errors, so nothing is predicted for the deployments that use it";
            impact.not_analysed.push(NotAnalysed::new(impact.findings[0].location.clone(), reason, "mend it"));
            return Impact { is_broken: true, ..impact };
        }
        old.iter_mut().for_each(|old| graph.align_calls(old));
        impact.not_analysed.extend(old.iter().flat_map(|old| undeclared_inputs(&graph, &old.deployment)));
        let base = old.as_ref().map(|graph| planner::Snapshot { graph, files: before.files });
        let after = planner::Snapshot { graph: &graph, files: self.files };
        let Ok(Some((plan, notes))) = planner::plan(Prior::Base(base, untouched), after) else { return impact };
        (impact.changes, impact.findings) = (planner::collect(&plan), rules::judge(&plan));
        rules::loss::annotate(&plan, &mut impact.changes);
        self.offer_conversions(&mut impact.findings, Some(before));
        impact.notes.extend(notes);
        impact.not_analysed.extend(plan.not_analysed.iter().cloned());
        impact.not_analysed.extend(old.iter().flat_map(Graph::modules).flat_map(unread_part));
        for (line, bearing) in base.into_iter().flat_map(|base| planner::changed_providers(base, after)) {
            impact.not_analysed.push(line);
            if bearing == Bearing::Account {
                impact.make_unsure(Impact::OTHER_ACCOUNT);
            }
        }
        impact
    }
}

fn unread_part(module: &Module) -> Option<NotAnalysed> {
    let reason = "its base version could not be read in full, so what that declared counts as new";
    let file = module.files.iter().find(|file| !file.is_complete()).map(|file| &**file.path());
    Some(NotAnalysed::file(file.or(module.folder.unreadable.then_some(&module.dir))?, reason, NotAnalysed::PLAN))
}

/// A variable can be declared in a generated file that the project lacks.
fn undeclared_inputs(graph: &Graph, old: &Deployment) -> Vec<NotAnalysed> {
    let (new, root) = (&graph.deployment, graph.root().module);
    let names: std::collections::BTreeSet<_> = new.input_names().chain(old.input_names()).collect();
    let line = |name: &smol_str::SmolStr| {
        let variable = Address::untyped(Kind::Variable, name);
        if root.find(&variable).is_some() || new.input_digest(name) == old.input_digest(name) {
            return None;
        }
        let mut reader = None;
        for block in root.blocks() {
            Item::Block(block).each_reference(&mut |reference| {
                if Address::of_reference(reference).is_some_and(|(address, _)| address == variable) {
                    reader.get_or_insert_with(|| reference.location());
                }
            });
        }
        let place =
            if let Some(Input::Written(attr)) = new.input(name) { reader.and(Some(attr.key())) } else { reader };
        let chains = new.causes.get(&Outside::Variable(name.clone())).map_or(&[][..], Vec::as_slice);
        let reason = format!("`{variable}` changed, and is not followed because no file declares it");
        Some(NotAnalysed::behind(chains, place?, reason, NotAnalysed::PLAN))
    };
    names.into_iter().filter_map(line).collect()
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
        let (span, why) = file.first_fault()?;
        Some(Finding::new("syntax", Severity::Error, file.locate(span), format!("this variable file {why}")))
    });
    in_modules.chain(var_files).collect()
}
