//! Code actions: the fixes of a line's findings, refactorings, suppressions, and fix-all.

use std::path::Path;
use std::sync::Arc;

use lifecycle_engine::{Edit, Finding, Fix, Location, Span, Workspace, suppressions, without_mark};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use similar::{DiffOp, DiffTag, TextDiff};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Range, Url};

use super::session::Session;
use super::view::View;
use crate::project::paths::folder_of;
use crate::project::{Change, Project};

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.lifecycle-ls");
pub(super) const KINDS: [CodeActionKind; 3] = [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, FIX_ALL];

struct Action {
    title: String,
    kind: CodeActionKind,
    finding: Option<Finding>,
    preferred: bool,
    /// `None` for fix-all, whose edits are too costly to work out before they are wanted.
    edits: Option<Vec<Edit>>,
}

/// Finds an action again when the editor asks for its edits.
#[derive(Serialize, Deserialize)]
struct Ticket {
    uri: Url,
    version: Option<i32>,
    range: Range,
    /// How many actions of the same title come before it.
    namesakes: usize,
}

impl Action {
    fn new(kind: CodeActionKind, fix: &Fix) -> Self {
        Self { title: fix.title.clone(), kind, finding: None, preferred: false, edits: Some(fix.edits.clone()) }
    }

    fn for_finding(finding: &Finding, fix: &Fix) -> Self {
        Self { finding: Some(finding.clone()), ..Self::new(CodeActionKind::QUICKFIX, fix) }
    }

    fn is_among(&self, kinds: Option<&[CodeActionKind]>) -> bool {
        let covers = |wanted: &CodeActionKind| {
            let rest = self.kind.as_str().strip_prefix(wanted.as_str());
            wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        kinds.is_none_or(|kinds| kinds.iter().any(covers))
    }

    fn without_edits(&self, view: &View<'_>) -> CodeAction {
        CodeAction {
            title: self.title.clone(),
            kind: Some(self.kind.clone()),
            diagnostics: self.finding.as_ref().map(|finding| vec![view.diagnostic(finding)]),
            is_preferred: self.preferred.then_some(true),
            ..Default::default()
        }
    }

    fn with_edits(&self, project: &Project, view: &View<'_>, path: &Path) -> CodeAction {
        let edits = self.edits.clone().unwrap_or_else(|| fix_all(project, path));
        CodeAction { edit: Some(view.workspace_edit(&edits)), ..self.without_edits(view) }
    }
}

impl Session {
    pub fn code_actions(&mut self, params: CodeActionParams) -> Option<Vec<CodeAction>> {
        let (uri, range) = (params.text_document.uri, params.range);
        let path = self.path(&uri)?;
        let deferred = self.editor.supports.resolving_edits;
        let mut actions = self.actions(&path, range);
        if !actions.is_empty() && self.await_callers(&path) | (!deferred && self.look_at_disk()) {
            actions = self.actions(&path, range);
        }
        actions.retain(|action| action.is_among(params.context.only.as_deref()));
        let version = self.version(&path);
        let (open, view) = self.view(&path);
        let offer = |(number, action): (usize, &Action)| {
            if !deferred {
                return action.with_edits(&open.project, &view, &path);
            }
            let namesakes = actions[..number].iter().filter(|other| other.title == action.title).count();
            let ticket = Ticket { uri: uri.clone(), version, range, namesakes };
            CodeAction { data: serde_json::to_value(ticket).ok(), ..action.without_edits(&view) }
        };
        Some(actions.iter().enumerate().map(offer).collect())
    }

    /// Works the edits out afresh, so that those to unopened files fit the disk as it is now.
    pub fn resolve_action(&mut self, chosen: CodeAction) -> Result<CodeAction> {
        let Some(ticket) = chosen.data.clone().and_then(|data| serde_json::from_value::<Ticket>(data).ok()) else {
            return Ok(chosen);
        };
        let outdated = || Error {
            message: "The files have changed; ask for the action again".into(),
            ..Error::content_modified()
        };
        let path = self.path(&ticket.uri).filter(|path| self.version(path) == ticket.version).ok_or_else(outdated)?;
        self.look_at_disk();
        self.await_callers(&path);
        let mut actions = self.actions(&path, ticket.range).into_iter().filter(|action| action.title == chosen.title);
        let action = actions.nth(ticket.namesakes).ok_or_else(outdated)?;
        let (open, view) = self.view(&path);
        Ok(action.with_edits(&open.project, &view, &path))
    }

    fn version(&self, path: &Path) -> Option<i32> {
        self.documents.get(path).map(|document| document.version)
    }

    /// By line, since most editors name no diagnostic unless the cursor is right on it.
    fn actions(&mut self, path: &Path, range: Range) -> Vec<Action> {
        let (open, view) = self.view(path);
        let lines = view.text(path).whole_lines(range);
        let mut findings = open.project.findings(folder_of(path));
        let is_here = |finding: &Finding| *finding.location.path == *path;
        let fixable = findings.iter().any(|finding| is_here(finding) && finding.fixes.iter().any(|fix| fix.safe));
        open.comparison.predictions.merge_into(folder_of(path), &mut findings);
        let touches = |span: Span| span.start <= lines.end && lines.start <= span.end;
        findings.retain(|finding| is_here(finding) && touches(finding.location.span));
        let mut actions = Vec::new();
        for finding in &findings {
            let offer = |(rank, fix): (_, &Fix)| Action {
                preferred: rank == 0 && fix.safe,
                ..Action::for_finding(finding, fix)
            };
            actions.extend(finding.fixes.iter().enumerate().map(offer));
        }
        if let Some(analysis) = view.workspace.analysis(path) {
            let cursor = view.text(path).nearest_code(range.start);
            let mut propagations = analysis.propagations(cursor);
            propagations.retain(|fix| !actions.iter().any(|action| action.edits.as_ref() == Some(&fix.edits)));
            let fixes = propagations.into_iter().map(|fix| (CodeActionKind::QUICKFIX, fix));
            let refactorings =
                analysis.refactorings(cursor).into_iter().map(|fix| (CodeActionKind::REFACTOR_REWRITE, fix));
            let allowed = fixes.chain(refactorings).filter(|(_, fix)| open.project.may_apply(fix));
            actions.extend(allowed.map(|(kind, fix)| Action::new(kind, &fix)));
        }
        actions.extend(silencers(view.workspace, &findings));
        if fixable {
            let title = "Apply all safe lifecycle fixes of this file".to_owned();
            actions.push(Action { title, kind: FIX_ALL, finding: None, preferred: false, edits: None });
        }
        actions
    }
}

/// The comments that would suppress the findings, each offered once.
fn silencers(workspace: &Workspace, findings: &[Finding]) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut seen = FxHashSet::default();
    for finding in findings {
        let fixes = workspace.file(&finding.location.path).map(|file| suppressions(file, finding)).unwrap_or_default();
        let new = fixes.iter().filter(|fix| seen.insert((fix.title.clone(), fix.edits[0].location.span)));
        actions.extend(new.map(|fix| Action::for_finding(finding, fix)));
    }
    actions
}

/// Edits to a linked file are made under the name that it is open with.
fn fix_all(project: &Project, path: &Path) -> Vec<Edit> {
    let changes = project.clone().fix(&[path.to_owned()], false);
    let name =
        |change: &Change| if change.path == project.target(path) { path.into() } else { change.path.as_path().into() };
    changes.iter().flat_map(|change| changed_lines(&name(change), change)).collect()
}

/// Replaces only the lines that differ, so that the cursor and marks stay where they are.
fn changed_lines(path: &Arc<Path>, change: &Change) -> Vec<Edit> {
    let [old, new] = [&change.old, &change.new].map(|text| without_mark(text));

    let diff = TextDiff::from_lines(old, new);
    let (old_starts, new_starts) = (line_starts(diff.iter_old_slices()), line_starts(diff.iter_new_slices()));
    let edit = |op: &DiffOp| {
        let (removed, added) = (op.old_range(), op.new_range());
        let span = Span::new(old_starts[removed.start], old_starts[removed.end]);
        let text = new[new_starts[added.start]..new_starts[added.end]].to_owned();
        Edit { location: Location { path: path.clone(), span }, text }
    };
    diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).map(edit).collect()
}

/// Where each line starts, and where the last one ends.
fn line_starts<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut starts = vec![0];
    lines.for_each(|line| starts.push(starts[starts.len() - 1] + line.len()));
    starts
}
