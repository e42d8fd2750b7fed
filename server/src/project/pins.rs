//! The files in which version managers (tfenv, tofuenv, tenv, asdf, mise) pin a tool.

use std::path::{Path, PathBuf};

use lifecycle_engine::{Dialect, Version};
use rustc_hash::FxHashMap;

use super::source::{Source, Stamps};

/// The tools that one folder names. A pin such as `latest` names a tool and no version.
type Named = Vec<(Dialect, Option<Version>)>;

#[derive(Clone, Default)]
pub(super) struct Pins {
    by_folder: FxHashMap<PathBuf, Named>,
    pub(super) stamps: Stamps,
}

impl Pins {
    /// Fills in what is not `chosen` from the nearest folder, up to `top`, that names a tool.
    pub(super) fn complete(
        &mut self,
        source: &dyn Source,
        dir: &Path,
        top: &Path,
        chosen: (Option<Dialect>, Option<Version>),
    ) -> (Option<Dialect>, Option<Version>) {
        let (dialect, version) = chosen;
        for folder in dir.ancestors().take_while(|folder| folder.starts_with(top)) {
            let named =
                self.by_folder.entry(folder.to_owned()).or_insert_with(|| read(source, folder, &mut self.stamps));
            let mut relevant = named.iter().filter(|(tool, _)| dialect.is_none_or(|dialect| dialect == *tool));
            let Some(&(tool, pinned)) = relevant.next() else { continue };
            let both_tools = relevant.any(|(other, _)| *other != tool);
            return if both_tools { chosen } else { (Some(tool), version.or(pinned)) };
        }
        chosen
    }
}

fn read(source: &dyn Source, folder: &Path, stamps: &mut Stamps) -> Named {
    let mut text = |name: &str| stamps.text(source, &folder.join(name)).ok();
    let mut named = Named::new();
    for (file, tool) in [(".terraform-version", Dialect::Terraform), (".opentofu-version", Dialect::OpenTofu)] {
        named.extend(text(file).map(|text| (tool, text.split_whitespace().next().and_then(|it| it.parse().ok()))));
    }
    named.extend(text(".tool-versions").unwrap_or_default().lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        Some((words.next()?.parse().ok()?, words.next()?.parse().ok()))
    }));
    named
}
