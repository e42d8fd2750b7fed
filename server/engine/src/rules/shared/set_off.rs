//! Hazards at the moment that a change sets them off. The collisions are in `collision::change`.

use rustc_hash::FxHashMap;

use super::change::{harm, own_block};
use crate::eval::{Difference, Value};
use crate::finding::Severity;
use crate::graph::{Node, Use};
use crate::model::Repetition;
use crate::model::keys::FLAG;
use crate::planner::supposed::Tracer;
use crate::planner::{Action, Plan, Step};
use crate::rules::Report;
use crate::rules::create_before_destroy::destroy_provisioner::{
    advice, is_flagged_with_its_module, move_provisioners, runs_on_destroy,
};
use crate::rules::create_before_destroy::missing::{add_flag, holders};
use crate::rules::create_before_destroy::origin;
use crate::rules::drift::update_needs_stop::allow_stopping;
use crate::rules::ignore_changes::missing;

/// How many instances of a holder are looked at for each instance that it may hold.
const MAX_HOLDERS: usize = 256;

fn steps<'f, 'a>(plan: &'f Plan<'a>, action: Action) -> impl Iterator<Item = (&'f Step<'a>, Node<'a>)> {
    plan.steps.iter().filter(move |step| step.action == action).filter_map(|step| Some((step, step.node?)))
}

pub(crate) fn cbd_missing(plan: &Plan<'_>, report: &mut Report<'_>) {
    let (tracer, mut by_block) = (Tracer::default(), FxHashMap::<_, Vec<_>>::default());
    for (step, node) in plan.steps.iter().filter_map(|step| Some((step, step.node?))) {
        by_block.entry(node.vertex()).or_default().push(step);
    }
    for (step, node) in steps(plan, Action::Replace).filter(|(step, _)| !step.create_first) {
        if plan.facts(step).is_none_or(|facts| facts.held_by().is_empty() || facts.is_opt_in()) {
            continue;
        }
        let held_before = |holder: Node<'_>| {
            step.was.is_none_or(|was| holders(was).any(|(old, _)| old.decl.address() == holder.decl.address()))
        };
        for (holder, held) in holders(node).filter(|&(holder, _)| held_before(holder)) {
            let own = by_block.get(&holder.vertex()).map_or(&[][..], Vec::as_slice);
            let Some(stays) = goes_on_holding(step, (holder, held), own) else { continue };
            let (severity, will) = harm(plan, step.is_certain && held.sure && stays, true);
            let message = format!(
                "`{}` {}, destroying first, while `{}` of `{holder}` still uses it: the delete {will} be refused or hang; \
                 add `{FLAG}`",
                step.place,
                step.verb(),
                held.path
            );
            let block = own_block(node);
            report
                .graded(severity, block.decl.location(), message)
                .about(block.decl.address())
                .related(held.location.clone(), "it is held here")
                .all_related(step.causes())
                .fix(|| add_flag(&tracer, node).filter(|_| block == node));
        }
    }
}

/// Whether the holder surely outlives the object, if it may. `steps` are those of the holder's block.
fn goes_on_holding(step: &Step<'_>, (holder, held): (Node<'_>, &Use), steps: &[&Step<'_>]) -> Option<bool> {
    let is_beside = |other: &&&Step<'_>| {
        let shared = step.place.module().iter().zip(other.place.module());
        shared.take_while(|(a, b)| a.address == b.address).all(|(a, b)| a.key == b.key)
    };
    let mut beside = steps.iter().take(MAX_HOLDERS).filter(is_beside).peekable();
    let is_single = |node: Node<'_>| matches!(node.decl.repetition(), Repetition::Single);
    // A name that stays the same leaves the holder without a change of its own.
    let only_one =
        step.node.is_some_and(|node| is_single(node) && is_single(holder) && node.instance.id == holder.instance.id);
    if only_one && beside.peek().is_none() {
        return Some(true);
    }
    let holds = |other: &&&Step<'_>| match other.action {
        Action::Update => only_one || other.changes(&held.path),
        _ => false,
    };
    beside.filter(holds).map(|other| other.is_certain).max()
}

pub(crate) fn update_needs_stop(plan: &Plan<'_>, report: &mut Report<'_>) {
    for (step, node) in steps(plan, Action::Update) {
        let Some((facts, row)) = plan.facts(step).and_then(|facts| Some((facts, facts.needs_stop()?))) else {
            continue;
        };
        let (switch, stopped) = (step.values_at(&row.switch).1, row.stopped_value.as_deref().map(Value::string));
        let statuses = row
            .status_argument
            .iter()
            .flat_map(|path| step.values_at(path).1)
            .chain(step.values_at("current_status").0);
        let is_excused = |status: Value| status.is_unknown() || Some(status) == stopped;
        if switch.iter().any(|value| value.to_bool() != Ok(false)) || statuses.into_iter().any(is_excused) {
            continue;
        }
        let governed =
            facts.toggles().iter().filter(|toggle| toggle.argument == row.switch).flat_map(|toggle| &toggle.governs);
        let differences = governed.map(|path| {
            // What is known only after apply may turn out the same.
            let is_known = step.values_at(path).1.iter().all(Value::is_known);
            (step.difference_at(path).min(if is_known { Difference::Certain } else { Difference::Possible }), path)
        });
        let written = differences.filter(|(_, path)| !node.decl.written_at(path).is_empty());
        let Some((difference, path)) = written.max().filter(|(difference, _)| *difference != Difference::None) else {
            continue;
        };
        let (severity, will) = harm(plan, step.is_certain && difference == Difference::Certain, true);
        let message = format!(
            "the change of `{path}` plans as an update of `{}`, and the apply {will} fail while the machine runs; set `{}` \
             to `true` to permit a restart",
            step.place, row.switch
        );
        let block = own_block(node);
        report
            .graded(severity, block.decl.location(), message)
            .about(block.decl.address())
            .all_related(step.causes())
            .fix(|| allow_stopping(node.decl, row).filter(|_| block == node && node.decl.attr(&row.switch).is_none()));
    }
}

pub(crate) fn cbd_destroy_provisioner(plan: &Plan<'_>, report: &mut Report<'_>) {
    for (step, node) in steps(plan, Action::Replace).filter(|(step, _)| step.create_first) {
        let block = own_block(node);
        for provisioner in node.decl.nested("provisioner").filter(|&block| runs_on_destroy(block)) {
            let (severity, will) = harm(plan, step.is_certain, false);
            let message = format!(
                "`{}` {}, creating first, so the apply {will} skip its destroy-time provisioner without a message; {}",
                step.place,
                step.verb(),
                advice(node),
            );
            let tool = node.instance.module.tool_under(&[plan.root.module]);
            report
                .graded(severity, if block == node { provisioner.header() } else { block.decl.location() }, message)
                .about(block.decl.address())
                .all_related(step.causes().chain(origin::places(node)))
                .fix(|| {
                    move_provisioners(tool, node.decl).filter(|_| block == node && !is_flagged_with_its_module(node))
                });
        }
    }
}

/// Only a real plan knows what the scaler has made of the value.
pub(crate) fn ignore_changes_missing(plan: &Plan<'_>, report: &mut Report<'_>) {
    let mut by_module = FxHashMap::default();
    for (step, node) in steps(plan, Action::Update).filter(|_| plan.is_real) {
        let Some(facts) = plan.facts(step) else { continue };
        let mut scaled = facts
            .scaled_by()
            .iter()
            .map(|row| &row.attribute)
            .chain(facts.self_scaling().iter().map(|row| &row.attribute));
        let Some(attribute) =
            scaled.find(|path| step.changes(path) && step.values_at(path).1.iter().all(Value::is_known))
        else {
            continue;
        };
        let (dir, address) = (&node.instance.module.dir, Some(node.decl.address().to_string()));
        let general = by_module.entry(dir).or_insert_with(|| {
            let (module, calls) =
                (node.instance.module, |dir: &std::path::Path| plan.root.graph.instances_of(dir).collect());
            let mut findings = crate::rules::run(&crate::rules::Context::new(
                module,
                0..module.files.len(),
                calls(&module.dir),
                &calls,
            ));
            findings.retain(|finding| finding.rule == missing::RULE.name);
            findings
        });
        let name = format!("`{attribute}`");
        for finding in general.iter().filter(|finding| finding.address == address && finding.message.contains(&name)) {
            let message = format!("this apply overwrites `{attribute}` of `{}`: {}", step.place, finding.message);
            let related = finding.related.iter().map(|related| (related.location.clone(), related.message.clone()));
            let draft = report
                .graded(Severity::Error, finding.location.clone(), message)
                .about(node.decl.address())
                .all_related(related);
            finding.fixes.iter().fold(draft, |draft, fix| draft.fix(|| Some(fix.clone())));
        }
    }
}
