//! The keys of a `lifecycle` block: who takes each, since when, and what it does.

use super::tool::Since;

/// A kind of block that may hold a `lifecycle` block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Host {
    Resource,
    Data,
    Ephemeral,
    Module,
    Removed,
}

impl Host {
    pub fn of(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "resource" => Self::Resource,
            "data" => Self::Data,
            "ephemeral" => Self::Ephemeral,
            "module" => Self::Module,
            "removed" => Self::Removed,
            _ => return None,
        })
    }

    /// With its article.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Resource => "a resource",
            Self::Data => "a data source",
            Self::Ephemeral => "an ephemeral resource",
            Self::Module => "a module call",
            Self::Removed => "a `removed` block",
        }
    }

    /// Since when it takes a `lifecycle` block at all.
    pub fn since(self) -> Since {
        match self {
            Self::Resource => Since::ALWAYS,
            Self::Data => Since::both(2, 6),
            Self::Ephemeral => Since::both(10, 11),
            Self::Module => Since::opentofu(11),
            Self::Removed => Since::both(7, 10),
        }
    }

    /// Its keys, each with the releases that have it there.
    pub fn keys(self) -> impl Iterator<Item = (&'static Key, Since)> {
        KEYS.iter().filter_map(move |key| Some((key, key.since(self)?)))
    }
}

pub(crate) struct Key {
    pub name: &'static str,
    /// Written as `name { … }`, any number of times, and not as `name = …`.
    pub is_block: bool,
    pub hosts: &'static [(Host, Since)],
    /// One or two sentences of Markdown.
    pub purpose: &'static str,
}

impl Key {
    pub fn named(name: &str) -> Option<&'static Self> {
        KEYS.iter().find(|key| key.name == name)
    }

    pub fn since(&self, host: Host) -> Option<Since> {
        self.hosts.iter().find(|(own, _)| *own == host).map(|&(_, since)| since)
    }
}

pub(crate) const FLAG: &str = "create_before_destroy";

/// The built-in type that fixes use to hold a value.
pub(crate) const TERRAFORM_DATA: Since = Since::both(4, 6);
pub(crate) const CONDITIONS: Since = Since::both(2, 6);

const CONDITION_HOSTS: &[(Host, Since)] =
    &[(Host::Resource, CONDITIONS), (Host::Data, CONDITIONS), (Host::Ephemeral, Since::both(10, 11))];
const ENABLED: Since = Since::opentofu(11);

pub(crate) const KEYS: &[Key] = &[
    Key {
        name: FLAG,
        is_block: false,
        hosts: &[(Host::Resource, Since::ALWAYS)],
        purpose: "On a replacement, creates the new object before it destroys the old one. Every resource that this \
                  one depends on inherits the setting.",
    },
    Key {
        name: "prevent_destroy",
        is_block: false,
        hosts: &[(Host::Resource, Since::ALWAYS)],
        purpose: "Fails any plan that would destroy or replace the object. Deleting the block lifts the protection.",
    },
    Key {
        name: "ignore_changes",
        is_block: false,
        hosts: &[(Host::Resource, Since::ALWAYS)],
        purpose: "Once the object exists, plans no change for the listed arguments, or for `all`. A new object still \
                  takes the configured values.",
    },
    Key {
        name: "replace_triggered_by",
        is_block: false,
        hosts: &[(Host::Resource, Since::both(2, 6))],
        purpose: "Replaces the object when a listed resource is updated or replaced, or a listed attribute changes.",
    },
    Key {
        name: "precondition",
        is_block: true,
        hosts: CONDITION_HOSTS,
        purpose: "Stops the run with `error_message` unless `condition` holds before the object is planned or read.",
    },
    Key {
        name: "postcondition",
        is_block: true,
        hosts: CONDITION_HOSTS,
        purpose: "Stops the run with `error_message` unless `condition` holds afterwards. `self` is the object.",
    },
    Key {
        name: "action_trigger",
        is_block: true,
        hosts: &[(Host::Resource, Since::terraform(14))],
        purpose: "Invokes the listed `actions` on the listed `events` of the object.",
    },
    Key {
        name: "enabled",
        is_block: false,
        hosts: &[(Host::Resource, ENABLED), (Host::Data, ENABLED), (Host::Ephemeral, ENABLED), (Host::Module, ENABLED)],
        purpose: "Gives the block one instance when true and none when false, in place of `count` or `for_each`.",
    },
    Key {
        name: "destroy",
        is_block: false,
        hosts: &[(Host::Resource, Since::both(16, 12)), (Host::Removed, Since::both(7, 10))],
        purpose: "When false, the object is only dropped from the state instead of being destroyed.",
    },
];

/// The arguments and blocks that the language, not the provider, defines in a resource's body.
pub(crate) fn is_meta(name: &str) -> bool {
    matches!(name, "count" | "for_each" | "provider" | "depends_on" | "lifecycle" | "provisioner" | "connection")
}
