//! Decides which files may be read, shown and written.
//!
//! A pull request chooses its own links and paths, while the machine that checks it holds secrets: beside the
//! repository, and in `.git`.

use std::io;
use std::path::{Path, PathBuf};

use lifecycle_engine::{Location, is_config_file};

use super::Project;
use super::discover::repository_root;

/// The repository, or without one the project's folder. Every path given to it has its links resolved.
#[derive(Clone)]
pub(super) struct Boundary {
    pub(super) top: PathBuf,
    is_repository: bool,
}

fn is_named_as_configuration(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_config_file(&name.to_string_lossy()))
}

impl Boundary {
    pub(super) fn around(root: &Path) -> Self {
        let repository = repository_root(root);
        Self { top: repository.unwrap_or(root).to_owned(), is_repository: repository.is_some() }
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        path.strip_prefix(&self.top).is_ok_and(|rest| !rest.iter().any(|name| name.eq_ignore_ascii_case(".git")))
    }

    /// For a configuration file that is a link to `target`. Syntax errors quote their text, so a target with another
    /// kind of name counts only if it `is_configuration` throughout.
    pub(super) fn admit_link(&self, target: &Path, is_configuration: impl FnOnce() -> bool) -> io::Result<()> {
        if !self.contains(target) && (self.is_repository || !is_named_as_configuration(target)) {
            Err(io::Error::other("it is a link that leads out of the project"))
        } else if !is_named_as_configuration(target) && !is_configuration() {
            Err(io::Error::other("it is a link to a file that is not valid configuration"))
        } else {
            Ok(())
        }
    }
}

impl Project {
    /// Whether a path leads to a place inside the boundary. Only those are written, or read for `file()` and its kin.
    pub(crate) fn encloses(&self, path: &Path) -> bool {
        self.tree.encloses(path)
    }

    /// Whether output may quote the line of a location.
    pub(crate) fn may_quote(&self, location: &Location) -> bool {
        self.tree.boundary.contains(self.target(&location.path)) && self.workspace.may_quote(location)
    }
}
