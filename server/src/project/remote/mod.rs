//! Remote modules: where their copies lie.
