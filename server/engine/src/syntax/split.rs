//! Cuts native text into top-level chunks, and keeps those that an edit did not touch.

use std::sync::Arc;

use super::Span;
use super::body::{BodyScanner, Recovery};
use super::cursor::Cursor;
use super::fault::{Fault, Problem};
use super::summary::{Chunk, RawItem};

pub(super) const MAX_BLOCK_BYTES: usize = 1 << 20;
/// A broken block yields no more findings than this.
const MAX_FAULTS: usize = 20;
/// Recovery reads ahead. Past this many bytes for one file it gives up, which keeps the cost linear.
const MAX_READ_AHEAD: usize = 64 << 20;

/// The kinds of top-level block, each with its number of labels.
pub(super) const TOP_LEVEL: [(&str, usize); 15] = [
    ("resource", 2),
    ("data", 2),
    ("ephemeral", 2),
    ("action", 2),
    ("variable", 1),
    ("output", 1),
    ("module", 1),
    ("provider", 1),
    ("check", 1),
    ("locals", 0),
    ("terraform", 0),
    ("language", 0),
    ("moved", 0),
    ("removed", 0),
    ("import", 0),
];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Placed {
    pub start: usize,
    pub chunk: Arc<Chunk>,
}

/// The previous version of a file, or a copy of it.
#[derive(Default)]
pub(super) struct Previous<'a> {
    pub text: &'a str,
    pub chunks: &'a [Placed],
}

/// A chunk depends only on the text from its start to its reach, so reusing one gives what scanning it would.
pub(super) fn split(text: &str, previous: &Previous<'_>) -> Vec<Placed> {
    let (old, new) = (previous.text.as_bytes(), text.as_bytes());
    let prefix =
        common_length(old.chunks(64).zip(new.chunks(64)), |a, b| a.iter().zip(b).take_while(|(a, b)| a == b).count());
    let suffix = common_length(old.rchunks(64).zip(new.rchunks(64)), |a, b| {
        a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
    });
    let starting_at = |start: usize| {
        let found = previous.chunks.binary_search_by_key(&start, |placed| placed.start).ok()?;
        Some(&previous.chunks[found].chunk)
            .filter(|chunk| chunk.faults.first().is_none_or(|fault| fault.problem != Problem::TooBroken))
    };
    let reusable = |start: usize| match new.len() - start <= suffix {
        true => starting_at(old.len() - (new.len() - start)),
        false => starting_at(start).filter(|chunk| start + chunk.reach < prefix),
    };

    let mut cursor = Cursor::new(text, 0);
    let (mut chunks, mut read_ahead) = (Vec::new(), 0);
    loop {
        cursor.skip_trivia(true);
        let start = cursor.at;
        let chunk = match &text[start..] {
            "" => return chunks,
            rest if read_ahead > MAX_READ_AHEAD => Arc::new(unread(Problem::TooBroken, rest.len())),
            rest => reusable(start).cloned().unwrap_or_else(|| Arc::new(scan(rest))),
        };
        read_ahead += chunk.reach - chunk.len;
        cursor.at += chunk.len;
        chunks.push(Placed { start, chunk });
    }
}

/// Compares whole stretches first, as that is many times faster than byte by byte.
fn common_length<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>, within: fn(&[u8], &[u8]) -> usize) -> usize {
    let mut length = 0;
    for (old, new) in pairs {
        if old != new {
            return length + within(old, new);
        }
        length += old.len();
    }
    length
}

/// Text that is passed over, with the reason.
pub(super) fn unread(problem: Problem, len: usize) -> Chunk {
    Chunk { item: None, faults: [Fault { span: Span::at(0), problem }].into(), len, reach: len }
}

/// Reads the chunk at the start of `text`, which is not empty.
fn scan(text: &str) -> Chunk {
    if text.starts_with("/*") {
        let fault = Fault { span: Span::new(0, 2), problem: Problem::Unclosed("comment") };
        return Chunk { item: None, faults: [fault].into(), len: text.len(), reach: text.len() };
    }
    // An argument, as in a variable file, may be as large as its file.
    let mut header = Cursor::new(text, 0);
    header.word();
    header.skip_trivia(false);
    let limit = if header.peek() == b'=' { text.len() } else { MAX_BLOCK_BYTES };
    let window = &text[..text.floor_char_boundary(limit + 1024)];
    let mut strict = BodyScanner::new(window, Recovery::None);
    let result = strict.line();
    let read = strict.cursor.at;
    match result {
        Ok(item) if read <= limit => Chunk { item, faults: Box::default(), len: read, reach: read + 2 },
        Err(fault) if read <= limit || strict.first_header.is_some() => {
            let from = strict.first_header.map_or(usize::MAX, |line| line - 1).min(fault.span.start as usize);
            let cut = next_header(window, from);
            let chunk = recover(&window[..cut]);
            Chunk { reach: line_end(window, read.max(cut)) + 2, ..chunk }
        }
        Ok(_) if read < window.len() || read == text.len() => too_large(window, read, read + 2),
        _ => {
            let end = next_header(text, read - 1);
            too_large(window, end, line_end(text, end) + 2)
        }
    }
}

/// Reads a broken chunk from `text`, which ends where the next one surely starts.
fn recover(text: &str) -> Chunk {
    let attempt = |recovery| {
        let mut scanner = BodyScanner::new(text, recovery);
        let item = scanner.line().ok().flatten();
        scanner.faults.truncate(MAX_FAULTS);
        // What follows a line that is no item would only give more faults of the same origin.
        let len = if item.is_some() { scanner.cursor.at } else { text.len() };
        Chunk { item, faults: scanner.faults.into(), len, reach: 0 }
    };
    let unclosed = |fault: &Fault| fault.problem == Problem::Unclosed("block");
    let chunk = attempt(Recovery::SkipItem);
    if chunk.faults.iter().any(unclosed) { attempt(Recovery::ByIndent) } else { chunk }
}

/// The block keeps its header, so that it still declares its address.
fn too_large(text: &str, len: usize, reach: usize) -> Chunk {
    let header = &text[..memchr::memchr2(b'{', b'\n', text.as_bytes()).map_or(0, |at| at + 1)];
    let item = BodyScanner::new(header, Recovery::SkipItem).line().ok().flatten();
    let item = item.filter(|item| matches!(item, RawItem::Block(_)));
    let span = item.as_ref().map_or(Span::at(0), |item| item.name().span);
    Chunk { item, faults: [Fault { span, problem: Problem::BlockTooLarge }].into(), len, reach }
}

fn line_end(text: &str, from: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[from..]).map_or(text.len(), |at| from + at)
}

/// The start of the first line after `from` that opens a top-level block, or the end of the text.
fn next_header(text: &str, from: usize) -> usize {
    let mut lines = memchr::memchr_iter(b'\n', &text.as_bytes()[from..]).map(|at| from + at + 1);
    lines.find(|&line| is_header(&text[line..])).unwrap_or(text.len())
}

/// Whether `line` opens a top-level block. Only a resource is believed when it is indented.
pub(super) fn is_header(line: &str) -> bool {
    let mut cursor = Cursor::new(line, 0);
    cursor.skip_spaces();
    let indented = cursor.at > 0;
    let word = cursor.word().filter(|&word| !indented || word == "resource");
    let Some(&(_, labels)) = TOP_LEVEL.iter().find(|(keyword, _)| Some(*keyword) == word) else { return false };
    let labelled = (0..labels).all(|_| {
        cursor.skip_spaces();
        cursor.word().is_some() || cursor.plain_string().is_some()
    });
    cursor.skip_spaces();
    labelled && cursor.peek() == b'{'
}
