//! Finds a path's project, and the modules under a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::baseline::BASELINE_FILE;
use super::config::CONFIG_FILE;
use super::folder::{DATA_FOLDER, Unreadable};
use super::paths::folder_of;
use super::patterns::Patterns;

/// Folders that tools fill with copies of other people's files.
const SKIPPED: [&str; 5] = [DATA_FOLDER, ".terragrunt-cache", ".terragrunt-stack", ".git", "node_modules"];

/// The folder in which callers are sought: that of the nearest configuration file, else of the nearest baseline,
/// else `enclosing` when it holds the path, else the path's own.
pub(crate) fn project_root(path: &Path, enclosing: Option<&Path>) -> PathBuf {
    let dir = if path.is_dir() { path } else { folder_of(path) };
    let holding = |name: &str| dir.ancestors().find(|folder| folder.join(name).is_file());
    let marked = holding(CONFIG_FILE).or_else(|| holding(BASELINE_FILE));
    marked.or(enclosing.filter(|enclosing| dir.starts_with(enclosing))).unwrap_or(dir).to_owned()
}

/// The top of the git work tree that holds `dir`.
pub(super) fn repository_root(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|folder| folder.join(".git").exists())
}

#[derive(Default)]
pub(crate) struct Discovered {
    /// Folders with a configuration file.
    pub(crate) modules: BTreeSet<PathBuf>,
    /// Folders that may be the root of a project of their own.
    pub(crate) marked: BTreeSet<PathBuf>,
    pub(crate) unreadable: Vec<Unreadable>,
}

/// Walks `dir`. Links to folders are not followed, so there is no loop and no module is found twice.
pub(crate) fn discover(dir: &Path, excludes: &Patterns) -> Discovered {
    let in_repository = repository_root(dir).is_some();
    let excludes = excludes.clone();
    let mut walk = WalkBuilder::new(dir);
    // Only `.gitignore` files count, so that every clone finds the same modules.
    walk.standard_filters(false).git_ignore(true).parents(in_repository).require_git(in_repository);
    walk.filter_entry(move |entry| {
        let is_dir = entry.file_type().is_some_and(|kind| kind.is_dir());
        !(is_dir && (SKIPPED.iter().any(|name| entry.file_name() == *name) || excludes.matches(entry.path(), true)))
    });
    let mut found = Discovered::default();
    for entry in walk.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
            Ok(entry) => found.add_file(entry.path()),
            Err(error) => found.unreadable.extend(unreadable(&error, dir)),
        }
    }
    found
}

impl Discovered {
    fn add_file(&mut self, path: &Path) {
        let (name, dir) = (path.file_name().unwrap_or_default().to_string_lossy(), folder_of(path));
        if lifecycle_engine::is_config_file(&name) && !self.modules.contains(dir) {
            self.modules.insert(dir.to_owned());
        } else if name == CONFIG_FILE || name == BASELINE_FILE {
            self.marked.insert(dir.to_owned());
        }
    }
}

/// `None` for a fault in a `.gitignore`, which git passes over as well.
fn unreadable(error: &ignore::Error, within: &Path) -> Option<Unreadable> {
    match error {
        ignore::Error::WithPath { path, err } => unreadable(err, path),
        ignore::Error::WithDepth { err, .. } => unreadable(err, within),
        ignore::Error::Io(error) => Some(Unreadable { path: within.to_owned(), reason: error.kind().to_string() }),
        _ => None,
    }
}
