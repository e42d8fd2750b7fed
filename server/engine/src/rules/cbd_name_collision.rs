use super::collision::{Kind, change};
use super::fixes::{drop_flag, unique_name};
use super::{Context, Report, Rule};
use crate::analysis::Tracer;
use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::graph::Node;

pub(super) const RULE: Rule =
    Rule::new("cbd-name-collision", Severity::Warning, include_str!("cbd_name_collision.md"), check)
        .on_change(|forecast, report| change::check(forecast, report, Kind::Name));

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for collision in context.collisions().iter().filter(|collision| collision.kind == Kind::Name) {
        collision.report(report).fix(|| rename(&context.tracer, collision.node)).fix(|| drop_flag(collision.node));
    }
}

pub(super) fn rename(tracer: &Tracer, node: Node<'_>) -> Option<Fix> {
    let mut patch = Patch::default();
    let title = unique_name::generate(&mut patch, tracer, node)?;
    patch.risky(format!("{title} (renames the object, which replaces it)"))
}
