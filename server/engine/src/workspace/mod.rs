//! The loaded folders and their caches: the only way into the engine.
//!
//! A file keeps the summaries of untouched blocks, a module keeps its links until a declaration or a call changes, and
//! a root keeps its graph until a reference or a flag does. Even then it keeps what it knows of other modules.

mod analysis;
mod check;
mod comparison;
mod deployments;
mod environments;
mod fixing;
mod impact;
mod refactor;
mod remote;
mod resources;
mod store;
#[cfg(test)]
mod tests;

pub use comparison::{Comparison, Edited, ProjectVersion, names_outer_path};
pub use fixing::select_edits;
pub use impact::Snapshot;
pub use remote::RemoteCall;
pub use resources::*;
pub use store::{Indexed, Workspace};
