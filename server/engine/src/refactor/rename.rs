//! Gives a block another name.
//!
//! ```hcl
//! resource "aws_s3_bucket" "audit" {} # was "logs"
//!
//! moved {
//!   from = aws_s3_bucket.logs
//!   to   = aws_s3_bucket.audit
//! }
//! ```

use super::Draft;
use super::target::{address, declared, require_free};
use crate::edit::Patch;
use crate::finding::Refusal;
use crate::model::moves::Move;
use crate::model::{Address, InstanceAddress, Key, Kind};
use crate::rules::fixes::moved::add_moves;
use crate::rules::fixes::scope::Scope;

pub(super) const KINDS: [Kind; 4] = [Kind::Resource, Kind::Call, Kind::Data, Kind::Ephemeral];

pub(super) fn rename(scope: Scope<'_, '_>, old: &str, new: &str) -> Result<Draft, Refusal> {
    let decl = declared(scope, old, &KINDS)?;
    let old = decl.address();
    let new = if new.contains('.') { address(new)? } else { Address { name: new.into(), ..old.clone() } };
    if (new.kind, &new.type_name) != (old.kind, &old.type_name) {
        return Err(Refusal::at(
            decl.location(),
            format!("`{new}` has another type than `{old}`; only the name can change"),
        ));
    }
    require_free(scope, &new, Some(old))?;

    let mut patch = Patch::default();
    for block in scope.blocks(old) {
        patch.relabel(block, &new.name);
    }
    for it in scope.uses(old) {
        patch.replace_code(it.attr.file, it.name()?, &new.name);
    }
    for pointer in scope.pointers(old) {
        patch.replace_code(pointer.attr.file, pointer.name, &new.name);
    }
    if matches!(old.kind, Kind::Resource | Kind::Call) {
        let [from, to] = [old, &new].map(|address| InstanceAddress::default().child(address, Key::None));
        add_moves(&mut patch, scope, decl, &[Move { from, to }])?;
    }
    let calls = Vec::from_iter((old.kind == Kind::Call).then(|| (old.name.to_string(), new.name.to_string())));
    let edits = scope.edits(&mut patch, decl.location())?;
    Ok(Draft { edits, calls, gone: vec![old.clone()], is_rename: true, ..Draft::default() })
}
