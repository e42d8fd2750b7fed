//! The thread that owns all state. Jobs run in the order they were queued, and a panic costs one job.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

use crate::project::{STACK_BYTES, threads};

pub(super) trait State: 'static {
    /// Does one piece of the work that jobs left behind, and says how long it is until the next is due.
    fn step(&mut self) -> Duration;
}

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

pub(super) struct Queue<S>(Sender<Job<S>>);

impl<S> Clone for Queue<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: State> Queue<S> {
    pub fn start(state: impl FnOnce(Self) -> S + Send + 'static) -> Self {
        let (sender, jobs) = mpsc::channel();
        let own = Self(sender.clone());
        spawn("worker", move || work(state(own), &jobs));
        Self(sender)
    }

    pub fn tell(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        self.0.send(Box::new(job)).unwrap_or_default();
    }

    /// Queues the question at once. Dropping the future, as a cancellation does, spares the work if it has not begun.
    pub fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> impl Future<Output = Result<T>> {
        let (sender, answer) = oneshot::channel();
        self.tell(move |state| {
            if !sender.is_closed() {
                sender.send(question(state)).unwrap_or_default();
            }
        });
        let failed =
            Error { message: "lifecycle-ls failed here; its log has the cause".into(), ..Error::internal_error() };
        async { answer.await.or(Err(failed)) }
    }
}

/// Starts a thread that may parse and analyse.
pub(super) fn spawn(name: &str, body: impl FnOnce() + Send + 'static) {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(body).expect("a thread can be started");
}

/// The same, but its parallel work stays on that thread, and so never holds up the worker's.
pub(super) fn spawn_alone(name: &'static str, body: impl FnOnce() + Send + 'static) {
    threads().num_threads(1).thread_name(|_| name.into()).build().expect("a thread can be started").spawn(body);
}

/// The panic hook has already logged the cause when this gives `None`.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Queued jobs come before left-over work, so a burst of edits is analysed once.
fn work<S: State>(mut state: S, jobs: &Receiver<Job<S>>) {
    const AFTER_PANIC: Duration = Duration::from_millis(100);
    let mut pause = Duration::ZERO;
    loop {
        pause = match jobs.recv_timeout(pause) {
            Ok(job) => {
                guarded(|| job(&mut state));
                Duration::ZERO
            }
            Err(RecvTimeoutError::Timeout) => guarded(|| state.step()).unwrap_or(AFTER_PANIC),
            Err(RecvTimeoutError::Disconnected) => return,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl State for Vec<u32> {
        fn step(&mut self) -> Duration {
            Duration::from_secs(60)
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let queue = Queue::start(|_| vec![1]);
        let failed = queue.ask(|numbers| numbers[9]).await;
        assert_eq!(failed.unwrap_err().code, Error::internal_error().code);
        queue.tell(|numbers| numbers.push(2));
        assert_eq!(queue.ask(|numbers| numbers.clone()).await, Ok(vec![1, 2]));
    }
}
