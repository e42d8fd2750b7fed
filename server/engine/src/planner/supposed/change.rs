//! The questions that a hazard asks of a change, each with its answer for a supposed change and for a planned one.
//!
//! Paths are dotted and have no indexes.

use rustc_hash::FxHashSet;

use super::forcing::written_arguments;
use super::inputs::Weight;
use super::suppositions::{Event, Supposition};
use super::trace::Tracer;
use crate::eval::{Difference, Pending, Value};
use crate::graph::{Flag, Node, Use};
use crate::model::Repetition;
use crate::planner::{Action, Plan, Step};
use crate::providers::hazards::lies_in;
use crate::providers::{ResourceType, Type};
use crate::syntax::Location;
use crate::values::Given;

/// `min` is "and", and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    No,
    Maybe,
    Yes,
}

impl Answer {
    pub fn yes_or_no(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    pub fn yes_or_maybe(is_certain: bool) -> Self {
        if is_certain { Self::Yes } else { Self::Maybe }
    }

    /// Like `min`, for an answer that is costly to get.
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::No { self } else { self.min(other()) }
    }

    pub fn any(answers: impl IntoIterator<Item = Self>) -> Self {
        answers.into_iter().max().unwrap_or(Self::No)
    }
}

impl From<Weight> for Answer {
    fn from(weight: Weight) -> Self {
        if weight == Weight::Latent { Self::No } else { Self::yes_or_maybe(weight == Weight::Sure) }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Basis<'c, 'a> {
    Supposed(&'c Supposition<'a>),
    /// A step of a predicted or a real plan.
    Planned(&'c Plan<'a>, &'c Step<'a>),
}

/// What happens to one resource.
#[derive(Clone, Copy)]
pub(crate) struct PlannedChange<'c, 'a> {
    pub tracer: &'c Tracer,
    pub basis: Basis<'c, 'a>,
    /// Its block, which is in the old version if it was deleted. For a real plan's resource in a module that is not on
    /// disk, the call of that module.
    pub node: Node<'a>,
    pub facts: Option<&'a ResourceType>,
}

impl<'c, 'a> PlannedChange<'c, 'a> {
    pub fn supposed(tracer: &'c Tracer, node: Node<'a>, supposed: &'c Supposition<'a>) -> Self {
        Self { tracer, basis: Basis::Supposed(supposed), node, facts: node.facts().resource }
    }

    /// Each replacement in a plan whose block is on disk.
    pub fn replacements(tracer: &'c Tracer, plan: &'c Plan<'a>) -> impl Iterator<Item = Self> {
        let steps = plan.steps.iter().filter(|step| step.action == Action::Replace);
        steps.filter_map(move |step| {
            Some(Self { tracer, basis: Basis::Planned(plan, step), node: step.node?, facts: plan.facts(step) })
        })
    }
    pub fn is_supposed(&self) -> bool {
        matches!(self.basis, Basis::Supposed(_))
    }

    /// Whether its block is gone from the new version.
    pub fn is_deleted(&self) -> bool {
        matches!(self.basis, Basis::Planned(plan, step) if step.node.is_none() && !plan.is_real)
    }

    pub fn address(&self) -> String {
        match self.basis {
            Basis::Supposed(_) => self.node.decl.address().to_string(),
            Basis::Planned(_, step) => step.place.to_string(),
        }
    }

    pub fn causes(&self) -> Vec<(Location, String)> {
        match self.basis {
            Basis::Supposed(supposed) => Vec::from_iter(supposed.cause(self.node)),
            Basis::Planned(_, step) => step.causes().collect(),
        }
    }

    pub fn does(&self, action: Action) -> Answer {
        let (own, is_certain) = match self.basis {
            Basis::Supposed(supposed) => (supposed.action, supposed.is_certain && self.tracer.is_in_use(self.node)),
            Basis::Planned(_, step) => (step.action, step.is_certain),
        };
        // `prevent_destroy` stops the plan, so no apply follows.
        let is_refused = action.is_destructive() && !self.is_deleted() && self.node.decl.lifecycle().prevents_destroy();
        Answer::yes_or_no(own == action && !is_refused).min(Answer::yes_or_maybe(is_certain))
    }

    /// Whether a replacement creates the new object before it destroys the old one.
    pub fn creates_first(&self) -> Answer {
        match (self.basis, self.node.flag()) {
            (Basis::Planned(plan, step), _) if plan.is_real => Answer::yes_or_no(step.create_first),
            _ if self.node.decl.lifecycle().forgets() => Answer::Yes,
            (_, Flag::Absent) => Answer::No,
            (_, flag) => Answer::yes_or_maybe(flag.holds()),
        }
    }

    /// The configured values at a path.
    pub fn values(&self, path: &str) -> Vec<Value> {
        let Basis::Planned(_, step) = self.basis else {
            let written = written_arguments(self.node.decl, path).into_iter();
            let values = written.map(|at| self.tracer.values.of(self.node.instance, at.attr.expr(), Given::Defaults));
            let is_empty = |value: &Value| value.as_str() == Some("") || value.items().is_ok_and(<[_]>::is_empty);
            return values.filter(|value| !value.is_null() && !is_empty(value)).collect();
        };
        if self.is_filled_in(path) { Vec::new() } else { step.values_at(path).1 }
    }

    /// The values that the prior state has at a path, as far as they are known.
    pub fn prior_values(&self, path: &str) -> Vec<Value> {
        if let Basis::Planned(_, step) = self.basis { step.values_at(path).0 } else { Vec::new() }
    }

    /// The values that the state has at a path when the change comes. One that an input decides is unknown.
    pub fn stored_values(&self, path: &str) -> Vec<Value> {
        if !self.is_supposed() {
            return self.prior_values(path);
        }
        let written = written_arguments(self.node.decl, path).into_iter();
        let values = written.map(|at| self.tracer.values.of(self.node.instance, at.attr.expr(), Given::Nothing));
        values.filter(|value| !value.is_null() && value.as_str() != Some("")).collect()
    }

    /// Whether the value is known only after the apply.
    pub fn is_pending(&self, path: &str) -> bool {
        match self.basis {
            Basis::Supposed(supposed) => matches!(supposed.event, Event::Unknown(_)) && supposed.path == path,
            Basis::Planned(..) => self.values(path).iter().any(|value| value.pending() == Pending::Yes),
        }
    }

    /// Whether the new value is one that another instance of the block had.
    pub fn shifts(&self, path: &str) -> bool {
        let Basis::Planned(plan, step) = self.basis else { return true };
        let (old, new) = step.values_at(path);
        let had_it = |other: &Step<'a>| other.values_at(path).0 == new;
        old != new && !new.is_empty() && plan.steps_beside(step, self.node).any(had_it)
    }

    /// Whether the argument is left out, and the provider fills it in while applying.
    fn is_filled_in(&self, path: &str) -> bool {
        let Basis::Planned(_, step) = self.basis else { return false };
        self.node.decl.written_at(path).is_empty()
            && step.values_at(path).1.iter().any(|value| value.pending() == Pending::Yes)
    }

    pub fn is_set(&self, path: &str) -> Answer {
        let values = self.values(path);
        let is_certain = match self.basis {
            Basis::Supposed(_) => written_arguments(self.node.decl, path).iter().any(|written| {
                written.is_whole() && written.within.is_empty() && !self.tracer.written(self.node, written).nullable
            }),
            Basis::Planned(..) => !values.iter().all(Value::may_be_null),
        };
        Answer::yes_or_no(!values.is_empty()).min(Answer::yes_or_maybe(is_certain))
    }

    pub fn changes(&self, path: &str) -> Answer {
        match self.basis {
            Basis::Supposed(supposed) => Answer::yes_or_no(lies_in(&supposed.path, path)),
            Basis::Planned(_, step) => match step.difference_at(path) {
                Difference::None => Answer::No,
                // What is known only after apply may turn out the same.
                difference => Answer::yes_or_maybe(
                    difference == Difference::Certain && self.values(path).iter().all(Value::is_known),
                ),
            },
        }
    }

    /// Whether the value may change although nobody has edited it. Among plans, only a real one knows of that.
    pub fn drifts(&self, path: &str) -> Answer {
        match self.basis {
            Basis::Supposed(supposed) => Answer::yes_or_no(matches!(supposed.event, Event::Any)),
            Basis::Planned(plan, _) => self.changes(path).min(Answer::yes_or_no(plan.is_real)),
        }
    }

    /// Whether the old and the new object are equal at a path. Where nothing suggests that they are, it is `No`.
    pub fn keeps(&self, path: &str) -> Answer {
        let inputs = || self.tracer.at_path(self.node, path);
        match self.basis {
            Basis::Supposed(supposed) => match &supposed.event {
                Event::Input(input) => inputs().lets_through(input).into(),
                Event::Edit => Answer::yes_or_no(
                    !lies_in(&supposed.path, path) && !self.tracer.may_follow_edit(self.node, path, &supposed.path),
                ),
                Event::Unknown(_) | Event::Any => Answer::Yes,
            },
            Basis::Planned(_, step) if !step.changes(path) || self.is_filled_in(path) => Answer::Yes,
            Basis::Planned(..) => {
                Answer::yes_or_no(self.is_pending(path) && !inputs().unsettled.is_empty()).min(Answer::Maybe)
            }
        }
    }

    pub fn keeps_all<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Answer {
        paths.into_iter().map(|path| self.keeps(path)).min().unwrap_or(Answer::Yes)
    }

    /// Whether the old and the new object have a value in common at a path. In a list, one entry is enough.
    pub fn overlaps(&self, path: &str) -> Answer {
        let shares_an_entry = match self.basis {
            Basis::Supposed(supposed) => {
                let member = self.facts.and_then(|facts| facts.schema()?.find(path));
                let list = |attr| self.tracer.origin(self.node, attr).1.expr().unwrapped().elements();
                let is_long = |attr| list(attr).is_none_or(|list| list.len() > 1);
                supposed.path == path
                    && member.is_some_and(|member| matches!(member.ty, Type::List(_) | Type::Set(_)))
                    && written_arguments(self.node.decl, path).iter().any(|written| is_long(written.attr))
            }
            Basis::Planned(_, step) => {
                let (old, new) = step.values_at(path);
                let old: FxHashSet<_> = old.iter().map(Value::fingerprint).collect();
                new.iter().any(|value| value.pending() == Pending::No && old.contains(&value.fingerprint()))
            }
        };
        self.is_set(path).min(self.keeps(path).max(Answer::yes_or_no(shares_an_entry)))
    }

    /// Whether another resource is there before and after the change, and is not replaced by it.
    pub fn leaves(&self, other: Node<'a>) -> Answer {
        let stays = match self.basis {
            Basis::Planned(plan, step) => {
                let is_there = self.tracer.values.exists(other, Given::Defaults) != Some(false);
                let is_kept = plan.steps_beside(step, other).all(|step| step.action == Action::Update);
                Answer::yes_or_no(is_there && is_kept)
            }
            Basis::Supposed(supposed) => match (self.tracer.replacing(other), &supposed.event) {
                (replacing, _) if replacing.follows(self.node) || replacing.is_open_ended() => Answer::No,
                (replacing, Event::Input(input)) => replacing.lets_through(input).into(),
                _ => Answer::Yes,
            },
        };
        stays.min(Answer::yes_or_maybe(self.tracer.is_in_use(other)))
    }

    /// Whether a resource that uses the old object is still there, and is not replaced, when that object goes.
    pub fn is_outlived_by(&self, user: Node<'a>, used: &Use) -> Answer {
        let Basis::Planned(plan, step) = self.basis else { return self.leaves(user) };
        let is_old_user = |was: Node<'_>| was.users().any(|(old, _)| old.decl.address() == user.decl.address());
        if !step.was.is_none_or(is_old_user) {
            return Answer::No;
        }
        let is_single = |node: Node<'_>| matches!(node.decl.repetition(), Repetition::Single);
        let is_only_user = is_single(self.node) && is_single(user) && self.node.instance.id == user.instance.id;
        // The users of a deleted block are those of the old version.
        let calls = Vec::from_iter(user.instance.callers());
        let module = calls.iter().rev().try_fold(plan.root, |module, call| module.find(call.decl.address())?.callee());
        let Some(user) = module.and_then(|module| module.find(user.decl.address())) else { return Answer::No };
        let mut beside = plan.steps_beside(step, user).peekable();
        // A name that stays the same leaves the user without a change of its own.
        if is_only_user && beside.peek().is_none() {
            return Answer::Yes;
        }
        let updated =
            beside.filter(|other| other.action == Action::Update && (is_only_user || other.changes(&used.path)));
        Answer::any(updated.map(|other| Answer::yes_or_maybe(other.is_certain)))
    }
}
