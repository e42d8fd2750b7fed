//! Turns Terragrunt files into deployments. It runs nothing, decrypts nothing and reads no environment variable.

mod causes;
mod definitions;
mod functions;
mod generate;
mod merge;
mod scope;
mod session;
mod stack;
mod unit;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::causes::Explainer;
use self::session::Session;
use crate::eval::Value;
use crate::model::{Deployment, Place, RemoteSource, Unit};
use crate::syntax::SourceFile;
use crate::values::Files;

/// Terragrunt prefers the first.
pub const UNIT_FILES: [&str; 2] = ["terragrunt.hcl", "terragrunt.hcl.json"];
pub const STACK_FILE: &str = "terragrunt.stack.hcl";

/// One version of a project's files.
pub trait Repository: Files + Sync {
    /// Nothing above this folder is read.
    fn top(&self) -> &Path;

    /// A file with its unsaved text.
    fn file(&self, path: &Path) -> io::Result<SourceFile>;

    /// Whether there is a file or a folder.
    fn exists(&self, path: &Path) -> bool;

    /// The names in a folder that are not folders themselves, in order.
    fn names(&self, dir: &Path) -> Arc<[String]>;

    /// The folder of a remote module that has been downloaded.
    fn fetched(&self, source: &RemoteSource) -> Option<PathBuf>;
}

/// What one Terragrunt file deploys.
#[derive(Default)]
pub struct Units {
    /// They have no names yet.
    pub deployments: Vec<Deployment>,
    /// The files and folders that were read or looked for.
    pub watched: BTreeSet<PathBuf>,
    /// The files that these units include or are copies of, which are no units themselves.
    pub parts: BTreeSet<PathBuf>,
}

impl Units {
    /// For a `terragrunt.hcl` or a stack file. The outputs of dependencies are unknown.
    pub fn of(file: &Path, repository: &dyn Repository) -> Self {
        let place = Place { dir: file.parent().unwrap_or(file).to_owned(), ..Place::default() };
        let mut units = Self::default();
        if file.ends_with(STACK_FILE) {
            units.add_stack(place, repository);
        } else {
            units.add_unit(place, repository);
        }
        units
    }

    fn add_unit(&mut self, place: Place, repository: &dyn Repository) {
        let mut session = Session::new(repository, Arc::new(place), &|_| None, false);
        self.deployments.extend(session.deployment());
        self.watched.append(&mut session.watched);
        self.parts.append(&mut session.included);
    }
}

/// Evaluates a unit again, with the outputs of its dependencies, and keeps what [`Explainer`] needs.
pub(crate) fn resolve(
    unit: &Unit,
    repository: &dyn Repository,
    outputs: &dyn Fn(&Path) -> Option<Value>,
) -> Option<Deployment> {
    Session::new(repository, unit.place.clone(), outputs, true).deployment()
}
