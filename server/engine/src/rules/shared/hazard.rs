//! Runs a hazard's one condition: on supposed changes for `check`, and on planned ones for `impact` and `check --plan`.

use super::change::own_block;
use super::report::Draft;
use crate::finding::Severity;
use crate::graph::Node;

use crate::model::Kind;
use crate::planner::Plan;
use crate::planner::supposed::{Answer, Basis, PlannedChange, Supposition, Tracer};
use crate::providers::ResourceType;
use crate::rules::{Context, Report};
use crate::syntax::Location;

pub(crate) type Concerns = fn(Node<'_>, Option<&ResourceType>) -> bool;

#[derive(Clone, Copy)]
pub(crate) struct Hazard {
    /// Picks the resources that can have it. It is asked of every resource, so it must be cheap.
    pub concerns: Concerns,
    /// The changes that `check` tries on such a resource.
    pub suppose: for<'a> fn(&Tracer, Node<'a>) -> Vec<Supposition<'a>>,
    /// Reports what goes wrong in one change, if anything does.
    pub condition: fn(PlannedChange<'_, '_>, &mut Report<'_>),
}

impl Hazard {
    pub fn check(self, context: &Context<'_>, report: &mut Report<'_>) {
        let tracer = &context.tracer;
        for &(decl, facts) in context.typed.iter().filter(|(decl, _)| decl.kind() == Kind::Resource) {
            for node in context.nodes(decl).filter(|&node| (self.concerns)(node, facts.resource)) {
                for supposed in (self.suppose)(tracer, node) {
                    (self.condition)(PlannedChange::supposed(tracer, node, &supposed), report);
                }
            }
        }
    }

    pub fn judge(self, plan: &Plan<'_>, tracer: &Tracer, report: &mut Report<'_>) {
        for step in &plan.steps {
            let (basis, facts) = (Basis::Planned(plan, step), plan.facts(step));
            let node = step.node.or(step.was).or_else(|| step.place.nodes(plan.root).last().filter(|_| plan.is_real));
            if let Some(node) = node.filter(|&node| (self.concerns)(node, facts)) {
                (self.condition)(PlannedChange { tracer, basis, node, facts }, report);
            }
        }
    }
}

/// How a hazard ends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    ApplyFails,
    /// The apply succeeds, and something is lost or skipped.
    SilentDamage,
    /// The apply succeeds and does needless work, which the plan shows.
    Churn,
    /// It rests on a fact that is only likely, and so supports no more than a hint.
    Doubtful,
}

pub(crate) fn will(happens: Answer) -> &'static str {
    if happens == Answer::Yes { "will" } else { "may" }
}

impl<'a> PlannedChange<'_, 'a> {
    /// Its block, if that is the user's to edit.
    pub fn own(&self) -> Option<Node<'a>> {
        Some(self.node).filter(|&node| node.is_resource() && own_block(node) == node && !self.is_deleted())
    }

    /// A supposed change gives a warning or a hint, and a planned one an error or a warning.
    pub fn severity(&self, happens: Answer, outcome: Outcome) -> Option<Severity> {
        Some(match (happens, self.basis) {
            (Answer::No, _) => return None,
            _ if outcome == Outcome::Doubtful => Severity::Hint,
            (Answer::Maybe, Basis::Supposed(_)) => Severity::Hint,
            _ if outcome == Outcome::Churn => Severity::Warning,
            (Answer::Yes, Basis::Planned(plan, _)) if plan.is_real || outcome == Outcome::ApplyFails => Severity::Error,
            _ => Severity::Warning,
        })
    }

    /// Starts a finding at `place`, or without one at the block. In a downloaded module, it goes on the user's call.
    pub fn report<'r>(
        &self,
        report: &'r mut Report<'_>,
        severity: Severity,
        place: Option<Location>,
        message: String,
    ) -> Draft<'r> {
        let block = own_block(self.node).decl;
        let place = match self.basis {
            Basis::Planned(_, step) if self.is_deleted() => step.location.clone(),
            _ => self.own().and(place).unwrap_or_else(|| block.location()),
        };
        report.graded(severity, place, message).about(block.address()).holds_in(self.node).all_related(self.causes())
    }
}
