//! Provider facts: schemas, what forces replacement, and the tables that the rules read in place of type names.

mod built_in;
mod catalog;
pub(crate) mod facts;
pub(crate) mod hazards;
pub(crate) mod loss;
mod resource;
mod rows;
mod schema;
mod schema_json;
mod stored;
mod table;
#[cfg(test)]
mod tests;

pub use built_in::provider_versions;
pub use catalog::Catalog;
pub(crate) use facts::{Forces, Sameness};
pub(crate) use resource::{ResourceType, namespace_and_name, provider_of};
pub(crate) use schema::{Member, Object, Type};
pub(crate) use stored::Kind as TypeKind;
