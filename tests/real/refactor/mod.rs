//! A refactoring leaves the real plan empty.
