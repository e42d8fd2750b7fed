//! Addresses of instances.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use smol_str::SmolStr;

use crate::eval::Value;

use super::{Address, Kind};
use crate::syntax::expr::{Access, Expr};
use crate::syntax::{Step, quote};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    None,
    Index(u32),
    Name(KeyName),
    /// Stands for all the instances of a block whose `count` or `for_each` is unknown.
    Unknown,
}

/// A key of `for_each`. Two keys are equal when their texts are.
#[derive(Clone, Debug, Eq)]
pub(crate) struct KeyName {
    pub text: SmolStr,
    /// An address is then shown with `[(hidden)]`.
    pub is_secret: bool,
}

impl<T: AsRef<str>> From<T> for KeyName {
    fn from(text: T) -> Self {
        Self { text: text.as_ref().into(), is_secret: false }
    }
}

impl PartialEq for KeyName {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Ord for KeyName {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl PartialOrd for KeyName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for KeyName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state)
    }
}

impl Key {
    pub(crate) fn of_step(step: &Step) -> Self {
        match step {
            Step::Index(index) => Self::Index(*index),
            Step::Attribute(name) | Step::Key(name) => Self::Name(name.into()),
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Index(index) => Value::count(*index as usize),
            Self::Name(name) => Value::string(&name.text),
            Self::None | Self::Unknown => Value::Null,
        }
    }
}

/// One instance of a `module` or `resource` block, within its own module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Segment {
    pub address: Address,
    pub key: Key,
}

/// The instances of the calls that lead from the root, then that of the block itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InstanceAddress(pub Vec<Segment>);

impl InstanceAddress {
    /// Reads an address as `moved`, `removed`, `import` and a plan write it. A computed key is `Key::Unknown`.
    pub(crate) fn parse(expr: &Expr) -> Option<Self> {
        let (root, accesses) = expr.traversal()?;
        let (mut segments, mut names) = (Vec::<Segment>::new(), vec![root.as_str()]);
        for access in accesses {
            match access {
                Access::Attribute(name) => names.push(name),
                _ if names.is_empty() => {
                    segments.last_mut()?.key = access.step().map_or(Key::Unknown, |step| Key::of_step(&step));
                }
                _ => return None,
            }
            let address = match names[..] {
                ["module", name] => Address::untyped(Kind::Call, name),
                ["data", type_name, name] => Address::new(Kind::Data, type_name, name),
                ["resource", type_name, name] => Address::new(Kind::Resource, type_name, name),
                ["data" | "resource", _] | [] | [_] => continue,
                [type_name, name] => Address::new(Kind::Resource, type_name, name),
                _ => return None,
            };
            segments.push(Segment { address, key: Key::None });
            names.clear();
        }
        names.is_empty().then_some(Self(segments))
    }

    pub(crate) fn child(&self, address: &Address, key: Key) -> Self {
        Self(self.0.iter().cloned().chain([Segment { address: address.clone(), key }]).collect())
    }

    pub(crate) fn without_keys(&self) -> Self {
        Self(self.0.iter().map(|segment| Segment { address: segment.address.clone(), key: Key::None }).collect())
    }

    pub(crate) fn has_secret_key(&self) -> bool {
        self.0.iter().any(|segment| matches!(&segment.key, Key::Name(name) if name.is_secret))
    }

    /// The calls alone.
    pub(crate) fn module(&self) -> &[Segment] {
        &self.0[..self.0.len().saturating_sub(1)]
    }
}

/// `{:#}` spells out secret keys too, for code that the user asked to have written.
impl fmt::Display for InstanceAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, Segment { address, key }) in self.0.iter().enumerate() {
            write!(f, "{}{address}", if number > 0 { "." } else { "" })?;
            match key {
                Key::None => {}
                Key::Index(index) => write!(f, "[{index}]")?,
                Key::Name(name) if name.is_secret && !f.alternate() => f.write_str("[(hidden)]")?,
                Key::Name(name) => write!(f, "[{}]", quote(&name.text))?,
                Key::Unknown => f.write_str("[?]")?,
            }
        }
        Ok(())
    }
}
