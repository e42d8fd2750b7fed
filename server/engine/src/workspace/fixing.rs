//! Chooses the fixes that can be applied together.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Workspace;
use crate::finding::{Edit, Finding, Fix};

/// One round of fixing: the first allowed fix of as many findings as do not get in each other's way, as sorted edits.
/// Apply them, check again, and repeat until nothing is left.
///
/// Two fixes get in each other's way if they change one top-level block differently, or add the same name.
pub fn select_edits(workspace: &Workspace, findings: &[Finding], allow_unsafe: bool) -> Vec<Edit> {
    let mut taken = FxHashMap::default();
    let mut declared = FxHashSet::default();
    for finding in findings {
        let Some(fix) = finding.fixes.iter().find(|fix| fix.safe || allow_unsafe) else { continue };
        let names = fix.declares.iter().map(|address| (finding.location.path.parent(), address));
        let blocks = by_block(workspace, fix);
        let fits = blocks.iter().all(|(block, edits)| taken.get(block).is_none_or(|other| other == edits));
        if fits && names.clone().all(|name| !declared.contains(&name)) {
            declared.extend(names);
            taken.extend(blocks);
        }
    }
    let mut edits: Vec<Edit> = taken.into_values().flatten().cloned().collect();
    edits.sort_by(|a, b| a.location.cmp(&b.location));
    edits
}

/// The edits of a fix by file and start of their top-level block; one between blocks stands alone.
fn by_block<'a>(workspace: &Workspace, fix: &'a Fix) -> Vec<((&'a Path, u32), &'a [Edit])> {
    let block = |edit: &'a Edit| {
        let (path, start) = (&*edit.location.path, edit.location.span.start);
        (path, workspace.file(path).and_then(|file| file.block_at(start)).map_or(start, |block| block.span().start))
    };
    let keys: Vec<_> = fix.edits.iter().map(block).collect();
    let mut rest = &fix.edits[..];
    keys.chunk_by(|a, b| a == b).map(|run| (run[0], rest.split_off(..run.len()).unwrap_or_default())).collect()
}
