//! The values of one deployment, evaluated on demand.

mod attributes;
mod body;
mod defaults;
mod digests;
mod evaluation;
mod expansion;
mod files;
mod known;
mod object;
mod part;
mod reader;
mod secrets;
mod size;
mod states;
mod trace;
mod variables;
mod workspaces;

pub use crate::model::Cause;
pub(crate) use crate::model::Chain;
pub(crate) use body::PROVIDER_DEFAULTS;
pub(crate) use defaults::{default_of, is_exact};
pub(crate) use evaluation::{Evaluation, ModuleId, Planner};
pub(crate) use expansion::Instances;
pub use files::{Content, Files};
pub(crate) use files::{NoFiles, calls_file_function, file_result, names_file, relative, with_slashes};
pub(crate) use known::{Given, Values};
pub(crate) use object::{Object, ObjectId, Outcome};
pub(crate) use part::Part;
pub(crate) use secrets::may_quote;
pub(crate) use size::*;
pub use states::State;
pub(crate) use states::reads_state;
pub(crate) use trace::{Read, Source, Trace, TraceId};
pub(crate) use workspaces::indexed_by_workspace;
