//! Decides what happens to each instance of the new version.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::absence::Absence;
use super::diff::{Alteration, alterations};
use super::explain::{Explainer, limited, prefixed};
use super::ignore::{apply_ignores, get_steps};
use super::overlooked::keep_overlooked;
use super::prior::PriorState;
use crate::eval::{Difference, Pending, Value, fingerprint};
use crate::graph::Node;
use crate::model::{InstanceKey, Key, Kind, NotAnalysed, Trigger};
use crate::values::{Chain, Evaluation, ModuleId, Object, ObjectId, Outcome, Planner};

/// The new version while it is evaluated against the prior state.
pub(super) struct Planning<'p, 'a> {
    pub values: &'p mut Evaluation<'a>,
    pub state: &'p PriorState<'a>,
}

impl<'a> Planner<'a> for PriorState<'a> {
    fn decide(&self, values: &mut Evaluation<'a>, module: ModuleId, object: &mut Object<'a>) {
        let mut planning = Planning { values, state: self };
        match object.is_managed() {
            _ if self.unreached.contains(&object.node.vertex()) => {}
            true => planning.plan(module, object),
            false => planning.defer(module, object),
        }
    }
}

impl<'a> Planning<'_, 'a> {
    pub fn explain(&self) -> Explainer<'_, 'a> {
        self.state.explain(self.values)
    }

    fn plan(&mut self, module: ModuleId, object: &mut Object<'a>) {
        let old = &self.state.values;
        let Some(&prior_id) = self.state.objects.get(&object.place) else { return self.plan_creation(object) };
        let mut triggered = self.triggered(module, object, old);
        if self.values.is_waiting() {
            return;
        }
        triggered
            .extend((self.state.supposed == Some(object.node.vertex())).then(|| (Difference::Certain, Vec::new())));
        let prior = &old.objects[prior_id];
        let kept = apply_ignores(object.node.decl.lifecycle(), &prior.config, &object.config);
        let kept = keep_overlooked(object.facts(), &prior.config, kept, |path| self.is_inherited(object, path));
        let mut altered = alterations(object.facts(), &prior.config, &kept);
        altered.iter_mut().for_each(|alteration| self.qualify(object, prior, alteration));
        altered.extend(self.remarked(object, prior, old));
        let replace =
            altered.iter().map(|it| it.replace).chain(triggered.iter().map(|it| it.0)).max().unwrap_or_default();
        let change = altered.iter().map(|it| it.change).max().unwrap_or_default().max(replace);
        let weight =
            |it: &Alteration| if replace == Difference::None { it.change == change } else { it.replace == replace };
        let is_unjudged = replace == Difference::Possible
            && triggered.is_empty()
            && altered.iter().all(|it| it.lacks_facts || it.replace == Difference::None);
        let by_argument =
            altered.iter().filter(|it| weight(it)).flat_map(|it| self.explain().explain_argument(object, prior, it));
        let chains = limited(by_argument.chain(triggered.into_iter().filter(|it| it.0 == replace).flat_map(|it| it.1)));
        if let Some(first) = altered.iter().find(|it| is_unjudged && it.replace == replace) {
            self.values.not_analysed.insert(lack_of_facts(object.node, &first.path, &chains));
        }
        // A new object takes the configured values, ignored or not.
        object.config = match replace {
            Difference::None => kept,
            Difference::Possible if is_unjudged => kept,
            Difference::Possible => either_config(&object.config, &kept),
            Difference::Certain => object.config.clone(),
        };
        object.identity = prior.identity;
        let altered = altered.into_iter().map(|it| (it.path, it.change)).collect();
        object.outcome =
            Outcome { prior: Some(prior_id), create: Difference::None, replace, is_unjudged, change, altered, chains };
    }

    fn plan_creation(&mut self, object: &mut Object<'a>) {
        let (old, moves) = (&self.state.values, &self.state.moves);
        object.identity = fingerprint((object.identity, "new"));
        if self.values.is_waiting() {
            return;
        }
        if moves.imports(&object.place) {
            let reason = format!("`{}` is imported, and the plan may update or replace what it finds", object.node);
            self.values.not_analysed.insert(NotAnalysed::behind(
                &[],
                object.node.decl.location(),
                reason,
                NotAnalysed::PLAN,
            ));
            return;
        }
        let absence = old.absence(&object.place);
        object.outcome.create = absence.certainty(&object.place, moves);
        let own = |depth: usize| object.place.nodes(self.values.modules[0].instance).nth(depth).unwrap_or(object.node);
        object.outcome.chains = match absence {
            Absence::Block(depth) => {
                prefixed(format!("`{}` is new", own(depth)), own(depth).decl.location(), Vec::new())
            }
            Absence::Hidden(depth, _) => self.explain().explain_hidden(own(depth)),
            // Its own `count` or `for_each` is still being expanded, so the group fills this in afterwards.
            Absence::Key(..) => Vec::new(),
        };
    }

    /// Whether an argument comes from the provider's configuration.
    fn is_inherited(&self, object: &Object<'a>, path: &str) -> bool {
        object
            .written
            .iter()
            .any(|(written, trace)| written == path && self.values.traces[*trace].node.decl.kind() == Kind::Provider)
    }

    fn qualify(&self, object: &Object<'a>, prior: &Object<'a>, alteration: &mut Alteration) {
        if object.kind() == Kind::Call {
            alteration.doubt = Some("the module is not on disk, so what that does is not known");
            (alteration.replace, alteration.change) = (Difference::None, alteration.change.min(Difference::Possible));
            return;
        }
        alteration.doubt = Some(match prior.node.decl.address().type_name == object.node.decl.address().type_name {
            false => "the provider translates an object that moves to another type",
            true if self.is_inherited(object, &alteration.path) => "it comes from the provider's configuration",
            true => return,
        });
        alteration.replace = alteration.replace.min(Difference::Possible);
        alteration.change = alteration.change.min(Difference::Possible);
    }

    /// An argument that keeps its value but gains or loses the sensitive mark is updated.
    fn remarked(&self, object: &Object<'a>, prior: &Object<'a>, old: &Evaluation<'a>) -> Vec<Alteration> {
        let marks = |values: &Evaluation<'a>, object: &Object<'a>| -> BTreeMap<_, _> {
            let marks = object.written.iter().map(|(path, trace)| (path.clone(), values.traces[*trace].sensitive));
            marks.filter(|(_, mark)| *mark != Difference::None).collect()
        };
        let (was, is) = (marks(old, prior), marks(self.values, object));
        let schema = object.facts().and_then(|facts| facts.schema());
        let is_always_marked = |path: &str| schema.and_then(|schema| schema.find(path)).is_some_and(|it| it.sensitive);
        let mut seen = FxHashSet::default();
        let paths = was
            .keys()
            .chain(is.keys())
            .filter(|path| object.node.is_resource() && !is_always_marked(path) && seen.insert(*path));
        let alteration = |path: &smol_str::SmolStr| {
            let change = match (was.get(path), is.get(path)) {
                (Some(mark), None) | (None, Some(mark)) => *mark,
                (was, is) => (was != is).then_some(Difference::Possible)?,
            };
            Some(Alteration {
                path: path.to_string(),
                change,
                replace: Difference::None,
                doubt: Some("only in being sensitive"),
                lacks_facts: false,
            })
        };
        paths.filter_map(alteration).collect()
    }

    fn triggered(
        &mut self,
        module: ModuleId,
        object: &Object<'a>,
        old: &Evaluation<'a>,
    ) -> Vec<(Difference, Vec<Chain>)> {
        let mut fired = Vec::new();
        for trigger in object.node.decl.lifecycle().triggers() {
            let target = object.node.instance.find(&trigger.target).filter(|target| target.is_resource());
            let Some(group) = target.and_then(|target| self.values.need_instances(module, target)) else { continue };
            let key = match (&trigger.key, object.place.0.last()) {
                (Some(InstanceKey::Written(step)), _) => Some(Key::of_step(step)),
                (Some(_), Some(own)) => Some(own.key.clone()),
                _ => None,
            };
            let firing = |id: &ObjectId| (fires(&trigger, &self.values.objects[*id], old), *id);
            let surest = match key
                .filter(|key| *key != Key::Unknown && (group.extent.is_none() || group.member(key).is_some()))
            {
                Some(key) => group.members.get(&key).map(firing),
                None => {
                    let mut known = self.state.firings.borrow_mut();
                    *known
                        .entry((module, trigger.location()))
                        .or_insert_with(|| group.members.values().map(firing).max())
                }
            };
            if let Some((difference, target)) = surest.filter(|it| it.0 != Difference::None) {
                let message = format!("`replace_triggered_by` names `{}`", trigger.list.text_of(trigger.entry));
                fired.push((
                    difference,
                    prefixed(message, trigger.location(), self.explain().story(&self.values.objects[target])),
                ));
            }
        }
        fired
    }
}

fn lack_of_facts(node: Node<'_>, path: &str, chains: &[Chain]) -> NotAnalysed {
    let source = node.decl.module.provider_source(&node.decl.provider().type_name);
    let help = match node.facts().resource.filter(|facts| facts.provider_version().is_some() && !facts.is_doubted()) {
        Some(_) => "add a row to `[[facts.force_new]]` in lifecycle-ls.toml, or read a real plan".to_owned(),
        None => format!("after `init`, run `lifecycle-ls facts {source}` to derive them from the provider"),
    };
    let reason = format!("no provider facts tell whether a change to `{path}` replaces `{node}`");
    NotAnalysed::behind(chains, node.decl.location(), reason, help)
}

/// A trigger on a resource fires with any change to it; one on an attribute, only if that changes too.
fn fires(trigger: &Trigger<'_>, target: &Object<'_>, old: &Evaluation<'_>) -> Difference {
    let change = target.weigh(target.outcome.change);
    let Some(prior) = target.outcome.prior.filter(|_| change != Difference::None) else { return Difference::None };
    if trigger.attribute.is_empty() {
        return change;
    }
    let read = |object: &Object<'_>| get_steps(object.value(), &trigger.attribute).unwrap_or(Value::Null);
    change.min(Difference::between(&read(&old.objects[prior]), &read(target)))
}

fn either_config(configured: &Value, kept: &Value) -> Value {
    let (Ok(fields), Ok(others)) = (configured.fields(), kept.fields()) else { return kept.clone() };
    let replaced = Value::unknown(fingerprint("replaced"), Pending::No);
    let field = |from: &crate::eval::Fields, name: &str| from.get(name).cloned().unwrap_or(Value::Null);
    let either = |name: &smol_str::SmolStr| {
        (name.clone(), Value::either(replaced.clone(), field(fields, name), field(others, name)))
    };
    Value::object(fields.keys().chain(others.keys()).map(either).collect())
}
