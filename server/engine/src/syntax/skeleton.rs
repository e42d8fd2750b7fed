//! The copy of a value that hcl-edit parses.
//!
//! hcl-edit rejects some valid line breaks and repeated keys, misreads heredocs, rounds numbers, and takes quadratic
//! time on an object. So it gets the structure alone, byte for byte in the same places: on one line, with filler for
//! text and digits, a heredoc as a quoted string, and `{ k = v }` as the list `[ k , v ]`.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::cursor::Cursor;

pub(super) struct Skeleton {
    bytes: Vec<u8>,
    /// The text that each run of filler in a template stands for, by its start.
    literals: FxHashMap<usize, SmolStr>,
}

impl Skeleton {
    pub fn new(text: &str) -> Self {
        Self { bytes: text.into(), literals: FxHashMap::default() }
    }

    pub fn fill(&mut self, range: Range<usize>, byte: u8) {
        self.bytes[range].fill(byte);
    }

    /// Takes in the template that lies at `whole`, given the `runs` of text around its `${…}` and `%{…}`.
    pub fn template(&mut self, text: &str, whole: Range<usize>, runs: &[Range<usize>], is_delimited: bool) {
        let opener = if is_delimited { &text[whole.start..runs[0].start] } else { "" };
        let edge = usize::from(is_delimited);
        self.fill(whole.start..whole.start + edge, b'"');
        self.fill(whole.end - edge..whole.end, b'"');
        for (at, lines) in literals(text, runs, opener).into_iter().enumerate() {
            let start = if at == 0 { whole.start + edge } else { runs[at].start };
            let end = if at + 1 == runs.len() { whole.end - edge } else { runs[at].end };
            self.fill(start..end, b'x');
            self.literals.extend(lines.map(|lines| (start, lines.concat().into())));
        }
    }

    /// The copy, and the text of its templates.
    pub fn finish(self) -> Option<(String, FxHashMap<usize, SmolStr>)> {
        let filled = String::from_utf8(self.bytes).ok()?;
        let (mut cursor, mut line) = (Cursor::new(&filled, 0), String::with_capacity(filled.len()));
        while !cursor.at_end() {
            cursor.skip_trivia(true);
            line.extend(std::iter::repeat_n(' ', cursor.at - line.len()));
            cursor.eat_char();
            cursor.at += cursor.rest().iter().take_while(|byte| !b"#/\n\r\t".contains(byte)).count();
            line.push_str(&filled[line.len()..cursor.at]);
        }
        Some((line, self.literals))
    }
}

/// The lines of each run, with escapes, `~` and `<<-` applied. A quoted run counts as one line.
fn literals(text: &str, runs: &[Range<usize>], opener: &str) -> Vec<Option<Vec<String>>> {
    let lines = |(at, run): (usize, &Range<usize>)| {
        let raw = &text[run.clone()];
        let mut lines: Vec<String> = match opener == "\"" && raw.contains('\\') {
            true => vec![hcl_edit::parser::parse_expr(&format!("\"{raw}\"")).ok()?.as_str()?.to_owned()],
            false if !raw.contains('{') => raw.split_inclusive('\n').map(str::to_owned).collect(),
            false => raw.split_inclusive('\n').map(|line| line.replace("$${", "${").replace("%%{", "%{")).collect(),
        };
        if let Some(first) = lines.first_mut().filter(|_| at > 0 && text[..run.start].ends_with("~}")) {
            *first = first.trim_start().to_owned();
        }
        if let Some(last) = lines.last_mut().filter(|_| at + 1 < runs.len() && text[run.end + 2..].starts_with('~')) {
            last.truncate(last.trim_end().len());
        }
        Some(lines)
    };
    let mut runs: Vec<_> = runs.iter().enumerate().map(lines).collect();
    if opener.starts_with("<<-") {
        unindent(&mut runs);
    }
    runs
}

/// Removes the indent that all lines share. Blank lines neither count nor change, and a line that `~` has joined to
/// the one before is no line.
fn unindent(runs: &mut [Option<Vec<String>>]) {
    let (count, mut indented, mut starts_line) = (runs.len(), Vec::new(), true);
    for (at, lines) in runs.iter_mut().flatten().enumerate() {
        for line in lines {
            let is_blank = line.ends_with('\n') && line.trim().is_empty();
            if std::mem::replace(&mut starts_line, line.ends_with('\n')) && !is_blank {
                indented.push(line);
            }
        }
        if std::mem::take(&mut starts_line) && at + 1 < count {
            return;
        }
    }
    let indent = indented.iter().map(|line| line.chars().take_while(|c| c.is_whitespace()).count()).min();
    for line in indented {
        *line = line.chars().skip(indent.unwrap_or(0)).collect();
    }
}
