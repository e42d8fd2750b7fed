use std::collections::{BTreeMap, BTreeSet};

use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::graph::{Node, Reach};
use crate::model::Kind;
use crate::planner::supposed::waiting::{binding_depends_on, depends_on_around, named_resource};
use crate::planner::supposed::{Answer, Event, PlannedChange, Supposition, Tracer};
use crate::planner::{Action, Plan};
use crate::rules::create_before_destroy::collision;
use crate::rules::fixes::ignore;
use crate::rules::shared::change::own_block;
use crate::rules::shared::hazard::Outcome;
use crate::rules::{Context, Report, Rule};
use crate::syntax::Location;
use crate::values::Given;

/// The finding is on the block that waits, and not on what is replaced. So this rule looks for the changes itself.
pub(crate) const RULE: Rule =
    Rule::new("deferred-read-replacement", Severity::Warning, include_str!("deferred_read.md"), check).on_change(judge);

/// A resource that is replaced because a data source is read late.
struct Replaced<'a> {
    node: Node<'a>,
    data: Node<'a>,
    path: String,
    location: Location,
    severity: Severity,
}

/// Where the two copies also collide, that finding tells the worse half of the story.
fn condition<'a>(change: PlannedChange<'_, 'a>, read: &Supposition<'a>) -> Option<Replaced<'a>> {
    let Event::Unknown(data) = read.event else { return None };
    // A local file is cheap to write again.
    let matters = change.facts?.provider() != "local";
    let exists = || change.tracer.values.exists(data, Given::Defaults) != Some(false);
    let is_forced = matters && change.is_pending(&read.path) && exists() && !collision::happens(change);
    let severity = change.severity(change.does(Action::Replace).min(Answer::yes_or_no(is_forced)), Outcome::Churn)?;
    Some(Replaced { node: change.node, data, path: read.path.clone(), location: read.location.clone(), severity })
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let (tracer, late) = (&context.tracer, Tracer::of_late_reads());
    let blocks = context.declarations().filter(|decl| matches!(decl.kind(), Kind::Data | Kind::Call));
    for block in blocks.flat_map(|decl| context.nodes(decl)) {
        let depends_on = binding_depends_on(block).map(|attr| attr.location());
        let reference = || Some(named_resource(block).filter(|_| block.decl.kind() == Kind::Data)?.location());
        let Some(place) = depends_on.clone().or_else(reference) else { continue };
        let is_behind = |data: Node<'_>| data == block || data.instance.callers().any(|call| call == block);
        let mut found = Vec::new();
        let reach = Reach::new(data_sources(block));
        for node in reach.resources(block.instance.graph) {
            let reads = late.late_reads(node, |written| reach.touches(node, written));
            let replaced = reads.iter().filter_map(|read| condition(PlannedChange::supposed(tracer, node, read), read));
            found.extend(replaced.filter(|replaced| is_behind(replaced.data) && replaced.severity > Severity::Hint));
        }
        tell(report, block, place, found, if depends_on.is_some() { Severity::Warning } else { Severity::Hint });
    }
}

/// The block itself, or all data sources in the module that it calls, at any depth.
fn data_sources(block: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut found) = (vec![block], Vec::new());
    while let Some(node) = pending.pop() {
        found.extend((node.decl.kind() == Kind::Data).then_some(node));
        pending
            .extend(node.callee().into_iter().flat_map(|callee| callee.module.decls().map(move |it| callee.node(it))));
    }
    found
}

fn judge(plan: &Plan<'_>, report: &mut Report<'_>) {
    let (tracer, late, mut by_block) = (Tracer::default(), Tracer::of_late_reads(), BTreeMap::new());
    let mut changes = PlannedChange::replacements(&tracer, plan).peekable();
    let instances = plan.root.graph.instances().filter(|_| changes.peek().is_some());
    let lookups = instances.flat_map(|it| it.module.decls_of(Kind::Data).map(move |decl| it.node(decl)));
    let reach = Reach::new(lookups.filter(|&data| depends_on_around(data).next().is_some()));
    for change in changes.filter(|change| reach.has(change.node)) {
        for replaced in late
            .late_reads(change.node, |it| reach.touches(change.node, it))
            .iter()
            .filter_map(|read| condition(change, read))
        {
            if let Some((block, depends_on)) =
                depends_on_around(replaced.data).find(|(block, _)| own_block(*block) == *block)
            {
                by_block.entry(block.vertex()).or_insert((block, depends_on, Vec::new())).2.push(replaced);
            }
        }
    }
    for (block, depends_on, found) in by_block.into_values() {
        tell(report, block, depends_on.location(), found, Severity::Warning);
    }
}

fn tell<'a>(report: &mut Report<'_>, block: Node<'a>, place: Location, mut found: Vec<Replaced<'a>>, most: Severity) {
    found.sort_by_key(|it| (std::cmp::Reverse(it.severity), it.location.clone(), it.node.vertex()));
    found.dedup_by_key(|it| it.location.clone());
    let Some(first) = found.first() else { return };
    let name = |node: Node<'_>| node.name_from(block.instance);
    let others =
        found.iter().filter(|it| it.node != first.node).map(|it| it.node.vertex()).collect::<BTreeSet<_>>().len();
    let more = if others == 0 { String::new() } else { format!(" and {others} more") };
    let message =
        format!("any change to what `{}` waits for replaces `{}`{more}", block.decl.address(), name(first.node));
    let help = match (block.decl.kind(), most) {
        (Kind::Call, _) => "pass an attribute in place of `depends_on`, or move the lookup to the caller",
        (_, Severity::Hint) => "read the value from the resource itself, or pass the reference through a local",
        _ => "read the value from the resource itself, or move `depends_on` to what uses the result",
    };
    let label = |it: &Replaced<'_>| {
        (
            it.location.clone(),
            format!("`{}` is then unknown in the plan, and `{}` replaces `{}`", name(it.data), it.path, name(it.node)),
        )
    };
    (report.graded(first.severity.min(most), place, message))
        .about(block.decl.address())
        .holds_in(block)
        .all_related(found.iter().map(label))
        .help(help)
        .fix(|| ignore_all(&found));
}

fn ignore_all(found: &[Replaced<'_>]) -> Option<Fix> {
    let (mut patch, mut by_block) = (Patch::default(), BTreeMap::new());
    for it in found {
        let entry =
            ignore::entry(it.node.decl, &it.path, it.location.span).filter(|_| own_block(it.node) == it.node)?;
        by_block.entry(it.node.decl.location()).or_insert((it.node.decl, BTreeSet::new())).1.insert(entry);
    }
    for (decl, entries) in by_block.into_values() {
        patch.ignore(decl, &Vec::from_iter(entries).join(", "));
    }
    patch.risky("Ignore changes to what the late read forces (a real change of it then has no effect)")
}
