//! Changes several files together.
//!
//! All the new texts are on disk before any takes its place, so a full disk changes nothing. No file system swaps
//! several files at once, so while they are swapped each module holds a file that no tool accepts. A run that is killed
//! then leaves nothing that could be planned, and that file lists what is left to do.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempPath;

use super::Project;
use super::paths::{folder_of, normalize, relative};
use super::refactor::FileChange;
use super::write::{stage, writable};

pub(super) const UNFINISHED: &str = "lifecycle-ls-unfinished.tf";
const NOTICE: &str = "A refactoring was cut short. Run `lifecycle-ls refactor finish` in this folder.\n";

/// One file. Its path is relative to the folder of the list.
#[derive(Serialize, Deserialize)]
struct Swap {
    path: PathBuf,
    /// A digest of what it held, if it existed.
    old: Option<String>,
    /// The file beside it that takes its place.
    staged: PathBuf,
    deletes: bool,
}

fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn is_as_it_was(path: &Path, old: Option<&String>) -> bool {
    match old {
        Some(old) => fs::read(path).is_ok_and(|bytes| digest(&bytes) == *old),
        None => fs::symlink_metadata(path).is_err(),
    }
}

/// Without its staged file, a swap is done.
fn swap(path: &Path, staged: &Path, deletes: bool) -> std::io::Result<()> {
    match deletes {
        true if path.exists() => fs::remove_file(path).and_then(|()| fs::remove_file(staged)),
        true => fs::remove_file(staged),
        false => fs::rename(staged, path),
    }
}

impl Project {
    /// Fails where [`Self::write_all`] would for want of permission.
    pub(crate) fn check_writable(&self, changes: &[FileChange], cwd: &Path) -> anyhow::Result<()> {
        for FileChange { path, .. } in changes.iter().filter(|change| change.old.is_some()) {
            writable(path).with_context(|| format!("cannot write {}", relative(path, cwd)))?;
        }
        Ok(())
    }

    /// Writes, creates and deletes all the files or none.
    pub(crate) fn write_all(&self, changes: &[FileChange], cwd: &Path) -> anyhow::Result<()> {
        let folders: BTreeSet<_> = changes.iter().map(|change| folder_of(&change.path)).collect();
        let new: BTreeSet<_> = folders.iter().flat_map(|dir| dir.ancestors().take_while(|dir| !dir.exists())).collect();
        let prepared = self.prepare(changes, &folders, cwd);
        let (_locks, staged, notices) = prepared.context("nothing was changed").inspect_err(|_| {
            new.iter().rev().for_each(|dir| drop(fs::remove_dir(dir)));
        })?;
        let keep = |paths: Vec<TempPath>| paths.into_iter().map(TempPath::keep).collect::<Result<Vec<_>, _>>();
        let (staged, notices) = (keep(staged)?, keep(notices)?);
        for (FileChange { path, new, .. }, staged) in changes.iter().zip(staged) {
            let advice = if notices.is_empty() { "" } else { "; mend that, and run `lifecycle-ls refactor finish`" };
            swap(path, &staged, new.is_none())
                .with_context(|| format!("cannot write {}{advice}", relative(path, cwd)))?;
        }
        Ok(notices.iter().try_for_each(fs::remove_file)?)
    }

    /// The locks, a staged file for each change, and the notices. Dropping these undoes it all.
    fn prepare(
        &self,
        changes: &[FileChange],
        folders: &BTreeSet<&Path>,
        cwd: &Path,
    ) -> anyhow::Result<(Vec<fs::File>, Vec<TempPath>, Vec<TempPath>)> {
        let failure = |path: &Path| format!("cannot write {}", relative(path, cwd));
        let (mut locks, mut staged, mut notices) = (Vec::new(), Vec::new(), Vec::new());
        for dir in folders {
            // Windows has one lock for all folders.
            locks.drain(..if cfg!(windows) { locks.len() } else { 0 });
            locks.push(self.claim(&dir.join(UNFINISHED)).with_context(|| failure(dir))?.1);
        }
        for FileChange { path, old, new } in changes {
            let like = old.as_ref().map(|_| writable(path)).transpose();
            let file = like.and_then(|like| stage(path, new.as_deref().unwrap_or_default(), like.as_ref()));
            staged.push(file.with_context(|| failure(path))?.into_temp_path());
        }
        let digests: Vec<_> =
            changes.iter().map(|change| change.old.as_ref().map(|old| digest(old.as_bytes()))).collect();
        let mut lists = Vec::new();
        for dir in folders.iter().filter(|dir| changes.len() > 1 && self.may_hold_a_module(dir)) {
            let swaps = changes.iter().zip(&staged).zip(&digests).map(|((change, staged), old)| Swap {
                path: relative(&change.path, dir).into(),
                old: old.clone(),
                staged: staged.file_name().unwrap_or_default().into(),
                deletes: change.new.is_none(),
            });
            let (path, list) = (dir.join(UNFINISHED), serde_json::to_string(&Vec::from_iter(swaps))?);
            lists.push((stage(&path, &format!("{NOTICE}{list}\n"), None).with_context(|| failure(&path))?, path));
        }
        // Compared last, so that the time in which an editor's save could be lost is as short as it can be.
        for (FileChange { path, .. }, old) in changes.iter().zip(&digests) {
            ensure!(is_as_it_was(path, old.as_ref()), "{} has changed since it was read", relative(path, cwd));
        }
        for (list, path) in lists {
            list.persist_noclobber(&path).map_err(|failed| failed.error).with_context(|| failure(&path))?;
            notices.push(TempPath::try_from_path(path)?);
        }
        Ok((locks, staged, notices))
    }

    /// Completes what [`Self::write_all`] left undone in the module in `dir`, and tells how many files that took.
    pub(crate) fn finish(&self, dir: &Path) -> anyhow::Result<usize> {
        let (notice, _lock) = self.claim(&dir.join(UNFINISHED))?;
        ensure!(notice.is_file(), "no refactoring was cut short in this folder");
        let text = fs::read_to_string(&notice).with_context(|| format!("cannot read {UNFINISHED}"))?;
        let swaps: Vec<Swap> = serde_json::from_str(text.trim_start_matches(NOTICE))
            .ok()
            .with_context(|| format!("{UNFINISHED} is damaged"))?;
        let (mut left, mut notices) = (Vec::new(), BTreeSet::from([notice]));
        for Swap { path: name, old, staged, deletes } in swaps {
            let path = normalize(&dir.join(&name));
            // The list may have come with a checkout.
            let is_ours =
                staged.to_str().is_some_and(|it| it.starts_with(".lifecycle-ls-") && !it.contains(['/', '\\']));
            let kinds = ["tf", "tofu", "json", "hcl"];
            ensure!(
                is_ours
                    && self.encloses(&path)
                    && path.extension().is_some_and(|it| kinds.iter().any(|kind| it == *kind)),
                "{UNFINISHED} is damaged"
            );
            let staged = folder_of(&path).join(staged);
            notices.insert(folder_of(&path).join(UNFINISHED));
            if staged.is_file() && !is_as_it_was(&path, old.as_ref()) && (!deletes || path.exists()) {
                bail!("{} has changed since; its new text is in {}", name.display(), relative(&staged, dir));
            }
            left.extend(staged.is_file().then_some((path, staged, deletes)));
        }
        for (path, staged, deletes) in &left {
            swap(path, staged, *deletes).with_context(|| format!("cannot write {}", relative(path, dir)))?;
        }
        notices.iter().filter(|notice| notice.exists()).try_for_each(fs::remove_file)?;
        Ok(left.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two files change, one goes and one comes.
    fn project() -> (tempfile::TempDir, Project, Vec<FileChange>) {
        let scratch = tempfile::tempdir().unwrap();
        let dir = dunce::canonicalize(scratch.path()).unwrap();
        let files = [
            ("a.tf", Some("a"), Some("A")),
            ("b.tf", Some("b"), None),
            ("c.tf", Some("c"), Some("C")),
            ("m/d.tf", None, Some("D")),
        ];
        let changes = files.map(|(name, old, new)| {
            old.into_iter().for_each(|old| fs::write(dir.join(name), old).unwrap());
            FileChange { path: dir.join(name), old: old.map(str::to_owned), new: new.map(str::to_owned) }
        });
        (scratch, Project::open(&dir, Default::default()).unwrap(), changes.into())
    }

    fn contents(dir: &Path) -> Vec<String> {
        let entries =
            ignore::WalkBuilder::new(dir).standard_filters(false).sort_by_file_path(Path::cmp).build().skip(1);
        let describe =
            |path: PathBuf| format!("{}={}", relative(&path, dir), fs::read_to_string(&path).unwrap_or_default());
        entries.map(|entry| describe(entry.unwrap().into_path())).collect()
    }

    #[test]
    fn one_file_that_has_changed_keeps_all_as_they_are() {
        let (_scratch, project, changes) = project();
        fs::write(&changes[2].path, "edited").unwrap();
        let error = project.write_all(&changes, project.root()).unwrap_err();
        assert_eq!(format!("{error:#}"), "nothing was changed: c.tf has changed since it was read");
        assert_eq!(contents(project.root()), ["a.tf=a", "b.tf=b", "c.tf=edited"]);
    }

    #[test]
    fn a_run_that_stops_after_any_swap_cannot_be_planned_and_can_be_finished() {
        for done in 0..=4 {
            let (_scratch, project, changes) = project();
            let (dir, folders) = (project.root(), changes.iter().map(|it| folder_of(&it.path)).collect());
            let (locks, staged, notices) = project.prepare(&changes, &folders, dir).unwrap();
            drop(locks);
            let kept: Vec<_> = staged.into_iter().chain(notices).map(|path| path.keep().unwrap()).collect();
            changes
                .iter()
                .zip(&kept)
                .take(done)
                .for_each(|(it, staged)| swap(&it.path, staged, it.new.is_none()).unwrap());

            assert!(!project.read_file(&dir.join(UNFINISHED)).unwrap().is_plain_configuration());
            assert_eq!(project.finish(dir).unwrap(), 4 - done);
            assert_eq!(contents(dir), ["a.tf=A", "c.tf=C", "m=", "m/d.tf=D"]);
        }
    }
}
