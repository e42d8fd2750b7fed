//! Expands module calls into a tree, within limits.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{DeclId, Module};

pub(crate) const MAX_CALL_DEPTH: usize = 64;
pub(crate) const MAX_INSTANCES: usize = 100_000;

/// Why a call was not followed although its module is on disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    CallsItself,
    TooDeep,
    TooMany,
}

/// One call of a module, or the root.
pub(super) struct Record {
    /// Its place in the graph's modules. A module that is not on disk, or was refused, has none.
    pub module: Option<u32>,
    /// The calling record and its `module` block.
    pub caller: Option<(u32, DeclId)>,
    /// The records of its own calls follow each other from here, in order of declaration.
    pub first_child: u32,
    pub refusal: Option<Refusal>,
}

#[derive(Default)]
pub(super) struct CallTree {
    pub records: Vec<Record>,
    pub by_folder: FxHashMap<Arc<Path>, Vec<u32>>,
}

struct Expansion<'a> {
    modules: Vec<&'a Arc<Module>>,
    numbers: FxHashMap<*const Module, u32>,
    records: Vec<Record>,
    /// The records that exist, and those that the calls of their modules will add.
    promised: usize,
}

/// Breadth first, so that a limit cuts off the deepest calls.
pub(super) fn expand<'a>(
    root: &'a Arc<Module>,
    load: &dyn Fn(&Path) -> Option<&'a Arc<Module>>,
) -> (Vec<Arc<Module>>, CallTree) {
    let installed: FxHashMap<&str, &Path> =
        root.folder.installed.iter().map(|(key, dir)| (key.as_str(), dir.as_path())).collect();
    let mut tree = Expansion { modules: Vec::new(), numbers: FxHashMap::default(), records: Vec::new(), promised: 1 };
    tree.add(Some(root), None);
    let mut next = 0;
    while let Some(record) = tree.records.get(next) {
        let module = record.module.map(|number| tree.modules[number as usize]);
        tree.records[next].first_child = tree.records.len() as u32;
        for call in module.into_iter().flat_map(|module| module.calls()) {
            let caller = (next as u32, call.decl);
            let downloaded = || installed.get(tree.key(caller).as_str()).copied();
            let folder = call.folder.as_deref().or_else(|| (!installed.is_empty()).then(downloaded)?);
            tree.add(folder.and_then(load), Some(caller));
        }
        next += 1;
    }
    let mut instances = vec![Vec::new(); tree.modules.len()];
    for (id, record) in tree.records.iter().enumerate() {
        record.module.into_iter().for_each(|number| instances[number as usize].push(id as u32));
    }
    let by_folder = tree.modules.iter().map(|module| module.dir.clone()).zip(instances).collect();
    (tree.modules.into_iter().cloned().collect(), CallTree { records: tree.records, by_folder })
}

impl<'a> Expansion<'a> {
    /// The calling module and its `module` block, for a call and each call above it.
    fn callers(&self, caller: Option<(u32, DeclId)>) -> impl Iterator<Item = (&'a Arc<Module>, DeclId)> {
        let chain = std::iter::successors(caller, |&(record, _)| self.records[record as usize].caller);
        chain.filter_map(|(record, call)| Some((self.modules[self.records[record as usize].module? as usize], call)))
    }

    /// The name of a call in `modules.json`.
    fn key(&self, caller: (u32, DeclId)) -> String {
        let mut names: Vec<&str> =
            self.callers(Some(caller)).map(|(module, call)| module.decl(call).address().name.as_str()).collect();
        names.reverse();
        names.join(".")
    }

    fn refusal(&self, module: &Arc<Module>, caller: Option<(u32, DeclId)>) -> Option<Refusal> {
        if self.callers(caller).any(|(above, _)| Arc::ptr_eq(above, module)) {
            Some(Refusal::CallsItself)
        } else if self.callers(caller).count() > MAX_CALL_DEPTH {
            Some(Refusal::TooDeep)
        } else {
            (caller.is_some() && self.promised + module.calls().len() > MAX_INSTANCES + 1).then_some(Refusal::TooMany)
        }
    }

    fn add(&mut self, module: Option<&'a Arc<Module>>, caller: Option<(u32, DeclId)>) {
        let refusal = module.and_then(|module| self.refusal(module, caller));
        let module = module.filter(|_| refusal.is_none()).map(|module| {
            self.promised += module.calls().len();
            *self.numbers.entry(Arc::as_ptr(module)).or_insert_with(|| {
                self.modules.push(module);
                self.modules.len() as u32 - 1
            })
        });
        self.records.push(Record { module, caller, first_child: 0, refusal });
    }
}
