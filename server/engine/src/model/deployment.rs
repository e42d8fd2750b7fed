//! A root module with the inputs that it is applied with.

use std::path::PathBuf;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::syntax::{Attr, Item, SourceFile};

/// One state, and the unit of every answer.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    pub name: String,
    pub root: PathBuf,
    /// The value of `terraform.workspace`, if it is known.
    pub workspace: Option<String>,
    var_files: Vec<SourceFile>,
    /// For each variable, the file and the item that set it.
    inputs: FxHashMap<SmolStr, (usize, usize)>,
}

impl Deployment {
    pub fn new(name: String, root: PathBuf) -> Self {
        Self { name, root, ..Self::default() }
    }

    /// It wins over all that was added before.
    pub fn add_var_file(&mut self, file: SourceFile) {
        self.inputs.extend(file.numbered_items().map(|(at, item)| (item.name().into(), (self.var_files.len(), at))));
        self.var_files.push(file);
    }

    pub fn var_files(&self) -> &[SourceFile] {
        &self.var_files
    }

    pub(crate) fn input(&self, variable: &str) -> Option<Attr<'_>> {
        self.inputs.get(variable).and_then(|&(file, item)| self.var_files[file].item(item)).and_then(Item::attr)
    }

    pub(crate) fn input_names(&self) -> impl Iterator<Item = &SmolStr> {
        self.inputs.keys()
    }
}
