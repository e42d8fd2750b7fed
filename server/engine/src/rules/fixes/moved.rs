//! Writes `moved` blocks so that they extend the module's earlier ones.

use rustc_hash::FxHashMap;

use crate::edit::Patch;
use crate::graph::{Instance, Node};
use crate::model::moves::{Move, conflicts};
use crate::model::{InstanceAddress, is_override};
use crate::syntax::{Block, Location};

/// Why a fix or a refactoring cannot be made safely.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub reason: String,
    pub location: Option<Location>,
}

impl Refusal {
    pub(crate) fn at(location: Location, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), location: Some(location) }
    }
}

/// Adds `moves` to the module of `anchor`: after its last `moved` block, or else after `anchor`.
///
/// Earlier blocks stay, unless they hold a new address. `x → new` would be ambiguous, so it is pointed at the start of
/// the chain that leads to `old`. `new → old` would be a cycle, so it is turned round.
pub(crate) fn add_moves<'a>(patch: &mut Patch<'a>, anchor: Node<'a>, moves: &[Move]) -> Result<(), Refusal> {
    let module = anchor.instance.module;
    let (blocks, written): (Vec<_>, Vec<_>) = module.moves().unzip();
    let leaving: FxHashMap<_, _> = written.iter().enumerate().map(|(at, it)| (&it.from, at)).collect();
    let arriving: FxHashMap<_, _> =
        written.iter().enumerate().filter(|(_, it)| it.from != it.to).map(|(at, it)| (&it.to, at)).collect();
    let (mut history, mut entering) = (written.clone(), entering(anchor.instance));
    for new in moves {
        let earlier = std::iter::successors(Some(&new.from), |name| Some(&written[*arriving.get(name)?].from));
        let names: Vec<_> = earlier.take_while(|name| **name != new.to).take(written.len() + 1).collect();
        let Some(&first) = names.last() else { continue };
        if let Some(&at) = arriving.get(&new.to).filter(|&&at| written[at].is_whole() == new.is_whole()) {
            history[at].to = first.clone();
        }
        if let Some((block, to)) = entering.remove(&new.to) {
            rewrite(patch, block, "to", &InstanceAddress([&to.0[..to.0.len() - new.to.0.len()], &first.0].concat()));
        }
        match leaving.get(&new.to).copied() {
            Some(at) if [first, &new.to].contains(&&written[at].to) => {
                history[at] = new.clone();
                // A state that still has the first name must meet the moves of instances under the later ones.
                for name in names.iter().filter(|_| new.is_whole()) {
                    let back = Move { from: (*name).clone(), to: new.to.clone() };
                    for inner in &mut history {
                        let is_whole = inner.is_whole();
                        for end in [&mut inner.from, &mut inner.to].into_iter().filter(|end| !is_whole || *end != *name)
                        {
                            *end = back.apply(&end.0).unwrap_or_else(|| end.clone());
                        }
                    }
                }
            }
            Some(at) if written[at].is_whole() && new.is_whole() => {
                let reason = format!("a `moved` block leads from `{}` to `{}`", new.to, written[at].to);
                return Err(Refusal::at(blocks[at].key(), reason));
            }
            _ => history.push(new.clone()),
        }
    }
    if let Some((at, _)) = conflicts(&history).into_iter().min_by_key(|&(at, _)| at) {
        let reason = format!("the moves would clash with the `moved` block from `{}`", history[at].from);
        return Err(Refusal::at(blocks.get(at).map_or_else(|| anchor.decl.location(), |block| block.key()), reason));
    }
    for ((&block, was), is) in blocks.iter().zip(&written).zip(&history) {
        let ends = [("from", &was.from, &is.from), ("to", &was.to, &is.to)];
        ends.into_iter().filter(|(_, was, is)| was != is).for_each(|(name, _, is)| rewrite(patch, block, name, is));
    }
    let code = |it: &Move| format!("moved {{\n\tfrom = {:#}\n\tto = {:#}\n}}", it.from, it.to);
    let code = history[written.len()..].iter().map(code).collect::<Vec<_>>().join("\n\n");
    let is_plain =
        |block: &Block<'_>| !block.file.is_json() && !is_override(block.file) && !module.has_twin(block.file);
    match blocks.last().copied().or(anchor.decl.block()).filter(is_plain) {
        _ if code.is_empty() => patch,
        Some(last) => patch.add_after(last, None, &code),
        None => patch.append(module, "moved.tf", &code),
    };
    Ok(())
}

fn rewrite<'a>(patch: &mut Patch<'a>, block: Block<'a>, end: &str, address: &InstanceAddress) {
    if let Some(attr) = block.attr(end) {
        patch.replace_part(attr, attr.expr(), &format!("{address:#}"));
    }
}

/// The callers' moves into a module, by their target as that module knows it.
fn entering(instance: Instance<'_>) -> FxHashMap<InstanceAddress, (Block<'_>, InstanceAddress)> {
    let (mut found, mut calls) = (FxHashMap::default(), Vec::new());
    for call in instance.callers().take_while(|call| !call.instance.module.folder.downloaded) {
        calls.insert(0, call.decl.address());
        for (block, Move { to, .. }) in call.instance.module.moves() {
            if to.module().iter().map(|segment| &segment.address).take(calls.len()).eq(calls.iter().copied()) {
                found.insert(InstanceAddress(to.0[calls.len()..].to_vec()), (block, to));
            }
        }
    }
    found
}
