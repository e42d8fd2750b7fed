//! The Terragrunt units of a project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Deployment, Repository, UNIT_FILES};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::defines_units;
use crate::project::Project;
use crate::project::inputs::Reading;
use crate::project::paths::folder_of;

/// What one Terragrunt file deploys.
#[derive(Default)]
struct Defined {
    deployments: Vec<Arc<Deployment>>,
    watched: BTreeSet<PathBuf>,
    parts: BTreeSet<PathBuf>,
}

#[derive(Clone, Default)]
pub(in crate::project) struct Units {
    by_file: BTreeMap<PathBuf, Arc<Defined>>,
    summary: Arc<Summary>,
    /// Every Terragrunt file of the layout is in `by_file`.
    is_current: bool,
}

#[derive(Default)]
struct Summary {
    all: Vec<Arc<Deployment>>,
    by_root: FxHashMap<PathBuf, Vec<Arc<Deployment>>>,
    /// The folders of the units, and whether Terragrunt makes each module whole with files from elsewhere.
    folders: FxHashMap<PathBuf, bool>,
}

impl Units {
    pub fn all(&self) -> &[Arc<Deployment>] {
        &self.summary.all
    }

    pub(super) fn of_root(&self, root: &Path) -> &[Arc<Deployment>] {
        self.summary.by_root.get(root).map_or(&[], Vec::as_slice)
    }

    /// Whether a folder is a unit, or the source of one. It is then no deployment by itself.
    pub(super) fn use_folder(&self, dir: &Path) -> bool {
        self.summary.folders.contains_key(dir)
    }

    pub fn extend(&self, dir: &Path) -> bool {
        self.summary.folders.get(dir) == Some(&true)
    }

    pub(super) fn watched(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_file.values().flat_map(|defined| &defined.watched)
    }

    /// Drops the units that `is_outdated` holds for any path of.
    pub fn forget(&mut self, is_outdated: impl Fn(&Path) -> bool) {
        self.by_file
            .retain(|file, defined| !is_outdated(file) && !defined.watched.iter().any(|path| is_outdated(path)));
        self.is_current = false;
    }

    fn summarize(&self) -> Summary {
        let parts: FxHashSet<_> = self.by_file.values().flat_map(|defined| &defined.parts).collect();
        let own = self.by_file.iter().filter(|(file, _)| !parts.contains(file)).flat_map(|(_, it)| &it.deployments);
        let mut summary = Summary { all: own.cloned().collect(), ..Summary::default() };
        // A stack may generate a unit where an earlier run has left a copy.
        summary.all.sort_by(|a, b| a.dir.cmp(&b.dir));
        summary.all.dedup_by(|a, b| a.dir == b.dir);
        for unit in &summary.all {
            let own = unit.found_by.as_ref().map_or(unit.dir.as_path(), |(_, file)| folder_of(file));
            *summary.folders.entry(unit.dir.clone()).or_default() |= unit.dir != unit.root && own == unit.dir;
            if unit.has_module() {
                *summary.folders.entry(unit.root.clone()).or_default() |= unit.extends_root();
                summary.by_root.entry(unit.root.clone()).or_default().push(unit.clone());
            }
        }
        summary
    }
}

impl Project {
    /// The units with those evaluated that were lacking, and the folders for which that is news. Nothing if none were.
    pub(super) fn find_units(&self, reading: &Reading<'_>) -> Option<(Units, Vec<PathBuf>)> {
        let mut units = Some(&self.deployments.units).filter(|units| !units.is_current)?.clone();
        let listed =
            self.deployments.layout.inputs.iter().filter(|file| defines_units(file) && !self.has_deployment_flags());
        let known: FxHashSet<_> = units.by_file.keys().collect();
        let mut pending: BTreeSet<_> = listed.filter(|file| !known.contains(file)).cloned().collect();
        loop {
            let defined: Vec<_> =
                pending.into_par_iter().map(|file| (Arc::new(self.defined_by(&file, reading)), file)).collect();
            units.by_file.append(&mut defined.into_iter().map(|(defined, file)| (file, defined)).collect());
            // A dependency may lie outside the folder that was searched.
            let all = || units.by_file.values().flat_map(|defined| &defined.deployments);
            let known: FxHashSet<_> = all().map(|unit| &unit.dir).collect();
            let others = all().flat_map(|unit| unit.dependencies()).filter(|dir| !known.contains(dir));
            pending =
                others.map(|dir| dir.join(UNIT_FILES[0])).filter(|file| !units.by_file.contains_key(file)).collect();
            if pending.is_empty() {
                break;
            }
        }
        let (old, new) = (&self.deployments.units, units.summarize());
        let is_news = |dir: &&PathBuf| {
            let (was, is) = (old.of_root(dir), new.by_root.get(*dir).map_or(&[][..], Vec::as_slice));
            old.summary.folders.get(*dir) != new.folders.get(*dir)
                || !was.iter().map(Arc::as_ptr).eq(is.iter().map(Arc::as_ptr))
        };
        let news = old.summary.folders.keys().chain(new.folders.keys()).filter(is_news).cloned().collect();
        (units.summary, units.is_current) = (Arc::new(new), true);
        Some((units, news))
    }

    fn defined_by(&self, file: &Path, reading: &Reading<'_>) -> Defined {
        if reading.file(file).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
            return Defined::default();
        }
        let found = lifecycle_engine::Units::of(file, reading);
        let named = |mut unit: Deployment| {
            unit.name = self.name_of(&unit.dir);
            Arc::new(unit)
        };
        Defined {
            deployments: found.deployments.into_iter().map(named).collect(),
            watched: found.watched,
            parts: found.parts,
        }
    }
}
