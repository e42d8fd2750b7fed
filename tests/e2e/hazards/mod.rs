//! Hazards that users report.
