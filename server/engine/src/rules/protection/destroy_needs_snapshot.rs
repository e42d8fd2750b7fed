use crate::edit::Patch;
use crate::finding::Fix;
use crate::model::{Decl, Repetition};
use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Supposition};
use crate::providers::hazards::FinalSnapshot;
use crate::rules::shared::hazard::{Hazard, Outcome, will};
use crate::rules::{Report, Rule};
use crate::syntax::expr::ExprKind;

pub(crate) const RULE: Rule =
    Rule::of_hazard("destroy-needs-snapshot", include_str!("destroy_needs_snapshot.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |node, facts| facts.is_some_and(|facts| facts.final_snapshot().is_some()) && node.decl.is_intact(),
    suppose: |_, node| Supposition::any(node, Action::Destroy),
    condition,
};

/// The provider reads both settings from the state, so those of the change itself come too late.
fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let Some((facts, row)) = change.facts.and_then(|facts| Some((facts, facts.final_snapshot()?))) else { return };
    let may_be_on = |path: &str| change.stored_values(path).iter().any(|value| value.to_bool() != Ok(false));
    let is_set = |path: &String| !change.stored_values(path).is_empty();
    if may_be_on(&row.skip_argument) || is_set(&row.name_argument) || row.replica_argument.as_ref().is_some_and(is_set)
    {
        return;
    }
    let switch = facts.stateful().and_then(|row| row.protection_argument.as_deref());
    // A protection refuses the change before the snapshot comes up.
    let happens = match (change.node.decl.lifecycle().prevents_destroy() && !change.is_deleted())
        || switch.is_some_and(may_be_on)
    {
        true => Answer::yes_or_no(change.is_supposed()).min(Answer::Maybe),
        false => change.does(Action::Destroy).max(change.does(Action::Replace)),
    };
    let Some(severity) = change.severity(happens, Outcome::ApplyFails) else { return };
    let (address, name) = (change.address(), &row.name_argument);
    let message =
        format!("destroying or replacing `{address}` {} fail, because its final snapshot has no name", will(happens));
    (change.report(report, severity, None, message))
        .help(format!("set `{name}`, and apply that before any change that destroys it"))
        .fix(|| name_snapshot(change.own().filter(|_| change.is_supposed())?.decl, row));
}

/// After the object, so that two deployments in one account do not ask for the same name.
fn name_snapshot(decl: Decl<'_>, row: &FinalSnapshot) -> Option<Fix> {
    let own_name = decl.facts().resource?.unique_name().and_then(|row| decl.attr(&row.name_argument));
    let stem = match (own_name.filter(|it| !it.text().contains('\n')), decl.repetition()) {
        (Some(name), _) => match name.expr().kind {
            ExprKind::String(_) | ExprKind::Template(_) => name.text()[1..name.text().len() - 1].to_owned(),
            _ => format!("${{{}}}", name.text()),
        },
        (None, Repetition::Single) => decl.address().name.replace('_', "-"),
        (None, repeated) => {
            format!("{}-${{{}}}", decl.address().name.replace('_', "-"), repeated.own_index().trim_matches(['[', ']']))
        }
    };
    Patch::default()
        .add_argument(
            decl.block().filter(|_| decl.attr(&row.name_argument).is_none())?,
            &format!("{} = \"{stem}-final\"", row.name_argument),
        )
        .risky(format!("Set {} (apply this before any change that destroys it)", row.name_argument))
}
