//! Finds the files that differ between a project, with its unsaved text, and its base.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Edited, MAX_FILE_BYTES, NotAnalysed, is_config_file};
use rayon::prelude::*;

use super::Project;
use super::base::{Base, Origin};
use super::config::CONFIG_FILE;
use super::deployments::{is_input_file, name_of};
use super::discover::is_skipped;
use super::folder::LOCK_FILE;
use super::paths::{folder_of, normalize, relative};
use super::source::{Kind, Source};

/// How the files on disk differ from the base.
#[derive(Default)]
pub(super) struct Saved {
    files: BTreeSet<PathBuf>,
    /// The input files of the base, which `.gitignore` may hide from a walk.
    pub inputs: Vec<PathBuf>,
    /// What cannot be compared.
    pub obstacles: Vec<NotAnalysed>,
}

fn is_part_of_module(file: &Path) -> bool {
    is_config_file(name_of(file)) || name_of(file) == LOCK_FILE
}

/// Whether `file()` and its kin are the only way for it to bear on a plan, Terragrunt aside.
pub(super) fn is_other_file(file: &Path) -> bool {
    !is_part_of_module(file) && !is_input_file(name_of(file)) && name_of(file) != CONFIG_FILE
}

impl Base {
    /// Does the part of [`Project::compare`] that needs no loaded module, so that it can run beside the loading.
    pub(crate) fn prepare(&mut self) {
        let Origin::Revision(revision, real_root) = &self.origin else { return };
        let (root, None) = (self.blank.root(), &self.saved) else { return };
        let spelt = |path: &Path| {
            if real_root == root { path.to_owned() } else { normalize(&root.join(relative(path, real_root))) }
        };
        let mut saved =
            Saved { inputs: revision.files(is_input_file).map(|file| spelt(&file)).collect(), ..Saved::default() };
        let obstacle = |path: &Path, why: &str| {
            let (reason, help) = why.split_once("; ").unwrap_or((why, NotAnalysed::PLAN));
            NotAnalysed::file(path, reason, help)
        };
        saved.obstacles.extend(revision.caveat().map(|why| obstacle(root, why)));
        match revision.differences() {
            Err(error) => {
                saved.obstacles.push(obstacle(root, &format!("git cannot tell which files differ: {error:#}")))
            }
            Ok(all) => {
                for (path, why) in all.into_iter().map(|it| (spelt(&it.path), it.obstacle)) {
                    let matters = !is_other_file(&path) || path.extension().is_none_or(|last| last == "hcl");
                    saved.obstacles.extend(why.filter(|_| matters).map(|why| obstacle(&path, &why)));
                    saved.files.insert(path);
                }
            }
        }
        // What lies behind a link changes under the link's name too.
        for (link, target) in
            revision.links().filter_map(|link| Some((spelt(&link), spelt(&dunce::canonicalize(link).ok()?))))
        {
            let behind = saved.files.range(target.clone()..).map_while(|file| file.strip_prefix(&target).ok());
            saved
                .files
                .extend(behind.map(|rest| link.components().chain(rest.components()).collect()).collect::<Vec<_>>());
        }
        self.saved = Some(Arc::new(saved));
    }
}

/// The files under a folder that differ, or without `is_deep` those directly in it.
fn differences(sources: [&dyn Source; 2], dir: &Path, is_deep: &(dyn Fn(&Path) -> bool + Sync)) -> Vec<PathBuf> {
    let mut names = BTreeMap::<OsString, [Option<Kind>; 2]>::new();
    for (at, source) in sources.into_iter().enumerate() {
        source
            .list(dir)
            .unwrap_or_default()
            .into_iter()
            .for_each(|(name, kind)| names.entry(name).or_default()[at] = Some(kind));
    }
    let compare = |(name, kinds): (OsString, [Option<Kind>; 2])| {
        let path = dir.join(name);
        let has_folder = kinds.contains(&Some(Kind::Folder));
        let mut found = if has_folder && is_deep(&path) { differences(sources, &path, is_deep) } else { Vec::new() };
        let is_entry = kinds.into_iter().flatten().any(|kind| kind != Kind::Folder);
        found.extend((is_entry && differs(sources, &path)).then_some(path));
        found
    };
    names.into_par_iter().flat_map_iter(compare).collect()
}

fn differs(sources: [&dyn Source; 2], path: &Path) -> bool {
    let [old, new] = sources.map(|source| match source.kind(path).map_err(|error| error.kind())? {
        Kind::File => source.read(path, MAX_FILE_BYTES + 1).map(|(bytes, _)| Ok(bytes)).map_err(|error| error.kind()),
        _ => Ok(Err(source.real_path(path).ok())),
    });
    old != new
}

impl Project {
    /// With a copy for a base, it covers only what is loaded outside the copied folder.
    pub(super) fn edits_since(&self, base: &mut Base) -> Edited {
        base.prepare();
        let mut edited =
            Edited { files: base.saved.iter().flat_map(|saved| &saved.files).cloned().collect(), ..Edited::default() };
        if let Origin::Copy(dir) = &base.origin {
            let sources = [&*base.blank.tree.source, &*self.tree.source];
            edited.files.extend(differences(sources, dir, &|inner| !is_skipped(inner) && !self.is_in_base_copy(inner)));
            let is_elsewhere = |path: &&PathBuf| !path.starts_with(dir) || path.ancestors().any(is_skipped);
            for folder in self.folders.keys().filter(is_elsewhere) {
                edited
                    .files
                    .extend(differences(sources, folder, &|_| false).into_iter().filter(|it| is_part_of_module(it)));
            }
            let watched: BTreeSet<_> = self.deployments.watched().filter(is_elsewhere).collect();
            edited.files.extend(watched.into_iter().filter(|path| !path.is_dir() && differs(sources, path)).cloned());
            edited.has_other_files = true;
        }
        for path in [self, &base.blank].into_iter().flat_map(|it| it.overlays.values().flat_map(BTreeMap::keys)) {
            let [old, new] = [&base.blank, self].map(|project| project.file(path));
            match old.as_ref().map(|file| file.text()) == new.as_ref().map(|file| file.text()) {
                true => edited.files.remove(path),
                false => edited.files.insert(path.clone()),
            };
        }
        edited.files.retain(|file| !self.is_in_base_copy(file));
        self.add_edited_modules(&mut edited);
        edited
    }

    fn add_edited_modules(&self, edited: &mut Edited) {
        let Edited { files, modules, folders, has_other_files } = edited;
        let others = files.iter().filter(|file| !is_input_file(name_of(file)));
        folders.extend(others.flat_map(|file| file.ancestors().skip(1)).map(Path::to_owned));
        let is_loaded_unasked = |file: &&PathBuf| lifecycle_engine::automatic_order(name_of(file)).is_some();
        let parts = files.iter().filter(|file| is_part_of_module(file) || is_loaded_unasked(file));
        modules.extend(parts.map(|file| folder_of(file).to_owned()));
        let links = self.links.iter().filter(|(_, target)| files.contains(*target));
        modules.extend(links.map(|(link, _)| folder_of(link).to_owned()));

        modules.extend(self.index.iter().flat_map(|index| index.linking_to(files)));
        // A link to a folder is a file to git.
        let is_behind_link = |dir: &&PathBuf| dir.ancestors().any(|folder| files.contains(folder));
        modules.extend(self.folders.keys().filter(is_behind_link).cloned());
        *has_other_files |= files.iter().any(|file| is_other_file(file));
    }
}
