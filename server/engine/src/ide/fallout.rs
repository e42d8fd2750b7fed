//! What else is replaced when a resource is: its new object has new computed attributes, and those reach arguments
//! that force replacement. This reads references and no values, so anything but a plain hand-over is only "may".

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::cursor::Argument;
use super::links::Dependents;
use crate::graph::{Edge, Node, Vertex};
use crate::model::Kind;
use crate::providers::Forces;
use crate::syntax::expr::{ExprKind, Part};
use crate::syntax::{Attr, Reference, Step};

pub(super) struct Casualty<'a> {
    pub node: Node<'a>,
    /// The argument through which it is hit.
    pub through: String,
    pub certain: bool,
}

/// Nearest first.
pub(super) fn fallout(start: Node<'_>) -> Vec<Casualty<'_>> {
    let dependents = Dependents::new(start.instance.graph);
    let mut reached = FxHashMap::<Vertex, bool>::from_iter([(start.vertex(), true)]);
    let (mut pending, mut found) = (VecDeque::from([(start, true)]), Vec::new());
    while let Some((changed, sure)) = pending.pop_front() {
        for &(from, edge) in dependents.of(changed.vertex()) {
            let Some(reader) = start.instance.graph.node(from) else { continue };
            let Some((through, certain)) = effect(changed, reader, edge) else { continue };
            let certain = certain && sure && edge.certain;
            if reached.get(&from).is_none_or(|&known| certain && !known) {
                reached.insert(from, certain);
                pending.push_back((reader, certain));
                found.extend(reader.is_resource().then_some(Casualty { node: reader, through, certain }));
            }
        }
    }
    found.retain(|casualty| reached[&casualty.node.vertex()] == casualty.certain);
    found
}

/// Whether `reader` is replaced, or gets a new value, through this edge; if so, through what and how surely.
fn effect<'a>(changed: Node<'a>, reader: Node<'a>, edge: Edge<'a>) -> Option<(String, bool)> {
    let Some(reference) = edge.reference else {
        // A reference to a whole call reads its outputs.
        return (changed.decl.kind() == Kind::Output && reader.decl.kind() == Kind::Call)
            .then(|| (String::new(), false));
    };
    if edge.is_lifecycle() {
        let whole = attribute(changed, reference).is_none();
        let fires = edge.key == "replace_triggered_by" && changed.is_resource();
        return Some((edge.key.into(), whole || reads_new_value(changed, reference)?)).filter(|_| fires);
    }
    let is_new = reads_new_value(changed, reference)?;
    match reader.decl.kind() {
        Kind::Resource => {
            let block = reader.decl.blocks().find(|block| block.file.path() == reference.file.path())?;
            let argument = Argument::at(block, reference.span.start)?;
            let path = argument.path();
            let forces = reader.decl.facts().resource?.forces(&path);
            let replaces =
                matches!(forces, Forces::Always | Forces::Conditional) && !reader.decl.lifecycle().ignores(&path);
            let is_static = argument.items.iter().all(|item| item.name() != "dynamic");
            let always_used = is_static && argument.item.attr().is_some_and(|value| uses_all(value, true));
            replaces.then_some((path, is_new && forces == Forces::Always && always_used))
        }
        Kind::Local | Kind::Output | Kind::Variable if !matches!(edge.key, "depends_on" | "validation") => {
            let value = reader.decl.value().or_else(|| Some(reader.argument()?.1));
            Some((String::new(), is_new && value.is_some_and(|value| uses_all(value, false))))
        }
        Kind::Data | Kind::Call => Some((String::new(), false)),
        _ => None,
    }
}

/// The attribute of a resource that a reference reads, if it is written out.
fn attribute<'a>(resource: Node<'_>, reference: Reference<'a>) -> Option<&'a str> {
    let (_, rest) = resource.instance.resolve(reference)?;
    rest.iter().find_map(|step| if let Step::Attribute(name) = step { Some(name.as_str()) } else { None })
}

/// Nothing if the reference keeps its value, else whether it surely gets a new one. What is configured stays known.
fn reads_new_value(changed: Node<'_>, reference: Reference<'_>) -> Option<bool> {
    if !changed.is_resource() {
        return Some(true);
    }
    let Some(name) = attribute(changed, reference) else { return Some(false) };
    let computed = changed.decl.facts().schema.and_then(|schema| schema.get(name)).map(|member| member.computed);
    let stays = computed == Some(false) || !changed.decl.written_at(name).is_empty();
    (!stays).then_some(name == "id" || name == "arn")
}

/// Whether every reference in a value ends up in the result. A reader of a collection may take only a part of it.
fn uses_all(value: Attr<'_>, in_collections: bool) -> bool {
    let mut all = true;
    value.expr().walk(&mut |part| {
        all &= match &part.kind {
            ExprKind::Tuple(_) | ExprKind::Object(_) => in_collections,
            ExprKind::Template(parts) => {
                parts.iter().all(|part| matches!(part, Part::Literal(_) | Part::Interpolation(_)))
            }
            ExprKind::Traversal(_, accesses) => {
                part.traversal().is_some() && accesses.iter().all(|access| access.step().is_some())
            }
            ExprKind::Call { .. } | ExprKind::Conditional(_) | ExprKind::For(_) | ExprKind::Unparsed => false,
            _ => true,
        };
    });
    all
}
