//! Why the old and the new copy of a resource cannot exist together. Three rules share this, and a resource gets
//! only the gravest of their findings.

mod attachment;
pub(crate) mod change;
mod exclusive;
pub(crate) mod name;
#[cfg(test)]
mod tests;

use super::origin;
use crate::finding::Severity;
use crate::graph::{Flag, Node};
use crate::planner::supposed::{Cause, Inputs, Tracer, Weight};
use crate::providers::ResourceType;
use crate::rules::shared::report::Draft;
use crate::rules::{Context, Report};
use crate::syntax::Location;

/// A move to another network is a rebuild rather than a routine change, so it gives a hint at most.
const NETWORK: [&str; 2] = ["vpc_id", "network"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Name,
    Attachment,
    Exclusive,
}

pub(crate) struct Collision<'a> {
    pub kind: Kind,
    pub node: Node<'a>,
    severity: Severity,
    location: Location,
    /// What goes wrong and what to do, to follow the reason for the flag.
    story: String,
    involved: Vec<(Location, String)>,
}

/// One call of a resource that is, or would be, replaced create-first.
pub(crate) struct Subject<'s, 'a> {
    tracer: &'s Tracer,
    node: Node<'a>,
    facts: &'a ResourceType,
    causes: Vec<Cause<'a>>,
    writes_flag: bool,
}

/// A replacement that leaves something as it is.
struct Exposure {
    severity: Severity,
    /// "a change of `var.port` replaces it through `port`"
    how: String,
    cause: (Location, String),
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn new(tracer: &'s Tracer, node: Node<'a>, facts: &'a ResourceType, writes_flag: bool) -> Self {
        Self { tracer, node, facts, causes: tracer.causes(node), writes_flag }
    }

    /// The surest way to replace the resource while all that is written at `steady` stays.
    fn exposure(&self, steady: &[&String]) -> Option<Exposure> {
        let held = self.tracer.at_paths(self.node, steady.iter().copied());
        let others: Vec<_> = self.causes.iter().filter(|cause| !cause.is_among(steady.iter().copied())).collect();
        let within_network = others.iter().copied().filter(|cause| !NETWORK.contains(&cause.path()));
        let surest = Cause::surest(within_network, &held).or_else(|| Cause::surest(others.iter().copied(), &held));
        if let Some((cause, input)) = surest {
            let is_likely = input.weight == Weight::Sure && !NETWORK.contains(&cause.path());
            let severity = if is_likely { Severity::Warning } else { Severity::Hint };
            return Some(Exposure::new(severity, cause, cause.how(&input)));
        }
        // A name that follows some cause was made with replacement in mind.
        let is_considered =
            held.is_open_ended() || others.iter().any(|cause| !cause.inputs.is_literal()) || self.has_keepers(&held);
        let literal =
            others.iter().find(|cause| !cause.follows_instance_key()).filter(|_| self.writes_flag && !is_considered)?;
        Some(Exposure::new(Severity::Hint, literal, format!("an edit of `{}` replaces it", literal.path())))
    }

    fn has_keepers(&self, held: &Inputs) -> bool {
        let read = held.read_resources().filter_map(|(vertex, _)| self.node.instance.graph.node(vertex));
        read.into_iter().any(|node| {
            let generator = node.decl.facts().resource.and_then(ResourceType::suffix_generator);
            generator.is_some_and(|row| node.decl.attr(&row.keepers_argument).is_some())
        })
    }

    fn collision(
        &self,
        kind: Kind,
        location: Location,
        exposure: Exposure,
        most: Severity,
        story: String,
    ) -> Collision<'a> {
        let severity = exposure.severity.min(most);
        let involved = Vec::from_iter(Some(exposure.cause).filter(|(place, _)| *place != location));
        Collision { kind, node: self.node, severity, location, story, involved }
    }
}

impl Exposure {
    fn new(severity: Severity, cause: &Cause<'_>, how: String) -> Self {
        Self { severity, how, cause: (cause.location.clone(), "a change here replaces the resource".to_owned()) }
    }
}

fn gravest<'a>(found: impl IntoIterator<Item = Collision<'a>>) -> Option<Collision<'a>> {
    found.into_iter().reduce(|first, next| if next.severity > first.severity { next } else { first })
}

/// At most one for each resource, in order of declaration.
pub(crate) fn find<'a>(context: &Context<'a>) -> Vec<Collision<'a>> {
    let can_collide = |facts: &ResourceType| {
        facts.unique_name().is_some() || facts.cbd_unsafe().is_some() || !facts.exclusive_values().is_empty()
    };
    let of_node = |node: Node<'a>, facts| {
        let subject = Subject::new(&context.tracer, node, facts, node.flag() == Flag::Written);
        let mut found = gravest(
            [attachment::judge(&subject), name::judge(&subject), exclusive::judge(&subject)].into_iter().flatten(),
        )?;
        found.severity = found.severity.min(context.hazard_severity(node));
        Some(found)
    };
    let of_decl = |(decl, facts)| {
        gravest(context.nodes(decl).filter(|node| node.flag().holds()).filter_map(|node| of_node(node, facts)))
    };
    context.resources().filter(|&(_, facts)| can_collide(facts)).filter_map(of_decl).collect()
}

impl Collision<'_> {
    pub fn report<'r>(&self, report: &'r mut Report<'_>) -> Draft<'r> {
        let message = format!("{}, so {}", origin::sentence(self.node), self.story);
        let draft = report.graded(self.severity, self.location.clone(), message);
        draft.all_related(self.involved.iter().cloned()).all_related(origin::places(self.node))
    }
}
