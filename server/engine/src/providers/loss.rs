//! The tables that say what is lost when an object is destroyed.

use super::table::tables;

tables! {
    /// Destroying it loses data.
    Stateful in "stateful" one stateful {
        protection_argument: Option<String>,
        protecting_value: Option<Box<str>>,
        protected_by_default: bool,
    }
}
