//! What a rule is given: one module, and every call of it.

use std::ops::Range;

use crate::finding::Severity;
use crate::graph::{Instance, Node};
use crate::model::keys::{Host, Key};
use crate::model::{Decl, DeclId, Facts, Fit, Kind, Module, Tool, Trigger};
use crate::planner::supposed::Tracer;
use crate::providers::ResourceType;
use crate::syntax::{Attr, Block, Item, SourceFile};
use crate::values::{Given, Values};

/// A `lifecycle` block as it is written, directly in a top-level block that may have one.
#[derive(Clone, Copy)]
pub(crate) struct Hosted<'a> {
    pub host: Host,
    pub owner: Block<'a>,
    pub block: Block<'a>,
}

pub(crate) struct Context<'a> {
    pub module: &'a Module,
    /// The files to report on: all of the module's, or one.
    pub files: &'a [SourceFile],
    declared: Range<DeclId>,
    pub tool: Tool,
    /// The module in each of its calls; never empty.
    pub instances: Vec<Instance<'a>>,
    /// Whether a resource of any module has `create_before_destroy` in every call of that module.
    pub is_always_flagged: &'a dyn Fn(Node<'_>) -> bool,
    /// Each file must be valid alone, so these include blocks that an override replaces.
    pub lifecycles: Vec<Hosted<'a>>,
    /// The resources, data sources and ephemeral resources, in order of declaration.
    pub typed: Vec<(Decl<'a>, Facts<'a>)>,
    pub tracer: Tracer,
    roots: Vec<&'a Module>,
}

impl<'a> Context<'a> {
    pub fn new(
        module: &'a Module,
        files: Range<usize>,
        instances: Vec<Instance<'a>>,
        is_always_flagged: &'a dyn Fn(Node<'_>) -> bool,
    ) -> Self {
        let mut roots: Vec<_> = instances.iter().map(|instance| instance.graph.root().module).collect();
        roots.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let (declared, files) = (module.declared_in(files.clone()), &module.files[files]);
        let hosts =
            files.iter().flat_map(SourceFile::blocks).filter_map(|owner| Some((Host::of(owner.name())?, owner)));
        let lifecycles: Vec<_> = hosts
            .flat_map(|(host, owner)| owner.blocks("lifecycle").map(move |block| Hosted { host, owner, block }))
            .collect();
        let typed = declared
            .clone()
            .map(|id| module.decl(id))
            .filter(|decl| matches!(decl.kind(), Kind::Resource | Kind::Data | Kind::Ephemeral));
        let typed = typed.map(|decl| (decl, decl.facts())).collect();
        Self {
            module,
            tool: module.tool_under(&roots),
            instances,
            is_always_flagged,
            lifecycles,
            typed,
            files,
            declared,
            tracer: Tracer::default(),
            roots,
        }
    }

    /// Every top-level block as it is written, before override files are merged.
    pub fn blocks(&self) -> impl Iterator<Item = Block<'a>> + use<'a> {
        self.files.iter().flat_map(SourceFile::blocks)
    }

    pub fn declarations(&self) -> impl Iterator<Item = Decl<'a>> + use<'a> {
        let module = self.module;
        self.declared.clone().map(|id| module.decl(id))
    }

    /// The declarations that have a `lifecycle` block.
    pub fn with_lifecycle(&self) -> impl Iterator<Item = Decl<'a>> {
        self.module.with_lifecycle().filter(|decl| self.declared.contains(&decl.id))
    }

    /// The resources that write `create_before_destroy = true`.
    pub fn flagged(&self) -> impl Iterator<Item = Decl<'a>> {
        self.module.flagged().iter().filter(|id| self.declared.contains(id)).map(|&id| self.module.decl(id))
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

    /// For a fault that the schema shows: an error only if it is the schema in use.
    pub fn schema_severity(&self, decl: Decl<'a>) -> Severity {
        if self.fit(decl) == Fit::Exact { Severity::Error } else { Severity::Warning }
    }

    pub fn values(&self) -> &Values {
        &self.tracer.values
    }

    /// For a fault that the plan raises for each instance: an error unless the block has none by default.
    pub fn plan_severity(&self, decl: Decl<'a>) -> Severity {
        let exists = self.nodes(decl).any(|node| self.values().exists(node, Given::Defaults) != Some(false));
        if exists { Severity::Error } else { Severity::Warning }
    }

    /// For a hazard: a hint where a variable chooses another block in its place, or it has no instance by default.
    pub fn hazard_severity(&self, node: Node<'_>) -> Severity {
        if self.tracer.is_in_use(node) { Severity::Warning } else { Severity::Hint }
    }

    /// For a fault that a plan meets only in an instance of `node`: an error where there surely is one.
    pub fn instance_severity(&self, node: Node<'_>) -> Severity {
        if self.values().exists(node, Given::Callers) == Some(true) { Severity::Error } else { Severity::Warning }
    }

    /// Each place where a key is written that its host and the tool take.
    pub fn written(&self, key: &'static str) -> impl Iterator<Item = (Hosted<'a>, Item<'a>)> {
        let takes = move |hosted: &&Hosted<'a>| {
            Key::named(key).and_then(|key| key.since(hosted.host)).is_some_and(|since| self.tool.may_have(since))
        };
        let items = move |&hosted: &Hosted<'a>| {
            hosted.block.items().filter(move |item| item.name() == key).map(move |item| (hosted, item))
        };
        self.lifecycles.iter().filter(takes).flat_map(items)
    }

    /// The same for an argument without a syntax error, with the declaration that it belongs to.
    pub fn arguments(&self, key: &'static str) -> impl Iterator<Item = (Decl<'a>, Attr<'a>)> {
        self.written(key).filter_map(|(hosted, item)| {
            Some((self.module.declared_by(hosted.owner)?, item.attr().filter(|attr| !attr.is_broken())?))
        })
    }

    /// Each trigger in force that names another managed resource, between its own resource and that one.
    pub fn triggers(&self) -> impl Iterator<Item = (Decl<'a>, Trigger<'a>, Decl<'a>)> {
        let lists = self.arguments("replace_triggered_by");
        let users = lists.filter(|&(decl, list)| decl.lifecycle().attr(list.name()) == Some(list));
        users.flat_map(|(decl, _)| decl.lifecycle().triggers().map(move |trigger| (decl, trigger))).filter_map(
            |(decl, trigger)| {
                let target = decl.module.find(&trigger.target)?;
                (target != decl && target.kind() == Kind::Resource).then_some((decl, trigger, target))
            },
        )
    }

    /// The `precondition` and `postcondition` blocks as they are written, with their declarations.
    pub fn conditions(&self) -> impl Iterator<Item = (Decl<'a>, Block<'a>)> {
        let hosted = self.written("precondition").chain(self.written("postcondition"));
        let hosted = hosted.filter_map(|(hosted, item)| Some((hosted.owner, item.block()?)));
        let outputs = self.blocks().filter(|block| block.name() == "output");
        let direct = outputs.flat_map(|output| output.blocks("precondition").map(move |block| (output, block)));
        hosted.chain(direct).filter_map(|(owner, block)| Some((self.module.declared_by(owner)?, block)))
    }
}
