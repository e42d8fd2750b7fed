//! The graph for Graphviz and Mermaid. An arrow means "depends on". Nodes are numbered, so names appear only in labels.

use lifecycle_engine::GraphResource;
use rustc_hash::FxHashMap;

use crate::cli::terminal::printable;

const WRITTEN_FILL: &str = "#9ecae1";
const INHERITED_FILL: &str = "#fdd49e";

/// The second line of a node's label, and its colour.
fn flag(resource: &GraphResource) -> Option<(&'static str, &'static str)> {
    match (resource.create_before_destroy, resource.explicit, resource.uncertain) {
        (false, ..) => None,
        (_, true, _) => Some(("create_before_destroy", WRITTEN_FILL)),
        (.., true) => Some(("may inherit create_before_destroy", INHERITED_FILL)),
        _ => Some(("inherits create_before_destroy", INHERITED_FILL)),
    }
}

fn edges(resources: &[GraphResource]) -> Vec<(usize, usize)> {
    let numbers: FxHashMap<&String, usize> = resources.iter().map(|resource| &resource.address).zip(0..).collect();
    let all = resources.iter().enumerate().flat_map(|(from, it)| it.depends_on.iter().map(move |to| (from, to)));
    all.filter_map(|(from, to)| Some((from, *numbers.get(to)?))).collect()
}

pub(super) fn dot(resources: &[GraphResource]) -> String {
    let mut text = String::from("digraph lifecycle {\n  rankdir=LR\n  node [shape=box]\n");
    for (number, resource) in resources.iter().enumerate() {
        let name = printable(&resource.address).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        text += &match flag(resource) {
            Some((note, fill)) => {
                format!("  n{number} [label=\"{name}\\n{note}\", style=filled, fillcolor=\"{fill}\"]\n")
            }
            None => format!("  n{number} [label=\"{name}\"]\n"),
        };
    }
    text.extend(edges(resources).iter().map(|(from, to)| format!("  n{from} -> n{to}\n")));
    text + "}\n"
}

pub(super) fn mermaid(resources: &[GraphResource]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '-');
    let escape = |c: char| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) };
    let mut text = String::from("flowchart LR\n");
    for (number, resource) in resources.iter().enumerate() {
        let name: String = printable(&resource.address).chars().map(escape).collect();
        text += &match flag(resource) {
            Some((note, fill)) => {
                format!("  n{number}[\"{name}<br>{note}\"]\n  style n{number} fill:{fill},color:#000\n")
            }
            None => format!("  n{number}[\"{name}\"]\n"),
        };
    }
    text.extend(edges(resources).iter().map(|(from, to)| format!("  n{from} --> n{to}\n")));
    text
}
