//! How a root is deployed, as the command line that would plan it.

use std::path::{Path, PathBuf};

use lifecycle_engine::{Location, NotAnalysed, var_file_stem};

use super::layout::name_of;
use crate::project::paths::folder_of;

#[derive(Clone)]
pub(in crate::project) enum Argument {
    VarFile(PathBuf),
    /// It is passed only if it exists.
    OptionalVarFile(PathBuf),
    /// A name, a value, and where those are written.
    Var(String, String, Location),
}

#[derive(Clone, Default)]
pub(in crate::project) struct Entry {
    pub root: PathBuf,
    /// Of the environment.
    pub name: Option<String>,
    pub workspace: Option<String>,
    /// A later one wins.
    pub arguments: Vec<Argument>,
    pub backend_files: Vec<PathBuf>,
    /// Whatever else bears on the plan, and what to say when that changes.
    pub opaque: Option<(String, NotAnalysed)>,
    pub found_by: Option<(&'static str, PathBuf)>,
}

impl Entry {
    pub fn new(root: PathBuf, why: &'static str, file: &Path) -> Self {
        Self { root, found_by: Some((why, file.to_owned())), ..Self::default() }
    }

    pub fn var_files(&self) -> impl DoubleEndedIterator<Item = &Path> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::VarFile(path) | Argument::OptionalVarFile(path) => Some(path.as_path()),
            Argument::Var(..) => None,
        })
    }

    /// From the last variable file, or else the workspace.
    pub fn implied_name(&self) -> Option<String> {
        self.var_files().next_back().map(|file| environment_of(file, &self.root).to_owned()).or(self.workspace.clone())
    }
}

/// Whether a file's folder names its environment, because its own name cannot.
pub(super) fn is_named_by_folder(file: &Path, root: &Path) -> bool {
    folder_of(file) != root
        && var_file_stem(name_of(file)).is_some_and(|stem| stem == "terraform" || stem == name_of(root))
}

pub(super) fn environment_of<'a>(file: &'a Path, root: &Path) -> &'a str {
    match is_named_by_folder(file, root) {
        true => name_of(folder_of(file)),
        false => var_file_stem(name_of(file)).unwrap_or(name_of(file)),
    }
}
