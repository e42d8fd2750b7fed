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
    /// A kind of change to a value. Empty is null, `false`, an empty string or an empty collection.
    Shift {
        Any = "any",
        /// From empty to not empty.
        Set = "set",
        Unset = "unset",
        /// A smaller number or an earlier version.
        Decreased = "decreased",
        /// An element is gone or altered.
        LosesElement = "loses-element",
        /// An address range that no longer holds the old one.
        LosesAddresses = "loses-addresses",
        /// An EC2 instance type with another kind of processor.
        OtherArchitecture = "other-architecture",
    } else Any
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

words!(
    /// A way in which a provider takes two values for one.
    Sameness {
        /// Case and spaces do not count: "West Europe" is "westeurope".
        Region = "region",
        /// A name may stand for its self link, or for itself in another case.
        Link = "link",
        /// A new entry of a map that is null replaces nothing.
        NullEntries = "null-entries",
    }
);

tables! {
    /// A row that names a block is about adding or removing it; its arguments have their own rows.
    ForceNew in "force_new" {
        attribute: String,
        forces: Forces,
        /// The provider's major versions for which it holds. Empty for all.
        majors: Vec<usize>,
    }

    /// One of the changes to an argument that force replacement. Any change that fits none of its rows updates in place.
    ForceWhen in "force_when" {
        attribute: String,
        change: Shift,
        /// A dotted path into the value, or into the YAML document that it holds. Only that part counts.
        within: Option<String>,
        /// The old value must be one of these.
        from: Vec<Box<str>>,
        /// This top-level argument must have one of `if_values`.
        if_argument: Option<String>,
        if_values: Vec<Box<str>>,
        majors: Vec<usize>,
    }

    /// The cloud draws these attributes anew for each object, so no two objects share one.
    UniqueId in "unique_ids" one unique_id {
        attributes: Vec<String>,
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

    Equivalent in "equivalents" {
        /// Nothing for every argument.
        argument: Option<String>,
        form: Sameness,
    }
}
