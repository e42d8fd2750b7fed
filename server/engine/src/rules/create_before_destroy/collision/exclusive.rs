//! The new copy needs an address, a range, a priority or another thing that only one object can hold.

use super::{Collision, Kind, Subject, gravest};
use crate::finding::Severity;
use crate::planner::supposed::written_arguments;
use crate::providers::facts::{ExclusiveValue, ValueKind};
use crate::values::Given;

pub(crate) fn judge<'a>(subject: &Subject<'_, 'a>) -> Option<Collision<'a>> {
    gravest(subject.facts.exclusive_values().iter().filter_map(|row| judge_row(subject, row)))
}

fn judge_row<'a>(subject: &Subject<'_, 'a>, row: &ExclusiveValue) -> Option<Collision<'a>> {
    let (node, tracer) = (subject.node, subject.tracer);
    let written = written_arguments(node.decl, &row.argument).into_iter().next()?;
    let value = tracer.values.of(node.instance, written.attr.expr(), Given::Defaults);
    if value.is_null() || value.as_str() == Some("") || value.items().is_ok_and(<[_]>::is_empty) {
        return None;
    }
    let steady: Vec<_> = [&row.argument].into_iter().chain(&row.scope_arguments).collect();
    let exposure = subject.exposure(&steady)?;
    // Nearly every subnet inherits the flag from something, and is hardly ever replaced.
    let is_common = row.kind == ValueKind::Cidr && node.inherits_flag();
    let may_be_absent = tracer.written(node, &written).nullable || !written.within.is_empty() || !written.is_whole();
    let held = match row.kind {
        ValueKind::Alias => "alias",
        ValueKind::Attachment => "attachment",
        ValueKind::Cidr => "range",
        ValueKind::Ip => "address",
        ValueKind::Port => "port",
        ValueKind::Priority => "priority",
        ValueKind::Slot => "slot",
    };
    let story = format!(
        "when {} and `{}` stays the same, the old one still holds that {held} and the apply fails; do without the \
         setting and accept the gap, or let the value change too",
        exposure.how, row.argument
    );
    let most = if is_common || may_be_absent { Severity::Hint } else { Severity::Warning };
    Some(subject.collision(Kind::Exclusive, written.attr.location(), exposure, most, story))
}
