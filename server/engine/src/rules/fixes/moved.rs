//! Writes `moved` blocks so that they extend the module's earlier ones.

use rustc_hash::FxHashMap;

use super::scope::{Scope, callers};
use crate::edit::Patch;
use crate::finding::Refusal;
use crate::graph::Instance;
use crate::model::moves::{Move, conflicts};
use crate::model::{Decl, InstanceAddress, Since};
use crate::syntax::Block;

/// Adds `moves` to the module of `anchor`: after its last `moved` block, or else after `anchor`.
///
/// Earlier blocks stay, unless they hold a new address. `x → new` would be ambiguous, so it is pointed at the start of
/// the chain that leads to `old`. `new → old` would be a cycle, so it is turned round.
pub(crate) fn add_moves<'a>(
    patch: &mut Patch<'a>,
    scope: Scope<'_, 'a>,
    anchor: Decl<'a>,
    moves: &[Move],
) -> Result<(), Refusal> {
    let module = scope.module;
    if !moves.is_empty() {
        scope.require(Since::both(1, 6), "`moved`")?;
    }
    let (blocks, written): (Vec<_>, Vec<_>) = module.moves().unzip();
    let leaving: FxHashMap<_, _> = written.iter().enumerate().map(|(at, it)| (&it.from, at)).collect();
    let arriving: FxHashMap<_, _> =
        written.iter().enumerate().filter(|(_, it)| it.from != it.to).map(|(at, it)| (&it.to, at)).collect();
    let (mut history, mut entering) = (written.clone(), entering(scope.instances));
    for new in moves {
        let earlier = std::iter::successors(Some(&new.from), |name| Some(&written[*arriving.get(name)?].from));
        let names: Vec<_> = earlier.take_while(|name| **name != new.to).take(written.len() + 1).collect();
        let Some(&first) = names.last() else { continue };
        if let Some(&at) = arriving.get(&new.to).filter(|&&at| written[at].is_whole() == new.is_whole()) {
            history[at].to = first.clone();
        }
        for (block, to) in entering.remove(&new.to).unwrap_or_default() {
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
        return Err(Refusal::at(blocks.get(at).map_or_else(|| anchor.location(), |block| block.key()), reason));
    }
    for ((&block, was), is) in blocks.iter().zip(&written).zip(&history) {
        let ends = [("from", &was.from, &is.from), ("to", &was.to, &is.to)];
        ends.into_iter().filter(|(_, was, is)| was != is).for_each(|(name, _, is)| rewrite(patch, block, name, is));
    }
    let code = |it: &Move| format!("moved {{\n\tfrom = {:#}\n\tto = {:#}\n}}", it.from, it.to);
    let code = history[written.len()..].iter().map(code).collect::<Vec<_>>().join("\n\n");
    match blocks.last().copied().or(anchor.block()).filter(|block| scope.takes_new_blocks(block.file)) {
        _ if code.is_empty() => patch,
        Some(last) => patch.add_after(last, None, &code),
        None => patch.append(module, "moved", &code),
    };
    Ok(())
}

fn rewrite<'a>(patch: &mut Patch<'a>, block: Block<'a>, end: &str, address: &InstanceAddress) {
    if let Some(attr) = block.attr(end) {
        patch.replace_part(attr, attr.expr(), &format!("{address:#}"));
    }
}

/// The callers' moves into a module, by their target as that module knows it.
fn entering<'a>(instances: &[Instance<'a>]) -> FxHashMap<InstanceAddress, Vec<(Block<'a>, InstanceAddress)>> {
    let mut found = FxHashMap::<_, Vec<_>>::default();
    for (caller, calls) in callers(instances) {
        for (block, Move { to, .. }) in caller.moves() {
            if to.module().iter().map(|segment| &segment.address).take(calls.len()).eq(calls.iter().copied()) {
                found.entry(InstanceAddress(to.0[calls.len()..].to_vec())).or_default().push((block, to));
            }
        }
    }
    found
}
