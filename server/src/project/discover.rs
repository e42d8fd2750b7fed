//! Finds a path's project, and the modules under a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{WalkBuilder, WalkState};

use super::baseline::BASELINE_FILE;
use super::config::CONFIG_FILE;
use super::deployments::{is_input_file, name_of};
use super::folder::{DATA_FOLDER, Unreadable};
use super::paths::folder_of;
use super::patterns::Patterns;
use super::remote::holds_downloads;

/// Folders that tools fill with copies of other people's files.
const SKIPPED: [&str; 5] = [DATA_FOLDER, ".terragrunt-cache", ".terragrunt-stack", ".git", "node_modules"];

/// Whether a search for the user's own modules passes over a folder.
pub(super) fn is_skipped(folder: &Path) -> bool {
    SKIPPED.contains(&name_of(folder)) || holds_downloads(folder)
}

/// The folder in which callers are sought: that of the nearest configuration file, else of the nearest baseline,
/// else `enclosing` when it holds the path, else the path's own.
pub(crate) fn project_root(path: &Path, enclosing: Option<&Path>) -> PathBuf {
    let dir = if path.is_dir() { path } else { folder_of(path) };
    let holding = |name: &str| dir.ancestors().find(|folder| folder.join(name).is_file());
    let marked = holding(CONFIG_FILE).or_else(|| holding(BASELINE_FILE));
    // A container often starts in `/`, which is no project.
    marked
        .or(enclosing.filter(|enclosing| dir.starts_with(enclosing) && enclosing.parent().is_some()))
        .unwrap_or(dir)
        .to_owned()
}

/// The top of the git work tree that holds `dir`.
pub(crate) fn repository_root(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|folder| folder.join(".git").exists())
}

#[derive(Default)]
pub(crate) struct Discovered {
    /// Folders with a configuration file that is not excluded.
    pub(crate) modules: BTreeSet<PathBuf>,
    /// Folders that may be the root of a project of their own.
    pub(crate) marked: BTreeSet<PathBuf>,
    /// Variable files, backend files, and those of Terragrunt and Atlantis.
    pub(crate) inputs: BTreeSet<PathBuf>,
    pub(crate) unreadable: Vec<Unreadable>,
}

impl Discovered {
    /// The folders of the modules and of the Terragrunt units and stacks.
    pub(crate) fn folders(&self) -> BTreeSet<PathBuf> {
        let units = self.inputs.iter().filter(|file| super::deployments::defines_units(file));
        units.map(|file| folder_of(file).to_owned()).chain(self.modules.iter().cloned()).collect()
    }
}

/// Walks `dir`. Links to folders are not followed, so there is no loop and no module is found twice.
pub(crate) fn discover(dir: &Path, excludes: &Patterns) -> Discovered {
    let in_repository = repository_root(dir).is_some();
    let mut walk = WalkBuilder::new(dir);
    // Only `.gitignore` files count, so that every clone finds the same modules.
    walk.standard_filters(false).git_ignore(true).parents(in_repository).require_git(in_repository);
    let found = &Mutex::new(Discovered::default());
    let found_so_far = || found.lock().expect("nothing panics under this lock");
    walk.build_parallel().run(|| {
        let mut last_module = PathBuf::new();
        Box::new(move |entry| {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    found_so_far().unreadable.extend(unreadable(&error, dir));
                    return WalkState::Continue;
                }
            };
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                if entry.depth() > 0 && (is_skipped(path) || excludes.matches(path, true)) {
                    return WalkState::Skip;
                }
            } else if name == CONFIG_FILE || name == BASELINE_FILE {
                found_so_far().marked.insert(folder_of(path).to_owned());
            } else if is_input_file(&name) && !excludes.matches(path, false) {
                found_so_far().inputs.insert(path.to_owned());
            } else if lifecycle_engine::is_config_file(&name)
                && last_module.as_os_str() != folder_of(path)
                && !excludes.matches(path, false)
            {
                folder_of(path).clone_into(&mut last_module);
                found_so_far().modules.insert(last_module.clone());
            }
            WalkState::Continue
        })
    });
    let mut found = std::mem::take(&mut *found_so_far());
    found.unreadable.sort();
    found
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
