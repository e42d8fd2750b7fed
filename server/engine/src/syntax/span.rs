//! Byte ranges.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A range of bytes in one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub path: Arc<Path>,
    pub span: Span,
}

/// A half-open range of bytes. Both ends lie on character boundaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Files are limited to 16 MiB, so every offset fits.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub(crate) fn shifted(self, by: u32) -> Self {
        Self { start: self.start + by, end: self.end + by }
    }

    /// From the start of this span to the end of `other`.
    pub(crate) fn to(self, other: Self) -> Self {
        Self { start: self.start, end: other.end }
    }

    /// Whether a cursor at `offset` is in the span or at its end.
    pub(crate) fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }
}
