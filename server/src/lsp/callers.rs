//! Keeps a project's index of callers current, off the worker's thread.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::editor::Editor;
use super::progress::Progress;
use super::worker;
use crate::project::{CallIndex, Project};

/// A new caller can appear anywhere in the project, and most editors do not say so.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// A large project is searched less often, so that searching takes at most this share of the time.
const PAUSE_PER_SEARCH: u32 = 100;

struct Search {
    index: CallIndex,
    changed: bool,
    took: Duration,
}

#[derive(Default)]
pub(super) struct Callers {
    index: Option<CallIndex>,
    running: Option<Receiver<Search>>,
    /// `None` for as soon as possible.
    due: Option<Instant>,
    waited: bool,
}

impl Callers {
    pub fn are_known(&self) -> bool {
        self.index.is_some()
    }

    pub fn search_soon(&mut self) {
        self.due = None;
    }

    /// `finished` is called from another thread when [`Self::collect`] has something to do.
    pub fn search_if_due(&mut self, project: &Project, editor: &Editor, finished: impl FnOnce() + Send + 'static) {
        if self.running.is_some() || self.due.is_some_and(|due| Instant::now() < due) {
            return;
        }
        let (root, excludes) = (project.root().to_owned(), project.excludes().clone());
        let progress = self.index.is_none().then(|| Progress::new(editor.clone(), &root));
        let mut index = self.index.clone().unwrap_or_default();
        let (sender, receiver) = mpsc::channel();
        (self.running, self.due) = (Some(receiver), Some(Instant::now() + SHORTEST_PAUSE));
        worker::spawn("callers", move || {
            let started = Instant::now();
            let report = |done, total| progress.iter().for_each(|progress| progress.report(done, total));
            if let Some(changed) = worker::guarded(|| index.update(&root, &excludes, &report)) {
                sender.send(Search { index, changed, took: started.elapsed() }).unwrap_or_default();
            }
            progress.iter().for_each(Progress::finish);
            finished();
        });
    }

    /// Hands a finished search to the project, and tells whether it brought news.
    pub fn collect(&mut self, project: &mut Project) -> bool {
        self.collect_within(project, Duration::ZERO)
    }

    /// The same, but gives the first search some time to finish, once.
    pub fn await_first(&mut self, project: &mut Project) -> bool {
        const PATIENCE: Duration = Duration::from_secs(3);
        !self.are_known() && !std::mem::replace(&mut self.waited, true) && self.collect_within(project, PATIENCE)
    }

    fn collect_within(&mut self, project: &mut Project, patience: Duration) -> bool {
        let Some(running) = self.running.take() else { return false };
        let search = match running.recv_timeout(patience) {
            Ok(search) => search,
            Err(error) => {
                self.running = (error == RecvTimeoutError::Timeout).then_some(running);
                return false;
            }
        };
        let first = !self.are_known();
        if first {
            tracing::info!("indexed {} in {} ms", project.root().display(), search.took.as_millis());
        } else if let Some(due) = &mut self.due {
            *due = (Instant::now() + search.took * PAUSE_PER_SEARCH).max(*due);
        }
        if first || search.changed {
            project.set_index(search.index.clone());
        }
        self.index = Some(search.index);
        first || search.changed
    }
}
