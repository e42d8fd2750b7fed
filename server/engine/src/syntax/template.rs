//! The scanner's part for quoted strings, heredocs and the templates inside them.

use super::Span;
use super::cursor::{Cursor, MAX_DEPTH, Scan};
use super::fault::Problem;
use super::value::ValueScanner;

#[derive(Clone, Copy)]
pub(super) enum Delimiter<'a> {
    Quote,
    Heredoc(&'a str),
    /// The content of a JSON string, which ends with the text.
    None,
}

/// Why a run of literal text stopped.
#[derive(PartialEq)]
pub(super) enum Stop {
    /// The delimiter was read.
    Closed,
    /// `${` was read.
    Interpolation,
    /// `%{` was read.
    Directive,
    /// At a backslash in a quoted string.
    Escape,
    /// At the end of a quoted string's line, or of the text.
    Unclosed,
}

/// Reads literal text up to the next thing that means something.
pub(super) fn literal(cursor: &mut Cursor<'_>, delimiter: Delimiter<'_>) -> Stop {
    let quoted = matches!(delimiter, Delimiter::Quote);
    loop {
        if let Delimiter::Heredoc(marker) = delimiter
            && cursor.text.as_bytes()[cursor.at - 1] == b'\n'
            && cursor.heredoc_end(marker)
        {
            return Stop::Closed;
        }
        let rest = cursor.rest();
        let next = match quoted {
            true => rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'$' | b'%' | b'\n' | b'\r')),
            false => memchr::memchr3(b'$', b'%', b'\n', rest),
        };
        cursor.at += next.unwrap_or(rest.len());
        match cursor.peek() {
            _ if cursor.at_end() => return Stop::Unclosed,
            b'\n' | b'\r' if quoted => return Stop::Unclosed,
            b'\\' => return Stop::Escape,
            b'"' if cursor.eat("\"") => return Stop::Closed,
            _ if cursor.eat("$${") || cursor.eat("%%{") => {}
            _ if cursor.eat("${") => return Stop::Interpolation,
            _ if cursor.eat("%{") => return Stop::Directive,
            _ => cursor.at += 1,
        }
    }
}

/// A directive that still waits for its end.
struct Open {
    is_loop: bool,
    span: Span,
    bound: usize,
}

impl ValueScanner<'_> {
    pub(super) fn quoted(&mut self) -> Scan {
        let start = self.cursor.at;
        if self.quoted_references && self.cursor.plain_string().is_some() {
            let mut inner = ValueScanner::new(Cursor::new(&self.cursor.text[..self.cursor.at - 1], start + 1));
            if inner.expression(false).is_ok() {
                self.references.append(&mut inner.references);
            }
            return Ok(());
        }
        self.cursor.at += 1;
        self.template(Delimiter::Quote, start)
    }

    pub(super) fn heredoc(&mut self) -> Scan {
        let start = self.cursor.at;
        match self.cursor.heredoc_start() {
            Some(marker) => self.template(Delimiter::Heredoc(marker), start),
            None => self.cursor.expected("a value; a heredoc's marker must be the last thing on its line"),
        }
    }

    pub(super) fn template(&mut self, delimiter: Delimiter<'_>, start: usize) -> Scan {
        let (mut open, mut runs, mut from) = (Vec::new(), Vec::new(), self.cursor.at);
        loop {
            let stop = literal(&mut self.cursor, delimiter);
            let end = match (&stop, delimiter) {
                (Stop::Escape, _) => {
                    self.escape()?;
                    continue;
                }
                (Stop::Interpolation | Stop::Directive, _) => self.cursor.at - 2,
                (_, Delimiter::None) => self.cursor.at,
                (Stop::Closed, Delimiter::Quote) => self.cursor.at - 1,
                (Stop::Closed, _) => self.cursor.text[..self.cursor.at].rfind('\n').map_or(0, |at| at + 1),
                (_, Delimiter::Quote) => {
                    return self.cursor.fault_at(self.cursor.span_from(start), Problem::Unclosed("string"));
                }
                _ => return self.cursor.fault_at(Span::new(start, start + 2), Problem::UnclosedHeredoc),
            };
            runs.extend(self.skeleton.is_some().then_some(from..end));
            match stop {
                Stop::Interpolation => {
                    self.cursor.eat("~");
                    self.expression(true)?;
                    self.close_sequence()?;
                }
                Stop::Directive => self.directive(&mut open)?,
                _ => break,
            }
            from = self.cursor.at;
        }
        if let Some(skeleton) = &mut self.skeleton {
            skeleton.template(self.cursor.text, start..self.cursor.at, &runs, !matches!(delimiter, Delimiter::None));
        }
        open.pop().map_or(Ok(()), |open| self.cursor.fault_at(open.span, Problem::Unclosed("directive")))
    }

    fn close_sequence(&mut self) -> Scan {
        self.cursor.skip_trivia(true);
        self.cursor.eat("~");
        self.expect("}", "`}`")
    }

    fn escape(&mut self) -> Scan {
        let start = self.cursor.at;
        let digits = match self.cursor.peek_at(1) {
            b'n' | b'r' | b't' | b'"' | b'\\' => Some(0),
            b'u' => Some(4),
            b'U' => Some(8),
            _ => None,
        };
        match digits.filter(|&digits| (0..digits).all(|n| self.cursor.peek_at(2 + n).is_ascii_hexdigit())) {
            Some(digits) => {
                self.cursor.at += 2 + digits;
                Ok(())
            }
            None => {
                let why = "this backslash starts no escape sequence; write `\\\\` for a backslash";
                self.cursor.fault_at(Span::new(start, start + 1), Problem::Invalid(why))
            }
        }
    }

    fn directive(&mut self, open: &mut Vec<Open>) -> Scan {
        let span = self.cursor.span_from(self.cursor.at - 2);
        let bound = self.bound.len();
        if open.len() + bound > MAX_DEPTH {
            return self.cursor.fault_at(span, Problem::TooDeep);
        }
        self.cursor.eat("~");
        self.cursor.skip_trivia(true);
        match (self.cursor.word(), open.last().map(|open| open.is_loop)) {
            (Some("if"), _) => {
                self.expression(true)?;
                open.push(Open { is_loop: false, span, bound });
            }
            (Some("for"), _) => {
                self.loop_header()?;
                open.push(Open { is_loop: true, span, bound });
            }
            (Some("else"), Some(false)) => {}
            (Some("endif"), Some(false)) | (Some("endfor"), Some(true)) => {
                self.bound.truncate(open.pop().map_or(bound, |open| open.bound));
            }
            _ => {
                let why = "this directive does not fit here; write `%%{` for the text `%{`";
                return self.cursor.fault_at(span, Problem::Invalid(why));
            }
        }
        self.close_sequence()
    }
}

/// `text` as an HCL string that stands for exactly that text.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for char in text.replace("${", "$${").replace("%{", "%%{").chars() {
        match char {
            '"' | '\\' => quoted.extend(['\\', char]),
            _ if char.is_control() => quoted += &format!("\\u{:04x}", u32::from(char)),
            _ => quoted.push(char),
        }
    }
    quoted + "\""
}
