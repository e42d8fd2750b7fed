//! Where a `module` block's source lies.

use std::path::{Component, Path, PathBuf};

use crate::syntax::{Attr, SourceFile};

/// The folder of a local source, as seen from the module in `dir`.
pub(super) fn local_folder(dir: &Path, source: Attr<'_>) -> Option<PathBuf> {
    let source = source.expr().as_str()?.replace('\\', "/");
    if !(source.starts_with("./") || source.starts_with("../")) {
        return None;
    }
    let mut folder = dir.to_owned();
    for component in Path::new(&source).components() {
        match component {
            Component::ParentDir => drop(folder.pop()),
            Component::Normal(name) => folder.push(name),
            _ => {}
        }
    }
    Some(folder)
}

impl SourceFile {
    /// The folders of the local modules that this file calls.
    pub fn called_folders(&self) -> Vec<PathBuf> {
        let dir = self.path().parent().unwrap_or(self.path());
        let calls = self.blocks().filter(|block| block.name() == "module");
        calls.filter_map(|call| local_folder(dir, call.attr("source")?)).collect()
    }
}
