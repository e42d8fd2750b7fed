//! Expands module calls into a tree, within limits, and tells where their modules lie.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Graph, Instance, Node};
use crate::model::{Address, Call, DeclId, Deployment, Kind, Module};

pub(crate) const MAX_CALL_DEPTH: usize = 64;
pub(crate) const MAX_INSTANCES: usize = 100_000;
/// Where the real tools keep a remote module, in a folder named by the key of its call.
const INSTALLED: &str = ".terraform/modules";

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

type Load<'l, 'a> = &'l dyn Fn(&Path) -> Option<&'a Arc<Module>>;

struct Expansion<'a> {
    modules: Vec<&'a Arc<Module>>,
    numbers: FxHashMap<*const Module, u32>,
    records: Vec<Record>,
    /// The records that exist, and those that the calls of their modules will add.
    promised: usize,
}

/// Breadth first, so that a limit cuts off the deepest calls. The calls with a key in `unread` are not followed.
pub(super) fn expand<'a>(
    root: &'a Arc<Module>,
    deployment: &Deployment,
    unread: &FxHashSet<String>,
    load: Load<'_, 'a>,
) -> (Vec<Arc<Module>>, CallTree) {
    let mut tree = Expansion { modules: Vec::new(), numbers: FxHashMap::default(), records: Vec::new(), promised: 1 };
    tree.add(Some(root), None);
    let mut next = 0;
    while let Some(record) = tree.records.get(next) {
        let module = record.module.map(|number| tree.modules[number as usize]);
        tree.records[next].first_child = tree.records.len() as u32;
        for call in module.into_iter().flat_map(|module| module.calls()) {
            let caller = (next as u32, call.decl);
            let is_read = unread.is_empty() || !unread.contains(&tree.key(caller));
            tree.add(tree.callee(next as u32, call, deployment, load).filter(|_| is_read), Some(caller));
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

    /// The module that a call in `record` leads to.
    fn callee(&self, record: u32, call: &Call, deployment: &Deployment, load: Load<'_, 'a>) -> Option<&'a Arc<Module>> {
        let mut callers = self.callers(Some((record, call.decl)));
        let (module, _) = callers.next()?;
        let outer = callers.next().map(|(outer, decl)| outer.decl(decl));
        if call
            .defaults
            .iter()
            .any(|name| outer.map_or(deployment.input(name).is_some(), |outer| outer.attr(name).is_some()))
        {
            return None;
        }
        let Some(source) = &call.remote else { return load(call.folder.as_deref()?) };
        let installed = self.modules[0].folder.installed.as_ref();
        let installed = installed.and_then(|installed| installed.folder(&self.key((record, call.decl)), source));
        installed.and_then(load).or_else(|| load(module.folder.fetched.get(source)?))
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

impl Graph {
    /// The graph without the calls whose source a deployment's inputs change, if there are any.
    pub(super) fn redirected_by(&self, deployment: &Arc<Deployment>) -> Option<Self> {
        let root = &self.modules[0];
        root.calls().iter().flat_map(|call| &call.defaults).find(|name| deployment.input(name).is_some())?;
        Some(self.expanded_again(deployment, &FxHashSet::default()))
    }

    fn expanded_again(&self, deployment: &Arc<Deployment>, unread: &FxHashSet<String>) -> Self {
        let loaded: FxHashMap<_, _> = self.modules.iter().map(|module| (&*module.dir, module)).collect();
        Self::of(expand(&self.modules[0], deployment, unread, &|dir| loaded.get(dir).copied()), deployment.clone())
    }

    /// Leaves a call unread in both versions if one of them lacks its remote module. One side alone tells nothing.
    pub fn align_calls(&mut self, other: &mut Self) {
        let is_lacking = |node: Node<'_>| node.callee().is_none() && node.call().is_some_and(|it| it.folder.is_none());
        let (mut pending, mut unread) = (vec![(self.root(), other.root(), String::new())], FxHashSet::default());
        while let Some((own, other, prefix)) = pending.pop() {
            for call in own.calls() {
                let Some(twin) = other.find(call.decl.address()) else { continue };
                let key = format!("{prefix}{}", call.decl.address().name);
                match call.callee().zip(twin.callee()) {
                    Some((own, other)) => pending.push((own, other, key + ".")),
                    None => unread.extend((is_lacking(call) != is_lacking(twin)).then_some(key)),
                }
            }
        }
        for graph in [self, other].into_iter().filter(|_| !unread.is_empty()) {
            *graph = graph.expanded_again(&graph.deployment, &unread);
        }
    }

    /// Where a file really lies, given a path that may start with an [`Instance::installed_dir`].
    pub fn stored_path(&self, path: PathBuf) -> PathBuf {
        let in_package = || {
            let mut rest = path.strip_prefix(self.modules[0].dir.join(INSTALLED)).ok()?.iter();
            let mut names = rest.next()?.to_str()?.split('.');
            let called = names.try_fold(self.root(), |it, name| it.find(&Address::untyped(Kind::Call, name))?.callee());
            Some(called?.module.folder.package.as_ref()?.iter().chain(rest).collect())
        };
        in_package().unwrap_or(path)
    }
}

impl Instance<'_> {
    /// The folder that `path.module` names. For a remote module it is the same in every version, wherever each lies.
    pub fn installed_dir(self) -> PathBuf {
        let installed = || {
            let within = self.module.dir.strip_prefix(self.module.folder.package.as_ref()?).ok()?;
            let callers =
                self.callers().skip_while(|call| call.instance.module.folder.package == self.module.folder.package);
            let mut names: Vec<_> = callers.map(|call| call.decl.address().name.as_str()).collect();
            names.reverse();
            (!names.is_empty()).then(|| self.graph.modules[0].dir.join(INSTALLED).join(names.join(".")).join(within))
        };
        installed().unwrap_or_else(|| self.module.dir.to_path_buf())
    }
}
