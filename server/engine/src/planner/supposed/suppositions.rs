//! Lists the changes of one resource that are worth supposing.

use std::cmp::Reverse;

use super::forcing::written_arguments;
use super::inputs::{Input, Weight};
use super::trace::Tracer;
use crate::graph::Node;
use crate::model::Kind;
use crate::planner::Action;
use crate::syntax::Location;

/// Arguments that say where a resource is, or what it is called. They change far less often than what it does.
const INCIDENTAL: [&str; 6] = ["location", "name", "name_prefix", "network", "region", "vpc_id"];

/// What is supposed to happen.
pub(crate) enum Event<'a> {
    /// A variable, a file or a lookup gets another value.
    Input(Input),
    /// Somebody edits the argument itself.
    Edit,
    /// This data source or resource leaves the argument unknown in the plan, and it then turns out equal.
    Unknown(Node<'a>),
    /// Anything at all, in the configuration or outside it.
    Any,
}

pub(crate) struct Supposition<'a> {
    pub action: Action,
    pub event: Event<'a>,
    /// The dotted path of the argument that the event reaches, and where that is written.
    pub path: String,
    pub location: Location,
    /// False where the event may leave the resource as it is.
    pub is_certain: bool,
}

impl<'a> Supposition<'a> {
    /// For a hazard that does not depend on the reason for the action.
    pub fn any(node: Node<'a>, action: Action) -> Vec<Self> {
        vec![Self { action, event: Event::Any, path: String::new(), location: node.decl.location(), is_certain: true }]
    }

    /// A label for the argument, such as "a change of `var.port` replaces it through `port`".
    pub(super) fn cause(&self, node: Node<'_>) -> Option<(Location, String)> {
        let (path, does) = (&self.path, if self.action == Action::Replace { "replaces" } else { "updates" });
        let label = match &self.event {
            Event::Input(input) => format!("a change of `{input}` {does} it through `{path}`"),
            Event::Edit => format!("an edit of `{path}` {does} it"),
            Event::Unknown(source) => {
                let event = if source.decl.kind() == Kind::Resource { "is replaced" } else { "waits for `depends_on`" };
                format!("when `{}` {event}, `{path}` is unknown, which replaces it", source.name_from(node.instance))
            }
            Event::Any => return None,
        };
        Some((self.location.clone(), label))
    }
}

impl Tracer {
    /// Each way to replace a resource, the surest first.
    pub fn replacements<'a>(&self, node: Node<'a>) -> Vec<Supposition<'a>> {
        let is_link = node.facts().resource.is_some_and(|facts| facts.cbd_unsafe().is_some());
        let mut found = Vec::new();
        for cause in self.causes(node) {
            let inputs = cause.inputs.iter().filter(|input| input.weight > Weight::Latent);
            let changed = inputs.map(|input| (Event::Input(input.clone()), input.weight));
            let unknown = cause
                .inputs
                .unsettled
                .filter(|_| is_link)
                .and_then(|(source, weight)| Some((Event::Unknown(node.instance.graph.node(source)?), weight)));
            let is_edited = cause.inputs.is_literal() && !cause.follows_instance_key() && !node.inherits_flag();
            for (event, weight) in changed.chain(unknown).chain(is_edited.then_some((Event::Edit, Weight::Possible))) {
                let (path, location) = (cause.path().to_owned(), cause.location.clone());
                let is_certain = weight == Weight::Sure && !INCIDENTAL.contains(&cause.path());
                found.push(Supposition { action: Action::Replace, event, path, location, is_certain });
            }
        }
        found.sort_by_key(|found| (Reverse(found.is_certain), matches!(found.event, Event::Edit)));
        found
    }

    /// A way to change each argument that is written at these paths without replacing the resource, the surest first.
    pub fn updates<'a>(&self, node: Node<'a>, paths: &[String]) -> Vec<Supposition<'a>> {
        let (replacing, mut found) = (self.replacing(node), Vec::new());
        let written = paths.iter().flat_map(|path| written_arguments(node.decl, path));
        for written in written.filter(|written| !node.decl.lifecycle().ignores(&written.path)) {
            let input = self.written(node, &written).escaping(&replacing);
            let is_certain = input.as_ref().is_some_and(|input| input.weight == Weight::Sure);
            let (event, location) = (input.map_or(Event::Edit, Event::Input), written.attr.location());
            found.push(Supposition { action: Action::Update, event, path: written.path, location, is_certain });
        }
        found.sort_by_key(|found| Reverse(found.is_certain));
        found
    }
}
