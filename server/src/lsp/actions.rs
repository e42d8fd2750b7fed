//! Code actions: the fixes of a line's findings, refactorings, suppressions, and fix-all.

use std::path::{Path, PathBuf};

use lifecycle_engine::refactor::Request;
use lifecycle_engine::{Edit, Finding, Fix, Span, Workspace, suppressions};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{
    ApplyWorkspaceEditParams, CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command, Range, Url,
    WorkspaceEdit,
};

use super::diff::changed_lines;
use super::download;
use super::session::Session;
use super::view::View;
use crate::project::paths::folder_of;
use crate::project::{Change, Project};

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.lifecycle-ls");
pub(super) const KINDS: [CodeActionKind; 4] =
    [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_EXTRACT, CodeActionKind::REFACTOR_REWRITE, FIX_ALL];
/// Carries out an action, for an editor that cannot ask for its edits. Its argument is a [`Ticket`].
pub(super) const COMMAND: &str = "lifecycle-ls.applyAction";
/// A selection with more findings gets the actions of the first ones. No menu could show them all.
const MOST_FINDINGS: usize = 32;

struct Action {
    title: String,
    kind: CodeActionKind,
    finding: Option<Finding>,
    preferred: bool,
    work: Work,
}

enum Work {
    Edits(Vec<Edit>),
    /// Its edits are too costly to work out before they are wanted.
    FixAll,
    /// The same, and it may be refused.
    Refactor(Request),
    Command(Command),
}

/// Finds an action again when the editor asks for its edits.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ticket {
    uri: Url,
    version: Option<i32>,
    range: Range,
    title: String,
    /// How many actions of the same title come before it.
    namesakes: usize,
    /// It is a refactoring that writes `moved` or `removed` blocks.
    keeps_state: bool,
    /// What an extraction makes. An editor may put the user's choice here.
    module: Option<NewModule>,
}

#[derive(Serialize, Deserialize)]
struct NewModule {
    name: String,
    folder: PathBuf,
}

impl Action {
    fn new(kind: CodeActionKind, title: &str, work: Work) -> Self {
        Self { title: title.to_owned(), kind, finding: None, preferred: false, work }
    }

    fn of_fix(kind: CodeActionKind, fix: &Fix) -> Self {
        Self::new(kind, &fix.title, Work::Edits(fix.edits.clone()))
    }

    fn for_finding(finding: &Finding, fix: &Fix) -> Self {
        Self { finding: Some(finding.clone()), ..Self::of_fix(CodeActionKind::QUICKFIX, fix) }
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

    fn edit(&self, project: &Project, view: &View<'_>, path: &Path) -> Result<WorkspaceEdit> {
        match &self.work {
            Work::Edits(edits) => view.workspace_edit(edits),
            Work::FixAll => view.workspace_edit(&fix_all(project, path)),
            Work::Refactor(_) | Work::Command(_) => Err(Error::invalid_params("this action has no edit")),
        }
    }
}

impl Session {
    pub fn code_actions(&mut self, params: CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
        let (uri, range, supports) = (params.text_document.uri, params.range, self.editor.supports);
        let path = self.path(&uri)?;
        let is_eager = supports.action_literals && !supports.resolving_edits;
        let mut actions = self.actions(&path, range);
        if !actions.is_empty() && self.await_callers(&path) | (is_eager && self.look_at_disk()) {
            actions = self.actions(&path, range);
        }
        actions.retain(|action| action.is_among(params.context.only.as_deref()));
        let version = self.version(&path);
        let (open, view) = self.view(&path);
        let offer = |(number, action): (usize, &Action)| {
            let namesakes = actions[..number].iter().filter(|other| other.title == action.title).count();
            let (keeps_state, module) = match &action.work {
                Work::Refactor(Request::Extract { name, into, .. }) => {
                    (true, Some(NewModule { name: name.clone(), folder: into.clone() }))
                }
                work => (matches!(work, Work::Refactor(_)), None),
            };
            let ticket = json!(Ticket {
                uri: uri.clone(),
                version,
                range,
                title: action.title.clone(),
                namesakes,
                keeps_state,
                module
            });
            let literal = action.without_edits(&view);
            let command = match &action.work {
                Work::Command(command) => command.clone(),
                _ if supports.action_literals && !is_eager => {
                    return Some(CodeAction { data: Some(ticket), ..literal }.into());
                }
                _ if is_eager && !keeps_state => {
                    return Some(
                        CodeAction { edit: Some(action.edit(&open.project, &view, &path).ok()?), ..literal }.into(),
                    );
                }
                _ => Command::new(action.title.clone(), COMMAND.into(), Some(vec![ticket])),
            };
            Some(if supports.action_literals {
                CodeAction { command: Some(command), ..literal }.into()
            } else {
                command.into()
            })
        };
        Some(actions.iter().enumerate().filter_map(offer).collect())
    }

    pub fn resolve_action(&mut self, chosen: CodeAction) -> Result<CodeAction> {
        match chosen.data.clone().and_then(|data| serde_json::from_value(data).ok()) {
            Some(ticket) => {
                // Helix does not show the error of this request.
                let edit = self.redeem(&ticket).inspect_err(|error| {
                    if ticket.keeps_state {
                        self.editor.warn(error.message.to_string())
                    }
                });
                Ok(CodeAction { edit: Some(edit?), ..chosen })
            }
            None => Ok(chosen),
        }
    }

    pub fn apply_action(&mut self, ticket: &Ticket) -> Result<()> {
        let params = ApplyWorkspaceEditParams { label: Some(ticket.title.clone()), edit: self.redeem(ticket)? };
        self.editor.request::<ApplyWorkspaceEdit>(params, drop);
        Ok(())
    }

    /// Works the edits out afresh, so that those to unopened files fit the disk as it is now.
    fn redeem(&mut self, ticket: &Ticket) -> Result<WorkspaceEdit> {
        let outdated = || Error {
            message: "The files have changed; ask for the action again".into(),
            ..Error::content_modified()
        };
        let path = self.path(&ticket.uri).filter(|path| self.version(path) == ticket.version).ok_or_else(outdated)?;
        self.look_at_disk();
        self.await_callers(&path);
        let mut actions = self.actions(&path, ticket.range).into_iter().filter(|action| action.title == ticket.title);
        let action = actions.nth(ticket.namesakes).ok_or_else(outdated)?;
        if let Work::Refactor(mut request) = action.work {
            if let (Request::Extract { name, into, .. }, Some(chosen)) = (&mut request, &ticket.module) {
                (*name, *into) = (chosen.name.clone(), chosen.folder.clone());
            }
            return self.refactor(&path, &request);
        }
        let (open, view) = self.view(&path);
        action.edit(&open.project, &view, &path)
    }

    fn version(&self, path: &Path) -> Option<i32> {
        self.documents.get(path).map(|document| document.version)
    }

    /// By line, since most editors name no diagnostic unless the cursor is right on it.
    fn actions(&mut self, path: &Path, range: Range) -> Vec<Action> {
        let (open, view) = self.view(path);
        if view.is_in_doubt(path) {
            return Vec::new();
        }
        let lines = view.text(path).whole_lines(range);
        let mut findings = open.project.findings(folder_of(path));
        let is_here = |finding: &Finding| *finding.location.path == *path;
        let fixable = findings.iter().any(|finding| is_here(finding) && finding.fixes.iter().any(|fix| fix.safe));
        open.comparison.predictions.merge_into(folder_of(path), &mut findings);
        let touches = |span: Span| span.start <= lines.end && lines.start <= span.end;
        findings.retain(|finding| is_here(finding) && touches(finding.location.span));
        findings.truncate(MOST_FINDINGS);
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
            propagations.retain(|fix| {
                !actions.iter().any(|action| matches!(&action.work, Work::Edits(edits) if *edits == fix.edits))
            });
            let fixes = propagations.into_iter().map(|fix| (CodeActionKind::QUICKFIX, fix));
            let refactorings =
                analysis.refactorings(cursor).into_iter().map(|fix| (CodeActionKind::REFACTOR_REWRITE, fix));
            let allowed = fixes.chain(refactorings).filter(|(_, fix)| open.project.may_apply(fix));
            actions.extend(allowed.map(|(kind, fix)| Action::of_fix(kind, &fix)));
            let download = analysis.lacks_remote_module(cursor).then(|| download::command(&view.uri(path)));
            actions
                .extend(download.map(|it| Action::new(CodeActionKind::QUICKFIX, &it.title.clone(), Work::Command(it))));
        }
        actions.extend(view.workspace.refactorings_at(path, view.text(path).selection(range)).into_iter().map(
            |(title, request)| {
                let is_extraction = matches!(request, Request::Extract { .. });
                let kind =
                    if is_extraction { CodeActionKind::REFACTOR_EXTRACT } else { CodeActionKind::REFACTOR_REWRITE };
                Action::new(kind, &title, Work::Refactor(request))
            },
        ));
        actions.extend(silencers(view.workspace, &findings));
        if fixable {
            actions.push(Action::new(FIX_ALL, "Apply all safe lifecycle fixes of this file", Work::FixAll));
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
    changes.iter().flat_map(|change| changed_lines(&name(change), &change.old, &change.new)).collect()
}
