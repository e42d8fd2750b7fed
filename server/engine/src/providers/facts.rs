//! The rows of every table in `data/`. `docs/providers.md` describes them for users.

use super::table::{Row, Table, parse_cell, parse_type, tables, words};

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
    /// What a name is unique within.
    NameScope {
        Global = "global",
        Account = "account",
        Project = "project",
        ResourceGroup = "resource_group",
        Region = "region",
        Zone = "zone",
        Cluster = "cluster",
        Namespace = "namespace",
        Parent = "parent",
        Filesystem = "filesystem",
        Unknown = "unknown",
    } else Unknown
);

words!(
    Generated {
        Yes = "yes",
        No = "no",
        Unknown = "unknown",
    } else Unknown
);

words!(
    /// What happens when the new copy has the identity of the old one.
    Clash {
        Collides = "collides",
        /// Create overwrites or adopts the old object, and the destroy that follows removes it.
        DestroyRemovesNew = "destroy-removes-new",
    } else Collides
);

words!(
    Confidence {
        Sure = "sure",
        /// Supports a hint at most.
        Likely = "likely",
    } else Sure
);

words!(
    ValueKind {
        Alias = "alias",
        Attachment = "attachment",
        Cidr = "cidr",
        Ip = "ip",
        Port = "port",
        Priority = "priority",
        Slot = "slot",
    }
);

words!(
    Degree {
        Fully = "fully",
        Nearly = "nearly",
    } else Fully
);

words!(
    Behaviour {
        /// The same on every run with one provider configuration.
        Stable = "stable",
        /// A function of its arguments.
        Pure = "pure",
    }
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

    UniqueName in "unique_names" {
        name_argument: String,
        scope: NameScope,
        /// If one of these changes too, the names do not clash.
        scope_arguments: Vec<String>,
        prefix_argument: Option<String>,
        max_prefix_length: Option<usize>,
        generated_if_omitted: Generated,
        on_clash: Clash,
        confidence: Confidence,
    }

    /// What a fix that lengthens the unique name must respect.
    NameLimit in "name_limits" {
        max_length: Option<usize>,
        characters: Characters,
        /// An ending that some or all names must keep, such as `.fifo`.
        ending: Option<Box<str>>,
    }

    /// The type cannot be deleted while `user_argument` of `user_type`, which updates in place, refers to it.
    NeedsCbd in "needs_cbd" {
        user_type: String,
        user_argument: String,
    }

    /// A type in `needs_cbd` that so often goes without the flag that it is reported only on request.
    OptIn in "opt_in" {}

    /// Two copies cannot coexist while all of `key_arguments` are equal.
    CbdUnsafe in "cbd_unsafe" {
        effect: Clash,
        key_arguments: Vec<String>,
        /// Lists for which one item in common is as bad as being equal.
        overlapping_arguments: Vec<String>,
        /// Ends that take one link only: copies clash while such an end is equal, whatever else differs.
        single_link_arguments: Vec<String>,
    }

    /// Only one object within `scope_arguments` may have the value of `argument`.
    ExclusiveValue in "exclusive_values" {
        argument: String,
        kind: ValueKind,
        scope_arguments: Vec<String>,
    }

    /// A provider's switch that is easily taken for a `lifecycle` key.
    Toggle in "update_toggles" {
        argument: String,
        /// The arguments whose change it affects.
        governs: Vec<String>,
    }

    /// A change to what the toggle `switch` governs fails unless it is true or the machine is stopped.
    NeedsStop in "needs_stop" {
        switch: String,
        status_argument: Option<String>,
        stopped_value: Option<Box<str>>,
    }

    /// A type that cannot be updated, with a row for each type through which a new copy is rolled out.
    Immutable in "immutable" {
        degree: Degree,
        updatable_arguments: Vec<String>,
        rollout_type: Option<String>,
        rollout_argument: Option<String>,
        rollout_policy: Option<String>,
    }

    /// `attribute` is changed by a `scaler_type` whose `target_argument` refers to the resource.
    Scaler in "scalers" {
        attribute: String,
        scaler_type: String,
        target_argument: String,
        /// Where given, the scaler must also set this argument to `dimension_value`.
        dimension_argument: Option<String>,
        dimension_value: Option<Box<str>>,
        /// Leaving `attribute` out resets it too.
        resets_if_omitted: bool,
    }

    /// `attribute` is changed by the service while `switch` is true or, if it is a block, present.
    SelfScaling in "self_scaling" {
        attribute: String,
        switch: String,
        resets_if_omitted: bool,
    }

    /// One instance is one server.
    Machine in "machines" {
        /// The attribute with its private address, as it is written after `self.`.
        address: Option<Box<str>>,
    }

    /// Reading one of `attributes` amounts to reading what `argument` was given.
    PassThrough in "pass_through" {
        argument: String,
        attributes: Vec<String>,
    }

    /// Destroying it loses data.
    Stateful in "stateful" {
        protection_argument: Option<String>,
        protecting_value: Option<Box<str>>,
        protected_by_default: bool,
    }

    /// `attributes` are random, and new exactly when the resource is replaced.
    SuffixGenerator in "suffix_generators" {
        keepers_argument: String,
        attributes: Vec<String>,
    }

    /// It only holds values. Its `id` changes only when `replace_argument` replaces it.
    TriggerHolder in "trigger_holders" {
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

    /// The one table whose `type` is a data source.
    DataSource in "data_sources" {
        behaviour: Behaviour,
    }
}
