//! Completes the entries of `ignore_changes` and `replace_triggered_by`.

use rustc_hash::FxHashSet;

use super::Analysis;
use super::completion::{Completion, CompletionKind};
use super::cursor::Argument;
use super::links::Dependents;
use crate::graph::Node;
use crate::model::{Address, Decl, Kind, Repetition};
use crate::providers::{Member, Object, Type};
use crate::syntax::expr::{Access, ExprKind};
use crate::syntax::{Block, Span, Step, parse_expression};

impl<'a> Analysis<'a> {
    /// `before` is the entry as far as the word at the cursor.
    pub(super) fn ignorable(&self, block: Block<'a>, before: &str, word: Span) -> Option<Vec<Completion>> {
        let resource = self.resource(block)?;
        let schema = resource.facts().schema;
        let settable = |member: &Member| member.is_settable() && member.name != "id";
        let mut found = if before.is_empty() {
            let written =
                resource.blocks().flat_map(Argument::all).flat_map(|argument| written_paths(&argument, schema));
            let written = written.map(|path| Completion::new(CompletionKind::Attribute, word, path));
            written.chain(schema.into_iter().flat_map(|schema| members(schema, &[], word, settable))).collect()
        } else {
            let path = parse_expression(before.strip_suffix('.')?);
            let (root, rest) = path.traversal()?;
            members(schema?, &[&[Access::Attribute(root.clone())], rest].concat(), word, settable)
        };
        let listed = resource
            .lifecycle()
            .ignored()
            .filter(|ignored| !ignored.list.locate(ignored.entry).span.touches(word.start));
        let mut seen: FxHashSet<_> = listed.map(|ignored| ignored.list.text_of(ignored.entry).to_owned()).collect();
        found.retain(|completion| seen.insert(format!("{before}{}", completion.label)));
        Some(found)
    }

    pub(super) fn triggers(&self, block: Block<'a>, before: &str, word: Span) -> Option<Vec<Completion>> {
        let host = self.resource(block)?;
        let targets = self.legal_targets(host);
        let path = parse_expression(if before.is_empty() { "type" } else { before.strip_suffix('.')? });
        let (type_name, accesses) = path.traversal()?;
        let [Access::Attribute(name), rest @ ..] = accesses else {
            let entry = Span::new(word.range().start - before.len(), word.range().end);
            let of_type =
                targets.into_iter().filter(|target| before.is_empty() || target.address().type_name == *type_name);
            let addresses = of_type.flat_map(|target| spellings(target, host));
            return Some(addresses.map(|address| Completion::new(CompletionKind::Resource, entry, address)).collect());
        };
        let target = self
            .module
            .find(&Address::new(Kind::Resource, type_name, name))
            .filter(|target| targets.contains(target))?;
        // An attribute belongs to one instance.
        let rest = match (target.repetition(), rest) {
            (Repetition::Single, rest) | (_, [Access::Index(_), rest @ ..]) => rest,
            _ => return None,
        };
        Some(members(target.facts().schema?, rest, word, |_| true))
    }

    /// The module's other resources, less those that depend on `host`, with which a trigger would make a cycle.
    fn legal_targets(&self, host: Decl<'a>) -> Vec<Decl<'a>> {
        let Some(start) = self.nodes(host).next() else { return Vec::new() };
        let dependents = Dependents::new(start.instance.graph);
        let (mut pending, mut seen) = (vec![start.vertex()], FxHashSet::from_iter([start.vertex()]));
        while let Some(vertex) = pending.pop() {
            pending.extend(dependents.of(vertex).iter().map(|&(from, _)| from).filter(|&from| seen.insert(from)));
        }
        let legal = |node: &Node<'a>| !seen.contains(&node.vertex());
        start.instance.resources().filter(legal).map(|node| node.decl).collect()
    }
}

/// The whole resource, and its matching instance if both are repeated in the same way.
fn spellings(target: Decl<'_>, host: Decl<'_>) -> impl Iterator<Item = String> {
    let index = host.repetition().own_index();
    let matching =
        (!index.is_empty() && target.repetition().own_index() == index).then(|| format!("{}{index}", target.address()));
    matching.into_iter().chain([target.address().to_string()])
}

/// The path of an argument, and those of the keys that it writes if it is a map.
fn written_paths(argument: &Argument<'_>, schema: Option<&Object>) -> Vec<String> {
    let Some(path) = ignore_path(argument, schema) else { return Vec::new() };
    let entries = match argument.item.attr().map(|value| &value.expr().kind) {
        Some(ExprKind::Object(entries)) => &entries[..],
        _ => &[],
    };
    let keys = entries.iter().filter_map(|(key, _)| Some(format!("{path}{}", Step::Key(key.as_str()?.clone()))));
    [path.clone()].into_iter().chain(keys).collect()
}

/// How `ignore_changes` names an argument. It cannot reach into a set, or into a block whose position is not known.
pub(super) fn ignore_path(argument: &Argument<'_>, schema: Option<&Object>) -> Option<String> {
    let mut path = argument.items[0].effective_name().to_owned();
    let mut member = schema.map(|schema| schema.get(&path).ok_or(())).transpose().ok()?;
    for (depth, inner) in argument.items.iter().enumerate().skip(1) {
        let ty = &member?.ty;
        match ty {
            Type::List(_) => path += &Step::Index(argument.position(depth - 1)?).to_string(),
            Type::Object(_) => {}
            _ => return None,
        }
        member = Some(ty.object()?.get(inner.effective_name())?);
        path = format!("{path}.{}", inner.effective_name());
    }
    member.is_none_or(Member::is_settable).then_some(path)
}

/// What may follow a path and a dot. After a list, the index that is missing is put in.
fn members(schema: &Object, path: &[Access], word: Span, wanted: impl Fn(&Member) -> bool) -> Vec<Completion> {
    let root = Type::Object(schema.clone());
    let reached = path.iter().try_fold(&root, |ty, access| match (ty, access) {
        (Type::Object(object), Access::Attribute(name)) => Some(&object.get(name)?.ty),
        (Type::List(item) | Type::Map(item), Access::Index(_)) | (Type::Map(item), Access::Attribute(_)) => {
            Some(&**item)
        }
        _ => None,
    });
    let (object, span, lead) = match reached {
        Some(Type::Object(object)) => (Some(object), word, ""),
        Some(Type::List(item)) => (item.object(), Span { start: word.start - 1, ..word }, "[0]."),
        _ => (None, word, ""),
    };
    let complete = |member: &Member| Completion {
        text: format!("{lead}{}", member.name),
        ..Completion::new(CompletionKind::Attribute, span, member.name.as_str())
    };
    object.into_iter().flat_map(Object::iter).filter(|member| wanted(member)).map(complete).collect()
}
