//! A folder as the real tools load it: which files count, what they declare, and for which tool.

mod address;
mod cause;
mod decl;
mod deployment;
mod folder;
mod instance_address;

pub(crate) mod keys;
mod lifecycle;
mod links;
mod module;
pub(crate) mod moves;
mod pattern;
mod requirements;
mod source;
mod tool;
mod trigger;
mod unit;
mod version;

pub(crate) use address::{Address, Kind};
pub(crate) use cause::Chain;
pub use cause::{Cause, NotAnalysed};
pub(crate) use decl::{Decl, DeclId, Repetition};
pub(crate) use deployment::{Bearing, Input, Outside, Setting};
pub use deployment::{Deployment, automatic_order, var_file_stem};
pub use folder::{Folder, Installed, Settings};
pub(crate) use instance_address::{InstanceAddress, Key, Segment};
pub(crate) use lifecycle::{Ignored, Lifecycle};
pub(crate) use module::{Module, is_override};
pub(crate) use pattern::Pattern;
pub use pattern::normalize;
pub(crate) use requirements::{Facts, Fit, Providers};
pub(crate) use source::Call;
pub use source::RemoteSource;
pub(crate) use source::local_folder;
pub use tool::Dialect;
pub(crate) use tool::{Since, Tool};
pub(crate) use trigger::{InstanceKey, Trigger, TriggerFault};
pub(crate) use unit::{Definition, DefinitionKey, Definitions, Place, Section, Unit};
pub use version::Version;
