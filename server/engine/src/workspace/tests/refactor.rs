//! Refactorings.
