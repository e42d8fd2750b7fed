//! Completes the entries of `ignore_changes` and `replace_triggered_by`.

use rustc_hash::FxHashSet;

use super::Analysis;
use super::completion::{Completion, CompletionKind};
use super::links::Dependents;
use super::list::Entry;
use super::paths::{continuations, written_paths};
use crate::finding::{Finding, Severity};
use crate::graph::Node;
use crate::model::{Address, Decl, Kind, Repetition};
use crate::providers::Member;
use crate::rules::shared::schema_path::spelt;
use crate::syntax::expr::Access;
use crate::syntax::{Span, Step, parse_expression};
use crate::values::{Given, Size, Values, same_repetition};

/// A whole entry that could stand at the cursor.
pub(super) struct Candidate {
    entry: String,
    label: String,
    kind: CompletionKind,
    /// Why it may not work. Such candidates come last.
    doubt: Option<String>,
}

impl Candidate {
    pub fn new(kind: CompletionKind, entry: String) -> Self {
        Self { label: entry.clone(), entry, kind, doubt: None }
    }

    /// `start` followed by `path`, labelled with the last step.
    fn step(start: &str, path: &[Step]) -> Self {
        let entry = if start.is_empty() { spelt(path) } else { path.iter().fold(start.to_owned(), append) };
        Self { label: spelt(&path[path.len() - 1..]), ..Self::new(CompletionKind::Attribute, entry) }
    }

    /// Writes only what is new, unless what was typed has to be corrected.
    fn completion(self, at: &Entry<'_>) -> Completion {
        let whole = Span::new(at.word.range().start - at.before.len(), at.word.range().end);
        let (span, text, filter) = match self.entry.strip_prefix(at.before) {
            Some(rest) => (at.word, rest, rest.to_owned()),
            None => (whole, &*self.entry, format!("{}{}", at.before, self.label.trim_start_matches(['[', '"']))),
        };
        let completion = Completion::new(self.kind, span, format!("{text}{}", at.comma_after));
        Completion { label: self.label, filter, detail: self.doubt, comma_at: at.comma_before, ..completion }
    }
}

fn append(text: String, step: &Step) -> String {
    text + &step.to_string()
}

/// What has been typed of an entry before its last `.` or `[`, and whether that is a `[`.
fn typed_path(before: &str) -> Option<(&str, bool)> {
    Some((before.strip_suffix(['.', '['])?, before.ends_with('[')))
}

pub(super) fn ignorable(resource: Decl<'_>, before: &str) -> Option<Vec<Candidate>> {
    let settable = |member: &Member| member.is_settable() && member.name != "id";
    let (mut found, paths) = if before.is_empty() {
        let written = written_paths(resource).into_iter().map(|path| Candidate::new(CompletionKind::Attribute, path));
        (written.collect(), continuations(resource, &[], false, settable)?)
    } else {
        let (typed, in_brackets) = typed_path(before)?;
        let typed = parse_expression(typed);
        let (root, steps) = typed.path()?;
        let path = [vec![Step::Attribute(root.clone())], steps].concat();
        (Vec::new(), continuations(resource, &path, in_brackets, settable)?)
    };
    found.extend(paths.iter().map(|path| Candidate::step("", path)));
    Some(found)
}

impl<'a> Analysis<'a> {
    /// Leaves out what the list has and what a rule calls an error, and puts last what a rule warns of.
    pub(super) fn offer(&self, mut candidates: Vec<Candidate>, at: &Entry<'_>) -> Vec<Completion> {
        let mut seen: FxHashSet<_> = at.others.iter().map(|&entry| entry.to_owned()).collect();
        candidates.retain(|candidate| seen.insert(candidate.entry.clone()));
        let mut verdicts = self.verdicts(&candidates, at.list).into_iter();
        candidates.retain_mut(|candidate| {
            let Some(finding) = verdicts.next().flatten() else { return true };
            candidate.doubt = Some(finding.message);
            finding.severity < Severity::Error
        });
        candidates.sort_by_key(|candidate| candidate.doubt.is_some());
        candidates.into_iter().map(|candidate| candidate.completion(at)).collect()
    }

    /// The worst error or warning about each candidate, from one check of the file with all of them in the list.
    fn verdicts(&self, candidates: &[Candidate], list: Span) -> Vec<Option<Finding>> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let (mut text, mut spans) = (format!("{}[", &self.file.text()[..list.range().start]), Vec::new());
        for Candidate { entry, .. } in candidates {
            spans.push(Span::new(text.len(), text.len() + entry.len()));
            text += &format!("{entry},");
        }
        let mut findings =
            (self.check_with)(self.file.edited(format!("{text}]{}", &self.file.text()[list.range().end..])));
        findings.retain(|finding| finding.severity > Severity::Hint);
        findings.sort_by_key(|finding| finding.severity);
        let mut verdicts = vec![None; candidates.len()];
        for finding in findings {
            let span = finding.location.span;
            let number = spans.partition_point(|entry| entry.end < span.end);
            if spans.get(number).is_some_and(|entry| entry.start <= span.start) {
                verdicts[number] = Some(finding);
            }
        }
        verdicts
    }

    pub(super) fn triggers(&self, host: Decl<'a>, before: &str) -> Option<Vec<Candidate>> {
        let targets = self.legal_targets(host);
        let (typed, in_brackets) = typed_path(if before.is_empty() { "type." } else { before })?;
        let path = parse_expression(typed);
        let (type_name, accesses) = path.traversal()?;
        let [Access::Attribute(name), rest @ ..] = accesses else {
            let fits =
                |target: &Decl<'_>| before.is_empty() || (target.address().type_name == *type_name && !in_brackets);
            return Some(targets.into_iter().filter(fits).flat_map(|target| self.spellings(target, host)).collect());
        };
        let target = self.module.find(&Address::new(Kind::Resource, type_name, name))?;
        let target = Some(target).filter(|target| targets.contains(target))?;
        // An attribute belongs to one instance.
        let (key, rest) = match (target.repetition(), rest) {
            (Repetition::Single, rest) => (String::new(), rest),
            (_, [Access::Index(key), rest @ ..]) => (format!("[{}]", typed.get(key.span.range())?), rest),
            (_, []) if in_brackets => return Some(self.instance_keys(target, host)),
            (_, []) if self.instances_match(target, host) => (host.repetition().own_index().to_owned(), rest),
            _ => return None,
        };
        let steps: Vec<_> = rest.iter().map(Access::step).collect::<Option<_>>()?;
        let (start, paths) =
            (format!("{}{key}", target.address()), continuations(target, &steps, in_brackets, |_| true)?);
        Some(paths.iter().map(|path| Candidate::step(&start, path)).collect())
    }

    /// The module's other resources, less those that depend on `host`, with which a trigger would make a cycle.
    fn legal_targets(&self, host: Decl<'a>) -> Vec<Decl<'a>> {
        let Some(start) = self.nodes(host).next() else { return Vec::new() };
        let dependents = Dependents::new(start.instance.graph);
        let (mut pending, mut seen) = (vec![start.vertex()], FxHashSet::from_iter([start.vertex()]));
        while let Some(vertex) = pending.pop() {
            pending.extend(dependents.of(vertex).filter(|&from| seen.insert(from)));
        }
        let legal = |node: &Node<'a>| !seen.contains(&node.vertex());
        start.instance.resources().filter(legal).map(|node| node.decl).collect()
    }

    /// The whole resource, after its matching instance if there surely is one.
    fn spellings(&self, target: Decl<'a>, host: Decl<'a>) -> Vec<Candidate> {
        let matching = self.instances_match(target, host).then(|| host.repetition().own_index());
        let entries = matching.into_iter().chain([""]).map(|key| format!("{}{key}", target.address()));
        entries.map(|entry| Candidate::new(CompletionKind::Resource, entry)).collect()
    }

    /// The host's own key, and those of the target that hold whatever the variables are.
    fn instance_keys(&self, target: Decl<'a>, host: Decl<'a>) -> Vec<Candidate> {
        const MOST_NUMBERS: usize = 32;
        let (address, own) = (target.address().to_string(), host.repetition().own_index());
        let own = (own == target.repetition().own_index()).then(|| Candidate {
            label: own.to_owned(),
            doubt: (!self.instances_match(target, host))
                .then(|| format!("the plan fails unless `{address}` has every instance that `{}` has", host.address())),
            ..Candidate::new(CompletionKind::Attribute, format!("{address}{own}"))
        });
        let written: Vec<_> = match self.fixed_size(target) {
            Size::Count(count) => (0..count.min(MOST_NUMBERS) as u32).map(Step::Index).collect(),
            Size::Keys(keys) => keys.into_iter().map(Step::Key).collect(),
            Size::Unknown => Vec::new(),
        };
        own.into_iter().chain(written.into_iter().map(|key| Candidate::step(&address, &[key]))).collect()
    }

    fn instances_match(&self, target: Decl<'a>, host: Decl<'a>) -> bool {
        let is_equal =
            || matches!(self.fixed_size(host), size if size != Size::Unknown && size == self.fixed_size(target));
        let own = host.repetition().own_index();
        !own.is_empty() && own == target.repetition().own_index() && (same_repetition(host, target) || is_equal())
    }

    fn fixed_size(&self, resource: Decl<'a>) -> Size {
        self.nodes(resource).next().map_or(Size::Unknown, |node| Values::default().size(node, Given::Nothing))
    }
}
