//! A root module with every call expanded: what depends on what, and who ends up with `create_before_destroy`.
//!
//! Edges are read from the blocks' references when a walk needs them. Most walks start only at flags and lifecycle
//! references, and so never visit most of a configuration.

mod calls;
mod cycles;
mod edges;
mod inheritance;
mod node;

use std::any::Any;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub(crate) use calls::{MAX_CALL_DEPTH, MAX_INSTANCES, Refusal};
pub(crate) use edges::{Vertex, passed_providers};
pub(crate) use inheritance::Flag;
pub(crate) use node::{Instance, Node};

use crate::model::{Deployment, Module, Providers};
use crate::syntax::{Location, SourceFile};

const MAX_DECLARATIONS: usize = 500_000;

#[derive(Clone)]
pub(crate) struct Graph {
    /// Each distinct module, the root first.
    modules: Vec<Arc<Module>>,
    pub deployment: Arc<Deployment>,
    calls: Arc<calls::CallTree>,
    shape: Arc<Shape>,
    /// For each of `modules`.
    targets: Arc<[Arc<edges::Targets>]>,
    /// Filled in on first use. It depends on values too, so it does not outlive an edit.
    pub uses: Arc<Indexes>,
    /// For the vertices on a flag's chain, where each refers to the others. Places do not outlive an edit either.
    references: Arc<Mutex<FxHashMap<Vertex, FxHashMap<Vertex, Location>>>>,
    /// For each module, what is known of its callers without reading it. That outlives an edit of the module.
    surroundings: Arc<Mutex<FxHashMap<u32, Arc<dyn Any + Send + Sync>>>>,
}

/// What the rules look up across modules.
#[derive(Default)]
pub(crate) struct Indexes {
    /// For a resource, those that hold or scale it.
    pub users: OnceLock<Uses>,
    /// For the owner of a list, those that write to the same list.
    pub rivals: OnceLock<Uses>,
    pub volatile: OnceLock<Reach>,
    pub floating: OnceLock<Reach>,
}

/// The declarations that some values may flow into.
pub(crate) struct Reach(pub rustc_hash::FxHashSet<Vertex>);

/// For a resource, the arguments of other resources that it flows into.
pub(crate) type Uses = FxHashMap<Vertex, Vec<Use>>;

pub(crate) struct Use {
    pub user: Vertex,
    /// Dotted, without indexes.
    pub path: String,
    pub location: Location,
    /// False behind a conditional.
    pub sure: bool,
}

/// All that depends only on the facts of the modules. It holds no span.
#[derive(Default)]
struct Shape {
    inheritance: OnceLock<inheritance::Inheritance>,
    cycles: OnceLock<cycles::Cycles>,
    providers: OnceLock<Providers>,
}

impl Graph {
    /// `load` gives the module in a folder, if there is one.
    pub fn new<'a>(root: &'a Arc<Module>, load: &dyn Fn(&Path) -> Option<&'a Arc<Module>>) -> Self {
        Self::of(calls::expand(root, &Deployment::default(), &Default::default(), load), Arc::default())
    }

    fn of((modules, calls): (Vec<Arc<Module>>, calls::CallTree), deployment: Arc<Deployment>) -> Self {
        Self {
            targets: modules.iter().map(|_| Arc::default()).collect(),
            modules,
            deployment,
            calls: Arc::new(calls),
            shape: Arc::default(),
            uses: Arc::default(),
            references: Arc::default(),
            surroundings: Arc::default(),
        }
    }

    /// The graph over a new version of one module, whose outline has not changed.
    pub fn with_module(&self, module: &Arc<Module>) -> Self {
        let is_outdated = |own: &Arc<Module>| own.has_outline_of(module) && !own.has_facts_of(module);
        let targets = self.modules.iter().zip(&*self.targets);
        let targets = targets.map(|(own, targets)| if is_outdated(own) { Arc::default() } else { targets.clone() });
        let modules = self.modules.iter().map(|own| if own.has_outline_of(module) { module } else { own }.clone());
        let shape = if self.modules.iter().any(is_outdated) { Arc::default() } else { self.shape.clone() };
        let mut kept = self.surroundings.lock().unwrap_or_else(PoisonError::into_inner).clone();
        kept.retain(|&number, _| self.modules[number as usize].has_outline_of(module));
        Self {
            modules: modules.collect(),
            deployment: self.deployment.clone(),
            calls: self.calls.clone(),
            shape,
            targets: targets.collect(),
            uses: Arc::default(),
            references: Arc::default(),
            surroundings: Arc::new(kept.into()),
        }
    }

    /// The same graph with other inputs. The two share all that they have worked out.
    pub fn deployed(&self, deployment: &Arc<Deployment>) -> Self {
        self.redirected_by(deployment).unwrap_or_else(|| Self { deployment: deployment.clone(), ..self.clone() })
    }

    #[cfg(test)]
    pub fn has_shape_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape)
    }

    pub fn root(&self) -> Instance<'_> {
        Instance::new(self, 0, &self.modules[0])
    }

    /// Every call of a module that is on disk, parents first.
    pub fn instances(&self) -> impl Iterator<Item = Instance<'_>> {
        (0..self.calls.records.len() as u32).filter_map(|id| self.instance(id))
    }

    /// Whether it has too many declarations, in all calls together, to visit each.
    pub fn is_vast(&self) -> bool {
        self.instances().map(|it| it.module.decls().len()).sum::<usize>() > MAX_DECLARATIONS
    }

    /// A configuration file of one of its modules.
    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        let module = self.instances_of(path.parent()?).next()?.module;
        module.files.iter().find(|file| **file.path() == *path)
    }

    /// Each module once.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.modules.iter().map(|module| &**module)
    }

    /// The releases that the root's lock file and the constraints of all its modules allow.
    pub fn providers(&self) -> &Providers {
        self.shape.providers.get_or_init(|| Providers::select(&self.modules[0], self.modules()))
    }

    /// The calls of the module in `dir`.
    pub fn instances_of(&self, dir: &Path) -> impl Iterator<Item = Instance<'_>> {
        self.calls.by_folder.get(dir).into_iter().flatten().filter_map(|&id| self.instance(id))
    }

    fn instance(&self, id: u32) -> Option<Instance<'_>> {
        Some(Instance::new(self, id, &self.modules[self.record(id).module? as usize]))
    }

    fn record(&self, id: u32) -> &calls::Record {
        &self.calls.records[id as usize]
    }
}

impl Instance<'_> {
    /// The same for every call of one module in a graph.
    pub fn module_number(self) -> u32 {
        self.graph.record(self.id).module.unwrap_or_default()
    }

    /// A store for answers that do not depend on this module's text. It lasts until another module is edited.
    pub fn surroundings<T: Any + Default + Send + Sync>(self) -> Arc<T> {
        let mut all = self.graph.surroundings.lock().unwrap_or_else(PoisonError::into_inner);
        let own = all.entry(self.module_number()).or_insert_with(|| Arc::new(T::default()));
        own.clone().downcast().expect("one type is stored")
    }
}
