//! The `moved` blocks of a module.
