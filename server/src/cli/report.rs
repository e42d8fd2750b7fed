//! Findings together with the text that they point at, for the output formats.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use lifecycle_engine::{Edit, Finding, Location, SourceFile, Span};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::project::paths::{folder_of, relative};
use crate::project::{Identity, Project};

pub(super) struct Report<'a> {
    cwd: &'a Path,
    findings: Vec<Finding>,
    files: FxHashMap<Arc<Path>, File>,
    /// Whether the first line of a location may be shown.
    quotable: FxHashMap<Location, bool>,
}

/// A location as users count: from 1, in characters.
#[derive(Serialize)]
pub(super) struct Place<'a> {
    /// Relative to the working directory, with `/`.
    pub(super) file: &'a str,
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) end_line: usize,
    pub(super) end_column: usize,
}

impl<'a> Report<'a> {
    pub(super) fn new(cwd: &'a Path) -> Self {
        Self { cwd, findings: Vec::new(), files: FxHashMap::default(), quotable: FxHashMap::default() }
    }

    pub(super) fn add(&mut self, project: &Project, findings: Vec<Finding>) {
        let edited = || findings.iter().flat_map(|it| &it.fixes).flat_map(|fix| &fix.edits).map(|edit| &edit.location);
        let related = findings.iter().flat_map(|it| &it.related).map(|related| &related.location);
        self.remember(project, related.chain(edited()).chain(findings.iter().map(|finding| &finding.location)));
        let lines: Vec<_> = edited().flat_map(|location| self.lines_of(location)).collect();
        self.remember(project, &lines);
        self.findings.extend(findings);
        self.findings.sort_by(|a, b| a.location.cmp(&b.location));
    }

    /// Keeps the text of each location's file. The other methods take only locations whose file is kept.
    pub(super) fn remember<'l>(&mut self, project: &Project, locations: impl IntoIterator<Item = &'l Location>) {
        let mut unjudged = FxHashSet::default();
        for location in locations {
            let path = &location.path;
            let new = || File { name: relative(path, self.cwd), source: None, lines: OnceLock::new() };
            let file = self.files.entry(path.clone()).or_insert_with(new);
            file.source = file.source.take().or_else(|| project.file(path));
            unjudged.extend((file.source.is_some() && !self.quotable.contains_key(location)).then_some(location));
        }
        self.quotable.par_extend(unjudged.into_par_iter().map(|it| (it.clone(), project.may_quote(it))));
    }

    pub(super) fn has_text(&self, location: &Location) -> bool {
        self.files[&location.path].source.is_some()
    }

    /// Sorted by file and position.
    pub(super) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(super) fn place(&self, location: &Location) -> Place<'_> {
        let (file, span) = (&self.files[&location.path], location.span.range());
        let ((line, column), (end_line, end_column)) = (file.position(span.start), file.position(span.end));
        Place { file: &file.name, line, column, end_line, end_column }
    }

    /// Whether the text of an edit may be shown. It can repeat the lines that it replaces.
    pub(super) fn may_show(&self, edit: &Edit) -> bool {
        self.lines_of(&edit.location).all(|line| self.quotable.get(&line) == Some(&true))
    }

    /// The start of each line's part of a location.
    fn lines_of<'r>(&'r self, Location { path, span }: &'r Location) -> impl Iterator<Item = Location> + 'r {
        let text = self.files[path].text().get(span.range()).unwrap_or_default();
        text.split_inclusive('\n').scan(span.start as usize, |start, line| {
            let at = std::mem::replace(start, *start + line.len());
            Some(Location { path: path.clone(), span: Span::at(at) })
        })
    }

    /// The line on which a location starts, without its ending, and the part of it that the location covers.
    /// Nothing for a line that may hold a secret.
    pub(super) fn first_line(&self, location: &Location) -> Option<(&str, Range<usize>)> {
        self.quotable.get(location).filter(|&&is_quotable| is_quotable)?;
        let (file, span) = (&self.files[&location.path], location.span.range());
        let (starts, number) = (&file.lines().starts, file.position(span.start).0);
        let start = starts[number - 1];
        let line = file.text()[start..starts.get(number).map_or(file.text().len(), |&next| next)]
            .trim_end_matches(['\n', '\r']);
        let within = |offset: usize| offset.saturating_sub(start).min(line.len());
        Some((line, within(span.start)..within(span.end)))
    }

    /// For each finding, a code that no other has and that stays when lines move or messages are reworded.
    pub(super) fn fingerprints(&self) -> Vec<String> {
        let mut seen: FxHashMap<String, usize> = FxHashMap::default();
        let numbered = |finding: &Finding| {
            let path = &finding.location.path;
            let Identity { address, rule, code } = Identity::of(finding, self.files[path].text());
            let key = [relative(folder_of(path), self.cwd), address.unwrap_or_default(), rule, code].join("\0");
            let hash = fingerprint(&[&key]);
            format!("{hash}:{}", seen.entry(key).and_modify(|times| *times += 1).or_insert(1))
        };
        self.findings.iter().map(numbered).collect()
    }
}

/// FNV-1a. Unlike the standard library's hashes, it is the same in every release.
pub(super) fn fingerprint(parts: &[&str]) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", parts.join("\0").bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

struct File {
    name: String,
    source: Option<SourceFile>,
    lines: OnceLock<Lines>,
}

struct Lines {
    starts: Vec<usize>,
    /// The number of characters before each [`STRIDE`] bytes, which keeps columns cheap in minified JSON.
    characters: Vec<usize>,
}

const STRIDE: usize = 512;

impl File {
    fn text(&self) -> &str {
        self.source.as_ref().map_or("", SourceFile::text)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let text = self.text();
            let totals = (0..text.len() / STRIDE).scan(0, |total, stride| {
                *total += characters(text, stride * STRIDE..(stride + 1) * STRIDE);
                Some(*total)
            });
            Lines {
                starts: [0].into_iter().chain(text.as_bytes().find_iter("\n").map(|at| at + 1)).collect(),
                characters: [0].into_iter().chain(totals).collect(),
            }
        })
    }

    fn position(&self, offset: usize) -> (usize, usize) {
        let (lines, text) = (self.lines(), self.text());
        let before = |at: usize| lines.characters[at / STRIDE] + characters(text, at - at % STRIDE..at);
        let offset = offset.min(text.len());
        let line = lines.starts.partition_point(|&start| start <= offset);
        (line, before(offset) - before(lines.starts[line - 1]) + 1)
    }
}

/// Counts those that start in a range of bytes.
fn characters(text: &str, range: Range<usize>) -> usize {
    text[text.ceil_char_boundary(range.start)..text.ceil_char_boundary(range.end)].chars().count()
}
