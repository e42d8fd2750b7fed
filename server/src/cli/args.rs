//! Commands and flags. The doc comments are the help text.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};
use lifecycle_engine::{Dialect, Rule, Version};

use crate::project::{FailOn, Overrides, find_rule, parse_version};

/// Language server and checker for Terraform and OpenTofu lifecycle blocks
#[derive(Parser)]
#[command(name = "lifecycle-ls", after_help = "Exit status: 0 passed, 1 findings, 2 could not run.")]
pub(super) struct Cli {
    /// Print the version, and those of the providers whose facts are built in
    #[arg(short = 'V', long)]
    pub(super) version: bool,
    #[command(flatten)]
    pub(super) serve: ServeArgs,
    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Check every module under each path
    Check(CheckArgs),
    /// Show which resources have create_before_destroy, and from whom
    Graph(GraphArgs),
    /// Show what the change since another version replaces or destroys
    Impact(super::impact::ImpactArgs),
    /// List the deployments that are found, and why
    Deployments(super::deployments::DeploymentsArgs),
    Refactor(super::refactor::RefactorArgs),
    Fetch(super::fetch::FetchArgs),
    Facts(super::facts::FactsArgs),
    /// Print a rule's page, or list the rules
    Explain(ExplainArgs),
    /// Run the language server on standard input and output
    Serve(ServeArgs),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of lifecycle-ls.toml
    ConfigSchema,
}

#[derive(Args)]
pub(super) struct ServeArgs {
    /// Accepted because editors pass it; there is no other transport
    #[arg(long)]
    pub(super) stdio: bool,
    /// Accepted because editors pass it; the server ends when its input closes
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process_id: Option<u32>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("fixing").multiple(true))]
pub(super) struct CheckArgs {
    /// Folders to search, or files, each judged as part of its module
    #[arg(value_name = "PATH", default_value = ".")]
    pub(super) paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: CheckFormat,
    /// Apply the safe fixes, then report what remains
    #[arg(long, group = "fixing")]
    pub(super) fix: bool,
    /// Print the fixes as a patch and write nothing
    #[arg(long, group = "fixing", conflicts_with = "format")]
    pub(super) diff: bool,
    /// With --fix or --diff, include the fixes that can change a plan
    #[arg(long, requires = "fixing")]
    pub(super) unsafe_fixes: bool,
    /// Run only these rules, even if they are off
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = RuleParser, hide_possible_values = true)]
    select: Vec<&'static Rule>,
    /// Skip these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = RuleParser, hide_possible_values = true)]
    ignore: Vec<&'static Rule>,
    /// The lowest severity that fails the run [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    pub(super) fail_on: Option<FailOn>,
    /// Accept today's findings, so that later runs report only new ones
    #[arg(long, conflicts_with_all = ["fixing", "format", "no_baseline"])]
    pub(super) write_baseline: bool,
    /// Also report, or fix, what the baseline accepts
    #[arg(long)]
    no_baseline: bool,
    /// Raise the hazards that this plan will hit to errors; it is the output of `terraform show -json`, or `-` for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fixing", "write_baseline"], value_hint = ValueHint::FilePath)]
    pub(super) plan: Option<PathBuf>,
    /// Count the findings of each rule instead of printing them
    #[arg(long, conflicts_with_all = ["format", "diff", "write_baseline"])]
    pub(super) statistics: bool,
    #[command(flatten)]
    tool: ToolArgs,
}

impl CheckArgs {
    pub(super) fn overrides(&self) -> Overrides {
        let names = |rules: &[&Rule]| rules.iter().map(|rule| rule.name().to_owned()).collect();
        let (select, ignore) = (names(&self.select), names(&self.ignore));
        Overrides { select, ignore, no_baseline: self.no_baseline, ..self.tool.overrides() }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum CheckFormat {
    /// With source excerpts
    #[default]
    Text,
    /// One line for each finding
    Concise,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// A GitLab Code Quality report
    Gitlab,
}

#[derive(Args)]
pub(super) struct GraphArgs {
    /// The root module
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    pub(super) dir: PathBuf,
    /// How to print the graph
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: GraphFormat,
    /// Show only this resource, what it depends on and what depends on it
    #[arg(long, value_name = "ADDRESS")]
    pub(super) focus: Option<String>,
    #[command(flatten)]
    pub(super) tool: ToolArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum GraphFormat {
    #[default]
    Text,
    Json,
    Dot,
    Mermaid,
}

#[derive(Args)]
pub(super) struct ExplainArgs {
    /// The name of a rule, as a finding shows it
    #[arg(value_parser = RuleParser, hide_possible_values = true)]
    pub(super) rule: Option<&'static Rule>,
    /// Print every rule's page as one Markdown document
    #[arg(long, conflicts_with = "rule")]
    pub(super) all: bool,
}

#[derive(Args)]
pub(super) struct ToolArgs {
    /// The tool that runs this code [default: from the project's files]
    #[arg(long, value_parser = PossibleValuesParser::new(["terraform", "opentofu"]).try_map(|it| it.parse::<Dialect>()))]
    dialect: Option<Dialect>,
    /// That tool's version [default: from the project's files]
    #[arg(long, value_name = "X.Y.Z", value_parser = parse_version)]
    tool_version: Option<Version>,
}

impl ToolArgs {
    pub(super) fn overrides(&self) -> Overrides {
        Overrides { dialect: self.dialect, version: self.tool_version, ..Overrides::default() }
    }
}

/// Gives rule names to the completion scripts, and one suggestion rather than the whole list to a typo.
#[derive(Clone)]
struct RuleParser;

impl TypedValueParser for RuleParser {
    type Value = &'static Rule;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> clap::error::Result<Self::Value> {
        find_rule.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(lifecycle_engine::rules().map(|rule| PossibleValue::new(rule.name()))))
    }
}
