//! Compares a project with a git revision, off the worker's thread.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::predictions::Predictions;
use super::worker;
use crate::project::{Base, Project, Request};

/// Variable files and what `file()` reads are not polled, so a comparison is repeated unasked after this long.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// A slow comparison is repeated less often, so that it takes at most this share of the time.
const PAUSE_PER_RUN: u32 = 100;

/// A revision by its name, and its files or the reason why they cannot be read.
type Revision = (String, Result<Base, String>);

struct Run {
    base: Revision,
    /// `None` if an edit cut it short.
    predictions: Option<Predictions>,
    took: Duration,
}

#[derive(Default)]
pub(super) struct Comparison {
    pub predictions: Predictions,
    /// Away while a run has it.
    base: Option<Revision>,
    running: Option<Receiver<Run>>,
    /// Tells the current run that its text is old.
    outdated: Arc<AtomicBool>,
    /// `None` for as soon as possible.
    due: Option<Instant>,
}

impl Comparison {
    pub fn outdate(&mut self) {
        self.outdated.store(true, Ordering::Relaxed);
        self.due = None;
    }

    /// Whether the predictions are those of the current text.
    pub fn is_current(&self) -> bool {
        self.due.is_some()
    }

    pub fn is_due(&self) -> bool {
        self.running.is_none() && self.due.is_none_or(|due| due <= Instant::now())
    }

    /// Notices a commit or a checkout.
    pub fn look_at_git(&mut self) {
        if matches!(&self.base, Some((_, Ok(base))) if base.is_outdated()) {
            self.outdate();
        }
    }

    /// `finished` is called from another thread when [`Self::collect`] has something to do.
    pub fn start(
        &mut self,
        mut project: Project,
        modules: BTreeSet<PathBuf>,
        revision: String,
        finished: impl FnOnce() + Send + 'static,
    ) {
        let (sender, receiver) = mpsc::channel();
        (self.running, self.outdated) = (Some(receiver), Arc::default());
        let (known, outdated) = (self.base.take(), self.outdated.clone());
        worker::spawn_alone("comparison", move || {
            let started = Instant::now();
            let run = worker::guarded(move || {
                let mut base = renewed(known, &project, revision);
                let predictions = compare(&mut project, &modules, &mut base, &outdated);
                Run { base, predictions, took: started.elapsed() }
            });
            run.into_iter().for_each(|run| sender.send(run).unwrap_or_default());
            drop(sender);
            finished();
        });
    }

    /// Takes in a finished run, and tells whether it brought news.
    pub fn collect(&mut self, project: &Project) -> bool {
        let run = match self.running.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return false,
            Some(received) => received.ok(),
        };
        // A run that panicked predicts nothing, and is repeated only after a change.
        const NEVER: Duration = Duration::from_secs(24 * 60 * 60);
        let (base, predictions, pause) = match run {
            Some(run) => (Some(run.base), run.predictions, SHORTEST_PAUSE.max(run.took * PAUSE_PER_RUN)),
            None => (None, Some(Predictions::default()), NEVER),
        };
        (self.base, self.running) = (base, None);
        let Some(mut predictions) = predictions.filter(|_| !self.outdated.load(Ordering::Relaxed)) else {
            return false;
        };
        self.due = Some(Instant::now() + pause);
        predictions.follow(project.workspace());
        std::mem::replace(&mut self.predictions, predictions) != self.predictions
    }
}

/// Outside a repository there is no base, and only the log says so.
fn renewed(known: Option<Revision>, project: &Project, revision: String) -> Revision {
    let last_reason = match known.filter(|(name, _)| *name == revision) {
        Some((_, Ok(base))) if !base.is_outdated() => return (revision, Ok(base)),
        known => known.and_then(|(_, base)| base.err()),
    };
    let base = project.base_at(&revision).map_err(|error| format!("{error:#}"));
    if let Some(reason) = base.as_ref().err().filter(|&reason| last_reason.as_ref() != Some(reason)) {
        tracing::info!("edits in {} are not compared with {revision}: {reason}", project.root().display());
    }
    (revision, base)
}

fn compare(
    project: &mut Project,
    modules: &BTreeSet<PathBuf>,
    (revision, base): &mut Revision,
    outdated: &AtomicBool,
) -> Option<Predictions> {
    let Ok(base) = base else { return Some(Predictions::default()) };
    base.look_again();
    let request = Request { modules: modules.clone(), cancelled: Some(outdated), ..Request::default() };
    let compared = project.compare(base, &request, &|_, _| {});
    (!outdated.load(Ordering::Relaxed)).then(|| Predictions::new(&compared.impacts, revision, project.workspace()))
}
