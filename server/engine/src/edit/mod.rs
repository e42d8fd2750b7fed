//! Writes fixes as text edits that keep comments, line endings, indentation and `terraform fmt` alignment.

mod align;
mod body;
pub(crate) mod code;
mod cut;
mod iterators;
mod lifecycle;
mod list;
mod patch;
pub(crate) mod text;

pub(crate) use cut::with_comments;
pub(crate) use iterators::{iterators, unused_word};
pub(crate) use lifecycle::Side;
pub(crate) use patch::{Patch, laid_out};

use crate::finding::Edit;
use crate::model::{Address, Kind, Module};
use crate::syntax::SourceFile;

/// What to save for a file after its edits, which are sorted and do not overlap.
pub fn apply_edits(file: &SourceFile, edits: &[Edit]) -> String {
    file.saved(&text::spliced(file.text(), 0, edits.iter().map(|edit| (edit.location.span, edit.text.as_str()))))
}

/// An address for a new resource that clashes with none in the module.
pub(crate) fn fresh_address(module: &Module, type_name: &str, wanted: &str) -> Address {
    fresh(module, Address::new(Kind::Resource, type_name, wanted))
}

/// `address`, with a number after its name if the module declares it already.
pub(crate) fn fresh(module: &Module, mut address: Address) -> Address {
    let wanted = address.name.clone();
    for number in 2.. {
        if module.find(&address).is_none() {
            break;
        }
        address.name = format!("{wanted}_{number}").into();
    }
    address
}
