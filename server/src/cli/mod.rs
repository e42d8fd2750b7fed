//! The command line.

mod args;
mod check;

mod deployments;
mod diff;
mod explain;
mod facts;
mod fetch;
mod format;
mod graph;
mod impact;
mod plan;
mod refactor;
mod report;
mod summary;
mod targets;
mod terminal;

use std::fmt::Display;
use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};

/// How a command ended, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    Failed = 1,
    CouldNotRun = 2,
}

/// `serve` runs the language server.
pub(crate) fn run(serve: fn() -> ExitCode) -> ExitCode {
    let cli = Cli::parse();
    let status = match cli.command {
        _ if cli.version => terminal::print(&version()).map(|()| Status::Passed),
        Some(Command::Serve(_)) => return serve(),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Graph(args)) => graph::run(&args),
        Some(Command::Impact(args)) => impact::run(&args),
        Some(Command::Deployments(args)) => deployments::run(&args),
        Some(Command::Refactor(args)) => refactor::run(&args),
        Some(Command::Fetch(args)) => fetch::run(&args),
        Some(Command::Facts(args)) => facts::run(&args),
        Some(Command::Explain(args)) => explain::run(&args),
        Some(Command::Completions { shell }) => terminal::print(&completions(shell)).map(|()| Status::Passed),
        Some(Command::ConfigSchema) => {
            terminal::print(&format::to_json(&crate::project::config_schema())).map(|()| Status::Passed)
        }
        None if !cli.serve.stdio && std::io::stdin().is_terminal() => {
            terminal::log(&Cli::command().render_help().ansi().to_string());
            Ok(Status::CouldNotRun)
        }
        None => return serve(),
    };
    status.map_or_else(|error| fail(&format!("{error:#}")), |status| ExitCode::from(status as u8))
}

/// Says why the program could not run.
pub(crate) fn fail(why: &dyn Display) -> ExitCode {
    terminal::error(why);
    ExitCode::from(Status::CouldNotRun as u8)
}

fn version() -> String {
    let providers = lifecycle_engine::provider_versions();
    let providers: String = providers.map(|(name, version)| format!("  {name} {version}\n")).collect();
    format!("lifecycle-ls {}\nProvider facts:\n{providers}", env!("CARGO_PKG_VERSION"))
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "lifecycle-ls", &mut script);
    // For bash, clap_complete 4.6 spells the hyphen in our name in two ways, so that no subcommand would complete.
    String::from_utf8_lossy(&script).replace("lifecycle__subcmd__ls", "lifecycle__ls")
}
