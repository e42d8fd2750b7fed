//! Follows a difference back through what was read, to the places that were edited.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::absence::Absence;
use super::diff::Alteration;
use super::literals::{hide_literals, is_sensitive, literal, names_a_secret};
use crate::eval::{Difference, Pending, Value, fingerprint};
use crate::graph::Node;
use crate::model::{InstanceAddress, Kind, Outside};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Location, spelling};
use crate::values::{Cause, Evaluation, Object, Read, Source, Trace, TraceId};

/// These keep the work linear in the size of a configuration.
const MAX_CHAINS: usize = 8;
const MAX_LINKS: usize = 12;
const MAX_PATH: usize = 8;

pub(crate) use crate::values::Chain;

pub(super) type Memo = FxHashMap<(Option<Source>, Source, u64), Vec<Chain>>;

/// Why the part at `path` differs between a source in the old version and one in the new.
#[derive(Clone)]
struct Question {
    old: Option<Source>,
    new: Source,
    path: Vec<Value>,
}

/// One step of an answer.
#[derive(Default)]
struct Step {
    cause: Option<Cause>,
    /// The cause is itself an edit, whatever else lies behind it.
    is_edit: bool,
    /// What flows into it may be a secret.
    is_sensitive: bool,
    known: Vec<Chain>,
    further: Vec<Question>,
}

impl Question {
    fn key(&self) -> (Option<Source>, Source, u64) {
        (self.old.clone(), self.new.clone(), fingerprint(self.path.iter().map(Value::fingerprint).collect::<Vec<_>>()))
    }
}

/// One chain for each of the first few edits.
pub(super) fn limited(chains: impl IntoIterator<Item = Chain>) -> Vec<Chain> {
    let mut edits = FxHashSet::default();
    let is_new = |chain: &Chain| chain.last().is_some_and(|edit| edits.insert(edit.location.clone()));
    chains.into_iter().filter(is_new).take(MAX_CHAINS).collect()
}

/// Puts a cause in front of each chain, or makes it a chain of its own. A long chain loses causes from its middle.
pub(super) fn prefixed(message: String, location: Location, chains: Vec<Chain>) -> Vec<Chain> {
    led_by(Cause::new(message, location), chains)
}

fn led_by(cause: Cause, mut chains: Vec<Chain>) -> Vec<Chain> {
    let cause = Arc::new(cause);
    if chains.is_empty() {
        chains.push(Vec::new());
    }
    for chain in &mut chains {
        chain.insert(0, cause.clone());
        if chain.len() > MAX_LINKS {
            let location = chain.remove(MAX_LINKS / 2).location.clone();
            chain[MAX_LINKS / 2] = Arc::new(Cause::new("and so on, through more steps", location));
        }
    }
    chains
}

/// For dotted paths.
pub(super) fn is_under(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn verb(difference: Difference, new: &Value) -> &'static str {
    match (difference, new.pending()) {
        (_, Pending::Yes) => "is known only after apply",
        (Difference::Certain, _) => "changed",
        _ => "may change",
    }
}

pub(super) struct Explainer<'e, 'a> {
    pub old: &'e Evaluation<'a>,
    pub new: &'e Evaluation<'a>,
    pub explained: &'e RefCell<Memo>,
}

impl<'a> Explainer<'_, 'a> {
    /// What happens to an object, and why.
    pub(super) fn story(&self, object: &Object<'a>) -> Vec<Chain> {
        let outcome = &object.outcome;
        let actions = [(outcome.create, "created"), (outcome.replace, "replaced"), (outcome.change, "updated")];
        match actions.into_iter().find(|(difference, _)| *difference != Difference::None) {
            Some((_, "created")) if !outcome.chains.is_empty() => outcome.chains.clone(),
            Some((difference, action)) if object.is_managed() => {
                let verb = if object.weigh(difference) == Difference::Certain { "is" } else { "may be" };
                prefixed(
                    format!("`{}` {verb} {action}", object.place),
                    object.node.decl.location(),
                    self.reasons(object),
                )
            }
            _ => outcome.chains.clone(),
        }
    }

    pub(super) fn reasons(&self, object: &Object<'a>) -> Vec<Chain> {
        let lacks_reason = object.outcome.chains.is_empty() && object.outcome.create != Difference::None;
        match lacks_reason.then(|| self.old.absence(&object.place)) {
            Some(Absence::Key(depth, ..)) => self.explain_keys(&object.place, depth, object.node),
            _ => object.outcome.chains.clone(),
        }
    }

    /// Why the block at `depth` of a place has other keys than it had. `node` is in the new version.
    pub(super) fn explain_keys(&self, place: &InstanceAddress, depth: usize, node: Node<'a>) -> Vec<Chain> {
        let repetition =
            |values: &Evaluation<'a>| values.groups_along(place).get(depth).and_then(|(_, group)| group.repetition);
        let old = repetition(self.old);
        let node = self.new.root().and_then(|root| place.nodes(root).nth(depth)).unwrap_or(node);
        match repetition(self.new) {
            Some(new) => {
                self.answer(Question { old: old.map(Source::Trace), new: Source::Trace(new), path: Vec::new() })
            }
            None => prefixed(format!("`{node}` no longer has `count` or `for_each`"), node.decl.location(), Vec::new()),
        }
    }

    pub(super) fn explain_hidden(&self, call: Node<'a>) -> Vec<Chain> {
        prefixed(
            format!("the module of `{call}` is read in only one of the versions"),
            call.decl.location(),
            Vec::new(),
        )
    }

    pub(super) fn explain_argument(
        &self,
        object: &Object<'a>,
        prior: &Object<'a>,
        alteration: &Alteration,
    ) -> Vec<Chain> {
        let Alteration { path, change, doubt, .. } = alteration;
        let questions = self.written_questions(object, prior, path);
        let is_written = |object: &Object<'_>| object.written.iter().any(|(written, _)| written == path);
        let value = match questions.first() {
            Some(Question { new: Source::Trace(trace), .. }) => &self.new.traces[*trace].value,
            _ => &Value::Null,
        };
        let what = match (is_written(prior), is_written(object)) {
            (true, false) if value.is_null() => "was removed",
            (false, true) if value.pending() == Pending::No => "was added",
            _ => verb(*change, value),
        };
        let message = format!("`{path}` {what}{}", doubt.map_or(String::new(), |doubt| format!("; {doubt}")));
        let retitle = |mut chain: Chain| {
            chain[0] = Arc::new(Cause { message: message.clone(), ..Cause::clone(&chain[0]) });
            chain
        };
        let chains = limited(questions.into_iter().flat_map(|question| self.answer(question)).map(retitle));
        let written = || object.node.decl.written_at(path).first().map(|item| item.key());
        match chains.is_empty() {
            true => prefixed(message, written().unwrap_or_else(|| object.node.decl.location()), chains),
            false => chains,
        }
    }

    /// Why a value of the new version differs from one of the old.
    pub(super) fn explain_value(&self, old: Option<TraceId>, new: TraceId) -> Vec<Chain> {
        self.answer(Question { old: old.map(Source::Trace), new: Source::Trace(new), path: Vec::new() })
    }

    /// The arguments at, under or above a dotted path that differ from those of `prior`.
    fn written_questions(&self, object: &Object<'a>, prior: &Object<'a>, path: &str) -> Vec<Question> {
        let old = self.old;
        let is_related = |written: &str| path.is_empty() || is_under(written, path) || is_under(path, written);
        let unchanged: FxHashSet<_> =
            prior.written.iter().map(|(path, trace)| (path, old.traces[*trace].value.fingerprint())).collect();
        let mut before = FxHashMap::<_, Vec<TraceId>>::default();
        prior.written.iter().rev().for_each(|(path, trace)| before.entry(path).or_default().push(*trace));
        let related = object.written.iter().filter(|(written, _)| is_related(written));
        let paired = related.map(|(path, trace)| (path, before.get_mut(path).and_then(Vec::pop), *trace));
        let differing =
            paired.filter(|&(path, _, new)| !unchanged.contains(&(path, self.new.traces[new].value.fingerprint())));
        let question = |(_, old, new): (_, Option<TraceId>, _)| Question {
            old: old.map(Source::Trace),
            new: Source::Trace(new),
            path: Vec::new(),
        };
        differing.take(MAX_CHAINS).map(question).collect()
    }

    /// Depth first and without recursion, since a chain of locals can be as long as a file.
    fn answer(&self, question: Question) -> Vec<Chain> {
        let known = |question: &Question| self.explained.borrow().get(&question.key()).cloned();
        let mut stack = vec![(question.clone(), None::<Step>)];
        while let Some((question, step)) = stack.pop() {
            let Some(step) = step else {
                if known(&question).is_none() {
                    let step = self.step(&question);
                    let further: Vec<_> = step.further.iter().map(|question| (question.clone(), None)).collect();
                    stack.push((question, Some(step)));
                    stack.extend(further);
                }
                continue;
            };
            let mut chains = limited(step.known.into_iter().chain(step.further.iter().filter_map(known).flatten()));
            if step.is_sensitive {
                chains.iter_mut().for_each(hide_literals);
            }
            if let Some(cause) = step.cause {
                chains.splice(..0, step.is_edit.then(Vec::new));
                chains = limited(led_by(cause, chains));
            }
            self.explained.borrow_mut().insert(question.key(), chains);
        }
        known(&question).unwrap_or_default()
    }

    /// For an input that is not set where it was, or comes from Terragrunt, and for an output of another state.
    fn step_outside(&self, source: &Source, path: &[Value]) -> Option<Step> {
        let causes = &self.new.root()?.graph.deployment.causes;
        let (node, known, subject) = match source {
            _ if causes.is_empty() => return None,
            Source::Trace(trace) => {
                let node = self.new.traces[*trace].node;
                let name = (node.decl.kind() == Kind::Variable && node.instance.id == 0)
                    .then(|| node.decl.address().name.clone())?;
                (node, causes.get(&Outside::Variable(name))?, format!("`{node}` changed"))
            }
            Source::Object(object) => {
                let (object, name) = (&self.new.objects[*object], path.get(1).and_then(Value::as_str).map(Into::into));
                let known = causes.get(&Outside::Output(object.state()?.id(), name))?;
                (object.node, known, format!("the state that `{}` reads changes", object.node))
            }
            Source::File(_) => return None,
        };
        Some(Step { cause: Some(Cause::new(subject, node.decl.location())), known: known.clone(), ..Step::default() })
    }

    fn step(&self, Question { old, new, path }: &Question) -> Step {
        let before = self.old;
        if let Some(step) = self.step_outside(new, path) {
            return step;
        }
        match (old, new) {
            (Some(Source::Trace(old)), Source::Trace(new)) => {
                trace_step(before.traces.get(*old), &self.new.traces[*new], path)
            }
            (_, Source::Trace(new)) => trace_step(None, &self.new.traces[*new], path),
            (_, Source::Object(new)) => {
                let (object, name) = (&self.new.objects[*new], path.first().and_then(Value::as_str));
                let prior = if let Some(Source::Object(old)) = old { before.objects.get(*old) } else { None };
                let questions =
                    |path: &str| prior.map_or_else(Vec::new, |prior| self.written_questions(object, prior, path));
                let mut further = name.filter(|_| object.kind() != Kind::Call).map_or_else(Vec::new, questions);
                let known = if further.is_empty() { self.story(object) } else { Vec::new() };
                if further.is_empty() && known.is_empty() {
                    further = questions("");
                }
                Step { known, further, ..Step::default() }
            }
            (_, Source::File(_)) => Step::default(),
        }
    }
}

fn trace_step<'a>(old: Option<&Trace<'a>>, new: &Trace<'a>, path: &[Value]) -> Step {
    let focus = Focus::on(old, new, path);
    let location = focus.location.clone().or(new.attr.map(Attr::key)).unwrap_or_else(|| new.node.decl.location());
    let names: FxHashSet<_> = new.reads.iter().filter(|read| focus.covers(read)).map(|read| read.name).collect();
    let before = old.iter().flat_map(|old| &old.reads).filter(|read| names.contains(&read.name));
    let before: FxHashMap<u64, &Read> = before.map(|read| (read.name, read)).collect();
    let is_sensitive =
        old.into_iter().chain([new]).any(is_sensitive) || path.iter().filter_map(Value::as_str).any(names_a_secret);
    let mut step = Step { is_edit: focus.is_edited(), is_sensitive, ..Step::default() };
    for read in new.reads.iter().filter(|read| focus.covers(read)) {
        let was = before.get(&read.name);
        let differs = was.map_or(read.value.pending().into(), |was| Difference::between(&was.value, &read.value));
        match &read.source {
            _ if step.further.len() == MAX_CHAINS => break,
            _ if differs == Difference::None => {}
            Source::File(name) => {
                let file = name.as_ref().map_or("a file that it reads".to_owned(), |name| format!("`{name}`"));
                step.known.extend(prefixed(format!("{file} changed"), location.clone(), Vec::new()))
            }
            source => {
                let path = read.path.iter().chain(focus.rest()).take(MAX_PATH).cloned().collect();
                step.further.push(Question { old: was.map(|was| was.source.clone()), new: source.clone(), path });
            }
        }
    }
    if new.attr.is_some() || new.node.decl.kind() == Kind::Variable {
        let part = |trace: &Trace<'_>| trace.value.get_path(path).unwrap_or(Value::Null);
        let difference = old.map_or(Difference::Certain, |old| Difference::between(&part(old), &part(new)));
        let literals = focus
            .old
            .zip(focus.new)
            .filter(|_| step.is_edit && !is_sensitive && !old.into_iter().chain([new]).any(|it| it.is_secret))
            .and_then(|(old, new)| Some(Box::new([literal(old)?, literal(new)?])));
        step.cause =
            Some(Cause { message: format!("{} {}", subject(new), verb(difference, &part(new))), location, literals });
    }
    step
}

fn subject(trace: &Trace<'_>) -> String {
    match (trace.node.decl.kind(), trace.attr) {
        (Kind::Output, _) if let Some(call) = trace.node.instance.caller() => {
            format!("`{call}.{}`", trace.node.decl.address().name)
        }
        (Kind::Variable | Kind::Local | Kind::Output, _) | (_, None) => format!("`{}`", trace.node),
        (_, Some(attr)) => format!("`{}` of `{}`", attr.name(), trace.node),
    }
}

/// The part of an argument's two versions that a question is about.
pub(super) struct Focus<'p, 'a> {
    old: Option<(Attr<'a>, &'a Expr)>,
    new: Option<(Attr<'a>, &'a Expr)>,
    path: &'p [Value],
    location: Option<Location>,
}

impl<'p, 'a> Focus<'p, 'a> {
    pub(super) fn on(old: Option<&Trace<'a>>, new: &Trace<'a>, path: &'p [Value]) -> Self {
        let side = |trace: &Trace<'a>| trace.attr.map(|attr| (attr, attr.expr()));
        let mut focus = Self { old: old.and_then(side), new: side(new), path, location: None };
        focus.narrow(new.value.get_path(path).is_ok());
        focus
    }

    pub(super) fn covers(&self, read: &Read) -> bool {
        read.span
            .zip(self.new)
            .is_none_or(|(span, (_, expr))| expr.span.start <= span.start && span.end <= expr.span.end)
    }

    /// What a bare reference leaves of the path applies to what it refers to.
    pub(super) fn rest(&self) -> &'p [Value] {
        if self.new.is_some_and(|(_, expr)| expr.unwrapped().traversal().is_some()) { self.path } else { &[] }
    }
    fn is_edited(&self) -> bool {
        match self.old.zip(self.new) {
            Some(((was, old), (is, new))) if was.text_of(old) == is.text_of(new) => false,
            Some(((_, old), (_, new))) if items(old).zip(items(new)).is_some_and(|(a, b)| a.len() != b.len()) => true,
            Some(((was, old), (is, new))) => spelling(was, old) != spelling(is, new),
            None => self.old.or(self.new).is_some(),
        }
    }

    /// Descends along the path into objects and lists that are written out. A list that changes its length is one
    /// edit, however many of its items move. `has_indexes` is false where a list has become a set.
    fn narrow(&mut self, has_indexes: bool) {
        while let (Some((attr, expr)), Some((step, rest))) = (self.new, self.path.split_first()) {
            let (old, new, place) = if let (ExprKind::Object(entries), Some(name)) =
                (&expr.unwrapped().kind, step.as_str())
                && let Some((key, value)) = entries.iter().rfind(|(key, _)| key.as_str().is_some_and(|key| key == name))
            {
                (self.old.and_then(|(attr, expr)| Some((attr, expr.unwrapped().entry(name)?))), value, key)
            } else if let (Some((was, old)), Some(new), Ok(at)) = (self.old, items(expr), step.to_index())
                && let Some(old) = items(old).filter(|old| has_indexes && old.len() == new.len() && at < new.len())
            {
                (Some((was, &old[at])), &new[at], &new[at])
            } else {
                return;
            };
            (self.old, self.new, self.path, self.location) = (old, Some((attr, new)), rest, Some(attr.locate(place)));
        }
    }
}

fn items(expr: &Expr) -> Option<&[Expr]> {
    if let ExprKind::Tuple(items) = &expr.unwrapped().kind { Some(items) } else { None }
}
