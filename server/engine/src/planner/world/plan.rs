//! Decides what happens to each instance of the new version.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Absence, Context, Group, Object, Outcome, World};
use crate::eval::{Difference, Pending, Value, fingerprint};
use crate::graph::{Graph, Node};
use crate::model::{InstanceAddress, InstanceKey, Key, Kind, Trigger};
use crate::planner::diff::{Alteration, alterations};
use crate::planner::explain::{Chain, limited, prefixed};
use crate::planner::ignore::{apply_ignores, get_steps};
use crate::planner::moves::Moves;
use crate::planner::trace::ObjectId;

/// The objects of the old version, at the places to which the new one moves them.
pub(crate) struct State<'a> {
    pub old: std::rc::Rc<World<'a>>,
    pub moves: Moves<'a>,
    pub objects: BTreeMap<InstanceAddress, ObjectId>,
}

impl<'a> State<'a> {
    pub(super) fn new(old: std::rc::Rc<World<'a>>, graph: &'a Graph) -> Self {
        let moves = Moves::new(graph);
        let managed =
            old.objects.iter().enumerate().filter(|(_, object)| object.is_managed() && !old.is_spared(object.node));
        let mut wishes: Vec<_> =
            managed.map(|(id, object)| (id, &object.place, moves.destination(&object.place))).collect();
        // An object that stays is in the way of one that is moved onto it.
        wishes.sort_by_key(|(_, from, to)| *from != to);
        let mut objects = BTreeMap::new();
        for (id, from, to) in wishes {
            objects.insert(if objects.contains_key(&to) { from.clone() } else { to }, id);
        }
        Self { old, moves, objects }
    }

    /// `block` has `Key::None`, which sorts before the keys of its instances.
    pub(super) fn shrinks(&self, block: InstanceAddress, group: &Group) -> Difference {
        let keys = self.objects.range(&block..).map_while(|(place, _)| {
            let (own, wanted) = (place.0.last()?, block.0.last()?);
            (place.module() == block.module() && own.address == wanted.address).then_some(&own.key)
        });
        let loss = |key: &Key| match group.extent.is_some() || *key == Key::Unknown {
            true => Difference::Possible,
            false => Difference::Certain,
        };
        keys.filter(|key| !group.members.contains_key(key)).map(loss).max().unwrap_or_default()
    }
}

impl<'a> World<'a> {
    pub(super) fn add_object(
        &mut self,
        context: &Context,
        node: Node<'a>,
        place: InstanceAddress,
        extent: Option<u64>,
    ) -> ObjectId {
        let (config, written) = self.body(context, node);
        let identity = fingerprint((&place, self.state.is_some() && !self.is_spared(node)));
        let mut object = Object {
            node,
            place,
            extent,
            config,
            written,
            identity,
            outcome: Outcome::default(),
            value: OnceCell::new(),
        };
        if object.is_managed() {
            self.plan(context, &mut object);
        } else {
            self.read_data(context.frame, &mut object);
        }
        self.objects.push(object);
        self.objects.len() - 1
    }

    fn plan(&mut self, context: &Context, object: &mut Object<'a>) {
        let Some(state) = self.state.as_ref().filter(|_| !self.is_spared(object.node)) else { return };
        let (old, prior) = (&*state.old.clone(), state.objects.get(&object.place).copied());
        let Some(prior_id) = prior else { return self.plan_creation(old, object) };
        let triggered = self.triggered(context, object, old);
        if !self.needs.is_empty() {
            return;
        }
        let prior = &old.objects[prior_id];
        let kept = apply_ignores(object.node.decl.lifecycle(), &prior.config, &object.config);
        let mut altered = alterations(object.facts(), &prior.config, &kept);
        altered.iter_mut().for_each(|alteration| self.qualify(object, alteration));
        altered.extend(self.remarked(object, prior, old));
        let replace =
            altered.iter().map(|it| it.replace).chain(triggered.iter().map(|it| it.0)).max().unwrap_or_default();
        let change = altered.iter().map(|it| it.change).max().unwrap_or_default().max(replace);
        let weight =
            |it: &Alteration| if replace == Difference::None { it.change == change } else { it.replace == replace };
        let by_argument =
            altered.iter().filter(|it| weight(it)).flat_map(|it| self.explain_argument(object, prior, it));
        let chains = limited(by_argument.chain(triggered.into_iter().filter(|it| it.0 == replace).flat_map(|it| it.1)));
        // A new object takes the configured values, ignored or not.
        object.config = match replace {
            Difference::None => kept,
            Difference::Possible => either_config(&object.config, &kept),
            Difference::Certain => object.config.clone(),
        };
        object.identity = prior.identity;
        let altered = altered.into_iter().map(|it| (it.path, it.change)).collect();
        object.outcome = Outcome { prior: Some(prior_id), create: Difference::None, replace, change, altered, chains };
    }

    fn plan_creation(&mut self, old: &World<'a>, object: &mut Object<'a>) {
        let Some(moves) = self.state.as_ref().map(|state| &state.moves).filter(|_| self.needs.is_empty()) else {
            return;
        };
        if moves.imports(&object.place) {
            self.notes
                .insert(format!("`{}` is imported, and the plan may update or replace what it finds.", object.node));
            return;
        }
        let absence = old.absence(&object.place);
        object.outcome.create = absence.certainty(&object.place, moves);
        let own = |depth: usize| object.place.nodes(self.frames[0].instance).nth(depth).unwrap_or(object.node);
        object.outcome.chains = match absence {
            Absence::Block(depth) => {
                prefixed(format!("`{}` is new", own(depth)), own(depth).decl.location(), Vec::new())
            }
            Absence::Hidden(depth, _) => self.explain_hidden(own(depth)),
            // Its own `count` or `for_each` is still being expanded, so the group fills this in afterwards.
            Absence::Key(..) => Vec::new(),
        };
    }

    fn qualify(&self, object: &Object<'a>, alteration: &mut Alteration) {
        let is_inherited = |&(ref path, trace): &(smol_str::SmolStr, usize)| {
            *path == alteration.path && self.traces[trace].node.decl.kind() == Kind::Provider
        };
        if object.kind() == Kind::Call {
            alteration.doubt = Some("the module is not on disk, so what that does is not known");
        } else if object.written.iter().any(is_inherited) {
            alteration.replace = alteration.replace.min(Difference::Possible);
            alteration.change = alteration.change.min(Difference::Possible);
            alteration.doubt = Some("it comes from the provider's configuration");
        }
    }

    /// An argument that keeps its value but gains or loses the sensitive mark is updated.
    fn remarked(&self, object: &Object<'a>, prior: &Object<'a>, old: &World<'a>) -> Vec<Alteration> {
        let marks = |world: &World<'a>, object: &Object<'a>| -> BTreeMap<_, _> {
            let marks = object.written.iter().map(|(path, trace)| (path.clone(), world.traces[*trace].sensitive));
            marks.filter(|(_, mark)| *mark != Difference::None).collect()
        };
        let (was, is) = (marks(old, prior), marks(self, object));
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
            })
        };
        paths.filter_map(alteration).collect()
    }

    fn triggered(&mut self, context: &Context, object: &Object<'a>, old: &World<'a>) -> Vec<(Difference, Vec<Chain>)> {
        let mut fired = Vec::new();
        for trigger in object.node.decl.lifecycle().triggers() {
            let target = object.node.instance.find(&trigger.target).filter(|target| target.is_resource());
            let Some(group) = target.and_then(|target| self.need_group(context.frame, target)) else { continue };
            let key = match (&trigger.key, object.place.0.last()) {
                (Some(InstanceKey::Written(step)), _) => Some(Key::of_step(step)),
                (Some(_), Some(own)) => Some(own.key.clone()),
                _ => None,
            };
            let firing = |id: &ObjectId| (fires(&trigger, &self.objects[*id], old), *id);
            let surest = match key.filter(|key| *key != Key::Unknown && group.extent.is_none()) {
                Some(key) => group.members.get(&key).map(firing),
                None => {
                    let known = self.firings.entry((context.frame, trigger.location()));
                    *known.or_insert_with(|| group.members.values().map(firing).max())
                }
            };
            if let Some((difference, target)) = surest.filter(|it| it.0 != Difference::None) {
                let message = format!("`replace_triggered_by` names `{}`", trigger.list.text_of(trigger.entry));
                fired.push((difference, prefixed(message, trigger.location(), self.story(&self.objects[target]))));
            }
        }
        fired
    }
}

/// A trigger on a resource fires with any change to it; one on an attribute, only if that changes too.
fn fires(trigger: &Trigger<'_>, target: &Object<'_>, old: &World<'_>) -> Difference {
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
