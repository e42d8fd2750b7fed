//! Where a project's modules and input files lie, and which root each variable file is for.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use lifecycle_engine::{STACK_FILE, UNIT_FILES, automatic_order, var_file_stem};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::Project;
use crate::project::paths::folder_of;

pub(super) const ATLANTIS_FILES: [&str; 2] = ["atlantis.yaml", "atlantis.yml"];
/// Variable files in these are no deployments.
const SAMPLES: [&str; 4] = ["examples", "templates", "test", "tests"];
/// How many folders may lie between a root and its variable file.
const MAX_DEPTH: usize = 3;

pub(crate) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether a file of this name can say how a root is deployed.
pub(crate) fn is_input_file(name: &str) -> bool {
    var_file_stem(name).is_some()
        || name.ends_with(".tfbackend")
        || (name.starts_with("backend") && (name.ends_with(".conf") || name.ends_with(".hcl")))
        || ATLANTIS_FILES.contains(&name)
        || defines_units(Path::new(name))
}

/// Such a file is read before an environment's own.
pub(super) fn is_common(file: &Path) -> bool {
    matches!(var_file_stem(name_of(file)), Some("common" | "defaults" | "global" | "shared"))
}

pub(crate) fn defines_units(file: &Path) -> bool {
    UNIT_FILES.contains(&name_of(file)) || name_of(file) == STACK_FILE
}

/// In a comparison it covers both versions, so a file in it need not exist.
#[derive(Default)]
pub(crate) struct Layout {
    pub modules: BTreeSet<PathBuf>,
    pub inputs: BTreeSet<PathBuf>,
    by_name: FxHashMap<OsString, Vec<PathBuf>>,
    /// The folders with a `terragrunt.hcl`.
    units: FxHashSet<PathBuf>,
    /// For each module, the variable and backend files that may be its own.
    candidates: FxHashMap<PathBuf, Vec<PathBuf>>,
}

fn is_sample(file: &Path, from: &Path) -> bool {
    let shared = file.iter().zip(from).take_while(|(a, b)| a == b).count();
    // Further down, as in `envs/test`, that word names an environment.
    let is_sample =
        |(depth, name): (usize, &OsStr)| SAMPLES.iter().any(|it| name == *it) && (depth == 0 || name != "test");
    folder_of(file).iter().skip(shared).enumerate().any(is_sample)
}

impl Layout {
    pub fn new(modules: BTreeSet<PathBuf>, inputs: BTreeSet<PathBuf>) -> Self {
        let mut layout = Self { modules, inputs, ..Self::default() };
        for module in &layout.modules {
            layout.by_name.entry(name_of(module).into()).or_default().push(module.clone());
        }
        let units = layout.inputs.iter().filter(|file| UNIT_FILES.contains(&name_of(file)));
        layout.units = units.map(|file| folder_of(file).to_owned()).collect();
        let mut candidates = FxHashMap::<_, Vec<_>>::default();
        for file in layout.inputs.iter().filter(|file| !defines_units(file) && !ATLANTIS_FILES.contains(&name_of(file)))
        {
            for module in layout.claimants(file) {
                candidates.entry(module.to_owned()).or_default().push(file.clone());
            }
        }
        Self { candidates, ..layout }
    }

    /// Whether a folder is a Terragrunt unit with no module of its own to load.
    pub fn is_bare_unit(&self, dir: &Path) -> bool {
        self.units.contains(dir) && !self.modules.contains(dir)
    }

    fn around(&self, file: &Path) -> Option<&Path> {
        file.ancestors().skip(1).find_map(|folder| self.modules.get(folder)).map(PathBuf::as_path)
    }

    /// The modules that are named like a file, and those that are named like its folder.
    fn namesakes(&self, file: &Path) -> [&[PathBuf]; 2] {
        let names = [var_file_stem(name_of(file)).unwrap_or_default(), name_of(folder_of(file))];
        names.map(|name| self.by_name.get(OsStr::new(name)).map_or(&[][..], Vec::as_slice))
    }

    /// Every module for which [`Self::root_of`] may answer.
    pub fn claimants<'a>(&'a self, file: &'a Path) -> BTreeSet<&'a Path> {
        let around = self.around(file);
        let is_automatic = around == Some(folder_of(file)) && automatic_order(name_of(file)).is_some();
        let namesakes = self.namesakes(file).into_iter().flatten().filter(|_| !is_automatic);
        let shared_with = self.beside(file).flat_map(|other| self.namesakes(other)[0]);
        namesakes.chain(shared_with).map(PathBuf::as_path).chain(around).collect()
    }

    /// For a common file: the files beside it that are named like a module, as `prod/app.tfvars` is.
    fn beside<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        let folder = is_common(file).then(|| folder_of(file));
        let under = folder
            .into_iter()
            .flat_map(|dir| self.inputs.range(dir.to_owned()..).take_while(move |it| it.starts_with(dir)));
        under.map(PathBuf::as_path).filter(move |it| Some(folder_of(it)) == folder && !self.namesakes(it)[0].is_empty())
    }

    /// The modules around the files that may be a root's. They decide whether they claim those themselves.
    pub fn rivals(&self, root: &Path) -> impl Iterator<Item = &Path> {
        self.candidates.get(root).into_iter().flatten().filter_map(|file| self.around(file))
    }

    /// The module around a file, unless one root alone is named like the file or its folder.
    fn root_of(&self, file: &Path, project: &Project) -> Option<&Path> {
        let (around, folder) = (self.around(file).filter(|dir| !project.only_stores_files(dir)), folder_of(file));
        if around == Some(folder) {
            return around;
        }
        let only = |modules: &'_ [PathBuf]| {
            let mut roots = (0..modules.len()).filter(|&at| !project.is_called(&modules[at]));
            roots.next().filter(|_| roots.next().is_none())
        };
        let named = self.namesakes(file).into_iter().filter_map(|modules| Some(modules[only(modules)?].as_path()));
        let mut named = named.filter(|root| around.is_none_or(|around| root.starts_with(around)));
        let is_near = |around: &&Path| folder.iter().count() - around.iter().count() <= MAX_DEPTH;
        let is_in_unit = self.units.contains(folder);
        named.next().or(around.filter(is_near)).filter(|root| !is_sample(file, root) && !is_in_unit)
    }

    /// The variable and backend files of a root, in order.
    pub fn files_of(&self, root: &Path, project: &Project) -> Vec<&Path> {
        let candidates = self.candidates.get(root).into_iter().flatten().map(PathBuf::as_path);
        let is_own = |file: &Path| self.root_of(file, project) == Some(root);
        candidates.filter(|file| is_own(file) || self.beside(file).any(is_own)).collect()
    }
}
