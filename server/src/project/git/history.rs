//! Finds the commit that a change is compared with.

use std::io;

use anyhow::{anyhow, bail};
use bstr::ByteSlice;

use super::command::Git;

/// What the names in a revision stood for at one moment.
#[derive(PartialEq)]
pub(super) struct Tips {
    base: Option<String>,
    /// The commits that the work tree builds on: two or more during a merge, none before the first commit.
    heads: Vec<String>,
}

pub(super) struct Start {
    /// A commit, or a tree if the user named one.
    pub(super) id: String,
    /// Why this is the revision itself, and not a merge base.
    pub(super) caveat: Option<String>,
}

/// The two sides of `A...B`. As in git, a side that is left out is `HEAD`.
fn sides(spec: &str) -> [&str; 2] {
    match spec.split_once("...") {
        Some(sides) => <[&str; 2]>::from(sides).map(|side| if side.is_empty() { "HEAD" } else { side }),
        None => [spec, "HEAD"],
    }
}

impl Tips {
    pub(super) fn read(git: &Git, spec: &str) -> io::Result<Self> {
        let id = |name: &str| git.object(name, 0).map(|object| object.map(|object| object.id));
        let [base, head] = sides(spec);
        let merged = if head == "HEAD" { id("MERGE_HEAD")? } else { None };
        Ok(Self { base: id(base)?, heads: id(head)?.into_iter().chain(merged).collect() })
    }

    /// The merge base, which is what a pull request is compared with.
    pub(super) fn start(&self, git: &Git, spec: &str) -> anyhow::Result<Start> {
        let [name, head] = sides(spec);
        let Some(base) = &self.base else { bail!(unknown(git, name)) };
        if self.heads.is_empty() && head != "HEAD" {
            bail!(unknown(git, head));
        }
        let exact = |id: &str| Ok(Start { id: id.to_owned(), caveat: None });
        let Some(commit) = git.object(&format!("{base}^{{commit}}"), 0)? else { return exact(base) };
        if self.heads.iter().any(|head| *head == commit.id || has_parent(git, head, &commit.id)) {
            return exact(&commit.id);
        }
        let args: Vec<_> =
            ["merge-base", &commit.id].into_iter().chain(self.heads.iter().map(String::as_str)).collect();
        if let Ok(id) = git.line(&args) {
            return exact(&id);
        }
        let cause = match is_shallow(git)? {
            true => "this clone is too shallow to hold their merge base; `git fetch --unshallow` gets it",
            false => "they have no commit in common",
        };
        let caveat = format!("what `{name}` gained since `{head}` left it counts as removed, because {cause}");
        Ok(Start { id: commit.id, caveat: Some(caveat) })
    }
}

/// A commit names its parents even where a shallow clone hides them from `merge-base`.
fn has_parent(git: &Git, commit: &str, parent: &str) -> bool {
    let text = git.object(commit, usize::MAX).ok().flatten().map(|object| object.bytes).unwrap_or_default();
    text.lines()
        .take_while(|line| !line.is_empty())
        .any(|line| line.strip_prefix(b"parent ") == Some(parent.as_bytes()))
}

fn is_shallow(git: &Git) -> io::Result<bool> {
    Ok(git.line(&["rev-parse", "--is-shallow-repository"])? == "true")
}

fn unknown(git: &Git, name: &str) -> anyhow::Error {
    match is_shallow(git) {
        Ok(true) => anyhow!("git has no revision `{name}`; this clone is shallow, so get it with `git fetch` first"),
        Ok(false) => anyhow!("git has no revision `{name}`"),
        Err(error) => error.into(),
    }
}
