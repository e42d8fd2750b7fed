//! `impact --fix`: adds the `moved` blocks that an edit left out, as far as the plans bear them out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use lifecycle_engine::{Action, Edit, Finding, Impact, Refusal, Repair, Severity};

use super::{Edited, Refactored};
use crate::project::paths::folder_of;
use crate::project::{Base, Project, Request};

/// A pair can rest on one from the round before. Those that are left after this many stay as findings.
const MAX_ROUNDS: usize = 100;

struct Repairer<'r> {
    project: &'r mut Project,
    base: &'r mut Base,
    request: &'r Request<'r>,
    impacts: Vec<Impact>,
    edited: Edited,
}

/// What the plans do to objects that stay: by instance, or by block.
fn disturbed(impacts: &[Impact], by_block: bool) -> BTreeSet<(&str, &str)> {
    let mut found = BTreeSet::new();
    for (name, change) in impacts.iter().flat_map(|it| it.changes.iter().map(|change| (&*it.deployment.name, change))) {
        let stay = change.instances.iter().filter(|it| matches!(it.action, Action::Update | Action::Replace));
        found.extend(stay.map(|instance| (name, if by_block { &*change.address } else { &*instance.address })));
    }
    found
}

fn errors(impacts: &[Impact]) -> usize {
    impacts.iter().flat_map(|impact| &impact.findings).filter(|finding| finding.severity == Severity::Error).count()
}

fn losses(impacts: &[Impact]) -> usize {
    let instances = impacts.iter().flat_map(|impact| &impact.changes).flat_map(|change| &change.instances);
    instances.filter(|instance| instance.action == Action::Destroy).count()
}

/// The repairs that no deployment contradicts, the largest first, and why the others cannot be made.
fn repairs(impacts: &[Impact]) -> (Vec<Repair>, Vec<Refusal>) {
    let (mut proposed, mut refusals) = (Vec::<(&Finding, &Repair)>::new(), Vec::new());
    for finding in impacts.iter().flat_map(|impact| &impact.findings) {
        match finding.repair.as_deref() {
            Some(Ok(repair)) if proposed.iter().all(|(_, known)| *known != repair) => proposed.push((finding, repair)),
            Some(Err(refusal)) if !refusals.contains(refusal) => refusals.push(refusal.clone()),
            _ => {}
        }
    }
    let ends = |(finding, repair): (&'_ Finding, &'_ Repair)| -> Vec<_> {
        let module = folder_of(&finding.location.path);
        let both = repair.moves.iter().flat_map(|ends| [(0, ends), (1, ends)]);
        both.map(|(side, ends)| ((module.to_owned(), side, ends[side].clone()), ends[1 - side].clone())).collect()
    };
    let mut partners = BTreeMap::<_, BTreeSet<_>>::new();
    proposed.iter().flat_map(|&it| ends(it)).for_each(|(end, other)| partners.entry(end).or_default().extend([other]));
    let (mut agreed, disputed): (Vec<_>, Vec<_>) =
        proposed.into_iter().partition(|&it| ends(it).iter().all(|(end, _)| partners[end].len() == 1));
    for (finding, _) in disputed {
        let block = finding.address.as_deref().unwrap_or_default();
        let reason = format!("the deployments need different `moved` blocks for `{block}`, and one set must serve all");
        refusals.push(Refusal { reason, location: Some(finding.location.clone()) });
    }
    refusals.dedup();
    agreed.sort_by_key(|(_, repair)| std::cmp::Reverse(repair.moves.len()));
    (agreed.into_iter().map(|(_, repair)| repair.clone()).collect(), refusals)
}

impl Repairer<'_> {
    /// Keeps edits after which no plan fails anew or touches another object. Moves must also save one.
    fn attempt(&mut self, edits: &[Edit], is_conversion: bool) -> bool {
        let (mut project, mut edited) = (self.project.clone(), self.edited.clone());
        if project.apply(edits, &mut edited).is_err() {
            return false;
        }
        let impacts = project.compare(self.base, self.request, &|_, _| {}).impacts;
        let is_better = disturbed(&impacts, is_conversion).is_subset(&disturbed(&self.impacts, is_conversion))
            && errors(&impacts) <= errors(&self.impacts)
            && (is_conversion || losses(&impacts) < losses(&self.impacts));
        if is_better {
            (*self.project, self.edited, self.impacts) = (project, edited, impacts);
        }
        is_better
    }

    /// Tries together all that only add text to files that exist, then each by itself.
    fn add_moves(&mut self) -> bool {
        let (repairs, _) = repairs(&self.impacts);
        let only_adds =
            |edit: &Edit| edit.location.span.range().is_empty() && self.project.file(&edit.location.path).is_some();
        let mut sources = BTreeSet::new();
        let apart = repairs
            .iter()
            .filter(|it| it.edits.iter().all(only_adds) && it.moves.iter().all(|ends| sources.insert(ends)));
        let mut all: Vec<_> = apart.flat_map(|repair| repair.edits.iter().cloned()).collect();
        all.sort_by(|a, b| a.location.cmp(&b.location));
        (all.len() > 1 && self.attempt(&all, false)) || repairs.iter().any(|repair| self.attempt(&repair.edits, false))
    }

    /// No `moved` block can shift an index, so a block whose instances shift is converted to `for_each`.
    fn convert_one(&mut self) -> bool {
        let changes =
            self.impacts.iter().flat_map(|it| it.changes.iter().map(move |change| (&it.deployment.root, change)));
        let changes = changes.filter(|(_, change)| change.action != Action::Create);
        let conversions: BTreeSet<_> =
            changes.flat_map(|(root, it)| self.project.workspace.conversions_along(root, &it.address)).collect();
        conversions.iter().any(|(dir, request)| {
            let draft = self.project.draft(dir, request, Some(&self.base.project));
            draft.is_ok_and(|draft| self.attempt(&draft.edits, true))
        })
    }
}

impl Project {
    /// Nothing is written: the new texts become unsaved text. The notes tell what was left, with paths from `cwd`.
    /// They are the error if nothing could be done.
    pub(crate) fn repair(
        &mut self,
        base: &mut Base,
        request: &Request<'_>,
        cwd: &Path,
    ) -> Result<Refactored, Vec<String>> {
        let impacts = self.compare(base, request, &|_, _| {}).impacts;
        let mut repairer = Repairer { project: self, base, request, impacts, edited: Edited::default() };
        (0..MAX_ROUNDS).take_while(|_| repairer.add_moves() || repairer.convert_one()).count();
        let (changes, (_, refusals)) = (repairer.edited.changes(), repairs(&repairer.impacts));
        let left: Vec<_> = refusals.iter().map(|it| self.placed(&it.reason, it.location.as_ref(), cwd)).collect();
        if changes.is_empty() && !left.is_empty() {
            return Err(left);
        }
        Ok(Refactored { changes, notes: left.iter().map(|reason| format!("Left as it is: {reason}.")).collect() })
    }
}
