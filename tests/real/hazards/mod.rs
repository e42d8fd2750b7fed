//! Hazards, as the real tools show them.
