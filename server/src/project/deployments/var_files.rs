//! Guesses a root's environments from the layout of its variable files.

use std::collections::BTreeMap;
use std::path::Path;

use lifecycle_engine::{SourceFile, automatic_order, var_file_stem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::entry::{Argument, Entry, environment_of, is_named_by_folder};
use super::layout::{is_common, name_of};
use crate::project::paths::{folder_of, relative};

/// For a file of backend settings: the environment that its name gives, if any.
fn backend_for(file: &Path) -> Option<Option<&str>> {
    let name = name_of(file);
    let stem = var_file_stem(name).or_else(|| Some(name.rsplit_once('.')?.0))?;
    let before = stem.strip_prefix("backend").filter(|rest| rest.is_empty() || rest.starts_with(['-', '_', '.']));
    let after = || stem.strip_suffix("backend")?.strip_suffix(['-', '_', '.']);
    let is_all_backends = matches!(name_of(folder_of(file)), "backend" | "backends") && stem != "terraform";
    let plain = || stem.split('.').next().filter(|_| name.ends_with(".tfbackend") || is_all_backends);
    let environment = before.map(|rest| rest.get(1..).unwrap_or_default()).or_else(after).or_else(plain)?;
    Some(Some(environment).filter(|name| !name.is_empty()))
}

pub(super) struct Guess<'a> {
    pub root: &'a Path,
    /// The root's variable and backend files.
    pub files: Vec<&'a Path>,
    /// From either version, so that both guess alike.
    pub read: &'a (dyn Fn(&Path) -> Option<SourceFile> + Sync),
    /// Whether a file sets a variable that has no other value.
    pub is_needed: &'a dyn Fn(&SourceFile) -> bool,
}

impl Guess<'_> {
    /// The settings of the backend that hold where the root has no environments.
    pub fn backend_files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().copied().filter(|file| folder_of(file) == self.root && backend_for(file) == Some(None))
    }

    pub fn entries(&self) -> Vec<Entry> {
        let (mut folders, mut backends) = (BTreeMap::<_, Vec<_>>::new(), FxHashMap::<_, Vec<_>>::default());
        let mut commons = FxHashMap::<_, Vec<_>>::default();
        for &file in &self.files {
            let folder = folder_of(file);
            match (backend_for(file), var_file_stem(name_of(file))) {
                (Some(Some(environment)), _) => backends.entry(Ok(environment)).or_default().push(file),
                (Some(None), _) => backends.entry(Err(folder)).or_default().push(file),
                (None, Some(_)) if (self.read)(file).is_some_and(|it| it.is_template()) => {}
                (None, Some(_)) if is_common(file) => commons.entry(folder).or_default().push(file),
                (None, Some(_)) if folder != self.root || automatic_order(name_of(file)).is_none() => {
                    folders.entry(folder).or_default().push(file)
                }
                _ => {}
            }
        }
        let own: Vec<_> =
            folders.iter().flat_map(|(dir, files)| self.environments(dir, files, commons.contains_key(dir))).collect();
        let entry = |(file, name): (&Path, String)| {
            let (folder, mut entry) = (folder_of(file), Entry::new(self.root.to_owned(), "a variable file", file));
            let has_own_folder = name == name_of(folder) && folder != self.root;
            let layers = has_own_folder.then(|| folder_of(folder)).into_iter().chain([folder]);
            let common = layers.filter_map(|folder| commons.get(folder)).flatten();
            entry.arguments.extend(common.map(|file| Argument::OptionalVarFile(file.to_path_buf())));
            entry.arguments.push(Argument::VarFile(file.to_owned()));
            let keys =
                [Err(self.root), Err(folder), Ok(name.as_str())].into_iter().skip(usize::from(folder == self.root));
            entry.backend_files.extend(keys.filter_map(|key| backends.get(&key)).flatten().map(|it| it.to_path_buf()));
            Entry { name: Some(name), ..entry }
        };
        own.iter().copied().zip(self.names(&own)).map(entry).collect()
    }

    /// The files of one folder that each stand for an environment.
    fn environments<'f>(&self, folder: &Path, files: &[&'f Path], has_common: bool) -> Vec<&'f Path> {
        if let Some(&named) = files.iter().find(|file| is_named_by_folder(file, self.root)) {
            return vec![named];
        }
        let are_environments = match files {
            [lone] => {
                folder != self.root || has_common || (self.read)(lone).is_some_and(|file| (self.is_needed)(&file))
            }
            // Files of which no two set the same variable are parts of one whole.
            _ => {
                let mut seen = FxHashSet::default();
                let mut sets_again = |file: SourceFile| file.assigned().any(|name| !seen.insert(name.to_owned()));
                files.iter().filter_map(|file| (self.read)(file)).any(&mut sets_again)
                    || (has_common && folder != self.root)
            }
        };
        if are_environments { files.to_vec() } else { Vec::new() }
    }

    /// Where files share a name, their folders tell them apart, or else their whole paths.
    fn names(&self, files: &[&Path]) -> Vec<String> {
        let mut names: Vec<_> = files.iter().map(|file| environment_of(file, self.root).to_owned()).collect();
        let path = |file: &Path| var_file_stem(&relative(file, self.root)).unwrap_or_default().to_owned();
        for rename in [&(|file: &Path| name_of(folder_of(file)).to_owned()) as &dyn Fn(&Path) -> String, &path] {
            let mut counts = FxHashMap::<String, usize>::default();
            names.iter().for_each(|name| *counts.entry(name.clone()).or_default() += 1);
            names
                .iter_mut()
                .zip(files)
                .filter(|(name, _)| counts[&**name] > 1)
                .for_each(|(name, file)| *name = rename(file));
        }
        names
    }
}
