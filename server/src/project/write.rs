//! Writes a file so that, whatever happens, it is whole and old or whole and new.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::paths::folder_of;
use super::{Change, Project};

impl Project {
    /// Writes a fixed file, unless it is no longer as it was read. That error is of the kind `Interrupted`.
    pub(crate) fn write_change(&self, Change { path, old, new }: &Change) -> io::Result<()> {
        let (path, _lock) = self.claim(path)?;
        let staged = stage(&path, new, Some(&writable(&path)?))?;
        // Compared last, so that the time in which an editor's save could be lost is as short as it can be.
        if fs::read(&path)? != old.as_bytes() {
            return Err(io::Error::new(ErrorKind::Interrupted, "it has changed since it was read"));
        }
        staged.persist(path).map(drop).map_err(|failed| failed.error)
    }

    /// Creates or replaces a file. No other run writes it between the call of `text` and the write.
    pub(crate) fn update_file(&self, path: &Path, text: impl FnOnce() -> anyhow::Result<String>) -> anyhow::Result<()> {
        let (path, _lock) = self.claim(path)?;
        let existing = path.exists().then(|| writable(&path)).transpose()?;
        Ok(stage(&path, &text()?, existing.as_ref())?.persist(&path).map(drop).map_err(|failed| failed.error)?)
    }

    /// Where a path leads, and a lock that keeps other runs from writing in that folder.
    pub(super) fn claim(&self, path: &Path) -> io::Result<(PathBuf, File)> {
        if !self.encloses(path) {
            return Err(io::Error::other("it lies outside the project"));
        }
        let path = self.tree.resolve(path);
        fs::create_dir_all(folder_of(&path))?;
        // Windows cannot lock a folder.
        let lock = if cfg!(windows) {
            File::create(std::env::temp_dir().join("lifecycle-ls.lock"))
        } else {
            File::open(folder_of(&path))
        }?;
        lock.lock().map(|()| (path, lock))
    }
}

/// A rename ignores the file's own permissions, so they are checked here.
pub(super) fn writable(path: &Path) -> io::Result<Metadata> {
    let metadata = fs::metadata(path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    OpenOptions::new().write(true).open(path).map(|_| metadata)
}

/// The new text on disk beside `path`, under a name that Terraform does not load if the process is killed.
pub(super) fn stage(path: &Path, text: &str, like: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut staged = Builder::new().prefix(".lifecycle-ls-").suffix(".tmp").make_in(folder_of(path), create)?;
    let file = staged.as_file_mut();
    if let Some(metadata) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, as when a container fixes a mounted checkout; others keep the group.
            let (owner, group) = (Some(metadata.uid()), Some(metadata.gid()));
            let _ = fchown(&*file, owner, group).or_else(|_| fchown(&*file, None, group));
        }
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(staged)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(path: &Path, old: &str, new: &str) -> io::Result<()> {
        let project = Project::open(folder_of(path), Default::default()).unwrap();
        project.write_change(&Change { path: path.to_owned(), old: old.into(), new: new.into() })
    }

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("main.tf");
        fs::write(&path, "edited").unwrap();

        let error = replace(&path, "as read", "fixed").unwrap_err();

        assert_eq!(error.to_string(), "it has changed since it was read");
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_was_deleted_is_not_brought_back() {
        let dir = tempfile::tempdir().unwrap();

        let error = replace(&dir.path().join("main.tf"), "as read", "fixed").unwrap_err();

        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    }
}
