//! The graph of a module as plain data.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Workspace;
use crate::finding::Finding;
use crate::graph::{Flag, Instance, Node};
use crate::syntax::Location;

/// A managed resource. Addresses have the module path and no instance keys.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphResource {
    pub address: String,
    /// Written or inherited.
    pub create_before_destroy: bool,
    /// The resource writes `create_before_destroy = true` itself.
    pub explicit: bool,
    /// It inherits the flag only through a module that is not on disk.
    pub uncertain: bool,
    /// The resources whose written flag it inherits; empty if it writes its own.
    pub inherited_from: Vec<String>,
    /// The managed resources that it depends on with no other in between.
    pub depends_on: Vec<String>,
    pub location: Location,
}

/// A resource of a module that others may call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CalledResource {
    /// Its flag takes in what the callers pass down.
    pub resource: GraphResource,
    /// The module path of its address: empty, or such as `module.a.module.b`.
    pub call: String,
    /// The resources outside the module whose flag it inherits, each as its own root knows it.
    pub from_callers: Vec<String>,
}

/// `top` and every call under it, each with its module path from there.
fn calls_under(top: Instance<'_>) -> Vec<(String, Instance<'_>)> {
    let (mut found, mut next) = (vec![(String::new(), top)], 0);
    while let Some(&(_, at)) = found.get(next) {
        let calls = at.calls();
        found.extend(calls.filter_map(|call| Some((call.name_from(top), call.callee()?))));
        next += 1;
    }
    found
}

fn addresses<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<String> {
    let mut addresses: Vec<_> = nodes.into_iter().map(|node| node.to_string()).collect();
    addresses.sort();
    addresses.dedup();
    addresses
}

impl Workspace {
    /// Each managed resource under `dir`, taken as the root, in order of address.
    pub fn graph(&self, dir: &Path) -> Vec<GraphResource> {
        let nodes: Vec<_> =
            self.graph_of(dir).into_iter().flat_map(|graph| graph.instances()).flat_map(|at| at.resources()).collect();
        let mut origins = FxHashMap::<_, Vec<_>>::default();
        for &origin in nodes.iter().filter(|node| node.flag() == Flag::Written) {
            origin
                .heirs(true)
                .nodes
                .into_iter()
                .for_each(|heir| origins.entry(heir.vertex()).or_default().push(origin));
        }
        let describe = |node: Node<'_>| {
            let flag = node.flag();
            let nearest = node.flag_origin().filter(|_| flag != Flag::Written);
            GraphResource {
                address: node.to_string(),
                create_before_destroy: flag != Flag::Absent,
                explicit: flag == Flag::Written,
                uncertain: flag == Flag::Uncertain,
                inherited_from: addresses(origins.get(&node.vertex()).into_iter().flatten().copied().chain(nearest)),
                depends_on: addresses(node.dependencies()),
                location: node.decl.location(),
            }
        };
        let mut resources: Vec<_> = nodes.iter().copied().map(describe).collect();
        resources.sort_by(|a, b| a.address.cmp(&b.address));
        resources
    }

    /// [`Self::graph`], with the flags that the loaded callers of `dir` pass down.
    pub fn graph_as_called(&self, dir: &Path) -> Vec<CalledResource> {
        let mut in_callers = FxHashMap::<_, Vec<_>>::default();
        for top in self.instances(dir).into_iter().filter(|top| top.caller().is_some()) {
            let nodes = calls_under(top).into_iter().flat_map(|(_, at)| at.resources());
            for node in nodes.filter(|node| node.flag() != Flag::Absent) {
                in_callers.entry(node.name_from(top)).or_default().push(node);
            }
        }
        let describe = |mut resource: GraphResource| {
            let is_settled = resource.create_before_destroy && !resource.uncertain;
            let heirs = in_callers.remove(&resource.address).filter(|_| !is_settled).unwrap_or_default();
            if !heirs.is_empty() {
                resource.create_before_destroy = true;
                resource.uncertain = !heirs.iter().any(|heir| heir.flag().holds());
            }
            let call = resource.address.rsplitn(3, '.').nth(2).unwrap_or_default().to_owned();
            CalledResource { resource, call, from_callers: addresses(heirs.into_iter().filter_map(Node::flag_origin)) }
        };
        self.graph(dir).into_iter().map(describe).collect()
    }

    /// The findings of the module at the path `call` under `dir`, judged for that call alone.
    pub fn check_call(&self, dir: &Path, call: &str) -> Vec<Finding> {
        let under = self.instances(dir).into_iter().flat_map(calls_under);
        let instances: Vec<_> = under.filter(|(path, _)| path == call).map(|(_, instance)| instance).collect();
        let Some(module) = instances.first().map(|instance| instance.module) else { return Vec::new() };
        self.judge(module, 0..module.files.len(), instances)
    }
}
