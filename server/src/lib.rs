//! The two faces of lifecycle-ls: the command line and the language server.

mod cli;
mod lsp;
pub mod probe;
mod project;

use std::process::ExitCode;

/// Runs the program with the arguments of this process.
pub fn run() -> ExitCode {
    // The main thread's stack is too small for the engine on some platforms.
    let spawned = std::thread::Builder::new()
        .stack_size(project::STACK_BYTES)
        .spawn(|| project::threads().build_global().map_or_else(|error| cli::fail(&error), |()| cli::run(lsp::serve)));
    match spawned {
        Ok(thread) => thread.join().unwrap_or_else(|_| cli::fail(&"this is a bug; the lines above say where")),
        Err(error) => cli::fail(&error),
    }
}
