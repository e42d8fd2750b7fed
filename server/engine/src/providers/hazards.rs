//! The tables that tell the rules which types are prone to which hazard.

use super::ResourceType;
use super::table::{tables, words};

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
    Behaviour {
        /// The same on every run with one provider configuration.
        Stable = "stable",
        /// A function of its arguments.
        Pure = "pure",
    }
);

tables! {
    UniqueName in "unique_names" one unique_name {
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

    /// The type cannot be deleted while `user_argument` of `user_type`, which updates in place, refers to it.
    NeedsCbd in "needs_cbd" all held_by {
        user_type: String,
        user_argument: String,
    }

    /// A type in `needs_cbd` that so often goes without the flag that it is reported only on request.
    OptIn in "opt_in" {}

    /// Two copies cannot coexist while all of `key_arguments` are equal.
    CbdUnsafe in "cbd_unsafe" one cbd_unsafe {
        effect: Clash,
        key_arguments: Vec<String>,
        /// Lists for which one item in common is as bad as being equal.
        overlapping_arguments: Vec<String>,
        /// Ends that take one link only: copies clash while such an end is equal, whatever else differs.
        single_link_arguments: Vec<String>,
    }

    /// Only one object within `scope_arguments` may have the value of `argument`.
    ExclusiveValue in "exclusive_values" all exclusive_values {
        argument: String,
        kind: ValueKind,
        scope_arguments: Vec<String>,
    }

    /// A change to what the toggle `switch` governs fails unless it is true or the machine is stopped.
    NeedsStop in "needs_stop" one needs_stop {
        switch: String,
        status_argument: Option<String>,
        stopped_value: Option<Box<str>>,
    }

    /// `attribute` is changed by a `scaler_type` whose `target_argument` refers to the resource.
    Scaler in "scalers" all scaled_by {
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
    SelfScaling in "self_scaling" all self_scaling {
        attribute: String,
        switch: String,
        resets_if_omitted: bool,
    }

    /// One instance is one server.
    Machine in "machines" one machine {
        /// The attribute with its private address, as it is written after `self.`.
        address: Option<Box<str>>,
    }

    /// Reading one of `attributes` amounts to reading what `argument` was given.
    PassThrough in "pass_through" all pass_through {
        argument: String,
        attributes: Vec<String>,
    }

    /// The one table whose `type` is a data source.
    DataSource in "data_sources" {
        behaviour: Behaviour,
    }
}

impl ResourceType {
    /// The rows in which this type is the user.
    pub(crate) fn holds(&self) -> &[NeedsCbd] {
        self.rows_by("user_type")
    }

    /// The rows in which this type is the scaler.
    pub(crate) fn scales(&self) -> &[Scaler] {
        self.rows_by("scaler_type")
    }

    pub(crate) fn is_opt_in(&self) -> bool {
        !self.rows::<OptIn>().is_empty()
    }
}
