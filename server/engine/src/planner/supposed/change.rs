//! The questions that a hazard asks of a change, each with its answer for a supposed change and for a planned one.
//!
//! Paths are dotted and have no indexes.

use rustc_hash::FxHashSet;

use super::forcing::{lies_in, written_arguments};
use super::inputs::Weight;
use super::suppositions::{Event, Supposition};
use super::trace::Tracer;
use crate::eval::{Difference, Pending, Value};
use crate::graph::{Flag, Node, Use};
use crate::model::Repetition;
use crate::planner::{Action, Plan, Step};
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
    /// Its block. For a real plan's resource in a module that is not on disk, the call of that module.
    pub node: Node<'a>,
    pub facts: Option<&'a ResourceType>,
}

impl<'a> PlannedChange<'_, 'a> {
    pub fn is_supposed(&self) -> bool {
        matches!(self.basis, Basis::Supposed(_))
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
        let is_refused = action.is_destructive() && self.node.decl.lifecycle().prevents_destroy();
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

    /// Whether the plan undoes a change that was made outside Terraform. Only a real plan knows of those.
    pub fn reverts(&self, path: &str) -> bool {
        match self.basis {
            Basis::Supposed(supposed) => matches!(supposed.event, Event::Any),
            Basis::Planned(plan, _) => plan.is_real && self.changes(path) == Answer::Yes,
        }
    }

    /// Whether the old and the new object are equal at a path. Where nothing suggests that they are, it is `No`.
    pub fn keeps(&self, path: &str) -> Answer {
        let inputs = || self.tracer.at_path(self.node, path);
        match self.basis {
            Basis::Supposed(supposed) => match &supposed.event {
                Event::Input(input) => inputs().lets_through(input).into(),
                Event::Edit => {
                    Answer::yes_or_no(!lies_in(&supposed.path, path) && !self.tracer.may_follow_edits(self.node, path))
                }
                Event::Unknown(_) | Event::Any => Answer::Yes,
            },
            Basis::Planned(_, step) if !step.changes(path) || self.is_filled_in(path) => Answer::Yes,
            Basis::Planned(..) => {
                let is_unknown = self.values(path).iter().any(|value| value.pending() == Pending::Yes);
                Answer::yes_or_no(is_unknown && inputs().unsettled.is_some()).min(Answer::Maybe)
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
                let is_long = |attr| self.tracer.resolved(self.node, attr).elements().is_none_or(|list| list.len() > 1);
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

    /// Whether a resource that uses the old object is still there, and is not replaced, when that object goes.
    pub fn is_outlived_by(&self, user: Node<'a>, used: &Use) -> Answer {
        let (plan, step) = match self.basis {
            Basis::Planned(plan, step) => (plan, step),
            Basis::Supposed(supposed) => {
                let replacing = self.tracer.replacing(user);
                let stays = match &supposed.event {
                    _ if replacing.follows(self.node) => Answer::No,
                    Event::Input(input) => replacing.lets_through(input).into(),
                    _ => Answer::Yes,
                };
                return stays.min(Answer::yes_or_maybe(self.tracer.is_in_use(user)));
            }
        };
        let is_old_user = |was: Node<'_>| was.users().any(|(old, _)| old.decl.address() == user.decl.address());
        if !step.was.is_none_or(is_old_user) {
            return Answer::No;
        }
        let is_single = |node: Node<'_>| matches!(node.decl.repetition(), Repetition::Single);
        let is_only_user = is_single(self.node) && is_single(user) && self.node.instance.id == user.instance.id;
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
