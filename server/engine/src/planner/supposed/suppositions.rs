//! Lists the changes of one resource that are worth supposing.

use std::cmp::Reverse;

use super::forcing::{Cause, Written, written_arguments};
use super::inputs::{Input, Weight};
use super::trace::Tracer;
use super::waiting::depends_on_around;
use crate::graph::Node;
use crate::model::Kind;
use crate::planner::Action;
use crate::providers::hazards::Likelihood;
use crate::syntax::Location;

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
    /// False for an event that is too far-fetched for `check` to speak of.
    is_likely: bool,
}

impl<'a> Supposition<'a> {
    /// For a hazard that does not depend on the reason for the action.
    pub fn any(node: Node<'a>, action: Action) -> Vec<Self> {
        let (path, location) = (String::new(), node.decl.location());
        vec![Self { action, event: Event::Any, path, location, is_certain: true, is_likely: true }]
    }

    /// An occasional change supports a hint, and only where it surely has its effect.
    fn new(
        action: Action,
        event: Event<'a>,
        (path, location): (&str, &Location),
        weight: Weight,
        likelihood: Likelihood,
    ) -> Self {
        let least = if matches!(event, Event::Edit) { Likelihood::Routine } else { Likelihood::Input };
        let (is_sure, is_routine) = (weight == Weight::Sure, likelihood >= least);
        let is_occasional = is_sure && likelihood == Likelihood::Occasional && matches!(event, Event::Input(_));
        let (is_certain, is_likely) = (is_sure && is_routine, is_routine || is_occasional);
        Self { action, event, path: path.to_owned(), location: location.clone(), is_certain, is_likely }
    }

    fn replacement(cause: &Cause<'a>, event: Event<'a>, weight: Weight, likelihood: Likelihood) -> Self {
        Self::new(Action::Replace, event, (cause.path(), &cause.location), weight, likelihood)
    }

    /// A label for the argument, such as "a change of `var.port` replaces it through `port`".
    pub(super) fn cause(&self, node: Node<'_>) -> Option<(Location, String)> {
        let (path, does) = (&self.path, if self.action == Action::Replace { "replaces" } else { "updates" });
        let label = match &self.event {
            Event::Input(input) => format!("a change of `{input}` {does} it through `{path}`"),
            Event::Edit => format!("an edit of `{path}` {does} it"),
            Event::Unknown(source) => {
                let event = if source.decl.kind() == Kind::Resource { "is replaced" } else { "is read late" };
                format!("when `{}` {event}, `{path}` is unknown, which replaces it", source.name_from(node.instance))
            }
            Event::Any => return None,
        };
        Some((self.location.clone(), label))
    }
}

/// A replacement for each block that surely leaves the argument of `cause` unknown.
fn unknowns<'a>(
    node: Node<'a>,
    cause: &Cause<'a>,
    counts: impl Fn(Node<'a>) -> bool,
) -> impl Iterator<Item = Supposition<'a>> {
    let sure = cause.inputs.unsettled.iter().filter(|(_, weight)| *weight == Weight::Sure);
    let sources = sure.filter_map(move |&(source, _)| node.instance.graph.node(source)).filter(move |&it| counts(it));
    sources.map(|source| Supposition::replacement(cause, Event::Unknown(source), Weight::Sure, Likelihood::Input))
}

impl Tracer {
    /// The likely ways to replace a resource, the surest first.
    pub fn replacements<'a>(&self, node: Node<'a>) -> Vec<Supposition<'a>> {
        let mut found = self.every_replacement(node);
        found.retain(|found| found.is_likely);
        found
    }

    /// Each way to replace a resource, however far-fetched, the surest first.
    pub fn every_replacement<'a>(&self, node: Node<'a>) -> Vec<Supposition<'a>> {
        let is_link = node.facts().resource.is_some_and(|facts| facts.cbd_unsafe().is_some());
        let unsettles =
            |source: Node<'_>| is_link && (source.is_resource() || depends_on_around(source).next().is_some());
        let mut found = Vec::new();
        for cause in self.causes(node) {
            let inputs = cause.inputs.iter().filter(|input| input.weight > Weight::Latent);
            found.extend(
                inputs.map(|it| Supposition::replacement(&cause, Event::Input(it.clone()), it.weight, it.likelihood)),
            );
            found.extend(unknowns(node, &cause, unsettles));
            found.extend(
                cause
                    .is_literal()
                    .then(|| Supposition::replacement(&cause, Event::Edit, cause.weight, cause.likelihood)),
            );
        }
        found.sort_by_key(|found| (Reverse(found.is_certain), matches!(found.event, Event::Edit)));
        found
    }

    /// The replacements that follow when a data source is read only during the apply. [`Self::of_late_reads`] is enough.
    pub fn late_reads<'a>(&self, node: Node<'a>, wanted: impl Fn(&Written<'a>) -> bool) -> Vec<Supposition<'a>> {
        self.forcing(node, wanted)
            .iter()
            .flat_map(|cause| unknowns(node, cause, |source| !source.is_resource()))
            .collect()
    }

    /// The likely changes of the arguments at these paths that do not replace the resource, the surest first.
    pub fn updates<'a>(&self, node: Node<'a>, paths: &[String]) -> Vec<Supposition<'a>> {
        let (replacing, mut found) = (self.replacing(node), Vec::new());
        let written = paths.iter().flat_map(|path| written_arguments(node.decl, path));
        for written in written.filter(|written| !node.decl.lifecycle().ignores(&written.path)) {
            let likelihood = node.facts().resource.map_or(Likelihood::Rare, |facts| facts.likelihood(&written.path));
            let inputs = self.written(node, &written).through(likelihood);
            let (weight, likelihood, event) = match inputs.escaping(&replacing) {
                Some(input) => (input.weight, input.likelihood, Event::Input(input)),
                None if inputs.is_literal() => (Weight::Sure, likelihood, Event::Edit),
                None => continue,
            };
            found.push(Supposition::new(
                Action::Update,
                event,
                (&written.path, &written.attr.location()),
                weight,
                likelihood,
            ));
        }
        found.retain(|found| found.is_likely);
        found.sort_by_key(|found| Reverse(found.is_certain));
        found
    }
}
