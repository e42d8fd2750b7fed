//! What the last comparison with git found. Its places move with the text until the next one is done.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use lifecycle_engine::ide::{Consequence, consequences};
use lifecycle_engine::{Finding, Impact, Location, SourceFile, Span, Workspace};
use rustc_hash::FxHashMap;

use crate::project::paths::folder_of;

#[derive(Default)]
pub(super) struct Predictions {
    findings: Vec<Finding>,
    consequences: Vec<Consequence>,
    /// The texts that the places refer to.
    files: FxHashMap<Arc<Path>, SourceFile>,
}

impl PartialEq for Predictions {
    fn eq(&self, other: &Self) -> bool {
        self.findings == other.findings && self.consequences == other.consequences
    }
}

impl Predictions {
    /// What lies in a deleted file is left out, since an editor has nowhere to show it.
    pub fn new(impacts: &[Impact], revision: &str, workspace: &Workspace) -> Self {
        let sound = impacts.iter().filter(|impact| !impact.is_broken);
        let mut findings: Vec<_> = sound.flat_map(|impact| impact.findings.iter().cloned()).collect();
        findings.sort_by(|a, b| (&a.location, a.rule, &a.message).cmp(&(&b.location, b.rule, &b.message)));
        findings.dedup_by(|a, b| (&a.location, a.rule, &a.message) == (&b.location, b.rule, &b.message));
        let mut files = FxHashMap::default();
        let mut exists = |at: &Location| {
            workspace.file(&at.path).inspect(|&file| drop(files.insert(at.path.clone(), file.clone()))).is_some()
        };
        findings.retain_mut(|finding| {
            finding.related.retain(|related| exists(&related.location));
            finding.fixes.retain(|fix| fix.edits.iter().all(|edit| exists(&edit.location)));
            exists(&finding.location)
        });
        let mut consequences = consequences(impacts, revision);
        consequences.retain(|consequence| exists(&consequence.location));
        Self { findings, consequences, files }
    }

    /// Moves each place to where its text is now. A place that was typed in goes, as does a fix to a changed file.
    pub fn follow(&mut self, workspace: &Workspace) {
        let mut shifts = FxHashMap::default();
        self.files.retain(|path, known| {
            let Some(current) = workspace.file(path) else {
                shifts.insert(path.clone(), None);
                return false;
            };
            if !std::ptr::eq(known.text(), current.text()) && known.text() != current.text() {
                shifts.insert(path.clone(), Some(Shift::between(known.text(), current.text())));
            }
            known.clone_from(current);
            true
        });
        if shifts.is_empty() {
            return;
        }
        let carry = |at: &mut Location| match shifts.get(&at.path) {
            Some(shift) => shift.as_ref().and_then(|shift| shift.of(at.span)).map(|span| at.span = span).is_some(),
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
