mod pairing;

use std::collections::{BTreeMap, BTreeSet};

use self::pairing::{Rename, renames};
use crate::edit::Patch;
use crate::finding::Severity;
use crate::graph::Node;
use crate::model::moves::Move;
use crate::model::{InstanceAddress, Key};
use crate::planner::Plan;
use crate::rules::fixes::moved::add_moves;
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule =
    Rule::of_change("moved-missing", Severity::Warning, include_str!("moved_missing.md"), check);

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    let mut hosts = BTreeMap::<_, (Node<'_>, Vec<_>)>::new();
    for rename in merged(renames(plan)) {
        // The statement belongs in the innermost module that holds both ends.
        let depth = rename.from.module().iter().zip(rename.to.module()).take_while(|(from, to)| from == to).count();
        let host = rename.to.nodes(plan.root).nth(depth).filter(|host| !host.instance.module.folder.downloaded);
        let [from, to] = [rename.from, rename.to].map(|end| InstanceAddress(end.0[depth..].to_vec()));
        if let Some(host) = host.filter(|_| !from.has_unknown_key() && !to.has_unknown_key()) {
            hosts.entry(host.decl.location()).or_insert((host, Vec::new())).1.push(Rename { from, to, ..rename });
        }
    }
    for (location, (host, renames)) in hosts {
        let moves: BTreeSet<_> = renames.iter().map(|it| Move { from: it.from.clone(), to: it.to.clone() }).collect();
        let Rename { from, to, gone, .. } = &renames[0];
        let (more, blocks) = match moves.len() {
            1 => (String::new(), "a `moved` block".to_owned()),
            count => (format!(" (and {} more likewise)", count - 1), format!("{count} `moved` blocks")),
        };
        let is_guess = renames.iter().all(|rename| rename.is_guess);
        let (severity, looks) = if is_guess { (Severity::Hint, "may have been") } else { (Severity::Warning, "was") };
        let message = format!("`{from}` {looks} renamed to `{to}`{more}, so the plan destroys it and creates it anew");
        let title = format!("Add {} (the plan keeps the objects)", blocks.replace('`', ""));
        report
            .graded(severity, location, message)
            .about(host.decl.address())
            .all_related(gone.causes())
            .help(format!("add {blocks} to keep it"))
            .fix(|| {
                let mut patch = Patch::default();
                // A fix is printed in reports, and would spell out the key.
                let is_secret = moves.iter().any(|it| it.from.has_secret_key() || it.to.has_secret_key());
                add_moves(&mut patch, host, &Vec::from_iter(moves)).ok()?;
                patch.risky(title).filter(|_| !is_secret)
            });
    }
}

/// Where a block is deleted and its instances keep their keys, one statement moves them all.
fn merged<'f, 'a>(renames: Vec<Rename<'f, 'a>>) -> Vec<Rename<'f, 'a>> {
    let block = |place: &InstanceAddress| place.with_key(Key::None);
    let mut by_block = BTreeMap::<_, Vec<_>>::new();
    renames.into_iter().for_each(|rename| by_block.entry(block(&rename.from)).or_default().push(rename));
    let merge = |(from, mut renames): (InstanceAddress, Vec<Rename<'f, 'a>>)| {
        let to = block(&renames[0].to);
        if renames.iter().all(|it| it.is_whole && it.from.last_key() == it.to.last_key() && block(&it.to) == to) {
            renames.truncate(1);
            (renames[0].from, renames[0].to) = (from, to);
        }
        renames
    };
    by_block.into_iter().flat_map(merge).collect()
}
