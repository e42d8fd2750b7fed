//! A link, rule or record has no identity beyond its ends, and a replacement can keep those.

use super::{Collision, Exposure, Kind, Subject, gravest};
use crate::finding::Severity;
use crate::model;
use crate::planner::supposed::{Cause, Inputs, Weight, written_arguments};
use crate::providers::facts::{CbdUnsafe, Clash};
use crate::rules::create_before_destroy::origin;

pub(crate) fn judge<'a>(subject: &Subject<'_, 'a>) -> Option<Collision<'a>> {
    let row = subject.facts.cbd_unsafe()?;
    let outcome = match row.effect {
        Clash::Collides => "the second copy is refused",
        Clash::DestroyRemovesNew => "both copies are one object, and destroying the old removes it",
    };
    let ways = subject.causes.iter().flat_map(|cause| [unsettled(subject, cause), overlapping(subject, row, cause)]);
    let ways = ways
        .chain([same_ends(subject, row)])
        .chain(row.single_link_arguments.iter().map(|end| single_link(subject, end)));
    gravest(ways.flatten().map(|exposure| {
        let advice = if subject.node.inherits_flag() {
            "cut the dependency that carries the setting"
        } else {
            "do without the setting"
        };
        let story = format!("when {}, {outcome}; {advice}", exposure.how);
        subject.collision(Kind::Attachment, exposure.cause.0.clone(), exposure, Severity::Warning, story)
    }))
}

/// An argument that is unknown in the plan replaces the resource, and then turns out equal.
fn unsettled(subject: &Subject<'_, '_>, cause: &Cause<'_>) -> Option<Exposure> {
    let (vertex, weight) = cause.inputs.unsettled?;
    let source = subject.node.instance.graph.node(vertex)?;
    let (name, path) = (origin::name(source, subject.node), cause.path());
    let event = match source.decl.kind() {
        model::Kind::Resource => format!("`{name}` is replaced"),
        _ => format!("`depends_on` defers reading `{name}`"),
    };
    let severity = if weight == Weight::Sure { Severity::Warning } else { Severity::Hint };
    Some(Exposure::new(
        severity,
        cause,
        format!("{event}, `{path}` is unknown in the plan and it is replaced with the same ends"),
    ))
}

fn overlapping(subject: &Subject<'_, '_>, row: &CbdUnsafe, cause: &Cause<'_>) -> Option<Exposure> {
    let list = cause.argument.as_ref().filter(|_| cause.is_among(&row.overlapping_arguments))?;
    let value = subject.tracer.resolved(subject.node, list.attr);
    if value.elements().is_some_and(|elements| elements.len() < 2) {
        return None;
    }
    let others = row.key_arguments.iter().filter(|key| !row.overlapping_arguments.contains(key));
    let held: Inputs = subject.tracer.at_paths(subject.node, others);
    let severity = match cause.inputs.escaping(&held) {
        Some(input) if input.weight == Weight::Sure && !cause.inputs.nullable => Severity::Warning,
        Some(_) => Severity::Hint,
        None if subject.writes_flag && cause.inputs.is_literal() => Severity::Hint,
        None => return None,
    };
    Some(Exposure::new(severity, cause, format!("`{}` changes and keeps one of its entries", cause.path())))
}

fn same_ends(subject: &Subject<'_, '_>, row: &CbdUnsafe) -> Option<Exposure> {
    let keys: Vec<_> = row.key_arguments.iter().chain(&row.overlapping_arguments).collect();
    let exposure = subject.exposure(&keys)?;
    Some(Exposure { how: format!("{} and its ends stay the same", exposure.how), ..exposure })
}

fn single_link(subject: &Subject<'_, '_>, end: &String) -> Option<Exposure> {
    let written = written_arguments(subject.node.decl, end).into_iter().next()?;
    let exposure = subject.exposure(&[end, &"region".to_owned(), &"project".to_owned()])?;
    let may_be_absent = subject.tracer.written(subject.node, &written).nullable;
    let severity = if may_be_absent { Severity::Hint } else { exposure.severity };
    Some(Exposure {
        severity,
        how: format!("{} and `{end}`, which takes only one link, stays the same", exposure.how),
        ..exposure
    })
}
