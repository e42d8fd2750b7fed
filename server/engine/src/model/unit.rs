//! What a deployment has beyond its inputs when it is a Terragrunt unit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Deployment, Pattern, RemoteSource};
use crate::eval::Value;
use crate::syntax::{Location, SourceFile};

#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub place: Arc<Place>,
    /// Its `terragrunt.hcl`.
    pub file: Option<SourceFile>,
    /// The unit's own configuration files and the generated ones. They win over the root's files of the same name.
    pub files: Vec<SourceFile>,
    /// Each generated file, the block that writes it, and its contents.
    pub generated: Vec<(Arc<Path>, Location, DefinitionKey)>,
    pub lock_file: Option<String>,
    /// The source of a module that has to be downloaded, whether or not it has been.
    pub remote: Option<RemoteSource>,
    /// Its module is on disk, at the deployment's `root`.
    pub has_module: bool,
    /// An unknown value chooses between that module and another.
    pub is_source_unsure: bool,
    /// The value of `terraform.source`.
    pub source: Option<Section>,
    pub remote_state: Option<Section>,
    /// The units whose outputs it reads.
    pub dependencies: BTreeSet<PathBuf>,
    /// Files that bear on it and are not read, each with the reason.
    pub unread: Vec<(Pattern, &'static str)>,
    /// The first expression that could not be evaluated.
    pub failure: Option<Location>,
    pub unknown_inputs: Option<Value>,
    /// The `inputs` of each of its files, and the `extra_arguments`.
    pub input_definitions: Vec<DefinitionKey>,
    /// Kept only for a comparison.
    pub definitions: Definitions,
}

/// Where a unit is evaluated.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    /// In a stack it does not exist on disk.
    pub dir: PathBuf,
    /// Each folder that a stack generates, and the folder that it is a copy of. Inner ones come last.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// What the stack passes as `values`.
    pub values: Option<Section>,
    /// Those of the stack files.
    pub definitions: Vec<Arc<Definitions>>,
}

/// The value of a top-level block or argument of a Terragrunt file.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub value: Value,
    pub location: Location,
    pub definition: DefinitionKey,
}

/// A file and a name in it, such as `local.zone`. The empty name stands for the file's bytes, and `outputs.NAME` with
/// a folder for an output of that unit.
pub(crate) type DefinitionKey = (Arc<Path>, SmolStr);
pub(crate) type Definitions = FxHashMap<DefinitionKey, Definition>;

/// A named value and what it was computed from, so that a change can be followed back to its edit.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub location: Location,
    pub value: u64,
    /// A digest of its text, less that of its parts.
    pub spelling: u64,
    /// The entries of an object that is written out, or the arguments of a block.
    pub parts: Vec<(SmolStr, DefinitionKey)>,
    /// What it refers to outside its parts, each with the attribute names that follow the reference.
    pub reads: Vec<(DefinitionKey, Vec<SmolStr>)>,
}

impl Place {
    /// The path on disk for one that may lie in a generated folder.
    pub fn on_disk(&self, path: &Path) -> PathBuf {
        let copied = |(copy, original): &(PathBuf, PathBuf)| {
            Some(original.components().chain(path.strip_prefix(copy).ok()?.components()).collect())
        };
        self.copies.iter().rev().find_map(copied).unwrap_or_else(|| path.to_owned())
    }
}

impl Deployment {
    pub fn is_unit(&self) -> bool {
        self.unit.is_some()
    }

    /// False for a Terragrunt unit whose module is not on disk.
    pub fn has_module(&self) -> bool {
        self.unit.as_ref().is_none_or(|unit| unit.has_module)
    }

    /// For a Terragrunt unit, a source that has to be downloaded, and where it is written.
    pub fn remote_source(&self) -> Option<(&RemoteSource, &Location)> {
        let unit = self.unit.as_ref()?;
        Some((unit.remote.as_ref()?, &unit.source.as_ref()?.location))
    }

    /// The folders of the Terragrunt units whose outputs it reads.
    pub fn dependencies(&self) -> impl Iterator<Item = &PathBuf> {
        self.unit.iter().flat_map(|unit| &unit.dependencies)
    }

    /// Its root, and the modules that the files which Terragrunt adds to that call.
    pub fn folders(&self) -> Vec<PathBuf> {
        let added = self.unit.iter().flat_map(|unit| &unit.files).flat_map(|file| file.called_from(&self.root));
        added.chain([self.root.clone()]).filter(|_| self.has_module()).collect()
    }

    /// The first Terragrunt expression that could not be evaluated. Its value counts as unknown.
    pub fn failure(&self) -> Option<&Location> {
        self.unit.as_ref()?.failure.as_ref()
    }

    /// Whether Terragrunt adds declarations to the root module, which is then not whole by itself.
    pub fn extends_root(&self) -> bool {
        let mut blocks = self.unit.iter().flat_map(|unit| &unit.files).flat_map(SourceFile::blocks);
        blocks.any(|block| !matches!(block.name(), "terraform" | "provider"))
    }
}
