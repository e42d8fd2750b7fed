//! The one place where byte offsets become the editor's positions, and back.

use lifecycle_engine::{Span, without_mark};
use ropey::{Rope, RopeSlice};
use tower_lsp::lsp_types::{Position, PositionEncodingKind, Range, TextDocumentContentChangeEvent};

/// The unit in which the editor counts columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The first that the editor offers.
    pub fn negotiate(offered: &[PositionEncodingKind]) -> Self {
        let known = |kind| [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|known| known.kind() == kind);
        offered.iter().cloned().find_map(known).unwrap_or_default()
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }
}

/// A file as the editor sees it. Cheap to clone.
#[derive(Clone)]
pub(super) struct Text {
    rope: Rope,
    encoding: Encoding,
}

impl Text {
    pub fn new(text: &str, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(text), encoding }
    }

    /// The bytes at the start that the engine leaves out. Few editors send any.
    fn skipped(&self) -> usize {
        let (start, ..) = self.rope.chunk_at_byte(0);
        start.len() - without_mark(start).len()
    }

    pub fn contents(&self) -> String {
        String::from(&self.rope)
    }

    pub fn apply(&mut self, change: &TextDocumentContentChangeEvent) {
        let Some(range) = change.range else {
            self.rope = Rope::from_str(&change.text);
            return;
        };
        let (start, end) = (self.char_at(range.start), self.char_at(range.end));
        self.rope.remove(start.min(end)..start.max(end));
        self.rope.insert(start.min(end), &change.text);
    }

    /// A position past the end of a line or of the file stands for that end.
    pub fn offset(&self, position: Position) -> u32 {
        self.rope.char_to_byte(self.char_at(position)).saturating_sub(self.skipped()) as u32
    }

    /// The same, but a position in a line's indentation stands for the first thing on the line.
    pub fn nearest_code(&self, position: Position) -> u32 {
        let line = self.rope.get_line(position.line as usize).into_iter().flat_map(|line| line.chars());
        let indent = line.take_while(|c| matches!(c, ' ' | '\t')).count() as u32;
        self.offset(Position::new(position.line, position.character.max(indent)))
    }

    /// The lines that a range touches, without the last line break.
    pub fn whole_lines(&self, range: Range) -> Span {
        let (first, last) = (range.start.line.min(range.end.line), range.start.line.max(range.end.line));
        Span { start: self.offset(Position::new(first, 0)), end: self.offset(Position::new(last, u32::MAX)) }
    }

    pub fn selection(&self, range: Range) -> Span {
        let [start, end] = [range.start, range.end].map(|position| self.offset(position));
        Span { start: start.min(end), end: start.max(end) }
    }

    pub fn line_end(&self, line: u32) -> Position {
        self.position(self.offset(Position::new(line, u32::MAX)))
    }

    pub fn position(&self, offset: u32) -> Position {
        let byte = (offset as usize + self.skipped()).min(self.rope.len_bytes());
        let index = self.rope.byte_to_char(byte);
        let line = self.rope.char_to_line(index);
        let before = self.rope.slice(self.rope.line_to_char(line)..index);
        let column = match self.encoding {
            Encoding::Utf8 => before.len_bytes(),
            Encoding::Utf16 => before.len_utf16_cu(),
            Encoding::Utf32 => before.len_chars(),
        };
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    fn char_at(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize).map(without_line_break) else {
            return self.rope.len_chars();
        };
        let column = position.character as usize;
        let within = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
            Encoding::Utf32 => column.min(line.len_chars()),
        };
        self.rope.line_to_char(position.line as usize) + within
    }
}

fn without_line_break(line: RopeSlice<'_>) -> RopeSlice<'_> {
    let ending = line.chars_at(line.len_chars()).reversed().take_while(|last| matches!(last, '\r' | '\n')).count();
    line.slice(..line.len_chars() - ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_in_the_agreed_unit() {
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)] {
            let text = Text::new("a\r\né😀b\r\n", encoding);
            assert_eq!(text.position(9), Position::new(1, column));
            assert_eq!(text.offset(Position::new(1, column)), 9);
        }
    }

    #[test]
    fn stray_positions_are_clamped() {
        let text = Text::new("😀\r\nb", Encoding::Utf16);
        assert_eq!(text.offset(Position::new(0, 1)), 0);
        assert_eq!(text.offset(Position::new(0, 99)), 4);
        assert_eq!(text.offset(Position::new(9, 0)), 7);
        assert_eq!(text.position(99), Position::new(1, 1));
    }

    #[test]
    fn lines_break_where_the_protocol_breaks_them() {
        let text = Text::new("a\u{2028}\u{c}\u{85}b\rc", Encoding::Utf32);
        assert_eq!(text.position(7), Position::new(0, 4));
        assert_eq!(text.position(9), Position::new(1, 0));
    }

    #[test]
    fn a_byte_order_mark_that_an_editor_sends_takes_a_column_and_no_offset() {
        let text = Text::new("\u{feff}ab", Encoding::Utf16);
        assert_eq!(text.range(Span::new(0, 1)), Range::new(Position::new(0, 1), Position::new(0, 2)));
        assert_eq!(text.offset(Position::new(0, 2)), 1);
    }
}
