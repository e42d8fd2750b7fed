//! Compares a project with a git revision, off the worker's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::predictions::Predictions;
use super::worker;
use crate::project::{Base, Project, Request};

/// Only the loaded files are polled, so a comparison is repeated unasked after this long.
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
    /// The next run can keep git's list of changed files, which takes long to make in a large repository.
    knows_disk: bool,
}

impl Comparison {
    pub fn outdate(&mut self) {
        self.outdated.store(true, Ordering::Relaxed);
        self.due = None;
    }

    /// For a change on disk, which may be to a file that is not loaded.
    pub fn look_soon(&mut self) {
        self.outdate();
        self.knows_disk = false;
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
        revision: String,
        chosen: Option<String>,
        is_quick: bool,
        finished: impl FnOnce() + Send + 'static,
    ) {
        let (sender, receiver) = mpsc::channel();
        (self.running, self.outdated) = (Some(receiver), Arc::default());
        let (mut known, outdated) = (self.base.take(), self.outdated.clone());
        let is_repeat = self.due.is_some();
        if !std::mem::replace(&mut self.knows_disk, true) || is_repeat {
            known.iter_mut().flat_map(|(_, base)| base).for_each(Base::look_again);
        }
        worker::spawn_alone("comparison", move || {
            let started = Instant::now();
            let run = worker::guarded(move || {
                let mut base = renewed(known, &project, revision);
                let predictions = compare(&mut project, &mut base, chosen.as_deref(), is_quick, &outdated);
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
            None => {
                (None, Some(Predictions::without_base("the comparison failed; the log has the cause".into())), NEVER)
            }
        };
        (self.base, self.running) = (base, None);
        let Some(mut predictions) = predictions.filter(|_| !self.outdated.load(Ordering::Relaxed)) else {
            return false;
        };
        self.due = Some(Instant::now() + pause);
        predictions.follow(project);
        std::mem::replace(&mut self.predictions, predictions) != self.predictions
    }
}

fn renewed(known: Option<Revision>, project: &Project, revision: String) -> Revision {
    let kept = known.filter(|(name, base)| *name == revision && base.as_ref().is_ok_and(|base| !base.is_outdated()));
    kept.unwrap_or_else(|| {
        let base = project.base_at(&revision).map_err(|error| format!("{error:#}"));
        (revision, base)
    })
}

/// Of the whole project, but it loads only what the edits reach.
fn compare(
    project: &mut Project,
    (revision, base): &mut Revision,
    chosen: Option<&str>,
    is_quick: bool,
    outdated: &AtomicBool,
) -> Option<Predictions> {
    let base = match base {
        Ok(base) => base,
        Err(problem) => return Some(Predictions::without_base(problem.clone())),
    };
    let root = project.root().to_owned();
    let request = Request { named: Some(&root), is_quick, cancelled: Some(outdated), ..Request::default() };
    let compared = project.compare(base, &request, &|_, _| {});
    (!outdated.load(Ordering::Relaxed)).then(|| Predictions::new(compared, revision, chosen, project))
}
