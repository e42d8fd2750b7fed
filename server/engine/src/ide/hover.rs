//! Hover: how a resource is replaced, whether an argument replaces it, and what a lifecycle key does.

use super::Analysis;
use super::cursor::{Argument, items_at};
use super::markdown::{code, list, prose};
use crate::graph::{Flag, Node};
use crate::model::keys::{Host, Key};
use crate::model::{Decl, Since};
use crate::planner::{self, Action, Prior, Snapshot};
use crate::providers::Forces;
use crate::rules::shared::words::listed;
use crate::syntax::{Block, Span};
use crate::values::NoFiles;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

impl<'a> Analysis<'a> {
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let block = self.file.block_at(offset)?;
        let header = block.header().span;
        if header.touches(offset) {
            return Some(Hover { span: header, markdown: self.describe_resource(self.resource(block)?)? });
        }
        self.hover_key(block, offset).or_else(|| self.hover_argument(block, offset))
    }

    fn hover_key(&self, block: Block<'a>, offset: u32) -> Option<Hover> {
        let [lifecycle, item] = items_at(block, offset)[..] else { return None };
        let span = item.key().span;
        let key = Key::named(item.name()).filter(|_| lifecycle.name() == "lifecycle" && span.touches(offset))?;
        let host = Host::of(block.name())?;
        let versions = match key.since(host) {
            None => format!("It is not allowed in {}.", host.noun()),
            Some(since) if self.tool().may_have(since) => format!("{}.", versions(since)),
            Some(since) => format!("It {}.", self.tool().explain_lack(since)),
        };
        Some(Hover { span, markdown: format!("**{}**\n\n{}\n\n{versions}", code(key.name), key.purpose) })
    }

    fn hover_argument(&self, block: Block<'a>, offset: u32) -> Option<Hover> {
        let (resource, argument) = (self.resource(block)?, Argument::at(block, offset)?);
        let span = argument.item.block().map_or(argument.item.key(), Block::header).span;
        let facts = resource.facts().resource.filter(|_| span.touches(offset))?;
        let (path, name) = (argument.path(), code(resource.address()));
        let is_block = argument.item.block().is_some();
        let change = format!("{} {}", if is_block { "Adding or removing" } else { "Changing" }, code(&path));
        let effect = match facts.forces(&path) {
            _ if resource.lifecycle().ignores(&path) => {
                "does nothing to an existing object: `ignore_changes` covers it".into()
            }
            Forces::Always => format!("**replaces** {name}{}", self.manner(resource)),
            Forces::Conditional => format!("**may replace** {name}, depending on the old and the new value"),
            _ if is_block || facts.schema().is_some_and(|schema| schema.find(&path).is_none()) => return None,
            Forces::Never => format!("updates {name} **in place**"),
            Forces::Unknown => format!("may or may not replace {name}: the provider facts do not say"),
        };
        let source = facts.provider_version().map(|version| format!("\n\nAs of {} {version}.", facts.provider()));
        Some(Hover { span, markdown: format!("{change} {effect}.{}", source.unwrap_or_default()) })
    }

    fn manner(&self, resource: Decl<'a>) -> &'static str {
        match self.nodes(resource).map(Node::flag).collect::<Vec<_>>() {
            _ if resource.lifecycle().prevents_destroy() => ", which `prevent_destroy` turns into a failed plan",
            flags if flags.iter().all(|flag| flag.holds()) => ", creating the new object first",
            flags if flags.iter().all(|&flag| flag == Flag::Absent) => ", destroying the old object first",
            _ => "",
        }
    }

    fn describe_resource(&self, resource: Decl<'a>) -> Option<String> {
        let node = self.telling_node(resource)?;
        let mut parts = vec![format!("**{}**", code(resource.address())), order(node)];
        let (calls, flagged) =
            (self.instances.len(), self.nodes(resource).filter(|node| node.flag() != Flag::Absent).count());
        if 0 < flagged && flagged < calls {
            let flagged_calls = self.nodes(resource).filter(|node| node.flag() != Flag::Absent).map(call_name);
            let names = prose(&listed(flagged_calls, 3));
            parts.push(format!(
                "That is so in {flagged} of the {calls} calls of this module: {names}. The others destroy first."
            ));
        }
        if resource.lifecycle().prevents_destroy() {
            parts.push("While `prevent_destroy` is set, a plan that would replace it fails.".into());
        }
        let others = replaced_with(node);
        if !others.is_empty() {
            parts.push(format!("A replacement takes with it:\n\n{}", list(&others)));
        }
        Some(parts.join("\n\n"))
    }
}

/// Such as `module.db in envs/prod`.
fn call_name(node: Node<'_>) -> String {
    let call = node.instance.caller().map(|call| call.to_string());
    let root = node.instance.graph.deployment.name.split('@').next().filter(|name| !matches!(*name, "" | "."));
    Vec::from_iter(call.as_deref().into_iter().chain(root)).join(" in ")
}

pub(super) fn versions(since: Since) -> String {
    if since == Since::ALWAYS { "In every version of Terraform and OpenTofu".into() } else { format!("Since {since}") }
}

fn order(node: Node<'_>) -> String {
    const CREATE_FIRST: &str = "Replacement order: **create, then destroy**.";
    let chain = || {
        let link = |(dependent, _): (Node<'_>, _)| {
            let writes = if dependent.flag() == Flag::Written { ", which writes it" } else { "" };
            format!("{}{writes}", code(dependent.name_from(node.instance)))
        };
        list(&node.flag_chain().map(link).collect::<Vec<_>>())
    };
    let despite = if node.decl.lifecycle().flag() == Some(false) { " in spite of its own `false`," } else { "" };
    match node.flag() {
        Flag::Absent => "Replacement order: **destroy, then create**.".into(),
        Flag::Written => format!("{CREATE_FIRST} It writes `create_before_destroy`."),
        Flag::Inherited => {
            format!(
                "{CREATE_FIRST} It inherits `create_before_destroy`{despite} from what depends on it:\n\n{}",
                chain()
            )
        }
        Flag::Uncertain => format!(
            "Replacement order: probably **create, then destroy**. It seems to inherit `create_before_destroy`{despite} \
             through a module that is not on disk:\n\n{}",
            chain()
        ),
    }
}

/// A line for each other resource that the planner replaces when this one is replaced, the nearest first.
fn replaced_with(node: Node<'_>) -> Vec<String> {
    let snapshot = Snapshot { graph: node.instance.graph, files: &NoFiles };
    let Ok(Some((plan, _))) = planner::plan(Prior::Supposed(node.vertex()), snapshot) else { return Vec::new() };
    let mut steps: Vec<_> = plan.steps.iter().filter(|step| step.action == Action::Replace).collect();
    steps.sort_by_key(|step| (!step.is_certain, step.causes().count()));
    let mut seen = rustc_hash::FxHashSet::from_iter([node.vertex()]);
    let describe = |step: &planner::Step<'_>| {
        let other = step.node.filter(|other| other.is_resource() && seen.insert(other.vertex()))?;
        let doubt = if step.is_certain { "" } else { "possibly " };
        let cause = step.causes().next().map(|(_, message)| format!(": {}", prose(&message))).unwrap_or_default();
        let protected = if other.decl.lifecycle().prevents_destroy() { "; it has `prevent_destroy`" } else { "" };
        Some(format!("{doubt}{}{cause}{protected}", code(other.name_from(node.instance))))
    };
    steps.into_iter().filter_map(describe).collect()
}
