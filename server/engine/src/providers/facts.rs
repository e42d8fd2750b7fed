//! The tables that say how a type is planned. `docs/providers.md` describes every table for users.

pub(crate) use super::loss::*;
use super::table::{tables, words};

words!(
    /// Where a row comes from.
    Evidence {
        Probe = "probe",
        Source = "source",
        Docs = "docs",
        ModelLabelled = "model-labelled",
        User = "user",
    }
);

words!(
    /// Whether changing an argument replaces the resource.
    Forces {
        Always = "always",
        /// For some old and new values only.
        Conditional = "conditional",
        Never = "never",
        Unknown = "unknown",
    } else Always
);

words!(
    /// Only under `Full` does an argument with no `force_new` row update in place.
    Coverage {
        Full = "full",
        Partial = "partial",
        None = "none",
    }
);

words!(
    Degree {
        Fully = "fully",
        Nearly = "nearly",
    } else Fully
);

words!(
    /// The punctuation and case that a name may have, beside lower-case letters and digits.
    Characters {
        /// None: a suffix must be joined without a separator.
        Alphanumeric = "alphanumeric",
        /// `_` but not `-`.
        Underscores = "underscores",
        /// `-`, and possibly more.
        Hyphens = "hyphens",
    } else Hyphens
);

tables! {
    /// A row that names a block is about adding or removing it; its arguments have their own rows.
    ForceNew in "force_new" {
        attribute: String,
        forces: Forces,
    }

    TypeCoverage in "coverage" {
        coverage: Coverage,
    }

    /// What a fix that lengthens the unique name must respect.
    NameLimit in "name_limits" one name_limit {
        max_length: Option<usize>,
        characters: Characters,
        /// An ending that some or all names must keep, such as `.fifo`.
        ending: Option<Box<str>>,
    }

    /// A provider's switch that is easily taken for a `lifecycle` key.
    Toggle in "update_toggles" all toggles {
        argument: String,
        /// The arguments whose change it affects.
        governs: Vec<String>,
    }

    /// A type that cannot be updated, with a row for each type through which a new copy is rolled out.
    Immutable in "immutable" all immutable {
        degree: Degree,
        updatable_arguments: Vec<String>,
        rollout_type: Option<String>,
        rollout_argument: Option<String>,
        rollout_policy: Option<String>,
    }

    /// `attributes` are random, and new exactly when the resource is replaced.
    SuffixGenerator in "suffix_generators" one suffix_generator {
        keepers_argument: String,
        attributes: Vec<String>,
    }

    /// It only holds values. Its `id` changes only when `replace_argument` replaces it.
    TriggerHolder in "trigger_holders" one trigger_holder {
        replace_argument: String,
        /// Updates in place, and is mirrored by `output_attribute`.
        input_argument: Option<String>,
        output_attribute: Option<String>,
    }

    /// An attribute that is only computed, and yet has an effect in `ignore_changes`.
    EffectiveIgnore in "effective_ignores" {
        attribute: String,
    }

    /// Writing `value` out is the same as leaving `argument` out.
    DefaultValue in "defaults" {
        argument: String,
        value: Box<str>,
    }
}
