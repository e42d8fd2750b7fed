//! Accepted completions and quick fixes plan.
