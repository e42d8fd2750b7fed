//! Gets one commit's files with the user's own `git`, so that its credentials and settings apply.
//!
//! Nothing is checked out: the files come from `git archive`, and pass the same checks as any other archive.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use tempfile::TempDir;
use url::Url;

use super::archive::unpack_tar;
use super::{MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_TIME};

/// In a git hook, these point at the user's repository.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];
/// No attribute of the repository may hide a file from the archive or start a filter.
const ATTRIBUTES: &str = "* -export-ignore -export-subst -filter\n";
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A commit in a temporary repository.
pub(super) struct Commit {
    repository: Repository,
    pub(super) id: String,
    /// It was asked for by a tag or by its id, not by a branch.
    pub(super) is_pinned: bool,
}

struct Repository {
    scratch: TempDir,
    /// What git's messages must not show.
    secrets: Vec<String>,
}

impl Commit {
    /// `url` and `reference` come from [`crate::project::remote::address`], which lets neither be an option.
    pub(super) fn fetch(url: &Url, reference: Option<&str>, scratch: TempDir) -> Result<Self> {
        let repository = Repository { scratch, secrets: secrets(url) };
        repository.run(&["init", "--quiet", "--bare", "--template="])?;
        let fetch = |options: &[&str], wanted: &[&str]| {
            // What arrives stays in packs, whose size is watched.
            let settings = ["-c", "fetch.unpackLimit=1", "-c", "gc.auto=0", "-c", "maintenance.auto=false"];
            let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
            repository.run(&[&settings[..], &fetch, options, &["--", url.as_str()], wanted].concat())
        };
        let reference = reference.unwrap_or("HEAD");
        let (revision, is_pinned) = match fetch(&["--depth=1"], &[reference]) {
            Ok(_) => {
                // Such as "<id>\t\ttag 'v1' of <url>". It is never translated.
                let fetched = fs::read(repository.dir().join("FETCH_HEAD"))?;
                let fetched = String::from_utf8_lossy(&fetched);
                ("FETCH_HEAD", fetched.contains("\ttag '") || fetched.starts_with(&format!("{reference}\t")))
            }
            // A short id, and on some servers any id, can only be found in the whole history.
            Err(_) if reference.len() >= 4 && reference.chars().all(|c| c.is_ascii_hexdigit()) => {
                fetch(&[], &["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"])?;
                (reference, true)
            }
            Err(error) => return Err(error),
        };
        let id = repository.run(&["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")]);
        let id = id.ok().with_context(|| format!("the repository has no commit `{reference}`"))?;
        Ok(Self { repository, id, is_pinned })
    }

    pub(super) fn unpack(&self, into: &Path) -> Result<()> {
        let info = self.repository.dir().join("info");
        fs::create_dir_all(&info)?;
        fs::write(info.join("attributes"), ATTRIBUTES)?;
        let mut child = self.repository.start(&["archive", "--format=tar", &self.id], Stdio::piped())?;
        // Dropping the pipe early ends git.
        let unpacked = unpack_tar(child.stdout.take().context("git has no output")?, into);
        let ended = self.repository.wait(child);
        unpacked.context("cannot unpack the repository").and(ended)
    }
}

impl Repository {
    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn dir(&self) -> PathBuf {
        self.file("repository")
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        self.wait(self.start(args, File::create(self.file("stdout"))?.into())?)?;
        Ok(fs::read_to_string(self.file("stdout"))?.trim().to_owned())
    }

    fn start(&self, args: &[&str], stdout: Stdio) -> Result<Child> {
        let mut git = Command::new("git");
        git.args(args).current_dir(self.scratch.path()).env("GIT_DIR", self.dir()).env("GIT_TERMINAL_PROMPT", "0");
        for name in REPOSITORY_VARIABLES {
            git.env_remove(name);
        }
        git.stdin(Stdio::null()).stdout(stdout).stderr(File::create(self.file("stderr"))?);
        git.spawn().context("cannot run `git`, which git sources need")
    }

    fn wait(&self, mut child: Child) -> Result<()> {
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if let Err(error) = self.check_limits(start) {
                child.kill().and_then(|()| child.wait())?;
                return Err(error);
            }
            std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(1), MAX_POLL_INTERVAL));
        };
        if status.success() {
            return self.check_limits(start);
        }
        let said = String::from_utf8_lossy(&fs::read(self.file("stderr"))?).into_owned();
        let said = self.secrets.iter().fold(said, |said, secret| said.replace(secret, "***"));
        let lines: Vec<_> = said.lines().map(str::trim).filter(|line| !line.is_empty()).take(2).collect();
        bail!("git failed: {:.400}", lines.join(" "))
    }

    fn check_limits(&self, start: Instant) -> Result<()> {
        let packs = fs::read_dir(self.dir().join("objects/pack")).into_iter().flatten().flatten();
        let bytes: u64 = packs.filter_map(|pack| Some(pack.metadata().ok()?.len())).sum();
        ensure!(bytes <= MAX_DOWNLOAD_BYTES, "the download exceeds the limit of {} MiB", MAX_DOWNLOAD_BYTES >> 20);
        let minutes = MAX_DOWNLOAD_TIME.as_secs() / 60;
        ensure!(start.elapsed() <= MAX_DOWNLOAD_TIME, "git took longer than the limit of {minutes} minutes");
        Ok(())
    }
}

/// Over HTTP, a token can also stand in the place of the user's name.
fn secrets(url: &Url) -> Vec<String> {
    let user = Some(url.username()).filter(|user| url.scheme().starts_with("http") && *user != "git");
    let written = url.password().into_iter().chain(user).filter(|secret| !secret.is_empty());
    written
        .flat_map(|secret| [secret.to_owned(), percent_decode_str(secret).decode_utf8_lossy().into_owned()])
        .collect()
}
