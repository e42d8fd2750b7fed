//! Hands a refactoring all the files that can hold a reference.
