//! What is checked when. An edited file is checked at once; all else waits for a pause in the typing, or for a request.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lifecycle_engine::Finding;
use tokio::sync::oneshot;
use tower_lsp::lsp_types::Diagnostic;
use tower_lsp::lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest};

use super::changes::ChangesOutdated;
use super::comparison::Comparison;
use super::marks::marks;
use super::projects::OpenProject;
use super::session::Session;
use super::settings::ImpactDisplay;
use super::view::{View, settings_fault};
use super::worker::State;
use crate::project::paths::folder_of;

const TYPING_PAUSE: Duration = Duration::from_millis(80);
/// Neovim and Helix do not report changes that other programs make, so the loaded files are polled.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Schedule {
    /// Open files whose latest text the projects have not seen.
    edited: BTreeSet<PathBuf>,
    last_edit: Instant,
    /// Something has changed since `unchecked` was drawn up.
    outdated: bool,
    /// Folders still to be checked, each with its project's root.
    unchecked: BTreeMap<PathBuf, PathBuf>,
    /// The editor asks again for the hints of a file that it edits, and has to be told of any other change.
    hints_outdated: bool,
    next_poll: Instant,
    /// The comparisons have yet to learn of a change.
    inputs_changed: bool,
    /// Told when all that is known so far has been worked in.
    waiting: Waiters,
    /// The editor has asked for hints, and they are not complete yet.
    hints_wanted: Option<Waiters>,
}

#[derive(Default)]
struct Waiters(Vec<oneshot::Sender<()>>);

impl Waiters {
    fn add(&mut self, waiter: oneshot::Sender<()>) {
        self.0.retain(|waiter| !waiter.is_closed());
        self.0.push(waiter);
    }

    fn release(&mut self) {
        self.0.drain(..).for_each(|waiter| waiter.send(()).unwrap_or_default());
    }
}

impl Schedule {
    pub fn new() -> Self {
        Self {
            edited: BTreeSet::new(),
            last_edit: Instant::now(),
            outdated: false,
            unchecked: BTreeMap::new(),
            hints_outdated: false,
            next_poll: Instant::now(),
            inputs_changed: false,
            waiting: Waiters::default(),
            hints_wanted: None,
        }
    }

    pub fn edited(&mut self, path: PathBuf) {
        self.edited.insert(path);
        (self.last_edit, self.outdated, self.inputs_changed) = (Instant::now(), true, true);
    }

    pub fn everything(&mut self) {
        self.inputs_changed = true;
        self.show_again();
    }

    fn show_again(&mut self) {
        (self.outdated, self.hints_outdated) = (true, true);
    }

    pub fn poll_soon(&mut self) {
        self.next_poll = Instant::now();
    }
}

impl State for Session {
    fn step(&mut self) -> Duration {
        self.catch_up();
        self.outdate_comparisons();
        self.serve_hints();
        let typing = TYPING_PAUSE.saturating_sub(self.schedule.last_edit.elapsed());
        if !typing.is_zero() {
            return typing;
        }
        self.poll_if_due();
        if mem::take(&mut self.schedule.outdated) {
            self.plan();
        } else if let Some((dir, root)) = self.schedule.unchecked.pop_first() {
            self.check(&root, &dir);
        } else if mem::take(&mut self.schedule.hints_outdated) {
            self.refresh_hints();
        } else {
            let lists_changes = self.projects.lists_changes;
            self.compare(lists_changes);
            if self.is_settled(lists_changes) {
                self.schedule.waiting.release();
            }
            return self.schedule.next_poll.saturating_duration_since(Instant::now());
        }
        Duration::ZERO
    }
}

fn diagnostics(
    open: &OpenProject,
    view: &View<'_>,
    path: &Path,
    findings: &[Finding],
    display: ImpactDisplay,
) -> Vec<Diagnostic> {
    let mut all: Vec<_> = findings.iter().map(|finding| view.diagnostic(finding)).collect();
    if display == ImpactDisplay::Diagnostics {
        let text = view.text(path);
        all.extend(marks(&open.comparison.predictions, path, &text).into_iter().map(|mark| mark.diagnostic(&text)));
    }
    all
}

impl Session {
    /// The path of a keystroke. It reads the disk only for a module that is newly called.
    pub fn catch_up(&mut self) {
        let mut edited = mem::take(&mut self.schedule.edited);
        edited.retain(|path| self.documents.contains_key(path));
        if edited.is_empty() {
            return;
        }
        for open in self.projects.iter_mut() {
            edited.iter().for_each(|path| open.project.set_overlay(path, self.documents[path].text.contents()));
        }
        edited.iter().for_each(|path| self.check_file(path));
        self.schedule.hints_outdated |= self.documents.len() > 1;
        self.search_for_callers(|known| !known);
    }

    fn poll_if_due(&mut self) {
        if self.schedule.next_poll <= Instant::now() {
            self.schedule.next_poll = Instant::now() + POLL_INTERVAL;
            self.look_at_disk();
            self.search_for_callers(|_| true);
            self.projects.comparisons().for_each(Comparison::look_at_git);
            self.outdate_comparisons();
        }
    }

    fn check_file(&mut self, path: &Path) {
        let root = self.projects.root(folder_of(path));
        let open = self.projects.load(&root, folder_of(path), &self.documents);
        let view = View::new(&open.project, &self.documents, self.editor.supports);
        let diagnostics = diagnostics(open, &view, path, &open.file_findings(path), self.settings.impact_display);
        self.published.show(&self.editor, &self.documents, path, diagnostics);
    }

    /// Publishes what has changed in one folder.
    fn check(&mut self, root: &Path, dir: &Path) {
        let open = self.projects.load(root, dir, &self.documents);
        let known = self.documents.keys().chain(self.published.paths()).filter(|path| folder_of(path) == dir);
        let mut files: BTreeMap<PathBuf, Vec<Finding>> = known.map(|path| (path.clone(), Vec::new())).collect();
        for finding in open.findings(dir) {
            files.entry(finding.location.path.to_path_buf()).or_default().push(finding);
        }
        let view = View::new(&open.project, &self.documents, self.editor.supports);
        for (path, findings) in &files {
            let display =
                if self.documents.contains_key(path) { self.settings.impact_display } else { ImpactDisplay::Hints };
            self.published.show(&self.editor, &self.documents, path, diagnostics(open, &view, path, findings, display));
        }
    }

    /// Lists the folders to check, and clears those that are no longer of interest.
    fn plan(&mut self) {
        let watched = self.projects.watched(&self.documents);
        let dropped: Vec<_> =
            self.published.paths().filter(|path| !watched.contains_key(folder_of(path))).cloned().collect();
        dropped.iter().for_each(|path| self.published.show(&self.editor, &self.documents, path, Vec::new()));
        self.schedule.unchecked = watched;
        self.show_faults();
    }

    /// Marks the line of each fault in a project's settings, and clears those that are mended.
    fn show_faults(&mut self) {
        let mut files: BTreeMap<_, _> = self.faults.paths().map(|path| (path.clone(), Vec::new())).collect();
        for error in self.projects.iter_mut().filter_map(|open| open.project.config_error()) {
            files.insert(error.path.clone(), vec![settings_fault(error)]);
        }
        files.into_iter().for_each(|(path, shown)| self.faults.show(&self.editor, &self.documents, &path, shown));
    }

    /// `wanted` is told whether a project's callers are known already.
    pub fn search_for_callers(&mut self, wanted: fn(bool) -> bool) {
        for open in self.projects.iter_mut().filter(|open| wanted(open.callers.are_known())) {
            let queue = self.queue.clone();
            open.callers.search_if_due(&open.project, &self.editor, move || queue.tell(Self::collect_callers));
        }
    }

    fn collect_callers(&mut self) {
        if self.projects.iter_mut().fold(false, |news, open| open.callers.collect(&mut open.project) | news) {
            self.schedule.everything();
        }
    }

    /// Whether a fix is safe depends on every caller, so an answer with fixes waits a little for them.
    pub fn await_callers(&mut self, path: &Path) -> bool {
        self.projects.of(folder_of(path), &self.documents);
        self.search_for_callers(|known| !known);
        let open = self.projects.of(folder_of(path), &self.documents);
        let news = open.callers.await_first(&mut open.project);
        if news {
            self.schedule.everything();
        }
        news
    }

    fn outdate_comparisons(&mut self) {
        if mem::take(&mut self.schedule.inputs_changed) {
            self.projects.comparisons().for_each(Comparison::outdate);
        }
    }

    fn compare(&mut self, with_overview: bool) {
        if let Some(revision) = &self.settings.impact_base {
            let (queue, deployment) = (self.queue.clone(), self.settings.deployment.as_deref());
            self.projects.compare(&self.documents, revision, deployment, with_overview, move || {
                queue.tell(Self::collect_comparisons)
            });
        }
    }

    fn collect_comparisons(&mut self) {
        self.outdate_comparisons();
        let (lists_changes, mut news, mut listed_news) = (self.projects.lists_changes, false, false);
        for open in self.projects.iter_mut() {
            let old_problem = open.comparison.predictions.problem.clone();
            news |= open.comparison.collect(&open.project);
            listed_news |= open.overview.collect(&open.project);
            let problem = open.comparison.predictions.problem.as_ref().filter(|&new| Some(new) != old_problem.as_ref());
            let Some((problem, base)) = problem.zip(self.settings.impact_base.as_ref()) else { continue };
            let message = format!("Edits in {} are not compared with {base}: {problem}", open.project.root().display());
            // Working outside a repository is ordinary, and a view of the changes says so itself.
            if base == "HEAD" || lists_changes { tracing::info!("{message}") } else { self.editor.warn(message) }
        }
        if news {
            self.schedule.show_again();
        }
        if listed_news {
            self.outdate_changes();
        }
    }

    pub fn outdate_changes(&self) {
        if self.projects.lists_changes {
            self.editor.notify::<ChangesOutdated>(&serde_json::json!({}));
        }
    }

    /// Whether the callers and the comparison of every project are in.
    fn is_settled(&mut self, with_overview: bool) -> bool {
        let compares = self.settings.impact_base.is_some();
        let is_compared =
            |open: &OpenProject| open.comparison.is_current() && (!with_overview || open.overview.is_current());
        self.projects.iter_mut().all(|open| open.callers.are_known() && (!compares || is_compared(open)))
    }

    /// An editor that cannot be told to ask for hints again is best answered once they are complete.
    pub fn when_hints_are_ready(&mut self, waiter: oneshot::Sender<()>) {
        let waiters = self.schedule.hints_wanted.get_or_insert_default();
        if !self.editor.supports.hint_refresh {
            waiters.add(waiter);
        }
    }

    /// An editor has its own delay before it asks for hints, so the comparison does not wait for another.
    fn serve_hints(&mut self) {
        if self.schedule.hints_wanted.is_none() {
            return;
        }
        self.poll_if_due();
        self.compare(false);
        if self.is_settled(false) {
            self.schedule.hints_wanted.take().iter_mut().for_each(Waiters::release);
            if mem::take(&mut self.schedule.hints_outdated) {
                self.refresh_hints();
            }
        }
    }

    /// The changes are those of every workspace folder, whichever files are open.
    pub fn when_changes_are_ready(&mut self, waiter: oneshot::Sender<()>) {
        self.catch_up();
        self.projects.lists_changes = true;
        self.look_at_disk();
        self.search_for_callers(|known| !known);
        self.schedule.waiting.add(waiter);
    }

    fn refresh_hints(&self) {
        if self.editor.supports.hint_refresh {
            self.editor.request::<InlayHintRefreshRequest>((), drop);
        }
        if self.editor.supports.lens_refresh {
            self.editor.request::<CodeLensRefresh>((), drop);
        }
    }
}
