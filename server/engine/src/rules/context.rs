//! What a rule is given: one module, and every call of it.

use std::path::Path;

use crate::graph::{Instance, Node};
use crate::model::keys::Host;
use crate::model::{Decl, Facts, Fit, Kind, Module, Tool};
use crate::providers::ResourceType;
use crate::syntax::Block;

/// A `lifecycle` block as it is written, directly in a top-level block that may have one.
#[derive(Clone, Copy)]
pub(crate) struct Hosted<'a> {
    pub host: Host,
    pub owner: Block<'a>,
    pub block: Block<'a>,
}

pub(crate) struct Context<'a> {
    pub module: &'a Module,
    pub tool: Tool,
    /// The module in each of its calls; never empty.
    pub instances: Vec<Instance<'a>>,
    /// The same for any module.
    pub instances_of: &'a dyn Fn(&Path) -> Vec<Instance<'a>>,
    /// Each file must be valid alone, so these include blocks that an override replaces.
    pub lifecycles: Vec<Hosted<'a>>,
    /// The resources, data sources and ephemeral resources, in order of declaration.
    pub typed: Vec<(Decl<'a>, Facts<'a>)>,
    /// The declarations that have a `lifecycle` block.
    pub with_lifecycle: Vec<Decl<'a>>,
    roots: Vec<&'a Module>,
}

impl<'a> Context<'a> {
    pub fn new(
        module: &'a Module,
        instances: Vec<Instance<'a>>,
        instances_of: &'a dyn Fn(&Path) -> Vec<Instance<'a>>,
    ) -> Self {
        let mut roots: Vec<_> = instances.iter().map(|instance| instance.graph.root().module).collect();
        roots.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let hosts = module.blocks().filter_map(|owner| Some((Host::of(owner.name())?, owner)));
        let lifecycles: Vec<_> = hosts
            .flat_map(|(host, owner)| owner.blocks("lifecycle").map(move |block| Hosted { host, owner, block }))
            .collect();
        let mut with_lifecycle: Vec<_> =
            lifecycles.iter().filter_map(|hosted| module.declared_by(hosted.owner)).collect();
        with_lifecycle.sort_by_key(|decl| decl.id);
        with_lifecycle.dedup();
        let typed = module.decls().filter(|decl| matches!(decl.kind(), Kind::Resource | Kind::Data | Kind::Ephemeral));
        let typed = typed.map(|decl| (decl, decl.facts())).collect();
        Self {
            module,
            tool: module.tool_under(&roots),
            instances,
            instances_of,
            lifecycles,
            typed,
            with_lifecycle,
            roots,
        }
    }

    pub fn opted_in(&self, rule: &str) -> bool {
        self.module.folder.settings.opt_in.iter().any(|name| name == rule)
    }

    /// The managed resources whose type is known.
    pub fn resources(&self) -> impl Iterator<Item = (Decl<'a>, &'a ResourceType)> {
        self.typed.iter().filter_map(|&(decl, facts)| Some((decl, facts.resource?)))
    }

    /// A declaration in each call of the module.
    pub fn nodes(&self, decl: Decl<'a>) -> impl Iterator<Item = Node<'a>> {
        self.instances.iter().map(move |instance| instance.node(decl))
    }

    pub fn fit(&self, decl: Decl<'a>) -> Fit {
        decl.fit(self.roots.iter().copied())
    }
}
