//! Refactorings that keep the state.
//!
//! Each gives a [`Draft`] or a [`Refusal`]. A draft is only known to be safe once its result has been planned.

mod extract;
mod forget;
pub(crate) mod offers;
mod rename;
pub(crate) mod review;
mod target;

use std::path::PathBuf;

use self::target::declared;
use crate::finding::{Edit, Refusal};
use crate::model::{Address, Kind};
use crate::rules::fixes::for_each::{Conversion, Version, convert};
use crate::rules::fixes::scope::Scope;
pub use crate::rules::fixes::scope::TestFile;
use crate::syntax::{Location, SourceFile};
use crate::values::Files;

/// Addresses are those of the module itself, as the user wrote them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Request {
    /// `new` is an address, or a name alone.
    Rename {
        old: String,
        new: String,
    },
    /// `into` is relative to the module, and `name` is that of the new call.
    Extract {
        addresses: Vec<String>,
        into: PathBuf,
        name: String,
    },
    ForEach {
        address: String,
    },
    Forget {
        address: String,
    },
}

/// The files around a module that the workspace does not hold.
#[derive(Default)]
pub struct Surroundings {
    pub tests: Vec<TestFile>,
    /// Each with the folder of a root that it may be given to.
    pub var_files: Vec<(PathBuf, SourceFile)>,
}

/// Something to know about a refactoring that went ahead.
pub struct Note {
    pub message: String,
    pub location: Option<Location>,
}

#[derive(Default)]
pub struct Draft {
    /// Sorted. One to a file that does not exist holds all its text.
    pub edits: Vec<Edit>,
    /// Their locations are in the text before the edits.
    pub notes: Vec<Note>,
    /// The old and the new name of each call that moves, with `.` between the names of nested calls.
    pub calls: Vec<(String, String)>,
    /// The addresses that no longer exist.
    pub(crate) gone: Vec<Address>,
    /// The block whose instances get other keys.
    pub(crate) converted: Option<Address>,
    /// The call of the new module, and its folder.
    pub(crate) extracted: Option<(Address, PathBuf)>,
    /// Nothing changes but a name, so the graph keeps its shape.
    pub(crate) is_rename: bool,
}

impl Draft {
    fn note(&mut self, location: Option<Location>, message: impl Into<String>) {
        self.notes.push(Note { message: message.into(), location });
    }
}

/// The folder of an extraction is absolute here. `applied` is for a list that has changed since the last apply.
pub(crate) fn draft<'a>(
    scope: Scope<'_, 'a>,
    files: &'a dyn Files,
    request: &Request,
    applied: Option<Version<'_, 'a>>,
) -> Result<Draft, Refusal> {
    let draft = match request {
        Request::Rename { old, new } => return rename::rename(scope, old, new),
        Request::Extract { addresses, into, name } => extract::extract(scope, addresses, into, name)?,
        Request::Forget { address } => forget::forget(scope, address)?,
        Request::ForEach { address } => {
            let decl = declared(scope, address, &[Kind::Resource, Kind::Call, Kind::Data])?;
            let Conversion { edits, assumption: (message, location) } = convert(scope, files, decl, applied)?;
            let notes = vec![Note { message, location: Some(location) }];
            Draft { edits, notes, converted: Some(decl.address().clone()), ..Draft::default() }
        }
    };
    review::keeps_text(scope, &draft.edits).map(|()| draft)
}
