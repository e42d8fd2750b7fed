//! The analysis behind lifecycle-ls. It is handed text and returns plain data.

mod analysis;
mod edit;
mod eval;
mod finding;
mod graph;
pub mod ide;
mod impact;
mod model;
mod plan;
mod providers;
mod rules;
mod syntax;
#[cfg(test)]
mod testing;
mod workspace;

pub use edit::apply_edits;
pub use finding::{Edit, Finding, Fix, Location, Related, Severity};
pub use impact::{Action, Cause, Change, Content, Files, Impact, InstanceChange, Snapshot};
pub use model::{Dialect, Folder, Settings, Version};
pub use plan::PlanError;
pub use providers::{Catalog, provider_versions};
pub use rules::{Rule, rules, suppressions};
pub use syntax::{MAX_FILE_BYTES, SourceFile, Span, is_config_file};
pub use workspace::{GraphResource, Workspace, select_edits};
