//! The analysis behind lifecycle-ls. It is handed text and returns plain data.

mod edit;
mod eval;
mod finding;
mod graph;
pub mod ide;
mod model;
mod planner;
mod providers;
pub mod refactor;
mod rules;
mod syntax;
mod terragrunt;
#[cfg(test)]
mod testing;
mod values;
mod workspace;

pub use edit::*;
pub use finding::*;
pub use model::{Deployment, Dialect, Folder, Installed, NotAnalysed, RemoteSource, Settings, Version};
pub use model::{automatic_order, normalize, var_file_stem};
pub use planner::{Action, Cause, Change, Impact, InstanceChange, Loss, PlanError};
pub use providers::*;
pub use rules::*;
pub use syntax::*;
pub use terragrunt::{Repository, STACK_FILE, UNIT_FILES, Units};
pub use values::{Content, Files, State};
pub use workspace::*;
