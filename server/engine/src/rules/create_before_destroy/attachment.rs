use super::collision::{Kind, change};
use crate::finding::Severity;
use crate::rules::fixes::drop_flag;
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule = Rule::new("cbd-attachment", Severity::Warning, include_str!("attachment.md"), check)
    .on_change(|plan, report| change::check(plan, report, Kind::Attachment));

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for collision in context.collisions().iter().filter(|collision| collision.kind == Kind::Attachment) {
        collision.report(report).fix(|| drop_flag(collision.node));
    }
}
