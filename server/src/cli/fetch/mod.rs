//! `fetch`: downloads the remote modules that a project calls. No other command uses the network.

mod archive;
mod credentials;
mod download;
mod git;
mod http;
mod registry;
mod wanted;

use std::collections::BTreeSet;
use std::collections::btree_map::{self, BTreeMap};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Context;
use lifecycle_engine::Dialect;
use rayon::prelude::*;

use self::credentials::CliConfig;
use self::download::Downloader;
use self::http::Client;
use self::registry::Registries;
use self::wanted::{Callers, Wanted};
use super::args::ToolArgs;
use super::targets::{Plan, working_directory};
use super::terminal::ProgressLine;
use super::{Status, terminal};
use crate::project::remote::address::{Address, OPENTOFU_REGISTRY, Package, TERRAFORM_REGISTRY};
use crate::project::remote::cache::{Cache, Entry};

const MAX_DOWNLOAD_BYTES: u64 = 256 << 20;
const MAX_DOWNLOAD_TIME: Duration = Duration::from_secs(10 * 60);
/// As deep as the engine follows calls.
const MAX_DEPTH: usize = 64;
const PARALLEL_DOWNLOADS: usize = 6;

/// Download the remote modules that the project calls, so that the other commands can read them
#[derive(clap::Args)]
#[command(after_help = "Modules go to LIFECYCLE_LS_CACHE, or else to the platform's cache folder.\n\
                        Exit status: 0 all fetched, 1 some source failed, 2 could not run.")]
pub(super) struct FetchArgs {
    /// Folders to search for module calls, or files, each standing for its module
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Also download what this git revision calls, for `impact --base`
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Download tags, exact versions and archives again, even if they are in the cache
    #[arg(long)]
    upgrade: bool,
    #[command(flatten)]
    tool: ToolArgs,
}

pub(super) fn run(args: &FetchArgs) -> anyhow::Result<Status> {
    let cwd = working_directory()?;
    let plan = Plan::new(&args.paths, args.tool.overrides(), &cwd)?;
    let (mut callers, problems) = Callers::load(plan, &args.paths, args.base.as_deref(), &cwd)?;
    problems.iter().for_each(|problem| terminal::error(problem));
    let cache = Cache::get().context("this user has no cache folder; set LIFECYCLE_LS_CACHE")?;
    cache.prepare().with_context(|| format!("cannot write to the cache {}", cache.root().display()))?;

    let client = Client::new();
    let registries = Registries::new(&client, CliConfig::read(terminal::warning));
    let downloader = Downloader { cache, client: &client, registries, upgrade: args.upgrade };
    let mut run = Run { downloader, outcomes: BTreeMap::new(), failed: 0 };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(PARALLEL_DOWNLOADS).build()?;
    let mut seen = BTreeSet::new();
    // Each round finds the calls in the modules that the round before has brought.
    for depth in 0.. {
        let mut wanted = callers.wanted(&cwd);
        wanted.retain(|it| seen.insert(it.source.clone()));
        if wanted.is_empty() {
            break;
        } else if depth == MAX_DEPTH {
            wanted.iter().for_each(|it| run.fail(it, &format!("it lies more than {MAX_DEPTH} calls deep")));
            break;
        }
        pool.install(|| run.fetch(&wanted));
    }
    terminal::log(&run.summary());
    Ok(match (problems.is_empty(), run.failed) {
        (false, _) => Status::CouldNotRun,
        (true, 0) => Status::Passed,
        (true, _) => Status::Failed,
    })
}

struct Run<'a> {
    downloader: Downloader<'a>,
    /// For each package, by the path of its entry in the cache.
    outcomes: BTreeMap<PathBuf, Outcome>,
    /// Counts sources, of which several can share a package.
    failed: usize,
}

enum Outcome {
    Fetched(Entry),
    Cached(Entry),
    Failed(String),
}

impl Run<'_> {
    fn fetch(&mut self, wanted: &[Wanted]) {
        let cache = self.downloader.cache;
        let parse = |it: &Wanted| Address::parse(&it.source.source, it.source.version.as_deref());
        let addresses: Vec<_> = wanted.iter().map(parse).collect();
        let mut packages = BTreeMap::new();
        for (wanted, address) in wanted.iter().zip(&addresses) {
            let Ok(Address { package, .. }) = address else { continue };
            if let btree_map::Entry::Vacant(entry) = packages.entry(cache.entry_path(package))
                && !self.outcomes.contains_key(entry.key())
            {
                entry.insert((wanted, package));
            }
        }
        let (progress, done, total) = (ProgressLine::new(), AtomicUsize::new(0), packages.len());
        let outcomes = packages.into_iter().par_bridge().map(|(key, (wanted, package))| {
            let outcome = self.package(wanted, package);
            progress.show("Fetching", done.fetch_add(1, Ordering::Relaxed) + 1, total);
            (key, outcome)
        });
        let outcomes: Vec<_> = outcomes.collect();
        drop(progress);
        self.outcomes.extend(outcomes);

        for (wanted, address) in wanted.iter().zip(addresses) {
            let module = address.and_then(|address| match &self.outcomes[&cache.entry_path(&address.package)] {
                Outcome::Fetched(entry) | Outcome::Cached(entry) => cache.module(entry, &address.subdir),
                Outcome::Failed(why) => Err(anyhow::anyhow!(why.clone())),
            });
            if let Err(error) = module {
                self.fail(wanted, &format!("{error:#}"));
            }
        }
    }

    fn package(&self, wanted: &Wanted, package: &Package) -> Outcome {
        let registry = if wanted.dialect == Some(Dialect::OpenTofu) { OPENTOFU_REGISTRY } else { TERRAFORM_REGISTRY };
        let source = &wanted.source;
        match (self.downloader.cache.entry(package), self.downloader.fetch(package, registry)) {
            (Some(old), Ok(new)) if old == new => Outcome::Cached(new),
            (_, Ok(new)) => {
                // Padded to cover the progress line.
                terminal::log(&format!("Fetched {:40}", terminal::printable(&source.to_string())));
                Outcome::Fetched(new)
            }
            (Some(old), Err(error)) if !self.downloader.upgrade => {
                terminal::warning(&format!("keeping the cached copy of {source}, which may be outdated: {error:#}"));
                Outcome::Cached(old)
            }
            (_, Err(error)) => Outcome::Failed(format!("{error:#}")),
        }
    }

    fn fail(&mut self, wanted: &Wanted, why: &str) {
        self.failed += 1;
        terminal::error(&format!("{}: cannot fetch {}: {why}", wanted.place, wanted.source));
    }

    fn summary(&self) -> String {
        let count = |is: fn(&Outcome) -> bool| self.outcomes.values().filter(|it| is(it)).count();
        let (fetched, cached) =
            (count(|it| matches!(it, Outcome::Fetched(_))), count(|it| matches!(it, Outcome::Cached(_))));
        match (fetched, cached, self.failed) {
            (0, 0, 0) => "Found no remote module to fetch.".to_owned(),
            (.., failed) => format!("Remote modules: {fetched} fetched, {cached} already cached, {failed} failed."),
        }
    }
}
