//! Runs the user's `git`.
//!
//! Only commands that never open a file of the work tree belong here, because git passes such files through the
//! filters that a repository configures. That rules out `status`, `diff`, `hash-object` and `cat-file --filters`.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use bstr::ByteSlice;

/// A hook has these set for its own repository, which need not be the one that is read.
const INHERITED: [&str; 3] = ["GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

pub(super) struct Git {
    /// The top of the work tree.
    pub(super) top: PathBuf,
    objects: Mutex<Option<Dialogue>>,
    attributes: Mutex<Option<Dialogue>>,
}

pub(super) struct Object {
    pub(super) id: String,
    pub(super) bytes: Vec<u8>,
}

/// How git converts a file between the repository and the work tree. A value is `set`, `unset`, `unspecified` or a word.
pub(super) struct Attributes {
    pub(super) filter: String,
    pub(super) text: String,
    pub(super) eol: String,
    pub(super) ident: String,
    pub(super) encoding: String,
}

impl Git {
    pub(super) fn new(top: &Path) -> Self {
        Self { top: top.to_owned(), objects: Mutex::default(), attributes: Mutex::default() }
    }

    fn start(&self, args: &[&str], errors: Stdio) -> io::Result<Child> {
        let mut git = Command::new("git");
        git.current_dir(&self.top).args(["--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor="]).args(args);
        // A partial clone would download what it lacks. A git too old for the first variable obeys the second.
        git.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_FLUSH", "1")]);
        INHERITED.iter().for_each(|name| _ = git.env_remove(name));
        let started = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn();
        started.map_err(|error| io::Error::other(format!("cannot run `git`, which reads revisions: {error}")))
    }

    /// What a command prints. The error is git's own last word.
    pub(super) fn output(&self, args: &[&str]) -> io::Result<Vec<u8>> {
        let output = self.start(args, Stdio::piped())?.wait_with_output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = output.stderr.to_str_lossy().split_whitespace().collect::<Vec<_>>().join(" ");
        Err(io::Error::other(format!("`git {}` failed: {said}", args[0])))
    }

    pub(super) fn line(&self, args: &[&str]) -> io::Result<String> {
        Ok(self.output(args)?.trim_end().to_str_lossy().into_owned())
    }

    /// At most `limit` bytes of the object that `name` stands for, or `None` if this clone has none.
    pub(super) fn object(&self, name: &str, limit: usize) -> io::Result<Option<Object>> {
        if name.contains(['\n', '\r']) {
            return Ok(None);
        }
        let answer = self.ask(&self.objects, &["cat-file", "--batch"], format!("{name}\n").as_bytes(), |output| {
            let header = field(output, b'\n')?;
            let size = header.rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
            let (Some(size), Some((id, _))) = (size, header.split_once(' ')) else { return Ok(None) };
            let (mut bytes, mut body) = (Vec::new(), output.take(size));
            body.by_ref().take(limit as u64).read_to_end(&mut bytes)?;
            io::copy(&mut body, &mut io::sink())?;
            field(output, b'\n')?;
            Ok(Some(Object { id: id.to_owned(), bytes }))
        });
        match answer {
            // Git gives up on an object that it may not download, and on some names that stand for nothing.
            Err(error) if matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe) => Ok(None),
            answer => answer,
        }
    }

    pub(super) fn attributes(&self, path: &Path) -> io::Result<Attributes> {
        let args = ["check-attr", "--stdin", "-z", "filter", "text", "eol", "ident", "working-tree-encoding"];
        let within = path.strip_prefix(&self.top).map_err(io::Error::other)?;
        self.ask(&self.attributes, &args, &[within.as_os_str().as_encoded_bytes(), b"\0"].concat(), |output| {
            // Each value comes after the path and the attribute's name.
            let mut next = || (0..3).try_fold(String::new(), |_, _| field(output, 0));
            Ok(Attributes { filter: next()?, text: next()?, eol: next()?, ident: next()?, encoding: next()? })
        })
    }

    /// The absolute path for one that git printed.
    pub(super) fn path(&self, printed: &[u8]) -> PathBuf {
        let mut path = PathBuf::with_capacity(self.top.as_os_str().len() + 1 + printed.len());
        path.push(&self.top);
        path.extend(
            printed.split(|&byte| byte == b'/').filter(|name| !name.is_empty()).map(|name| name.to_path_lossy()),
        );
        path
    }

    /// Puts a question to a process that stays for the next one, unless it fails.
    fn ask<T>(
        &self,
        slot: &Mutex<Option<Dialogue>>,
        args: &[&str],
        question: &[u8],
        answer: impl FnOnce(&mut BufReader<ChildStdout>) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let mut dialogue = slot.take().map_or_else(|| self.start(args, Stdio::null()).map(Dialogue::new), Ok)?;
        dialogue.input.write_all(question)?;
        let answer = answer(&mut dialogue.output)?;
        *slot = Some(dialogue);
        Ok(answer)
    }
}

/// The parts before and after the first `separator`.
pub(super) fn cut(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    text.find_byte(separator).map(|at| (&text[..at], &text[at + 1..]))
}

fn field(output: &mut impl BufRead, end: u8) -> io::Result<String> {
    let mut bytes = Vec::new();
    output.read_until(end, &mut bytes)?;
    bytes.pop_if(|last| *last == end).ok_or(ErrorKind::UnexpectedEof)?;
    Ok(bytes.to_str_lossy().into_owned())
}

struct Dialogue {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Dialogue {
    fn new(mut child: Child) -> Self {
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Self { child, input, output: BufReader::new(output) }
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
