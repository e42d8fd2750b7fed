//! The scanner's position in the text, and the smallest pieces it reads: white space, comments, names and numbers.

use smol_str::SmolStr;

use super::Span;
use super::fault::{Fault, Problem};

/// Blocks, brackets and JSON values are read by recursion, so their depth is capped.
pub(super) const MAX_DEPTH: usize = 128;

/// The ASCII characters of a name.
static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        byte += 1;
    }
    table
};

const EIGHT_SPACES: u64 = u64::from_le_bytes([b' '; 8]);

pub(super) type Scan<T = ()> = Result<T, Box<Fault>>;

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    /// The byte `ahead` of the position, or 0 past the end.
    #[inline]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub fn eat_char(&mut self) {
        self.at += self.text[self.at..].chars().next().map_or(0, char::len_utf8);
    }

    pub fn at_line_break(&self) -> bool {
        self.peek() == b'\n' || (self.peek() == b'\r' && self.peek_at(1) == b'\n')
    }

    pub fn eat_line_break(&mut self) -> bool {
        self.eat("\n") || self.eat("\r\n")
    }

    /// Moves to the line break, or to the end of the text.
    pub fn skip_line(&mut self) {
        let rest = self.rest();
        self.at += match memchr::memchr(b'\n', rest) {
            Some(end) if end > 0 && rest[end - 1] == b'\r' => end - 1,
            Some(end) => end,
            None => rest.len(),
        };
    }

    /// Skips one comment. One that is never closed is left for the caller to trip over.
    pub fn eat_comment(&mut self) -> bool {
        match (self.peek(), self.peek_at(1)) {
            (b'#', _) | (b'/', b'/') => self.skip_line(),
            (b'/', b'*') => match memchr::memmem::find(&self.rest()[2..], b"*/") {
                Some(end) => self.at += end + 4,
                None => return false,
            },
            _ => return false,
        }
        true
    }

    pub fn skip_spaces(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            // Indentation and alignment are a third of most files, so eight bytes are compared at once.
            let others = self.rest().first_chunk().map_or(1, |&next| u64::from_le_bytes(next) ^ EIGHT_SPACES);
            self.at += (others.trailing_zeros() as usize / 8).max(1);
        }
    }

    /// Skips spaces and comments, and line breaks too if `over_lines`.
    #[inline]
    pub fn skip_trivia(&mut self, over_lines: bool) {
        if matches!(self.peek(), b' ' | b'\t' | b'#' | b'/') || (over_lines && matches!(self.peek(), b'\n' | b'\r')) {
            self.skip_found_trivia(over_lines);
        }
    }

    #[inline(never)]
    fn skip_found_trivia(&mut self, over_lines: bool) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.skip_spaces(),
                b'\n' | b'\r' if over_lines && self.eat_line_break() => {}
                b'#' | b'/' if self.eat_comment() => {}
                _ => return,
            }
        }
    }

    pub fn word(&mut self) -> Option<&'a str> {
        let start = self.at;
        if matches!(self.peek(), b'0'..=b'9' | b'-') {
            return None;
        }
        loop {
            let rest = self.rest();
            self.at += rest.iter().position(|&byte| !IN_WORD[usize::from(byte)]).unwrap_or(rest.len());
            if self.peek().is_ascii() || !self.eat_letter(self.at == start) {
                return (self.at > start).then(|| &self.text[start..self.at]);
            }
        }
    }

    /// Reads one character of a name, from outside ASCII.
    #[cold]
    fn eat_letter(&mut self, is_first: bool) -> bool {
        let fits = if is_first { unicode_ident::is_xid_start } else { unicode_ident::is_xid_continue };
        self.text[self.at..].starts_with(fits).then(|| self.eat_char()).is_some()
    }

    pub fn eat_word(&mut self, wanted: &str) -> bool {
        let start = self.at;
        let found = self.peek() == wanted.as_bytes()[0] && self.word() == Some(wanted);
        self.at = if found { self.at } else { start };
        found
    }

    /// Reads what HCL takes for one number token, which may be no valid number: `1.2.3`.
    pub fn number(&mut self) -> &'a str {
        let start = self.at;
        let mut end = start;
        loop {
            let signed = usize::from(matches!(self.peek_at(1), b'+' | b'-'));
            match self.peek() {
                b'0'..=b'9' => self.at += 1,
                b'e' | b'E' if self.peek_at(1 + signed).is_ascii_digit() => self.at += 2 + signed,
                b'.' if self.peek_at(1) != b'.' => {
                    self.at += 1;
                    continue;
                }
                _ => break,
            }
            end = self.at;
        }
        self.at = end;
        &self.text[start..end]
    }

    /// Reads `<<MARKER` or `<<-MARKER` and its line break.
    pub fn heredoc_start(&mut self) -> Option<&'a str> {
        let mut ahead = self.clone();
        let marker = (ahead.eat("<<-") || ahead.eat("<<")).then(|| ahead.word())??;
        ahead.eat_line_break().then(|| *self = ahead)?;
        Some(marker)
    }

    /// At the start of a line: reads up to the line break if the line holds `marker` alone.
    pub fn heredoc_end(&mut self, marker: &str) -> bool {
        let mut ahead = self.clone();
        ahead.skip_spaces();
        if !ahead.eat(marker) {
            return false;
        }
        ahead.skip_spaces();
        let ends = ahead.at_line_break() || ahead.at_end();
        self.at = if ends { ahead.at } else { self.at };
        ends
    }

    /// Reads a quoted string with no escape and no template in it.
    pub fn plain_string(&mut self) -> Option<SmolStr> {
        let inner = self.rest().strip_prefix(b"\"")?;
        let len = inner.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\r' | b'{'))?;
        (inner[len] == b'"').then(|| {
            self.at += len + 2;
            self.text[self.at - len - 1..self.at - 1].into()
        })
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    pub fn fault_at<T>(&self, span: Span, problem: Problem) -> Scan<T> {
        Err(Box::new(Fault { span, problem }))
    }

    /// A fault on the next word or character. Characters that are wrong anywhere get their own explanation.
    pub fn expected<T>(&mut self, what: &'static str) -> Scan<T> {
        let mut ahead = self.clone();
        if !self.at_line_break() && ahead.word().is_none() {
            ahead.eat_char();
        }
        let span = ahead.span_from(self.at);
        let problem = match (self.peek(), self.peek_at(1)) {
            (b'\\', b'"') => Problem::Legacy("quotes inside `${…}` are no longer escaped; write `\"` for `\\\"`"),
            (b'\r', next) if next != b'\n' => Problem::Invalid("a line must end in LF or CRLF, not in CR alone"),
            (b'\'', _) => Problem::Invalid("a string takes double quotes"),
            (b'/', b'*') => {
                self.at = self.text.len();
                Problem::Unclosed("comment")
            }
            _ => Problem::Expected(what),
        };
        self.fault_at(span, problem)
    }
}

/// Whether a name can be written in a reference.
pub(crate) fn is_identifier(name: &str) -> bool {
    Cursor::new(name, 0).word() == Some(name)
}
