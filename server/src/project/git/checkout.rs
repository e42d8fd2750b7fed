//! A stored file as a checkout would have written it, worked out without running any filter.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Revision;
use super::command::{Attributes, Git};
use super::index::Likeness;
use crate::project::source::{Disk, Kind, Source};

/// The settings that bear on a checkout, with names in git's canonical spelling.
pub(super) struct Conversions(BTreeMap<String, String>);

impl Conversions {
    fn read(git: &Git) -> Self {
        // The command fails when nothing matches.
        let found = git.output(&["config", "-z", "--get-regexp", r"^(filter\.|core\.autocrlf$)"]).unwrap_or_default();
        let found = found.to_str_lossy();
        let settings = found.split('\0').map(|setting| setting.split_once('\n').unwrap_or((setting, "true")));
        Self(settings.map(|(name, value)| (name.to_owned(), value.to_lowercase())).collect())
    }

    fn has_filter(&self, name: &str, steps: &[&str]) -> bool {
        steps.iter().any(|step| self.0.get(&format!("filter.{name}.{step}")).is_some_and(|it| !it.is_empty()))
    }

    /// Whether git stores LF for the CRLF of a file with this content.
    fn normalizes(&self, attributes: &Attributes, stored: &[u8]) -> bool {
        let is_on = |value: &String| !["false", "no", "off", "0", ""].contains(&value.as_str());
        let is_text = stored.find_byteset(b"\r\0").is_none();
        match attributes.text.as_str() {
            "set" => !stored.contains_str("\r\n"),
            "unset" => false,
            "auto" => is_text,
            _ => is_text && (attributes.eol != "unspecified" || self.0.get("core.autocrlf").is_some_and(is_on)),
        }
    }
}

/// Nothing where the path is no regular file.
pub(super) fn on_disk(path: &Path, limit: usize) -> Option<Vec<u8>> {
    Disk.kind(path).ok().filter(|&kind| kind == Kind::File)?;
    Some(Disk.read(path, limit).ok()?.0)
}

impl Revision {
    /// At most `limit` bytes of the object `id`, which the revision has at `path`.
    pub(super) fn file(&self, path: &Path, id: &str, limit: usize) -> io::Result<Vec<u8>> {
        // The read comes first, so that an edit during it shows in the file's times.
        let (mut current, likeness) = (on_disk(path, limit), self.index.likeness(path, id));
        if let Some(current) = current.take_if(|_| likeness == Likeness::Certain) {
            return Ok(current);
        }
        let mut stored = self.blob(id, limit)?;
        if current.as_ref() == Some(&stored) {
            return Ok(stored);
        }
        let (attributes, conversions) =
            (self.git.attributes(path)?, self.conversions.get_or_init(|| Conversions::read(&self.git)));
        let is_encoded = !["unspecified", "unset", "UTF-8", "utf-8"].contains(&attributes.encoding.as_str());
        let is_converted = is_encoded || conversions.has_filter(&attributes.filter, &["clean", "smudge", "process"]);
        if let Some(current) = current.take_if(|_| is_converted && likeness == Likeness::Probable) {
            return Ok(current);
        }
        if conversions.has_filter(&attributes.filter, &["smudge", "process"]) {
            return Err(self.unconverted(path, id, &format!("the filter `{}`", attributes.filter)));
        }
        if is_encoded {
            return Err(self.unconverted(path, id, "`working-tree-encoding`"));
        }
        if attributes.ident == "set" {
            stored = stored.replace("$Id$", format!("$Id: {id} $"));
        }
        if conversions.normalizes(&attributes, &stored) {
            // To git either ending is the same, so both versions get the one that the file has now.
            let has_crlf = current.as_ref().map_or(attributes.eol == "crlf", |current| current.contains_str("\r\n"));
            stored = match current.filter(|current| current.replace("\r\n", "\n") == stored) {
                Some(current) => current,
                None if has_crlf => stored.replace("\n", "\r\n"),
                None => stored,
            };
        }
        stored.truncate(limit);
        Ok(stored)
    }

    /// Where the link that the revision has at `path` leads.
    pub(super) fn link(&self, path: &Path, id: &str) -> io::Result<PathBuf> {
        match path.read_link() {
            Ok(target) if self.index.likeness(path, id) == Likeness::Certain => Ok(target),
            _ => Ok(self.blob(id, usize::MAX)?.to_path_lossy().into_owned()),
        }
    }

    fn blob(&self, id: &str, limit: usize) -> io::Result<Vec<u8>> {
        let lacking = || {
            let advice = format!("`git diff --stat {}` downloads it", self.short_id());
            io::Error::other(format!("this clone lacks the earlier version; in a partial clone, {advice}"))
        };
        Ok(self.git.object(id, limit)?.ok_or_else(lacking)?.bytes)
    }

    fn unconverted(&self, path: &Path, id: &str, conversion: &str) -> io::Error {
        let refresh = if self.index.has(path, id) { "if it is not edited, run `git status`; otherwise " } else { "" };
        let advice = format!("{refresh}run `git worktree add ../base {}` and use `--base-dir`", self.short_id());
        io::Error::other(format!("git stores it through {conversion}, which is not run here; {advice}"))
    }
}
