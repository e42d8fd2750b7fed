//! Plans a change, and has the rules judge the plan.

use std::path::Path;

use super::Workspace;
use crate::finding::{Finding, Severity};
use crate::graph::Graph;
use crate::planner::{self, Files, Impact, PlanError};
use crate::rules;
use crate::syntax::{Block, SourceFile, Span};

/// One version of a project.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub workspace: &'a Workspace,
    /// The root module's `.tfvars` and `.tfvars.json` files. A later one wins.
    pub var_files: &'a [SourceFile],
    /// The value of `terraform.workspace`, if it is known.
    pub workspace_name: Option<&'a str>,
    pub files: &'a dyn Files,
}

impl<'a> Snapshot<'a> {
    fn of(self, root: &Path) -> planner::Snapshot<'a> {
        let Self { workspace, var_files, workspace_name, files } = self;
        planner::Snapshot { graph: workspace.graph_of(root), var_files, workspace_name, files }
    }

    /// What a plan of `root` would do if `before` were applied and had not drifted.
    pub fn impact_since(self, before: Self, root: &Path) -> Impact {
        let Some((plan, mut notes)) = planner::predict(before.of(root), self.of(root)) else {
            return Impact::default();
        };
        let errors = syntax_errors(self, plan.root.graph, before);
        if !errors.is_empty() {
            let notes = vec!["Nothing is predicted while an edited file has errors.".to_owned()];
            return Impact { findings: errors, notes, is_broken: true, ..Impact::default() };
        }
        if before.of(root).graph.into_iter().flat_map(Graph::modules).any(|module| !module.is_complete()) {
            notes.insert("Part of the base version could not be read, so what it declared there counts as new.".into());
        }
        Impact {
            changes: planner::collect(&plan),
            findings: rules::judge(&plan),
            notes: notes.into_iter().collect(),
            is_broken: false,
        }
    }
}

impl Workspace {
    /// The hazards that applying a plan of the module in `root` will hit, in order of position.
    pub fn check_plan(&self, root: &Path, plan: &[u8]) -> Result<Vec<Finding>, PlanError> {
        let root = self.graph_of(root).ok_or(PlanError::NoModule)?.root();
        Ok(rules::judge(&planner::read_plan(root, plan)?))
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
    in_modules.chain(new.var_files.iter().filter_map(var_file_fault)).collect()
}

fn var_file_fault(file: &SourceFile) -> Option<Finding> {
    let span = match file.is_json() {
        true => planner::json_inputs(file).is_none().then(|| Span::at(0)),
        false => file.problems().map(|(span, _)| span).next(),
    };
    Some(Finding::new("syntax", Severity::Error, file.locate(span?), "this variable file cannot be parsed"))
}
