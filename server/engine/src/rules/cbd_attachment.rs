use super::collision::{Kind, change};
use super::fixes::drop_flag;
use super::{Context, Report, Rule};
use crate::finding::Severity;

pub(super) const RULE: Rule = Rule::new("cbd-attachment", Severity::Warning, include_str!("cbd_attachment.md"), check)
    .on_change(|forecast, report| change::check(forecast, report, Kind::Attachment));

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for collision in context.collisions().iter().filter(|collision| collision.kind == Kind::Attachment) {
        collision.report(report).fix(|| drop_flag(collision.node));
    }
}
