//! Standard output and standard error: colour, progress, and text that must not act on a terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_HELP_STYLE, DEFAULT_WARNING_STYLE, Style};
use anstream::{AutoStream, ColorChoice};
use anyhow::Context;
use lifecycle_engine::Severity;

/// Whether results are coloured. Follows `NO_COLOR`, `CLICOLOR_FORCE` and whether standard output is a terminal.
pub(super) fn has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub(super) fn paint(text: &str, style: Style, colour: bool) -> String {
    if colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

pub(super) fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => DEFAULT_ERROR_STYLE,
        Severity::Warning => DEFAULT_WARNING_STYLE,
        Severity::Hint => DEFAULT_HELP_STYLE,
    }
}

/// Writes results. A reader that has seen enough, such as `head`, is no failure.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    let choice = if has_colour() { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
    let mut out = AutoStream::new(io::stdout().lock(), choice);
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub(super) fn log(line: &str) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

pub(super) fn error(message: &dyn Display) {
    log(&format!("{}: {}", paint("error", DEFAULT_ERROR_STYLE, true), printable(&message.to_string())));
}

pub(super) fn warning(message: &str) {
    log(&format!("{}: {}", paint("warning", DEFAULT_WARNING_STYLE, true), printable(message)));
}

/// Whether a character would move the cursor, start an escape sequence or reorder the line.
pub(super) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The user's text on one line, with such characters spelt out.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars().map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// "1 file", "2 files", "2 repositories".
pub(super) fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ries"),
        None => format!("{number} {noun}s"),
    }
}

/// "a, b and c". Of more than `most` items, the rest are only counted.
pub(super) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut parts: Vec<_> = items.by_ref().take(most).collect();
    parts.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match parts.pop() {
        Some(last) if !parts.is_empty() => format!("{} and {last}", parts.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A line on a terminal that shows how far a long run has come. It is gone when this is dropped.
pub(super) struct ProgressLine {
    /// When to draw next, and whether anything is drawn; `None` without a terminal.
    state: Option<Mutex<(Instant, bool)>>,
}

impl ProgressLine {
    const QUIET_START: Duration = Duration::from_millis(300);
    const INTERVAL: Duration = Duration::from_millis(100);
    const WIDTH: usize = 48;

    pub(super) fn new() -> Self {
        Self { state: io::stderr().is_terminal().then(|| Mutex::new((Instant::now() + Self::QUIET_START, false))) }
    }

    pub(super) fn show(&self, doing: &str, done: usize, total: usize) {
        self.count(doing, done, total, "modules");
    }

    pub(super) fn count(&self, doing: &str, done: usize, total: usize, things: &str) {
        let Some(Ok(mut state)) = self.state.as_ref().map(Mutex::try_lock) else { return };
        if Instant::now() >= state.0 {
            *state = (Instant::now() + Self::INTERVAL, true);
            Self::draw(&format!("{doing}: {done} of {total} {things}"));
        }
    }

    fn draw(line: &str) {
        let _ = io::stderr().write_all(format!("{line:width$}\r", width = Self::WIDTH).as_bytes());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.state.as_ref().is_some_and(|state| state.lock().is_ok_and(|state| state.1)) {
            Self::draw("");
        }
    }
}
