//! The language server.
//!
//! A message goes from `transport` through `front` to a handler in `backend`, which queues a job for the `worker`.
//! That one thread owns the `session`.

mod actions;
mod backend;
mod callers;
mod changes;
mod comparison;
mod diff;
mod documents;
mod download;
mod editor;
mod features;
mod front;
mod graph;
mod hierarchy;
mod marks;
mod predictions;
mod progress;
mod projects;
mod published;
mod refactor;
mod schedule;
mod session;
mod settings;
mod text;
mod transport;
mod view;
mod worker;

use std::process::ExitCode;

/// Speaks LSP on stdin and stdout until the editor ends it.
pub(crate) fn serve() -> ExitCode {
    // A server stays for hours, and its threads take turns to need memory.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    // Editors put the time on each line themselves.
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .log_internal_errors(false)
        .init();
    match tokio::runtime::Builder::new_current_thread().enable_time().build() {
        Ok(runtime) => runtime.block_on(front::run()),
        Err(error) => {
            tracing::error!("cannot start: {error}");
            ExitCode::from(2)
        }
    }
}
