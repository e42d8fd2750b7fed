//! The earlier version of a project. It has the paths and the settings of the current one, and shares all that is the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Edited, var_file_stem};

use super::Project;
use super::config::{CONFIG_FILE, Config};
use super::deployments::name_of;
use super::edits::Saved;

use super::git::Revision;
use super::paths::folder_of;
use super::relocated::Relocated;
use super::source::{Disk, Source};

pub(crate) struct Base {
    /// As the last comparison left it.
    pub(crate) project: Project,
    /// It only serves to read files and unsaved text.
    pub(super) blank: Project,
    pub(super) origin: Origin,
    /// How the files on disk differ from it, once that is known.
    pub(super) saved: Option<Arc<Saved>>,
}

pub(super) enum Origin {
    /// With the real path of the project's root.
    Revision(Arc<Revision>, PathBuf),
    /// A copy of this folder.
    Copy(PathBuf),
    /// The same files, with other unsaved text.
    Unsaved,
}

impl Base {
    /// A project as it is now, with its unsaved text.
    pub(super) fn of(project: Project) -> Self {
        Self { blank: project.clone(), project, origin: Origin::Unsaved, saved: None }
    }
    /// Whether the revision's name has come to stand for other files, as `HEAD` does after a commit.
    pub(crate) fn is_outdated(&self) -> bool {
        matches!(&self.origin, Origin::Revision(revision, _) if revision.has_moved())
    }

    /// Makes the next comparison look at the files on disk again. Unsaved text always counts.
    pub(crate) fn look_again(&mut self) {
        self.saved = None;
    }
}

impl Project {
    /// The project as a git revision has it.
    pub(crate) fn base_at(&self, revision: &str) -> anyhow::Result<Base> {
        let real_root = dunce::canonicalize(self.root())?;
        let revision = Arc::new(Revision::open(&real_root, revision)?);
        let source = Relocated { source: revision.clone(), from: real_root.clone(), to: self.root().to_owned() };
        Ok(self.base_from(Arc::new(source), Origin::Revision(revision, real_root)))
    }

    /// The project with the folder `copy` in place of `dir`.
    pub(crate) fn base_in(&mut self, copy: &Path, dir: &Path) -> Base {
        self.base_copy = (!dir.starts_with(copy)).then(|| copy.to_owned());
        let source = Relocated { source: Arc::new(Disk), from: copy.to_owned(), to: dir.to_owned() };
        self.base_from(Arc::new(source), Origin::Copy(dir.to_owned()))
    }

    /// An earlier copy that lies inside the project is no part of the present version.
    pub(crate) fn is_in_base_copy(&self, path: &Path) -> bool {
        self.base_copy.as_ref().is_some_and(|copy| path.starts_with(copy))
    }

    fn base_from(&self, source: Arc<dyn Source>, origin: Origin) -> Base {
        let blank = Self::unloaded(source, self.root(), self.overrides.clone());
        Base { project: blank.clone(), blank, origin, saved: None }
    }

    /// Makes `base.project` this project with the edited files as they were.
    pub(super) fn rewind(&mut self, base: &mut Base, edited: &Edited) {
        let earlier = &base.blank;
        let var_files = edited.files.iter().filter(|file| var_file_stem(name_of(file)).is_some());
        let mut has_stand_ins = false;
        for path in var_files.chain(&self.overrides.var_files).cloned().collect::<BTreeSet<_>>() {
            if let (Some(only), None) | (None, Some(only)) = (self.file(&path), earlier.file(&path)) {
                self.deployments.stand_ins.insert(path, only);
                has_stand_ins = true;
            }
        }
        // Both versions must guess alike, so this one guesses again with the files that only the other has.
        if has_stand_ins {
            self.deployments.forget(edited.files.iter().map(PathBuf::as_path));
            edited.modules.iter().for_each(|dir| self.deployments.forget_root(dir));
            self.deploy();
        }

        let mut old = Self { tree: earlier.tree.clone(), ..self.clone() };
        (old.deployments.is_base, old.deployments.stamps) = (true, None);
        for file in &edited.files {
            old.overlays.get_mut(folder_of(file)).and_then(|overlays| overlays.remove(file));
            if let Some(unsaved) = earlier.unsaved(file) {
                old.overlays.entry(folder_of(file).to_owned()).or_default().insert(file.clone(), unsaved.clone());
            }
        }
        if edited.files.contains(&self.root().join(CONFIG_FILE)) {
            // A configuration that was faulty then says nothing of what was deployed.
            old.deployments.earlier_entries =
                Config::read(&old.tree, &mut Default::default()).ok().map(|it| it.deployments);
            old.deployments.forget_roots();
        }
        old.deployments.forget(edited.files.iter().map(PathBuf::as_path));
        old.complete.clear();
        old.read(edited.modules.iter().cloned().collect(), &|_, _| {});
        base.project = old;
    }
}
