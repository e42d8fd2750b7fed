use super::collision::Kind;
use super::fixes::{drop_flag, unique_name};
use super::{Context, Report, Rule};
use crate::edit::Patch;
use crate::finding::Severity;

pub(super) const RULE: Rule =
    Rule::new("cbd-name-collision", Severity::Warning, include_str!("cbd_name_collision.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for collision in context.collisions().iter().filter(|collision| collision.kind == Kind::Name) {
        collision
            .report(report)
            .fix(|| {
                let mut patch = Patch::default();
                let title = unique_name::generate(&mut patch, &context.tracer, collision.node)?;
                patch.risky(format!("{title} (renames the object, which replaces it)"))
            })
            .fix(|| drop_flag(collision.node.decl));
    }
}
