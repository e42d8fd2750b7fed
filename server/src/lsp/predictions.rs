//! What the last comparison with git found. Its places move with the text until the next one is done.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::ide::{Consequence, consequences};
use lifecycle_engine::{
    Change, Finding, GraphResource, Impact, Location, NotAnalysed, SourceFile, Span, is_config_file,
};
use rustc_hash::FxHashMap;

use crate::project::paths::folder_of;
use crate::project::{Compared, Project};

/// What one deployment replaces or destroys.
#[derive(PartialEq)]
pub(super) struct Pending {
    pub deployment: String,
    pub dir: PathBuf,
    root: PathBuf,
    /// Losses of data first, then what is certain.
    pub changes: Vec<Change>,
}

#[derive(Default)]
pub(super) struct Predictions {
    /// Why the base cannot be read.
    pub problem: Option<String>,
    /// The deployments that lose data come first. The places of this and of `not_analysed` do not move with the text.
    pub pending: Vec<Pending>,
    pub not_analysed: Vec<NotAnalysed>,
    findings: Vec<Finding>,
    consequences: Vec<Consequence>,
    /// One for each deleted file.
    deletions: Vec<Consequence>,
    /// The texts that the places refer to.
    files: FxHashMap<Arc<Path>, SourceFile>,
}

impl PartialEq for Predictions {
    fn eq(&self, other: &Self) -> bool {
        (&self.problem, &self.pending, &self.not_analysed) == (&other.problem, &other.pending, &other.not_analysed)
            && (&self.findings, &self.consequences, &self.deletions)
                == (&other.findings, &other.consequences, &other.deletions)
    }
}

impl Pending {
    fn of(Impact { deployment, mut changes, .. }: Impact) -> Option<Self> {
        changes.retain(|change| change.action.is_destructive());
        changes.sort_by_key(|change| Reverse((change.loss.is_some(), change.certain)));
        let (dir, root) = (deployment.dir.clone(), deployment.root.clone());
        (!changes.is_empty()).then(|| Self { deployment: deployment.name.clone(), dir, root, changes })
    }
}

impl Predictions {
    pub fn without_base(problem: String) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }

    /// `chosen` is the deployment that hovers speak of.
    pub fn new(mut compared: Compared, revision: &str, chosen: Option<&str>, project: &Project) -> Self {
        let mut files = FxHashMap::<Arc<Path>, Option<SourceFile>>::default();
        let mut exists =
            |at: &Location| files.entry(at.path.clone()).or_insert_with(|| project.file(&at.path)).is_some();

        // A module's syntax errors have their diagnostics already.
        let broken = compared.impacts.extract_if(.., |impact| impact.is_broken);
        let errors: BTreeSet<_> = broken.flat_map(|impact| impact.findings).map(|finding| finding.location).collect();
        let is_shown = |at: &Location| {
            errors.contains(at) && at.path.file_name().is_some_and(|name| is_config_file(&name.to_string_lossy()))
        };
        let mut findings = compared.take_findings();
        findings.retain_mut(|finding| {
            finding.related.retain(|related| exists(&related.location));
            finding.fixes.iter().flat_map(|fix| &fix.edits).for_each(|edit| _ = exists(&edit.location));
            exists(&finding.location)
        });

        let Compared { mut impacts, not_analysed, .. } = compared;
        let chains = impacts.iter_mut().flat_map(|impact| &mut impact.changes).flat_map(|change| &mut change.chains);
        // Deleting a file is one edit.
        chains
            .filter_map(|chain| chain.last_mut())
            .filter(|edit| !exists(&edit.location))
            .for_each(|edit| edit.location.span = Span::default());
        let mut all = consequences(&impacts, revision, chosen);
        all.extend(not_analysed.iter().filter(|line| !is_shown(&line.location)).map(Consequence::not_analysed));
        let (consequences, mut deletions): (_, Vec<_>) = all.into_iter().partition(|it| exists(&it.location));
        deletions.retain(|deletion| !deletion.location.path.exists());

        let mut pending: Vec<_> = impacts.into_iter().filter_map(Pending::of).collect();
        pending.sort_by_key(|pending| pending.changes[0].loss.is_none());
        let files = files.into_iter().filter_map(|(path, file)| Some((path, file?))).collect();
        Self { problem: None, pending, not_analysed, findings, consequences, deletions, files }
    }

    /// Moves each place to where its text is now. A place that was typed in goes, as does a fix to a changed file.
    pub fn follow(&mut self, project: &Project) {
        let mut shifts = FxHashMap::default();
        for (path, known) in &mut self.files {
            let Some(current) = project.file_in_memory(path) else { continue };
            if !std::ptr::eq(known.text(), current.text()) && known.text() != current.text() {
                shifts.insert(path.clone(), Shift::between(known.text(), current.text()));
            }
            known.clone_from(current);
        }
        if shifts.is_empty() {
            return;
        }
        let carry = |at: &mut Location| match shifts.get(&at.path) {
            Some(shift) => shift.of(at.span).map(|span| at.span = span).is_some(),
            None => true,
        };
        self.consequences.retain_mut(|consequence| carry(&mut consequence.location));
        self.findings.retain_mut(|finding| {
            finding.related.retain_mut(|related| carry(&mut related.location));
            finding.fixes.retain(|fix| !fix.edits.iter().any(|edit| shifts.contains_key(&edit.location.path)));
            carry(&mut finding.location)
        });
    }

    pub fn folders(&self) -> BTreeSet<&Path> {
        self.findings.iter().map(|finding| folder_of(&finding.location.path)).collect()
    }

    /// Adds the findings of `dir`. Each takes the place of its rule's general finding there, which says less.
    pub fn merge_into(&self, dir: &Path, findings: &mut Vec<Finding>) {
        let own = self.findings.iter().filter(|finding| folder_of(&finding.location.path) == dir);
        let taken: BTreeSet<_> = own.clone().map(|finding| (&finding.location, finding.rule)).collect();
        findings.retain(|finding| !taken.contains(&(&finding.location, finding.rule)));
        findings.extend(own.cloned());
    }

    pub fn consequences(&self, path: &Path) -> impl Iterator<Item = &Consequence> {
        self.consequences.iter().filter(move |consequence| *consequence.location.path == *path)
    }

    pub fn deletions_beside(&self, path: &Path) -> impl Iterator<Item = &Consequence> {
        self.deletions
            .iter()
            .filter(move |it| folder_of(&it.location.path) == folder_of(path) && *it.location.path != *path)
    }

    /// The surest change of a resource in the deployments of `roots`. Its address starts at a module under those.
    pub fn change_of(&self, resource: &GraphResource, roots: &[PathBuf]) -> Option<&Change> {
        let is_meant = |change: &&Change| {
            let calls = change.address.strip_suffix(&resource.address);
            change.location.path == resource.location.path && calls.is_some_and(|it| it.is_empty() || it.ends_with('.'))
        };
        let changes = self.pending.iter().filter(|it| roots.contains(&it.root)).flat_map(|it| &it.changes);
        changes.filter(is_meant).min_by_key(|change| !change.certain)
    }
}

/// Two texts that differ only between a common start and a common end.
struct Shift {
    same_until: usize,
    same_from: usize,
    /// Where `same_from` is in the new text.
    now_from: usize,
}

impl Shift {
    fn between(old: &str, new: &str) -> Self {
        let same_until = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
        Self { same_until, same_from: old.len() - end, now_from: new.len() - end }
    }

    fn of(&self, span: Span) -> Option<Span> {
        let range = span.range();
        if range.end <= self.same_until {
            return Some(span);
        }
        let start = self.now_from + range.start.checked_sub(self.same_from)?;
        Some(Span::new(start, start + range.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_stays_moves_or_goes() {
        let shift = Shift::between("aa é cc", "aa èè! cc");
        assert_eq!(shift.of(Span::new(0, 2)), Some(Span::new(0, 2)));
        assert_eq!(shift.of(Span::new(3, 5)), None);
        assert_eq!(shift.of(Span::new(6, 8)), Some(Span::new(9, 11)));
    }
}
