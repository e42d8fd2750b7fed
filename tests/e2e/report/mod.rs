//! The pull-request report.
