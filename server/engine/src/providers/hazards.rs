//! The tables that tell the rules which types are prone to which hazard.

use super::ResourceType;
use super::facts::Evidence;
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

words!(
    /// How likely somebody is to change an argument, from the least likely to the most.
    #[derive(PartialOrd, Ord)]
    Likelihood {
        /// It says what the object is, or where.
        Rare = "rare",
        Occasional = "occasional",
        /// Routine where it comes from a variable, a file or a lookup.
        Input = "input",
        /// Even as a literal.
        Routine = "routine",
    }
);

words!(
    /// A test of an argument's value.
    When {
        /// It is `true` or, for a block, present.
        On = "on",
        Set = "set",
        Unset = "unset",
        Equals = "equals",
        StartsWith = "starts-with",
        /// It is a map, and one of its keys starts with the row's value.
        HasKey = "has-key",
        /// It is on, and the row's attribute names a version down to its last part.
        FullVersion = "full-version",
        /// It is a word such as "changeme".
        Placeholder = "placeholder",
    } else On
);

words!(
    /// The part that a resource has in a list.
    Share {
        /// It is the parent, and owns the list if it sets the inline argument.
        Inline = "inline",
        /// It is the parent, and owns the list even if it leaves the inline argument out.
        AlwaysInline = "always-inline",
        /// It owns the list of the parent that it names.
        Whole = "whole",
        Entry = "entry",
    }
);

words!(
    /// A way to write a value that the API never gives back.
    Form {
        /// Security groups by id, or beside `other_argument`.
        GroupIds = "group-ids",
        KeyAlias = "key-alias",
        /// A list with fewer entries than `value`.
        TooFew = "too-few",
        /// It equals `value`, which `other_argument` removes.
        Removed = "removed",
        Omitted = "omitted",
    }
);

tables! {
    /// A row for a whole provider also covers nested arguments of that name.
    Edit in "edits" {
        argument: String,
        likelihood: Likelihood,
    }

    /// While `argument` is true, creating the object overwrites one that exists.
    Overwrite in "overwrites" one overwrite {
        argument: String,
    }

    /// A list that one resource can own as a whole, while others add to it.
    SharedList in "shared_lists" all shared_lists {
        /// The type of the parent, a dot, and a name for the list.
        list: String,
        share: Share,
        /// The first names the parent, and the others say where that is.
        link_arguments: Vec<String>,
        inline_argument: Option<String>,
        /// Each value of these, such as each role, has a list of its own.
        key_arguments: Vec<String>,
        /// Where given, the resource must set this argument, and to `filter_value` if there is one.
        filter_argument: Option<String>,
        filter_value: Option<Box<str>>,
        /// A parent with this in its name is used outside the configuration too.
        foreign_marker: Option<Box<str>>,
    }

    /// The API reads `argument` back in another form, so that no plan is empty.
    ReadBack in "read_backs" all read_backs {
        argument: String,
        form: Form,
        other_argument: Option<String>,
        value: Option<Box<str>>,
        better_argument: Option<String>,
    }

    /// The object lives inside the `parent_type` that `argument` names, and goes when that does.
    Child in "children" all parents {
        argument: String,
        parent_type: String,
    }

    /// A copy of a file, or of other resources, that is made again only when one of `trigger_arguments` changes.
    Snapshot in "snapshots" one snapshot {
        source_argument: Option<String>,
        trigger_arguments: Vec<String>,
        /// Gives the first trigger its value from the file.
        hash_function: Option<String>,
    }

    /// Deleting it fails unless the state names a final snapshot or skips it.
    FinalSnapshot in "final_snapshots" one final_snapshot {
        name_argument: String,
        skip_argument: String,
        /// Makes it a replica, of which no snapshot can be taken.
        replica_argument: Option<String>,
    }

    /// A data source that follows the newest image or snapshot, unless `pinning_argument` is set.
    FloatingLookup in "floating_lookups" {
        argument: String,
        when: When,
        value: Option<Box<str>>,
        pinning_argument: Option<String>,
    }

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

    /// `attribute` is changed outside Terraform while `switch` passes the test `when`.
    SelfScaling in "self_scaling" all self_scaling {
        attribute: String,
        switch: String,
        when: When,
        value: Option<Box<str>>,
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

    /// A data source whose result does not change by itself.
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

    /// How likely a change at a dotted path is. Without a row, a name or a link to another object is rare.
    pub(crate) fn likelihood(&self, path: &str) -> Likelihood {
        let last = path.rsplit('.').next().unwrap_or(path);
        let covers =
            |row: &&Edit| lies_in(path, &row.argument) || (row.type_name.ends_with('*') && row.argument == last);
        let is_name = |row: &UniqueName| {
            let mut own = row.scope_arguments.iter().chain(&row.prefix_argument).chain([&row.name_argument]);
            own.any(|own| lies_in(path, own))
        };
        // Whoever adds a row for an argument that forces replacement expects it to change.
        let is_users_own = || {
            self.force_new_row(path).is_some_and(|row| row.evidence == Evidence::User)
                && !self.unique_name().is_some_and(is_name)
        };
        match self.rows::<Edit>().iter().rfind(covers) {
            Some(row) => row.likelihood,
            None if is_trigger(path) || is_users_own() => Likelihood::Input,
            None if is_identity(last) || is_place(last) || self.unique_name().is_some_and(is_name) => Likelihood::Rare,
            None => Likelihood::Occasional,
        }
    }

    /// Whether it exists only in the state, to hold or to make a value.
    pub(crate) fn only_holds_values(&self) -> bool {
        self.trigger_holder().is_some() || self.suffix_generator().is_some() || self.provider() == "time"
    }

    pub(crate) fn is_opt_in(&self) -> bool {
        !self.rows::<OptIn>().is_empty()
    }
}

/// Whether a dotted path is `parent`, or leads into it.
pub(crate) fn lies_in(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether an argument is there only to make something happen when it changes.
pub(crate) fn is_trigger(path: &str) -> bool {
    let first = path.split('.').next().unwrap_or(path);
    matches!(first, "keepers" | "replace_triggered_by") || first.split('_').any(|word| word == "triggers")
}

/// Whether an attribute tells one object from another, so that a new object has a new value.
pub(crate) fn is_identity(attribute: &str) -> bool {
    let last = attribute.rsplit('_').next().unwrap_or(attribute);
    matches!(
        last,
        "id" | "ids" | "arn" | "arns" | "name" | "link" | "identifier" | "identity" | "email" | "member" | "number"
    )
}

/// Whether an argument says where something is, as `host_project` and `dest_range` do.
fn is_place(argument: &str) -> bool {
    let last = argument.rsplit('_').next().unwrap_or(argument);
    matches!(last, "project" | "region" | "location" | "zone" | "network" | "subnetwork" | "range" | "cidr" | "asn")
}
