use super::origin;
use crate::finding::Severity;
use crate::graph::Flag;
use crate::model::keys::FLAG;
use crate::rules::fixes::remove_key;
use crate::rules::{Context, Report, Rule};
use crate::syntax::Item;

pub(crate) const RULE: Rule =
    Rule::new("cbd-false-overridden", Severity::Warning, include_str!("false_overridden.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, attr) in context.arguments(FLAG) {
        let lifecycle = decl.lifecycle();
        if lifecycle.attr(FLAG) != Some(attr) || lifecycle.flag() != Some(false) {
            continue;
        }
        for node in context.nodes(decl).filter(|node| node.flag() == Flag::Inherited) {
            let Some(origin) = node.flag_origin().map(|origin| origin::name(origin, node)) else { continue };
            let message =
                format!("`false` has no effect, because `{}` inherits `{FLAG}` from `{origin}`", decl.address());
            report
                .graded(context.hazard_severity(node), attr.location(), message)
                .holds_in(node)
                .help("cut the dependency that hands the setting on, or remove this line")
                .all_related(origin::places(node))
                .fix(|| remove_key(Item::Attr(attr), "the resource is still replaced create-first"));
        }
    }
}
