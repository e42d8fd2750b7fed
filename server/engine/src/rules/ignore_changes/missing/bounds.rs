//! Whether the lower and upper bounds leave a scaler anything to change.

use crate::graph::Node;
use crate::planner::supposed::written_arguments;
use crate::syntax::{Attr, Block, Item};
use crate::values::{Given, Values};

/// What follows `min` and `max` in the name of a bound. Other pairs limit a step or a percentage.
const ENDINGS: [&str; 5] = ["_capacity", "_replicas", "_size", "imum", "imum_capacity_units"];

/// Whether the bounds hold `attribute` at its configured value. The scaler's own bounds replace those of `scaled`.
pub(crate) fn leave_no_room(values: &Values, scaler: Node<'_>, scaled: Node<'_>, attribute: &str) -> bool {
    let number = |node: Node<'_>, attr: Attr<'_>| {
        values.of(node.instance, attr.expr(), Given::Defaults).to_number().ok().map(|it| it.to_f64())
    };
    let configured = written_arguments(scaled.decl, attribute).first().and_then(|written| number(scaled, written.attr));
    let verdict = |node: Node<'_>| {
        let mut bounds = pairs(node.decl.block()?);
        // A negative bound means that the present one stays.
        bounds.retain(|&(low, _)| number(node, low).is_none_or(|low| low >= 0.0));
        let holds = |&(low, high): &(Attr<'_>, Attr<'_>)| {
            low.text() == high.text() && number(node, low).zip(configured).is_none_or(|(bound, value)| bound == value)
        };
        (!bounds.is_empty()).then(|| bounds.iter().all(holds))
    };
    verdict(scaler).or_else(|| verdict(scaled)).unwrap_or(false)
}

/// Each lower bound with its upper one, at any depth.
fn pairs(block: Block<'_>) -> Vec<(Attr<'_>, Attr<'_>)> {
    let bound = |start, ending| block.attrs().find(|attr| attr.name().strip_prefix(start) == Some(ending));
    let own = ENDINGS.into_iter().filter_map(|ending| bound("min", ending).zip(bound("max", ending)));
    own.chain(block.items().filter_map(Item::block).flat_map(pairs)).collect()
}
