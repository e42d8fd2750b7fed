//! The files in which version managers (tfenv, tofuenv, tenv, asdf, mise) pin a tool.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Dialect, Version};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::{Source, Stamps};

/// The tools that one folder names. A pin such as `latest` names a tool and no version.
type Named = Vec<(Dialect, Option<Version>)>;

#[derive(Clone, Default)]
pub(super) struct Pins(FxHashMap<PathBuf, Arc<(Named, Stamps)>>);

impl Pins {
    /// Reads the folders from each of `dirs` up to `top`, unless they are known.
    pub(super) fn learn(&mut self, source: &dyn Source, dirs: &[&Path], top: &Path) {
        let mut lacking = FxHashSet::default();
        for dir in dirs {
            let mut above = dir.ancestors().take_while(|folder| folder.starts_with(top));
            above.all(|folder| !self.0.contains_key(folder) && lacking.insert(folder));
        }
        self.0.par_extend(lacking.into_par_iter().map(|folder| (folder.to_owned(), Arc::new(read(source, folder)))));
    }

    pub(super) fn are_stale(&self, source: &dyn Source) -> bool {
        self.0.values().any(|folder| folder.1.are_stale(source))
    }

    /// Fills in what is not `chosen` from the nearest folder that was learnt and names a tool.
    pub(super) fn complete(
        &self,
        dir: &Path,
        chosen: (Option<Dialect>, Option<Version>),
    ) -> (Option<Dialect>, Option<Version>) {
        let (dialect, version) = chosen;
        for (named, _) in dir.ancestors().map_while(|folder| self.0.get(folder)).map(Arc::as_ref) {
            let mut relevant = named.iter().filter(|(tool, _)| dialect.is_none_or(|dialect| dialect == *tool));
            let Some(&(tool, pinned)) = relevant.next() else { continue };
            let both_tools = relevant.any(|(other, _)| *other != tool);
            return if both_tools { chosen } else { (Some(tool), version.or(pinned)) };
        }
        chosen
    }
}

fn read(source: &dyn Source, folder: &Path) -> (Named, Stamps) {
    let mut stamps = Stamps::default();
    let mut text = |name: &str| stamps.text(source, &folder.join(name)).ok();
    let mut named = Named::new();
    for (file, tool) in [(".terraform-version", Dialect::Terraform), (".opentofu-version", Dialect::OpenTofu)] {
        named.extend(text(file).map(|text| (tool, text.split_whitespace().next().and_then(|it| it.parse().ok()))));
    }
    named.extend(text(".tool-versions").unwrap_or_default().lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        Some((words.next()?.parse().ok()?, words.next()?.parse().ok()))
    }));
    (named, stamps)
}
