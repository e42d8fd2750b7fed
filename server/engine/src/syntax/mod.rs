//! Text to blocks, arguments, references and expressions.
//!
//! Our own scanner finds the structure and proves faults. The value of an argument is parsed only when somebody asks
//! for it: by hcl-edit, unless it is plain data.

mod body;
mod cursor;
pub(crate) mod expr;
mod fault;
mod file;
pub(crate) mod json;
mod json_blocks;
mod lower;
mod plain;
mod salvage;
mod skeleton;
mod span;
mod spelling;
mod split;
mod summary;
mod template;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;
mod value;
mod view;

pub(crate) use cursor::is_identifier;
pub(crate) use fault::Problem;
pub use file::{MAX_FILE_BYTES, SourceFile, is_config_file, without_mark};
pub(crate) use lower::{parse_expression, parse_json, parse_template};
pub use span::{Location, Span};
pub(crate) use spelling::{spelling, spelling_with};
pub(crate) use summary::Step;
pub(crate) use template::quote;
pub(crate) use value::VOLATILE_FUNCTIONS;
pub(crate) use view::{Attr, Block, Item, Reference};
