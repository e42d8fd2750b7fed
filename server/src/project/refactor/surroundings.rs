//! Finds the tests that may name a module's blocks, and the variable files that may give it other values.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lifecycle_engine::Refusal;
use lifecycle_engine::refactor::{Surroundings, TestFile};

use crate::project::Project;
use crate::project::discover::is_skipped;
use crate::project::paths::relative;
use crate::project::source::Kind;
use lifecycle_engine::var_file_stem;

/// How far below a module they are sought.
const MAX_DEPTH: usize = 4;

fn is_test_file(name: &str) -> bool {
    let stem = name.strip_suffix(".hcl").or(name.strip_suffix(".json")).unwrap_or_default();
    !name.starts_with('.') && [".tftest", ".tofutest", ".tfmock"].iter().any(|kind| stem.ends_with(kind))
}

impl Project {
    /// For a module and its callers. A test can run any module below its own, so those above them count too.
    pub(super) fn surroundings(&self, holders: &[PathBuf]) -> Result<Surroundings, Refusal> {
        let above = holders.iter().flat_map(|holder| holder.ancestors()).filter(|dir| dir.starts_with(self.root()));
        let mut found = Surroundings::default();
        for root in
            BTreeSet::from_iter(above).into_iter().filter(|dir| self.has_files(dir) || self.may_hold_a_module(dir))
        {
            let is_root = holders.iter().any(|holder| holder == root) && !self.is_called(root);
            for (path, name) in self.files_beside(root) {
                if is_test_file(&name) {
                    let reason =
                        || format!("cannot read the test {}, which may hold references", relative(&path, &holders[0]));
                    let file = self.file(&path).ok_or_else(|| Refusal { reason: reason(), location: None })?;
                    found.tests.push(TestFile { file, root: root.to_owned() });
                } else if is_root && var_file_stem(&name).is_some() && !path.starts_with(root.join("tests")) {
                    found.var_files.extend(self.file(&path).map(|file| (root.to_owned(), file)));
                }
            }
        }
        Ok(found)
    }

    /// The files in a module's folder and below it, in order, less those of other modules.
    fn files_beside(&self, module: &Path) -> BTreeSet<(PathBuf, String)> {
        let (mut pending, mut found) = (vec![(module.to_owned(), 0)], BTreeSet::new());
        while let Some((dir, depth)) = pending.pop() {
            for (name, kind) in self.tree.source.list(&dir).unwrap_or_default() {
                let (path, name) = (dir.join(&name), name.to_string_lossy().into_owned());
                if kind != Kind::Folder {
                    let is_wanted = (is_test_file(&name) || var_file_stem(&name).is_some()) && self.encloses(&path);
                    found.extend(is_wanted.then_some((path, name)));
                } else if depth < MAX_DEPTH && !is_skipped(&path) && !self.is_in_base_copy(&path) {
                    let is_own = (depth == 0 && name == "tests") || !self.may_hold_a_module(&path);
                    pending.extend(is_own.then_some((path, depth + 1)));
                }
            }
        }
        found
    }
}
