use super::propagation::{Propagation, own_blocks};
use crate::finding::Severity;
use crate::graph::Node;
use crate::model::keys::FLAG;
use crate::rules::shared::words::{dependencies, listed};
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule = Rule::new("cbd-inherited", Severity::Hint, include_str!("inherited.md"), check)
    .concerning(|node, _| node.decl.writes_flag() && !node.heirs(false).nodes.is_empty());

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let mut propagation = Propagation::new(context.is_always_flagged);
    for decl in context.flagged() {
        let walks: Vec<_> = context.nodes(decl).map(|node| node.heirs(false)).collect();
        let heirs = own_blocks(walks.iter().flat_map(|walk| walk.nodes.iter().copied()));
        let Some(flag) = decl.lifecycle().attr(FLAG).filter(|_| heirs.iter().copied().any(may_need_flag)) else {
            continue;
        };
        let name = |heir: &Node<'_>| match heir.instance.module.dir == context.module.dir {
            true => heir.decl.address().to_string(),
            false => heir.name_from(context.instances[0]),
        };
        let message = format!(
            "{}{} of `{}` {} `{FLAG}` without saying so: {}",
            if walks.iter().all(|walk| walk.complete) { "" } else { "at least " },
            dependencies(heirs.len()),
            decl.address(),
            if heirs.len() == 1 { "inherits" } else { "inherit" },
            listed(heirs.iter().map(name), 3),
        );
        let places = heirs.iter().map(|heir| (heir.decl.location(), format!("`{}` inherits it", name(heir))));
        let help = "write it there, so that it survives when this resource stops referring to what inherits it";
        let draft = report.at(flag.location(), message).help(help).all_related(places);
        propagation.fixes(&heirs).into_iter().fold(draft, |draft, fix| draft.fix(|| Some(fix)));
    }
}

/// False where the facts say that no likely edit replaces the resource, so that the order makes no difference.
fn may_need_flag(heir: Node<'_>) -> bool {
    heir.facts()
        .resource
        .is_none_or(|facts| facts.only_holds_values() || !facts.held_by().is_empty() || heir.has_routine_cause())
}
