mod snapshot;

use rustc_hash::FxHashMap;

use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::graph::Node;
use crate::model::keys::{Host, Key};
use crate::planner::supposed::{Answer, PlannedChange, Tracer, Written, written_arguments};
use crate::planner::{Action, Plan};
use crate::providers::hazards::Child;
use crate::providers::{Forces, ResourceType};
use crate::rules::create_before_destroy::destroy_provisioner::runs_on_destroy;
use crate::rules::shared::change::own_block;
use crate::rules::shared::hazard::{Outcome, will};
use crate::rules::{Context, Report, Rule};
use crate::syntax::{Block, Location};
use crate::values::same_repetition;

/// The finding is on the child, and the change is the parent's. So this rule looks for the changes itself.
pub(crate) const RULE: Rule = Rule::new("stale-child", Severity::Warning, include_str!("stale_child.md"), check)
    .on_change(judge)
    .concerning(|_, facts| facts.is_some_and(|facts| !facts.parents().is_empty()));

const KEY: &str = "replace_triggered_by";

/// A resource that lives inside another one.
struct Link<'a> {
    child: Node<'a>,
    parent: Node<'a>,
    location: Location,
    is_sure: bool,
}

fn links<'a>(tracer: &Tracer, child: Node<'a>) -> Vec<Link<'a>> {
    let Some(facts) = child.facts().resource else { return Vec::new() };
    let mut found = Vec::new();
    let mut add = |written: Written<'a>, is_parent: &dyn Fn(Node<'_>) -> bool| {
        for (read, is_sure) in tracer.written(child, &written).reads {
            let parent = child.instance.graph.node(read).filter(|&parent| is_parent(parent));
            found.extend(parent.map(|parent| Link { child, parent, location: written.attr.location(), is_sure }));
        }
    };
    for row in
        facts.parents().iter().filter(|row| matches!(facts.forces(&row.argument), Forces::Always | Forces::Conditional))
    {
        // A new parent has a new `id`, which replaces the child too.
        let reads_id =
            |written: &Written<'_>| written.attr.expr().traversal().is_some() && written.attr.text().ends_with(".id");
        for written in written_arguments(child.decl, &row.argument).into_iter().filter(|it| !reads_id(it)) {
            add(written, &|parent| parent.decl.address().type_name == row.parent_type);
        }
    }
    let is_remote =
        |block: &Block<'_>| block.label(0).is_some_and(|kind| kind != "local-exec") && !runs_on_destroy(*block);
    for provisioner in child.decl.nested("provisioner").filter(is_remote).filter(|_| facts.trigger_holder().is_some()) {
        let connection = provisioner.blocks("connection").chain(child.decl.nested("connection")).next();
        if let Some(host) = connection.and_then(|connection| connection.attr("host")) {
            add(Written::plain("host", host), &|parent| {
                parent.facts().resource.is_some_and(|it| it.machine().is_some())
            });
        }
    }
    found
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let (tracer, reads) = (&context.tracer, Tracer::of_reads());
    for (decl, facts) in context.resources() {
        facts.snapshot().into_iter().for_each(|row| snapshot::check(context, report, decl, row));
        if !facts.parents().is_empty() || facts.trigger_holder().is_some() {
            for link in context.nodes(decl).flat_map(|child| links(&reads, child)) {
                let supposed =
                    if link.parent.has_routine_cause() { tracer.replacements(link.parent) } else { Vec::new() };
                for supposed in supposed.iter().filter(|supposed| supposed.is_certain) {
                    condition(PlannedChange::supposed(tracer, link.parent, supposed), &link, report);
                }
            }
        }
    }
}

fn judge(plan: &Plan<'_>, report: &mut Report<'_>) {
    let (tracer, reads, mut replaced) = (Tracer::default(), Tracer::of_reads(), FxHashMap::default());
    let is_parent =
        |facts: &ResourceType| facts.machine().is_some() || !facts.rows_by::<Child>("parent_type").is_empty();
    for change in PlannedChange::replacements(&tracer, plan).filter(|change| change.facts.is_none_or(is_parent)) {
        replaced.entry(change.node.vertex()).or_insert(change);
    }
    let children = plan.root.graph.instances().filter(|_| !replaced.is_empty()).flat_map(|it| it.resources());
    for link in children.flat_map(|child| links(&reads, child)) {
        replaced.get(&link.parent.vertex()).into_iter().for_each(|&change| condition(change, &link, report));
    }
}

/// The parent is replaced, and the plan leaves the child alone.
fn condition<'a>(change: PlannedChange<'_, 'a>, link: &Link<'a>, report: &mut Report<'_>) {
    let happens = change.does(Action::Replace).min(change.leaves(link.child)).min(Answer::yes_or_maybe(link.is_sure));
    let Some(severity) = change.severity(happens, Outcome::SilentDamage) else { return };
    let (block, parent) = (own_block(link.child), link.parent.name_from(link.child.instance));
    let child = link.child.name_from(block.instance);
    let message = format!("a new `{parent}` {} come up without `{child}`, which the plan leaves alone", will(happens));
    let help = match link.parent.instance.id == link.child.instance.id {
        true => format!("add `{parent}.id` to `{KEY}`"),
        false => format!("pass the `id` of `{parent}` to a `terraform_data` here, and name that in `{KEY}`"),
    };
    (report.graded(severity, if block == link.child { link.location.clone() } else { block.decl.location() }, message))
        .about(block.decl.address())
        .holds_in(link.child)
        .all_related(change.causes())
        .help(help)
        .fix(|| add_trigger(link).filter(|_| block == link.child));
}

fn add_trigger(&Link { child, parent, .. }: &Link<'_>) -> Option<Fix> {
    let (child_decl, since) = (child.decl, Key::named(KEY)?.since(Host::Resource)?);
    let key = match parent.decl.repetition().attr() {
        None => "",
        Some(_) => Some(child_decl.repetition().own_index()).filter(|_| same_repetition(child_decl, parent.decl))?,
    };
    let (entry, mut patch) = (format!("{}{key}.id", parent.decl.address()), Patch::default());
    match child_decl.lifecycle().attr(KEY) {
        Some(list) => patch.append_entry(list, &entry),
        None => patch.add_to_lifecycle(child_decl.block()?, &format!("{KEY} = [{entry}]"), false),
    };
    let can_name = parent.instance.id == child.instance.id && child_decl.module.tool().may_have(since);
    patch.risky(format!("Trigger on {entry} (it is then replaced with its parent)")).filter(|_| can_name)
}
