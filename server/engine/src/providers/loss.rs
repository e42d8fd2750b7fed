//! The tables that say what is lost when an object is destroyed.

use super::table::{tables, words};

tables! {
    /// Destroying it loses data.
    Stateful in "stateful" one stateful {
        protection_argument: Option<String>,
        protecting_value: Option<Box<str>>,
        protected_by_default: bool,
        /// What a report calls it, such as "database". Its plural ends in a plain `s`, or in `ies`.
        noun: Option<Box<str>>,
    }

    /// A value of an argument that changes what deleting the object does. A later row for the same value wins.
    OnDelete in "on_delete" all on_delete {
        argument: String,
        value: Box<str>,
        effect: DeleteEffect,
        /// The first major version in which leaving the argument out gives this value.
        default_since: Option<usize>,
        /// When true, it cancels the effect. A release that lacks it cancels the effect unasked.
        override_argument: Option<String>,
    }

    /// It answers requests, so they fail between its deletion and the creation of its replacement.
    Serving in "serving" one serving {}
}

words! {
    DeleteEffect {
        /// The provider or the cloud refuses.
        Refuses = "refuses",
        /// The object only leaves the state.
        Keeps = "keeps",
        /// The object is deleted, and can be recovered for a while.
        Delays = "delays",
    }
}
