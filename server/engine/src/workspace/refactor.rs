//! Plans a refactoring, to see that it changes nothing.
