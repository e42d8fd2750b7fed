//! Refactorings that keep the state.

pub use crate::rules::fixes::moved::Refusal;
