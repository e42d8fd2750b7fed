//! Turns two versions of a file into edits.

use std::path::Path;
use std::sync::Arc;

use lifecycle_engine::{Edit, Location, Span, without_mark};
use similar::{DiffOp, DiffTag, TextDiff};

/// Replaces only the lines that differ, so that the cursor and marks stay where they are.
pub(super) fn changed_lines(path: &Arc<Path>, old: &str, new: &str) -> Vec<Edit> {
    let (old, new) = (without_mark(old), without_mark(new));
    let diff = TextDiff::from_lines(old, new);
    let (old_starts, new_starts) = (line_starts(diff.iter_old_slices()), line_starts(diff.iter_new_slices()));
    let edit = |op: &DiffOp| {
        let (removed, added) = (op.old_range(), op.new_range());
        let span = Span::new(old_starts[removed.start], old_starts[removed.end]);
        let text = new[new_starts[added.start]..new_starts[added.end]].to_owned();
        Edit { location: Location { path: path.clone(), span }, text }
    };
    diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).map(edit).collect()
}

/// Where each line starts, and where the last one ends.
fn line_starts<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut starts = vec![0];
    lines.for_each(|line| starts.push(starts[starts.len() - 1] + line.len()));
    starts
}
