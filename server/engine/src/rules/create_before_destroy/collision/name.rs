//! The new copy asks for the name that the old one still has.

use super::{Collision, Kind, Subject};
use crate::finding::Severity;
use crate::model::Decl;
use crate::planner::supposed::{Written, written_arguments};
use crate::providers::facts::{Clash, Confidence, UniqueName};
use crate::values::Given;

/// The argument that holds the unique name, if it is written.
pub(crate) fn written_name<'a>(decl: Decl<'a>, row: &UniqueName) -> Option<Written<'a>> {
    written_arguments(decl, &row.name_argument).into_iter().next()
}

pub(crate) fn judge<'a>(subject: &Subject<'_, 'a>) -> Option<Collision<'a>> {
    let (node, tracer, row) = (subject.node, subject.tracer, subject.facts.unique_name()?);
    let name = written_name(node.decl, row)?;
    let is_null =
        |written: &Written<'_>| tracer.values.of(node.instance, written.attr.expr(), Given::Defaults).is_null();
    let prefixes: Vec<_> = row.prefix_argument.iter().flat_map(|prefix| written_arguments(node.decl, prefix)).collect();
    if !prefixes.iter().all(is_null) || is_null(&name) {
        return None;
    }
    let steady: Vec<_> =
        [&row.name_argument].into_iter().chain(&row.prefix_argument).chain(&row.scope_arguments).collect();
    let exposure = subject.exposure(&steady)?;
    let is_sure = row.confidence == Confidence::Sure && prefixes.is_empty() && !tracer.written(node, &name).nullable;
    let outcome = match row.on_clash {
        Clash::Collides => "the old one still holds the name and the apply fails",
        Clash::DestroyRemovesNew => "the new one overwrites the old, and destroying the old then deletes it",
    };
    let advice = match &row.prefix_argument {
        Some(prefix) => format!("use `{prefix}`"),
        None => "give it a suffix that changes with each replacement".to_owned(),
    };
    let story = format!("when {} and `{}` stays the same, {outcome}; {advice}", exposure.how, row.name_argument);
    let most = if is_sure { Severity::Warning } else { Severity::Hint };
    Some(subject.collision(Kind::Name, name.attr.location(), exposure, most, story))
}
