//! The names by which the parts of one module refer to each other.

use std::fmt;

use smol_str::SmolStr;

use crate::syntax::{Block, Reference, Step, is_identifier};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Kind {
    Resource,
    Data,
    Ephemeral,
    Action,
    Variable,
    Local,
    Output,
    Call,
    /// A provider configuration: `type_name` is its local name, and `name` its alias or empty.
    Provider,
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Resource => "",
            Self::Data => "data",
            Self::Ephemeral => "ephemeral",
            Self::Action => "action",
            Self::Variable => "var",
            Self::Local => "local",
            Self::Output => "output",
            Self::Call => "module",
            Self::Provider => "provider",
        }
    }

    /// Whether a provider defines its type.
    pub fn has_type(self) -> bool {
        matches!(self, Self::Resource | Self::Data | Self::Ephemeral | Self::Action)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Address {
    pub kind: Kind,
    /// Empty where the kind has none.
    pub type_name: SmolStr,
    pub name: SmolStr,
}

impl Address {
    pub fn new(kind: Kind, type_name: &str, name: &str) -> Self {
        Self { kind, type_name: type_name.into(), name: name.into() }
    }

    pub fn untyped(kind: Kind, name: &str) -> Self {
        Self::new(kind, "", name)
    }

    /// Whether a reference can spell it. The real tools refuse any other.
    pub fn is_valid(&self) -> bool {
        self.kind == Kind::Provider
            || (is_identifier(&self.name) && (!self.kind.has_type() || is_identifier(&self.type_name)))
    }

    /// What a top-level block declares.
    pub fn of_block(block: Block<'_>) -> Option<Self> {
        let first = block.label(0)?.clone();
        let kind = match block.name() {
            "resource" => Kind::Resource,
            "data" => Kind::Data,
            "ephemeral" => Kind::Ephemeral,
            "action" => Kind::Action,
            "variable" => Kind::Variable,
            "output" => Kind::Output,
            "module" => Kind::Call,
            "provider" => {
                let alias = block.attr("alias").and_then(|alias| alias.expr().as_str().cloned());
                return Some(Self { kind: Kind::Provider, type_name: first, name: alias.unwrap_or_default() });
            }
            _ => return None,
        };
        Some(match kind.has_type() {
            true => Self { kind, type_name: first, name: block.label(1)?.clone() },
            false => Self { kind, type_name: SmolStr::default(), name: first },
        })
    }

    /// What a reference names, and the steps that go on from there.
    pub fn of_path<'a>(root: &SmolStr, steps: &'a [Step]) -> Option<(Self, &'a [Step])> {
        let (Borrowed { kind, type_name, name }, used) = Borrowed::of_path(root, steps)?;
        Some((Self::new(kind, type_name.unwrap_or_default(), name), &steps[used..]))
    }

    pub(super) fn borrowed(&self) -> Borrowed<'_> {
        let type_name = (self.kind.has_type() || self.kind == Kind::Provider).then_some(&*self.type_name);
        Borrowed { kind: self.kind, type_name, name: &self.name }
    }

    pub fn of_reference(reference: Reference<'_>) -> Option<(Self, &[Step])> {
        Self::of_path(reference.root, reference.steps)
    }

    /// A provider configuration as `provider =` and `providers =` name it: `aws` or `aws.east`.
    pub fn of_provider(name: &str, steps: &[Step]) -> Self {
        let alias = steps.first().and_then(Step::name).cloned().unwrap_or_default();
        Self { kind: Kind::Provider, type_name: name.into(), name: alias }
    }
}

/// An address for a search, which copies no name.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Borrowed<'a> {
    kind: Kind,
    /// Not an empty string where the kind has none: that points at no memory, which makes `memcmp` very slow.
    type_name: Option<&'a str>,
    name: &'a str,
}

impl<'a> Borrowed<'a> {
    /// With the number of steps that belong to it. `count`, `each`, `path`, `self` and `terraform` name nothing that is
    /// declared.
    pub fn of_path(root: &'a str, steps: &'a [Step]) -> Option<(Self, usize)> {
        let name = |at: usize| match steps.get(at)? {
            Step::Attribute(name) => Some(name.as_str()),
            _ => None,
        };
        let typed = |kind| Some((Self { kind, type_name: Some(name(0)?), name: name(1)? }, 2));
        let named = |kind, type_name| Some((Self { kind, type_name, name: name(0)? }, 1));
        match root {
            "var" => named(Kind::Variable, None),
            "local" => named(Kind::Local, None),
            "module" => named(Kind::Call, None),
            "data" => typed(Kind::Data),
            "resource" => typed(Kind::Resource),
            "ephemeral" => typed(Kind::Ephemeral),
            "action" => typed(Kind::Action),
            "count" | "each" | "path" | "self" | "terraform" | "tofu" => None,
            _ => named(Kind::Resource, Some(root)),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.kind.prefix(), &self.type_name, &self.name];
        for (number, part) in parts.into_iter().filter(|part| !part.is_empty()).enumerate() {
            f.write_str(if number > 0 { "." } else { "" })?;
            f.write_str(part)?;
        }
        Ok(())
    }
}
