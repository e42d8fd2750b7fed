//! Evaluates one argument in a module instance, and records what it reads.

use rustc_hash::FxHashSet;

use super::evaluation::{Binding, Context};
use super::secrets::is_declared_sensitive;
use super::{Evaluation, Read, Source, Trace};
use crate::eval::{self, Difference, Error, Fields, Lookup, Memo, Pending, Scope, Value, fingerprint};
use crate::graph::{Instance, Node};
use crate::model::{Address, Key, Kind, Repetition};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Span, spelling_with};

/// A loop can read without end. Further reads still count, but cannot be named as a cause.
const MAX_READS: usize = 4096;

pub(super) struct Reader<'r, 'a> {
    pub values: &'r mut Evaluation<'a>,
    context: &'r Context,
    pub reads: Vec<Read>,
    seen: FxHashSet<(Span, u64)>,
    sensitive: Difference,
    pub is_secret: bool,
    is_limited: bool,
}

/// A source, its value, and how many steps it took to name it.
type Found = (Source, Value, usize);

impl<'a> Evaluation<'a> {
    pub(super) fn reader<'r>(&'r mut self, context: &'r Context) -> Reader<'r, 'a> {
        let (reads, seen) = Default::default();
        Reader { values: self, context, reads, seen, sensitive: Difference::None, is_secret: false, is_limited: false }
    }

    pub(super) fn trace(&mut self, context: &Context, node: Node<'a>, attr: Attr<'a>) -> Trace<'a> {
        let mut reader = self.reader(context);
        let value = eval::evaluate(attr.expr(), &mut reader);
        if (reader.is_limited || value == Err(Error::Undecided)) && !attr.is_broken() && !reader.values.is_waiting() {
            reader.values.limited.insert(attr.key());
        }
        let value = value.unwrap_or_else(|_| reader.by_spelling(attr));
        let sensitive = match &attr.expr().unwrapped().kind {
            _ if is_declared_sensitive(node) => Difference::Certain,
            ExprKind::Call { name, .. } if **name == "sensitive" => Difference::Certain,
            ExprKind::Call { name, .. } if **name == "nonsensitive" => Difference::None,
            _ if passes_marks_on(attr.expr()) => reader.sensitive,
            _ => reader.sensitive.min(Difference::Possible),
        };
        reader.reads.shrink_to_fit();
        Trace {
            value,
            node,
            attr: Some(attr),
            reads: reader.reads,
            sensitive,
            is_secret: reader.is_secret || sensitive != Difference::None,
        }
    }
}

/// Whether the whole result is sensitive if anything in it is.
fn passes_marks_on(expr: &Expr) -> bool {
    expr.unwrapped().traversal().is_some() || matches!(expr.kind, ExprKind::Template(_))
}

impl<'a> Reader<'_, 'a> {
    /// What cannot be evaluated is the same for as long as it is spelt the same around the same values.
    fn by_spelling(&mut self, attr: Attr<'a>) -> Value {
        let start = attr.value_span().start;
        let mut inputs: Vec<Value> = attr
            .references()
            .map(|reference| {
                let steps: Vec<Value> = reference.steps.iter().map(|step| Key::of_step(step).to_value()).collect();
                let span = Span { start: reference.span.start - start, end: reference.span.end - start };
                let found = self.lookup(&Lookup { root: reference.root, steps: &steps, span, taken: true });
                found
                    .and_then(|(value, used)| value.get_path(steps.get(used..).unwrap_or_default()))
                    .unwrap_or(Value::Null)
            })
            .collect();
        let stand_ins: Vec<_> = attr.references().zip(inputs.iter().map(Value::fingerprint)).collect();
        inputs.extend(self.reads.iter().filter(|read| read.span.is_none()).map(|read| read.value.clone()));
        inputs.sort_by_cached_key(Value::fingerprint);
        Value::loosely_derived(spelling_with(attr, attr.expr(), &stand_ins), &inputs)
    }

    fn bound(&mut self, binding: &Binding, lookup: &Lookup) -> (Value, usize) {
        let (key, value) = (binding.key.clone(), binding.value.clone());
        self.is_secret |= self.values.traces[binding.collection].is_secret;
        if lookup.name(0) == Some("value") {
            let path = [std::slice::from_ref(&key), &lookup.steps[1..]].concat();
            let read = value.get_path(&lookup.steps[1..]).unwrap_or(Value::Null);
            self.record(lookup, Source::Trace(binding.collection), path, read);
        }
        match lookup.name(0) {
            Some("value") => (value, 1),
            Some("key" | "index") => (key, 1),
            _ => (Value::object(Fields::from([("key".into(), key), ("value".into(), value)])), 0),
        }
    }

    fn record(&mut self, lookup: &Lookup, source: Source, path: Vec<Value>, value: Value) {
        if !lookup.taken {
            return;
        }
        self.sensitive = self.sensitive.max(self.marks_of(&source, &path));
        self.is_secret |= self.values.is_secret(&source, &path);
        let name =
            lookup.steps.iter().fold(fingerprint(lookup.root), |name, step| fingerprint((name, step.fingerprint())));
        if self.reads.len() < MAX_READS && self.seen.insert((lookup.span, name)) {
            self.reads.push(Read { span: Some(lookup.span), name, source, path, value });
        }
    }

    /// Only a reference or `sensitive` can bring a mark in. A question about known values records no references.
    fn is_unmarked(&self, value: &Value) -> bool {
        self.values.known.is_none() && self.reads.is_empty() && !self.is_secret && value.is_known()
    }

    /// Follows a path through the values that only pass others on, and through a whole block to one instance.
    fn origin(&self, source: &Source, path: &[Value]) -> (Source, Vec<Value>) {
        let (mut source, mut path) = (source.clone(), path.to_vec());
        while let Source::Trace(id) = source
            && let trace = &self.values.traces[id]
            && trace.sensitive == Difference::None
            && let [first, rest @ ..] = &path[..]
        {
            let instance = |key: Key, rest: &[Value]| {
                let (name, rest) = match rest {
                    [Value::String(output), rest @ ..] if trace.node.callee().is_some() => {
                        (fingerprint((key, output)), rest)
                    }
                    _ => (fingerprint(key), rest),
                };
                Some((trace.reads.iter().find(|read| read.name == name)?.source.clone(), rest.to_vec()))
            };
            let next = match (trace.attr, &trace.reads[..], trace.node.decl.repetition()) {
                (Some(attr), [read], _) if attr.expr().unwrapped().path().is_some() => {
                    Some((read.source.clone(), [&read.path[..], &path].concat()))
                }
                (Some(_), reads, _) => {
                    let element = trace.value.get(first).ok().filter(|element| element.fields().is_ok());
                    let read = element.and_then(|element| reads.iter().find(|read| read.value == element));
                    read.map(|read| (read.source.clone(), [&read.path[..], rest].concat()))
                }
                (None, _, Repetition::Single) => instance(Key::None, &path),
                (None, _, Repetition::Count(_)) => {
                    first.to_index().ok().and_then(|at| instance(Key::Index(at as u32), rest))
                }
                (None, ..) => first.to_text().ok().and_then(|key| instance(Key::Name(key.into()), rest)),
            };
            let Some(next) = next else { break };
            (source, path) = next;
        }
        (source, path)
    }

    fn marks_of(&self, source: &Source, path: &[Value]) -> Difference {
        let (source, path) = &self.origin(source, path);
        let trace = match source {
            Source::Trace(trace) => Some(*trace),
            Source::Object(object) => {
                let (written, name) = (&self.values.objects[*object].written, path.first().and_then(Value::as_str));
                written.iter().find(|(path, _)| Some(path.as_str()) == name).map(|&(_, trace)| trace)
            }
            Source::File(_) => None,
        };
        trace.map_or(Difference::None, |trace| self.values.traces[trace].sensitive)
    }

    fn path(&self, name: Option<&str>) -> Value {
        let root = &self.values.modules[0].instance.module.dir;
        match name {
            Some("root") => Value::string("."),
            Some("module") => Value::string(super::files::relative(
                &self.values.modules[self.context.module].instance.installed_dir(),
                root,
            )),
            _ => Value::string(super::files::with_slashes(root)),
        }
    }

    fn declared(&mut self, node: Node<'a>, steps: &[Value], used: usize) -> Option<Found> {
        let module = self.context.module;
        if !matches!(node.decl.kind(), Kind::Variable | Kind::Local)
            && let Some(found) = self.member(node, steps, used)?
        {
            return Some(found);
        }
        let trace = self.values.need_value(module, node)?;
        Some((Source::Trace(trace), self.values.traces[trace].value.clone(), used))
    }

    /// One object or one output, which spares building the value of the whole block, and waiting for all of it.
    /// The outer `None` is for a value that is not there yet.
    fn member(&mut self, node: Node<'a>, steps: &[Value], used: usize) -> Option<Option<Found>> {
        let group = self.values.need_instances(self.context.module, node)?;
        let (key, used) = match (node.decl.repetition(), steps.get(used)) {
            (Repetition::Single, _) => (Some(Key::None), used),
            (Repetition::Count(_), Some(key)) => (key.to_index().ok().map(|index| Key::Index(index as u32)), used + 1),
            (Repetition::ForEach(_), Some(key)) => (key.to_text().ok().map(|text| Key::Name(text.into())), used + 1),
            _ => (None, used),
        };
        let Some(&member) = key.and_then(|key| group.member(&key)) else {
            return Some(None);
        };
        let Some(callee) = node.callee().filter(|_| group.has_modules) else {
            return Some(Some((Source::Object(member), self.values.objects[member].value().clone(), used)));
        };
        let name = steps.get(used).and_then(Value::as_str);
        let Some(output) = name.and_then(|name| callee.find(&Address::untyped(Kind::Output, name))) else {
            return Some(None);
        };
        let trace = self.values.need_value(member, output)?;
        Some(Some((Source::Trace(trace), self.values.traces[trace].value.clone(), used + 1)))
    }
}

/// The declaration that a lookup names, and the number of steps that belong to its name.
fn named_by<'a>(instance: Instance<'a>, lookup: &Lookup) -> Option<(Node<'a>, usize)> {
    let names = (0..2).map_while(|step| lookup.name(step));
    let steps: Vec<_> = names.map(|name| crate::syntax::Step::Attribute(name.into())).collect();
    let (decl, rest) = instance.module.resolve_path(lookup.root, &steps)?;
    Some((instance.node(decl), steps.len() - rest.len()))
}

impl Scope for Reader<'_, '_> {
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        let context = self.context;
        if let Some(binding) = context.bindings.iter().rev().find(|binding| binding.name == lookup.root) {
            return Ok(self.bound(binding, lookup));
        }
        if lookup.root == "path" {
            return Ok((self.path(lookup.name(0)), 1));
        }
        let instance = self.values.modules[context.module].instance;
        if let ("terraform" | "tofu", Some("workspace")) = (lookup.root, lookup.name(0)) {
            let is_given = self.values.known.is_none_or(|(values, given)| values.may_read_input(None, given));
            let name = instance.graph.deployment.workspace.as_ref().filter(|_| is_given);
            return Ok((
                name.map_or_else(|| Value::unknown_string(fingerprint("workspace"), Pending::No), Value::string),
                1,
            ));
        }
        let declared = named_by(instance, lookup);
        if let Some(answer) = self.values.known.and_then(|(values, given)| values.shortcut(declared, given)) {
            return Ok(answer);
        }
        let Some((source, value, used)) = declared.and_then(|(node, used)| self.declared(node, lookup.steps, used))
        else {
            return Ok((Value::opaque(lookup.root), 0));
        };
        let path = &lookup.steps[used..];
        self.record(lookup, source, path.to_vec(), value.get_path(path).unwrap_or_else(|_| Value::missing()));
        Ok((value, used))
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, Error>> {
        if name == "sensitive" {
            (self.sensitive, self.is_secret) = (Difference::Certain, true);
        }
        match (name, arguments) {
            ("issensitive", [value]) if self.is_unmarked(value) => Some(Ok(Value::Bool(false))),
            ("issensitive", [value]) => Some(Ok(Value::loosely_derived((name, self.sensitive), [value]))),
            ("ephemeralasnull", [value]) if self.is_unmarked(value) => Some(Ok(value.clone())),
            _ => self.file_function(name, arguments),
        }
    }

    fn steps_left(&mut self) -> Option<&mut usize> {
        Some(&mut self.values.steps_left)
    }

    fn memo(&mut self) -> Option<&mut Memo> {
        // A single question can be about an expression that does not last.
        self.values.known.is_none().then_some(&mut self.values.memo)
    }

    fn reached_limit(&mut self) {
        self.is_limited = true;
    }
}
