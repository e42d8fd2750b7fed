//! Finds the resources that write to the same list as its owner, anywhere in a root module.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{identity, owns};
use crate::eval::fingerprint;
use crate::graph::{Graph, Node, Use, Uses};
use crate::model::Kind;
use crate::planner::supposed::{Tracer, Written};
use crate::providers::hazards::{Share, SharedList};
use crate::syntax::Location;
use crate::values::Given;

/// An owner is compared with no more resources than this under each of its names.
const MAX_RIVALS: usize = 32;

/// A resource that writes to one kind of list.
struct Writer<'a> {
    node: Node<'a>,
    row: &'a SharedList,
    /// Where it names the parent.
    location: Location,
    /// Each way to identify the parent.
    parents: Vec<u64>,
    /// The resources that flow into that argument, and whether that is sure. An inline owner may be one of them.
    reads: Vec<(u64, bool)>,
    /// Identifies the part of the list that it keeps to, such as one role.
    part: Option<u64>,
}

impl<'a> Writer<'a> {
    /// `linked` are the rows of the list's writers that name their parent.
    fn new(tracer: &Tracer, node: Node<'a>, row: &'a SharedList, linked: &[&SharedList]) -> Option<Self> {
        let (decl, mut parents, mut reads) = (node.decl, Vec::new(), Vec::new());
        let provider = node.instance.provider(&decl.provider()).map(Node::vertex).ok_or_else(|| decl.provider().name);
        let by_name = |name: &str, places: &[String]| {
            let paths = [name, "region"].into_iter().chain(places.iter().map(String::as_str));
            fingerprint((&provider, identity::of_arguments(tracer, node, paths)))
        };
        let link = row.link_arguments.first().and_then(|link| decl.attr(link));
        match (link, row.link_arguments.is_empty()) {
            (_, true) => {
                parents.push(fingerprint(node.vertex()));
                let name = node.facts().resource?.unique_name().map(|row| &row.name_argument);
                let places = linked.first().map_or(&[][..], |entry| &entry.link_arguments[1..]);
                parents.extend(name.filter(|name| decl.attr(name).is_some()).map(|name| by_name(name, places)));
            }
            (Some(link), false) => {
                let parent_type = row.list.split('.').next()?;
                let parent = identity::of_parent(tracer, node, link, parent_type);
                parents.extend(parent.into_iter().chain([by_name(link.name(), &row.link_arguments[1..])]));
                let inputs = tracer.written(node, &Written::plain(link.name(), link));
                reads.extend(inputs.reads.iter().map(|&(read, is_sure)| (fingerprint(read), is_sure)));
            }
            (None, false) => parents.push(by_name(&row.link_arguments[0], &row.link_arguments[1..])),
        }
        let keys = row.key_arguments.iter().map(String::as_str);
        let part = (!row.key_arguments.is_empty()).then(|| match has_chosen_key(tracer, node, row) {
            true => fingerprint(node.vertex()),
            false => identity::of_arguments(tracer, node, keys),
        });
        let location = link.map_or_else(|| decl.location(), |link| link.location());
        Some(Self { node, row, location, parents, reads, part })
    }

    /// Of two owners, the one with the wider claim is reported, and of two equals the later one.
    fn rank(&self) -> impl Ord + '_ {
        let is_owner = self.row.share != Share::Entry;
        let order = (self.node.decl.location(), self.node.instance.id);
        (is_owner, self.row.share != Share::Whole, Reverse(self.part.is_some()), order)
    }
}

fn has_chosen_key(tracer: &Tracer, node: Node<'_>, row: &SharedList) -> bool {
    row.key_arguments.iter().filter_map(|key| node.decl.attr(key)).any(|key| identity::is_chosen(tracer, node, key))
}

fn passes_filter(tracer: &Tracer, node: Node<'_>, row: &SharedList) -> bool {
    let Some(argument) = &row.filter_argument else { return true };
    let value = node.decl.attr(argument).map(|attr| tracer.values.of(node.instance, attr.expr(), Given::Callers));
    match (value, row.filter_value.as_deref()) {
        (Some(value), Some(wanted)) => value.to_text().is_ok_and(|text| text == wanted),
        (None, wanted) => wanted == Some("false"),
        (Some(value), None) => !value.is_null(),
    }
}

fn find(graph: &Graph) -> Uses {
    let (mut lists, mut by_module) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
    for instance in graph.instances() {
        let own = by_module.entry(std::ptr::from_ref(instance.module)).or_insert_with(|| {
            let resources = instance.module.decls_of(Kind::Resource);
            let rows = resources.filter_map(|decl| Some((decl, decl.facts().resource?.shared_lists())));
            let rows = rows.flat_map(|(decl, rows)| rows.iter().map(move |row| (decl, row)));
            Vec::from_iter(rows.filter(|&(decl, row)| row.share == Share::Entry || owns(decl, row)))
        });
        own.iter().for_each(|&(decl, row)| lists.entry(&row.list).or_default().push((instance.node(decl), row)));
    }
    let (tracer, mut uses) = (Tracer::of_reads(), Uses::default());
    for mut members in lists.into_values() {
        let has_contest = |members: &[(Node<'_>, &SharedList)]| {
            members.len() > 1 && members.iter().any(|(_, row)| row.share != Share::Entry)
        };
        if !has_contest(&members) {
            continue;
        }
        // A role that an input chooses clashes only with an owner of all roles.
        let has_full_owner = members.iter().any(|(_, row)| row.share != Share::Entry && row.key_arguments.is_empty());
        members.retain(|&(node, row)| {
            (has_full_owner || !has_chosen_key(&tracer, node, row)) && passes_filter(&tracer, node, row)
        });
        let linked: Vec<_> = members.iter().map(|(_, row)| *row).filter(|row| !row.link_arguments.is_empty()).collect();
        if linked.is_empty() || !has_contest(&members) {
            continue;
        }
        let writers: Vec<_> =
            members.iter().filter_map(|&(node, row)| Writer::new(&tracer, node, row, &linked)).collect();
        compare(&writers, &mut uses);
    }
    uses
}

fn compare(writers: &[Writer<'_>], uses: &mut Uses) {
    let mut by_parent = FxHashMap::<_, Vec<_>>::default();
    for writer in writers {
        for (parent, is_sure) in writer.parents.iter().map(|&it| (it, true)).chain(writer.reads.iter().copied()) {
            for part in [None].into_iter().chain(writer.part.map(Some)) {
                by_parent.entry((parent, part)).or_default().push((writer, is_sure));
            }
        }
    }
    for owner in writers.iter().filter(|writer| writer.row.share != Share::Entry) {
        let named = owner.parents.iter().filter_map(|&parent| by_parent.get(&(parent, owner.part)));
        let mut rivals: Vec<_> = named.flat_map(|rivals| rivals.iter().take(MAX_RIVALS)).collect();
        rivals.retain(|(rival, _)| rival.rank() < owner.rank() && !rival.row.link_arguments.is_empty());
        rivals.sort_by_key(|(rival, is_sure)| (&rival.location, rival.node.instance.id, !is_sure));
        rivals.dedup_by_key(|(rival, _)| rival.node.vertex());
        uses.entry(owner.node.vertex()).or_default().extend(rivals.into_iter().map(|&(rival, sure)| Use {
            user: rival.node.vertex(),
            path: owner.row.list.clone(),
            location: rival.location.clone(),
            sure,
        }));
    }
}

/// Those that an owner is reported for, in order of position.
pub(super) fn of<'a>(owner: Node<'a>, row: &SharedList) -> impl Iterator<Item = (Node<'a>, &'a Use)> {
    let graph = owner.instance.graph;
    let all = graph.uses.rivals.get_or_init(|| find(graph)).get(&owner.vertex()).into_iter().flatten();
    all.filter(|found| found.path == row.list).filter_map(|found| Some((graph.node(found.user)?, found)))
}
