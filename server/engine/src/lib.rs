//! The analysis behind lifecycle-ls. It is handed text and returns plain data.

mod eval;
mod finding;
mod providers;
mod syntax;

pub use finding::{Edit, Finding, Fix, Location, Related, Severity};
pub use providers::{Catalog, provider_versions};
pub use syntax::Span;
