//! Stops managing a block's objects, and leaves them as they are.
//!
//! ```hcl
//! removed { # was resource "aws_s3_bucket" "logs"
//!   from = aws_s3_bucket.logs
//!
//!   lifecycle {
//!     destroy = false
//!   }
//! }
//! ```

use rustc_hash::FxHashSet;

use super::Draft;
use super::target::declared;
use crate::edit::Patch;
use crate::finding::Refusal;
use crate::graph::{Graph, Node, Vertex};
use crate::model::keys::{FLAG, Host};
use crate::model::{Address, Decl, Kind, is_override};
use crate::rules::fixes::scope::Scope;
use crate::rules::fixes::uses::{Role, Use, each_use};
use crate::syntax::tokens::comments;
use crate::syntax::{Block, Step};

pub(super) fn forget(scope: Scope<'_, '_>, text: &str) -> Result<Draft, Refusal> {
    let decl = declared(scope, text, &[Kind::Resource, Kind::Call])?;
    let (address, blocks) = (decl.address(), scope.blocks(decl.address()));
    scope.require(Host::Removed.since(), "`removed` with `destroy = false`")?;
    let nodes: Vec<_> = scope.instances.iter().map(|instance| instance.node(decl)).collect();
    let (mut patch, mut draft) = (Patch::default(), Draft { gone: vec![address.clone()], ..Draft::default() });
    require_no_provider(nodes[0])?;
    if nodes[0].unread_call().is_some() {
        let risk = "If it has a `provider` block of its own, the plan will ask for that";
        draft.note(None, format!("The module of `{address}` is not on disk. {risk}"));
    }

    let mut going = blocks.clone();
    for pointer in scope.pointers(address) {
        match pointer.block.name() {
            "import" => going.push(pointer.block),
            "removed" => {}
            _ => {
                return Err(Refusal::at(
                    pointer.location(),
                    format!("a test aims at `{address}`; take that out first"),
                ));
            }
        }
    }
    let mut uses = scope.uses(address);
    uses.retain(|it| !going.iter().any(|block| block.header() == it.owner().header()));
    if let Some(it) = uses.iter().find(|it| it.role != Role::Wait) {
        let (user, key) = (it.user(), it.attr.name());
        return Err(it.refuse(format!("{user} still refers to `{address}` in `{key}`; give it something else first")));
    }
    uses.chunk_by(|a, b| a.attr == b.attr).for_each(|uses| stop_waiting(&mut patch, &nodes, uses));
    for heir in nodes.iter().flat_map(|&node| heirs(node)).map(|heir| heir.decl.id).collect::<FxHashSet<_>>() {
        patch.switch_on(scope.module.decl(heir), FLAG);
    }

    let statement = |comments: &[String]| {
        let comments: String = comments.iter().map(|comment| format!("\t{comment}\n")).collect();
        format!("removed {{\n{comments}\tfrom = {address}\n\n\tlifecycle {{\n\t\tdestroy = false\n\t}}\n}}")
    };
    let originals = || blocks.iter().filter(|block| !is_override(block.file));
    let is_in_place = originals().next().is_some() && originals().all(|block| !block.file.is_json());
    for block in going {
        let comments = comments_in(block);
        if is_in_place && block.name() != "import" && !is_override(block.file) {
            patch.replace_block(block, block.span(), &statement(&comments));
        } else if comments.is_empty() {
            patch.cut_block(block, block.span());
        } else {
            patch.replace(block.file, block.span(), &comments.join("\n"));
        }
    }
    if !is_in_place {
        patch.append(scope.module, "removed", &statement(&[]));
    }
    Ok(Draft { edits: scope.edits(&mut patch, decl.location())?, ..draft })
}

fn comments_in(block: Block<'_>) -> Vec<String> {
    let text = if block.file.is_json() { "" } else { block.text() };
    comments(text).map(|comment| text[comment.range()].replace("\r\n", "\n")).collect()
}

/// Whether a declaration is `whole` or lies in its module, at any depth.
fn is_part(node: Node<'_>, whole: Node<'_>) -> bool {
    node == whole || node.instance.callers().any(|call| call == whole)
}

/// The plan needs the provider configuration of every object that it forgets.
fn require_no_provider(call: Node<'_>) -> Result<(), Refusal> {
    let inside = call.instance.graph.instances().filter(|it| it.caller().is_some_and(|own| is_part(own, call)));
    let is_own = |decl: &Decl<'_>| decl.items().any(|item| !matches!(item.name(), "alias" | "version"));
    inside.flat_map(|it| it.module.decls_of(Kind::Provider)).find(is_own).map_or(Ok(()), |provider| {
        let why = "has a `provider` block of its own, which the plan needs to forget its objects";
        Err(Refusal::at(
            provider.location(),
            format!("the module of `{}` {why}; move that out first", call.decl.address()),
        ))
    })
}

/// The resources that some vertices depend on, themselves included, on ways that pass only where `is_open`.
fn reached<'a>(graph: &'a Graph, mut pending: Vec<Vertex>, is_open: impl Fn(Node<'a>) -> bool) -> FxHashSet<Vertex> {
    let mut seen = FxHashSet::default();
    while let Some(vertex) = pending.pop() {
        if graph.node(vertex).is_none_or(&is_open) && seen.insert(vertex) {
            graph.each_edge(vertex, &mut |edge| pending.push(edge.to));
        }
    }
    seen.retain(|&vertex| graph.node(vertex).is_some_and(|it| it.is_resource() || it.unread_call().is_some()));
    seen
}

/// Takes the block out of one `depends_on`. What the waiting block reached only through it takes its place.
fn stop_waiting<'a>(patch: &mut Patch<'a>, nodes: &[Node<'a>], uses: &[Use<'a>]) {
    let (list, block, mut new) = (uses[0].attr, uses[0].blocks[uses[0].blocks.len() - 1], Vec::new());
    for &node in nodes {
        let Some(waiter) = node.instance.module.declared_by(block).map(|decl| node.instance.node(decl)) else {
            continue;
        };
        let beside = |start| reached(node.instance.graph, vec![start], |other| !is_part(other, node));
        let (mut awaited, mut behind) = (beside(waiter.vertex()), Vec::new());
        node.decl.blocks().for_each(|own| each_use(own, &|_| true, &mut |it| behind.push(it)));
        for it in behind {
            let Some(((address, rest), target)) =
                Address::of_reference(it.reference).zip(node.instance.target(it.reference))
            else {
                continue;
            };
            let more = beside(target);
            let code = match rest {
                [Step::Attribute(output), ..] if address.kind == Kind::Call => format!("{address}.{output}"),
                _ => address.to_string(),
            };
            new.extend((!more.is_subset(&awaited) && !new.contains(&code)).then_some(code));
            awaited.extend(more);
        }
    }
    let holds_use = |entry: &&_| uses.iter().any(|it| list.locate(entry).span.touches(it.reference.span.start));
    let old: Vec<_> = list.expr().elements().unwrap_or_default().iter().filter(holds_use).collect();
    patch.replace_entries(block, list, &old, &new);
}

/// The neighbours that have `create_before_destroy` only from this block, and so must now write it.
fn heirs(node: Node<'_>) -> Vec<Node<'_>> {
    let graph = node.instance.graph;
    let flagged =
        graph.instances().flat_map(|it| it.module.flagged().iter().map(move |&id| it.node(it.module.decl(id))));
    let (own, others): (Vec<_>, Vec<_>) = flagged.partition(|&flagged| is_part(flagged, node));
    let behind = |nodes: &[Node<'_>]| reached(graph, nodes.iter().map(|node| node.vertex()).collect(), |_| true);
    let lost = if own.is_empty() { FxHashSet::default() } else { &behind(&own) - &behind(&others) };
    let is_heir = |heir: &Node<'_>| heir.is_resource() && heir.instance.id == node.instance.id && *heir != node;
    let heirs: Vec<_> = lost.into_iter().filter_map(|vertex| graph.node(vertex)).filter(is_heir).collect();
    let passed_on = behind(&Vec::from_iter(heirs.iter().flat_map(|heir| heir.dependencies())));
    heirs.into_iter().filter(|heir| !passed_on.contains(&heir.vertex())).collect()
}
