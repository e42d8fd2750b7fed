use super::collision::{Kind, change};
use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::graph::Node;
use crate::planner::supposed::Tracer;
use crate::rules::fixes::{drop_flag, unique_name};
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule =
    Rule::new("cbd-name-collision", Severity::Warning, include_str!("name_collision.md"), check)
        .on_change(|plan, report| change::check(plan, report, Kind::Name));

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for collision in context.collisions().iter().filter(|collision| collision.kind == Kind::Name) {
        collision.report(report).fix(|| rename(&context.tracer, collision.node)).fix(|| drop_flag(collision.node));
    }
}

pub(crate) fn rename(tracer: &Tracer, node: Node<'_>) -> Option<Fix> {
    let mut patch = Patch::default();
    let title = unique_name::generate(&mut patch, tracer, node)?;
    patch.risky(format!("{title} (renames the object, which replaces it)"))
}
