mod end;
mod pairing;

use std::collections::{BTreeMap, BTreeSet};

use self::pairing::{Pairs, Rename, pairs};
use crate::edit::Patch;
use crate::finding::{Fix, Refusal, Repair, Severity};
use crate::graph::Node;
use crate::model::moves::Move;
use crate::model::{InstanceAddress, Key};
use crate::planner::Plan;
use crate::rules::fixes::moved::add_moves;
use crate::rules::fixes::scope::Scope;
use crate::rules::shared::words::listed;
use crate::rules::{Report, Rule};
use crate::syntax::{Location, Span};

pub(crate) const RULE: Rule =
    Rule::of_change("moved-missing", Severity::Warning, include_str!("moved_missing.md"), check);

/// No menu could show more pairings of twins.
const MAX_PAIRINGS: usize = 8;

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    let Pairs { renames, twins } = pairs(plan);
    let mut equal = by_host(plan, merged(renames.iter().filter(|rename| rename.is_equal).cloned().collect()));
    for (location, (host, renames)) in by_host(plan, merged(renames)) {
        let (moves, Rename { from, to, gone, .. }) = (moves(&renames), &renames[0]);
        let (more, blocks) = match moves.len() {
            1 => (String::new(), "a `moved` block".to_owned()),
            count => (format!(" (and {} more likewise)", count - 1), format!("{count} `moved` blocks")),
        };
        let is_guess = renames.iter().all(|rename| rename.is_guess);
        let (severity, looks) = if is_guess { (Severity::Hint, "may have been") } else { (Severity::Warning, "was") };
        let message = format!("`{from}` {looks} renamed to `{to}`{more}, so the plan destroys it and creates it anew");
        let title = format!("Add {} (the plan keeps the objects)", blocks.replace('`', ""));
        let repair = equal.remove(&location).map(|(_, equal)| repair(host, &self::moves(&equal)));
        report
            .graded(severity, location, message)
            .about(host.decl.address())
            .all_related(gone.causes())
            .help(format!("add {blocks} to keep it"))
            .repair(repair)
            .fix(|| fix(host, &moves, title));
    }
    for (location, (host, twins)) in by_host(plan, twins) {
        // The block may have a finding for its other instances.
        report.once_for(Some(Location { span: Span::at(location.span.start as usize), ..location.clone() }));
        report_twins(report, location, host, twins);
    }
}

/// Offers each object that the first new instance of a block may be.
fn report_twins(report: &mut Report<'_>, location: Location, host: Node<'_>, mut twins: Vec<Rename<'_, '_>>) {
    let keeps_key = |twin: &Rename<'_, '_>| twin.from.last_key() == twin.to.last_key();
    if twins.iter().any(keeps_key) {
        twins.retain(keeps_key);
    }
    twins.sort_by(|a, b| (&a.to, &a.from).cmp(&(&b.to, &b.from)));
    twins.dedup_by(|a, b| (&a.to, &a.from) == (&b.to, &b.from));
    let (to, choices) = (&twins[0].to, twins.iter().take_while(|twin| twin.to == twins[0].to));
    let severity = if twins.iter().all(|twin| twin.is_guess) { Severity::Hint } else { Severity::Warning };
    let olds = listed(choices.clone().map(|twin| &twin.from), 3);
    let message = format!("`{to}` is new and equals {olds}, which the plan destroys, and twins leave the pairing open");
    let refusal = Refusal::at(location.clone(), format!("`{to}` equals {olds}, and nothing tells which twin is which"));
    let draft = report
        .graded(severity, location, message)
        .about(host.decl.address())
        .all_related(twins[0].gone.causes())
        .help("add a `moved` block from the one that it was")
        .repair(Some(Err(refusal)));
    choices.take(MAX_PAIRINGS).fold(draft, |draft, twin| {
        let moves = moves(&merged(vec![twin.clone()]));
        draft
            .fix(|| fix(host, &moves, format!("Add a moved block from {} (the plan keeps that object)", moves[0].from)))
    });
}

/// A statement belongs in the innermost module that holds both ends. This groups them by its block that leads to the
/// new end, and makes them relative to it.
fn by_host<'f, 'a>(
    plan: &Plan<'a>,
    renames: Vec<Rename<'f, 'a>>,
) -> BTreeMap<Location, (Node<'a>, Vec<Rename<'f, 'a>>)> {
    let mut hosts = BTreeMap::new();
    for rename in renames {
        let depth = rename.from.module().iter().zip(rename.to.module()).take_while(|(from, to)| from == to).count();
        let host = rename.to.nodes(plan.root).nth(depth).filter(|host| !host.instance.module.folder.downloaded);
        let [from, to] = [rename.from, rename.to].map(|end| InstanceAddress(end.0[depth..].to_vec()));
        if let Some(host) = host.filter(|_| !from.has_unknown_key() && !to.has_unknown_key()) {
            hosts.entry(host.decl.location()).or_insert((host, Vec::new())).1.push(Rename { from, to, ..rename });
        }
    }
    hosts
}

fn moves(renames: &[Rename<'_, '_>]) -> Vec<Move> {
    let moves: BTreeSet<_> = renames.iter().map(|it| Move { from: it.from.clone(), to: it.to.clone() }).collect();
    moves.into_iter().collect()
}

fn repair(host: Node<'_>, moves: &[Move]) -> Result<Repair, Refusal> {
    let (module, mut patch) = (host.instance.module, Patch::default());
    let instances: Vec<_> = host.instance.graph.instances_of(&module.dir).collect();
    let scope = Scope { module, instances: &instances, tests: &[] };
    add_moves(&mut patch, scope, host.decl, moves)?;
    let moves = moves.iter().map(|it| [&it.from, &it.to].map(|end| format!("{end:#}"))).collect();
    Ok(Repair { edits: scope.edits(&mut patch, host.decl.location())?, moves })
}

fn fix(host: Node<'_>, moves: &[Move], title: String) -> Option<Fix> {
    // A fix is printed in reports, and would spell out the key.
    let is_secret = moves.iter().any(|it| it.from.has_secret_key() || it.to.has_secret_key());
    Some(Fix::risky(title, repair(host, moves).ok().filter(|_| !is_secret)?.edits))
}

/// Where a block is deleted and its instances keep their keys, one statement moves them all.
fn merged<'f, 'a>(renames: Vec<Rename<'f, 'a>>) -> Vec<Rename<'f, 'a>> {
    let block = |place: &InstanceAddress| place.with_key(Key::None);
    let mut by_block = BTreeMap::<_, Vec<_>>::new();
    renames.into_iter().for_each(|rename| by_block.entry(block(&rename.from)).or_default().push(rename));
    let mut sources = BTreeMap::<_, BTreeSet<_>>::new();
    by_block.values().flatten().for_each(|it| sources.entry(block(&it.to)).or_default().extend([block(&it.from)]));
    let merge = |(from, mut renames): (InstanceAddress, Vec<Rename<'f, 'a>>)| {
        let to = block(&renames[0].to);
        let keeps_key =
            |it: &Rename<'_, '_>| it.is_whole && it.from.last_key() == it.to.last_key() && block(&it.to) == to;
        if sources[&to].len() == 1 && renames.iter().all(keeps_key) {
            renames.truncate(1);
            (renames[0].from, renames[0].to) = (from, to);
        }
        renames
    };
    by_block.into_iter().flat_map(merge).collect()
}
