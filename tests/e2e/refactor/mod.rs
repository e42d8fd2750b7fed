//! `refactor`.
