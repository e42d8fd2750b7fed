//! The values of one deployment, evaluated on demand.

mod attributes;
mod body;
mod defaults;
mod digests;
mod evaluation;
mod expansion;
mod file_readers;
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
pub(crate) use file_readers::may_read_edited_file;
pub use files::{Content, Files};
pub(crate) use files::{NoFiles, file_result, relative, with_slashes};
pub(crate) use known::{Given, Values};
pub(crate) use object::{Object, ObjectId, Outcome};
pub(crate) use part::Part;
pub(crate) use secrets::may_quote;
pub(crate) use size::*;
pub use states::State;
pub(crate) use states::reads_state;
pub(crate) use trace::{Read, Source, Trace, TraceId};
pub(crate) use workspaces::indexed_by_workspace;
