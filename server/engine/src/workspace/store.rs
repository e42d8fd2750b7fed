//! Holds the modules, knows who calls whom, and drops the graphs that an edit outdates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, Instance, Node};
use crate::model::{DeclId, Deployment, Folder, Module};
use crate::syntax::SourceFile;

/// Folders of Terraform files. Every path is absolute and has no `.` or `..` in it.
///
/// Clones are cheap and independent, and queries may run on several threads at once.
#[derive(Clone, Default)]
pub struct Workspace(Arc<Store>);

#[derive(Clone, Default)]
struct Store {
    folders: FxHashMap<Arc<Path>, Entry>,
    /// For a folder, those that call it, have it installed or are links to it.
    callers: FxHashMap<Arc<Path>, BTreeSet<Arc<Path>>>,
    missing: BTreeSet<Arc<Path>>,
    /// For a folder, the resources that are replaced create-first in every call of it. Each of its callers asks.
    always_flagged: Arc<Mutex<FxHashMap<Arc<Path>, FxHashSet<DeclId>>>>,
}

#[derive(Clone)]
struct Entry {
    module: Arc<Module>,
    /// With this folder as the root.
    graph: OnceLock<Arc<Graph>>,
    /// Those whose root it is.
    deployments: Arc<[Arc<Deployment>]>,
    /// The graph in each of them.
    deployed: OnceLock<Arc<[Graph]>>,
}

/// A folder with its declarations and calls worked out, which can be done for many at once.
pub struct Indexed(Module);

impl Folder {
    pub fn indexed(self, dir: &Path) -> Indexed {
        let module = Module::new(dir.into(), self);
        module.calls();
        Indexed(module)
    }
}

impl Indexed {
    pub fn called_folders(&self) -> impl Iterator<Item = &Path> {
        called_folders(&self.0)
    }
}

/// Those of the local modules that it calls.
fn called_folders(module: &Module) -> impl Iterator<Item = &Path> {
    module.calls().iter().filter_map(|call| call.folder.as_deref())
}

fn callees(module: &Module) -> FxHashSet<Arc<Path>> {
    if let Some(real) = &module.folder.real_path {
        return FxHashSet::from_iter([real.as_path().into()]);
    }
    called_folders(module).chain(module.folder.remote_folders()).map(Arc::from).collect()
}

impl Store {
    /// `dir` and every folder from which it can be reached.
    fn above<'a>(&'a self, dir: &'a Path) -> Vec<&'a Path> {
        let (mut found, mut seen, mut next) = (vec![dir], FxHashSet::from_iter([dir]), 0);
        while let Some(&dir) = found.get(next) {
            found.extend(
                self.callers
                    .get(dir)
                    .into_iter()
                    .flatten()
                    .map(|caller| &**caller)
                    .filter(|&caller| seen.insert(caller)),
            );
            next += 1;
        }
        found
    }

    fn put(&mut self, module: Module) {
        self.always_flagged = Arc::default();
        let (dir, module) = (module.dir.clone(), Arc::new(module));
        let old = self.folders.get(&dir).map(|entry| entry.module.clone());
        let same_outline = old.as_ref().is_some_and(|old| module.has_outline_of(old));
        for above in self.above(&dir).into_iter().map(Path::to_owned).collect::<Vec<_>>() {
            let Some(entry) = self.folders.get_mut(above.as_path()) else { continue };
            entry.deployed.take();
            if let Some(graph) = entry.graph.take().filter(|_| same_outline) {
                entry.graph = Arc::new(graph.with_module(&module)).into();
            }
        }
        let (graph, deployments, deployed) = Default::default();
        let entry =
            self.folders.entry(dir.clone()).or_insert(Entry { module: module.clone(), graph, deployments, deployed });
        entry.module = module.clone();
        if !same_outline {
            self.relink(&dir, &old.as_deref().map(callees).unwrap_or_default(), &callees(&module));
        }
    }

    fn relink(&mut self, dir: &Arc<Path>, old: &FxHashSet<Arc<Path>>, new: &FxHashSet<Arc<Path>>) {
        for callee in old.symmetric_difference(new).filter(|&callee| callee != dir) {
            let callers = self.callers.entry(callee.clone()).or_default();
            if !callers.remove(dir) {
                callers.insert(dir.clone());
            } else if callers.is_empty() {
                self.callers.remove(callee);
            }
        }
        for changed in old.symmetric_difference(new).chain([dir]) {
            match self.callers.contains_key(changed) && !self.folders.contains_key(changed) {
                true => self.missing.insert(changed.clone()),
                false => self.missing.remove(changed),
            };
        }
    }
}

impl Workspace {
    /// Adds or replaces a folder. One without files holds no module.
    pub fn set_folder(&mut self, folder: Indexed) {
        Arc::make_mut(&mut self.0).put(folder.0);
    }

    /// Adds or replaces a file. Its folder is created, with default settings, if it was not set.
    pub fn set_file(&mut self, file: SourceFile) {
        let path = file.path().clone();
        let dir = path.parent().unwrap_or(&path);
        let module = match self.0.folders.get(dir) {
            Some(entry) => entry.module.with_file(file),
            None => Module::new(dir.into(), Folder { files: vec![file], ..Folder::default() }),
        };
        Arc::make_mut(&mut self.0).put(module);
    }

    /// Tells how a folder that is set is deployed. Without that, its variables have their defaults.
    pub fn set_deployments(&mut self, root: &Path, deployments: Vec<Arc<Deployment>>) {
        if let Some(entry) = Arc::make_mut(&mut self.0).folders.get_mut(root) {
            (entry.deployments, entry.deployed) = (deployments.into(), OnceLock::new());
        }
    }

    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        let name = path.file_name()?.to_string_lossy();
        let files = &self.0.folders.get(path.parent()?)?.module.folder.files;
        files.iter().find(|file| file.name() == name)
    }

    /// Whether every declaration was seen, in the module and in all that calls it.
    pub fn is_complete(&self, dir: &Path) -> bool {
        self.0.above(dir).into_iter().filter_map(|dir| self.module(dir)).all(|module| module.is_complete())
    }

    /// The folders that are called or installed, and not set yet.
    pub fn missing_folders(&self) -> Vec<PathBuf> {
        self.0.missing.iter().map(|dir| dir.to_path_buf()).collect()
    }

    /// The folders of the local modules that the one in `dir` calls.
    pub fn called_folders(&self, dir: &Path) -> impl Iterator<Item = &Path> {
        self.module(dir).into_iter().flat_map(|module| called_folders(module))
    }

    pub fn lacks_folders(&self) -> bool {
        !self.0.missing.is_empty()
    }

    /// The root modules that reach `dir`, in order of path. A module that nothing loaded calls is its own root.
    pub fn roots(&self, dir: &Path) -> Vec<PathBuf> {
        let tops = self.0.above(dir).into_iter().filter(|&above| !self.is_link(above) && !self.is_called(above));
        let mut roots: Vec<_> = tops.map(Path::to_owned).collect();
        roots.sort();
        if roots.is_empty() { vec![dir.to_owned()] } else { roots }
    }

    pub fn is_called(&self, dir: &Path) -> bool {
        self.0
            .callers
            .get(dir)
            .into_iter()
            .flatten()
            .any(|caller| !self.is_link(caller) || self.0.callers.contains_key(caller))
    }

    fn is_link(&self, dir: &Path) -> bool {
        self.0.folders.get(dir).is_some_and(|entry| entry.module.folder.real_path.is_some())
    }

    /// Follows one symbolic link. A folder without files holds no module.
    fn entry(&self, dir: &Path) -> Option<&Entry> {
        let entry = self.0.folders.get(dir)?;
        let entry = entry.module.folder.real_path.as_deref().map_or(Some(entry), |real| self.0.folders.get(real))?;
        (!entry.module.files.is_empty() || entry.module.folder.unreadable).then_some(entry)
    }

    pub(crate) fn module(&self, dir: &Path) -> Option<&Arc<Module>> {
        self.entry(dir).map(|entry| &entry.module)
    }

    /// The graph with `dir` as its root.
    pub(crate) fn graph_of(&self, dir: &Path) -> Option<&Graph> {
        let entry = self.entry(dir)?;
        Some(entry.graph.get_or_init(|| Arc::new(Graph::new(&entry.module, &|dir| self.module(dir)))))
    }

    /// The graph of each deployment of a root.
    pub(crate) fn deployed(&self, root: &Path) -> &[Graph] {
        let Some((entry, graph)) = self.entry(root).zip(self.graph_of(root)) else { return &[] };
        match entry.deployments.is_empty() {
            true => std::slice::from_ref(graph),
            false => entry.deployed.get_or_init(|| entry.deployments.iter().map(|it| graph.deployed(it)).collect()),
        }
    }

    /// The graph that a plan of a deployment has: for a Terragrunt unit, with the files that are added to its root.
    pub(crate) fn graph_for(&self, deployment: &Arc<Deployment>) -> Option<Graph> {
        let graph = self.graph_of(&deployment.root).filter(|_| deployment.has_module())?;
        let Some(unit) = &deployment.unit else { return Some(graph.deployed(deployment)) };
        let root = graph.root().module;
        let mut folder = Folder { is_extended: false, ..root.folder.clone() };
        folder.files.retain(|file| unit.files.iter().all(|added| added.name() != file.name()));
        folder.files.extend(unit.files.iter().cloned());
        folder.lock_file = unit.lock_file.clone().or(folder.lock_file);
        let module = Arc::new(Module::new(root.dir.clone(), folder));
        Some(Graph::new(&module, &|dir| self.module(dir)).deployed(deployment))
    }

    /// The folders from which `dir` can be reached and that are deployed: the roots, and called modules that are deployed too.
    pub(crate) fn deployed_above(&self, dir: &Path) -> Vec<PathBuf> {
        let is_deployed = |above: &&Path| self.0.folders.get(*above).is_some_and(|entry| !entry.deployments.is_empty());
        let called = self.0.above(dir).into_iter().filter(is_deployed).filter(|above| self.is_called(above));
        let mut all = self.roots(dir);
        all.extend(called.map(Path::to_owned).filter(|called| !all.contains(called)).collect::<Vec<_>>());
        all
    }

    /// Every call of the module in `dir`, in the first deployment of each root. It is its own root if none reaches it.
    pub(crate) fn instances(&self, dir: &Path) -> Vec<Instance<'_>> {
        self.instances_in(dir, self.deployed_above(dir).iter().filter_map(|root| self.deployed(root).first()))
    }

    pub(super) fn instances_in<'a>(&'a self, dir: &Path, graphs: impl Iterator<Item = &'a Graph>) -> Vec<Instance<'a>> {
        let called: Vec<_> = graphs.flat_map(|graph| graph.instances_of(dir)).collect();
        if called.is_empty() { self.graph_of(dir).map(Graph::root).into_iter().collect() } else { called }
    }

    /// Whether a resource has `create_before_destroy`, written or inherited, in every call of its module.
    pub(crate) fn is_always_flagged(&self, resource: Node<'_>) -> bool {
        let module = resource.instance.module;
        let flagged = || {
            let calls = self.instances(&module.dir);
            let holds = |node: &Node<'_>, call: &Instance<'_>| {
                call.find(node.decl.address()).is_some_and(|it| it.flag().holds())
            };
            let resources =
                calls.first().into_iter().flat_map(|call| call.resources()).filter(|node| node.flag().holds());
            resources.filter(|node| calls[1..].iter().all(|call| holds(node, call))).map(|node| node.decl.id).collect()
        };
        let own = self.module(&module.dir).and_then(|module| module.find(resource.decl.address()));
        let mut known = self.0.always_flagged.lock().unwrap_or_else(PoisonError::into_inner);
        own.is_some_and(|own| known.entry(module.dir.clone()).or_insert_with(flagged).contains(&own.id))
    }

    /// Whether any module reads the outputs of a state.
    pub(super) fn reads_states(&self) -> bool {
        self.0.folders.values().any(|entry| entry.module.decls().any(crate::values::reads_state))
    }

    /// `dirs` and every folder from which one of them can be reached.
    pub fn above<'a>(&'a self, dirs: impl Iterator<Item = &'a Path>) -> FxHashSet<&'a Path> {
        dirs.flat_map(|dir| self.0.above(dir)).collect()
    }
}
