//! Where a file shows what its edits do. A mark becomes an inlay hint or a diagnostic, and a part of a hover.

use std::path::Path;

use lifecycle_engine::Span;
use lifecycle_engine::ide::Consequence;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, Position, Range};

use super::predictions::Predictions;
use super::text::Text;
use super::view::SOURCE;

pub(super) struct Mark<'a> {
    /// What was edited.
    pub span: Span,
    is_deletion: bool,
    /// Where its hint goes.
    pub position: Position,
    pub label: String,
    pub markdown: &'a str,
}

impl Mark<'_> {
    /// An edit is explained anywhere on its line. A deletion is not, or it would seem to be that line's fate.
    pub fn is_at(&self, cursor: Position, text: &Text) -> bool {
        match self.is_deletion {
            true => text.position(text.offset(cursor)) == self.position,
            false => cursor.line == self.position.line,
        }
    }

    pub fn diagnostic(self, text: &Text) -> Diagnostic {
        let range = if self.span.start == self.span.end {
            Range::new(self.position, self.position)
        } else {
            text.range(self.span)
        };
        let (severity, source) = (Some(DiagnosticSeverity::INFORMATION), Some(SOURCE.into()));
        Diagnostic { range, severity, source, message: self.label, ..Default::default() }
    }
}

/// Those of the file's own edits, and at its end those of the files that were deleted from its folder.
pub(super) fn marks<'a>(predictions: &'a Predictions, path: &Path, text: &Text) -> Vec<Mark<'a>> {
    let own = |&Consequence { ref location, is_deletion, ref label, ref markdown, .. }: &'a Consequence| {
        let (span, start) = (location.span, text.position(location.span.start));
        match is_deletion {
            true => Mark { span, is_deletion, position: start, label: format!("deleted here: {label}"), markdown },
            false => Mark { span, is_deletion, position: text.line_end(start.line), label: label.clone(), markdown },
        }
    };
    let of_neighbour = |Consequence { location, label, markdown, .. }: &'a Consequence| {
        let label = format!("{} was deleted: {label}", location.path.file_name().unwrap_or_default().display());
        Mark { span: Span::default(), is_deletion: true, position: text.line_end(u32::MAX), label, markdown }
    };
    predictions.consequences(path).map(own).chain(predictions.deletions_beside(path).map(of_neighbour)).collect()
}
