//! One entry of `replace_triggered_by`.

use super::address::{Address, Kind};
use crate::syntax::expr::{Access, Expr, ExprKind};
use crate::syntax::{Attr, Location, Reference, Step};

/// An entry that is one path to a resource, a data source or an ephemeral resource.
pub(crate) struct Trigger<'a> {
    pub list: Attr<'a>,
    pub entry: &'a Expr,
    pub target: Address,
    pub key: Option<InstanceKey>,
    /// The attribute and what follows it, up to the first step that depends on the instance.
    pub attribute: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum InstanceKey {
    Written(Step),
    CountIndex,
    EachKey,
}

/// Why an entry is no [`Trigger`].
pub(crate) enum TriggerFault<'a> {
    /// It was not parsed, so nothing is known.
    Unparsed,
    /// It uses `self`.
    OwnObject,
    /// It uses a variable, a local, a module output or the like.
    Value(Reference<'a>),
    NoResource,
    SeveralResources,
    /// It names one resource, inside a call, a splat, a template or a computed index.
    NotAPath,
}

fn is_instance_key(reference: Reference<'_>) -> bool {
    let name = reference.steps.first().and_then(Step::name).map(|name| name.as_str());
    matches!((reference.root.as_str(), name), ("count", Some("index")) | ("each", Some("key")))
}

fn instance_key(access: &Access) -> Option<InstanceKey> {
    let Access::Index(key) = access else { return None };
    access.step().map(InstanceKey::Written).or_else(|| match key.path()? {
        (root, steps) if root == "count" && steps == [Step::Attribute("index".into())] => Some(InstanceKey::CountIndex),
        (root, steps) if root == "each" && steps == [Step::Attribute("key".into())] => Some(InstanceKey::EachKey),
        _ => None,
    })
}

impl<'a> Trigger<'a> {
    pub fn read(list: Attr<'a>, entry: &'a Expr) -> Result<Self, TriggerFault<'a>> {
        if entry.kind == ExprKind::Unparsed {
            return Err(TriggerFault::Unparsed);
        }
        let mut targets = Vec::new();
        for reference in list.references_in(entry).filter(|&reference| !is_instance_key(reference)) {
            match Address::of_reference(reference) {
                _ if reference.root == "self" => return Err(TriggerFault::OwnObject),
                Some((address, rest)) if matches!(address.kind, Kind::Resource | Kind::Data | Kind::Ephemeral) => {
                    targets.push((address, reference.steps.len() - rest.len()));
                }
                _ if reference.steps.is_empty() => return Err(TriggerFault::NoResource),
                _ => return Err(TriggerFault::Value(reference)),
            }
        }
        let (target, length) = targets.pop().ok_or(TriggerFault::NoResource)?;
        if !targets.is_empty() {
            return Err(TriggerFault::SeveralResources);
        }
        let rest = entry.traversal().and_then(|(_, accesses)| accesses.get(length..)).ok_or(TriggerFault::NotAPath)?;
        if rest.iter().any(|access| access.step().is_none() && instance_key(access).is_none()) {
            return Err(TriggerFault::NotAPath);
        }
        let key = rest.first().and_then(instance_key);
        let attribute = rest[usize::from(key.is_some())..].iter().map_while(Access::step).collect();
        Ok(Self { list, entry, target, key, attribute })
    }

    pub fn location(&self) -> Location {
        self.list.locate(self.entry)
    }

    /// The entry with another instance key, given with its brackets.
    pub fn with_key(&self, key: &str) -> Option<String> {
        let attribute: String = self.attribute.iter().map(Step::to_string).collect();
        self.is_written_out().then(|| format!("{}{key}{attribute}", self.target))
    }

    /// The entry with another attribute path, or with none.
    pub fn with_attribute(&self, path: &str) -> Option<String> {
        let key = match &self.key {
            Some(InstanceKey::Written(step)) => step.to_string(),
            Some(InstanceKey::CountIndex) => "[count.index]".to_owned(),
            Some(InstanceKey::EachKey) => "[each.key]".to_owned(),
            None => String::new(),
        };
        let dot = if path.is_empty() { "" } else { "." };
        self.is_written_out().then(|| format!("{}{key}{dot}{path}", self.target))
    }

    /// No step after the instance key depends on the instance.
    fn is_written_out(&self) -> bool {
        let dynamic = self.list.references_in(self.entry).filter(|&reference| is_instance_key(reference)).count();
        dynamic == usize::from(matches!(self.key, Some(InstanceKey::CountIndex | InstanceKey::EachKey)))
    }

    /// The name of the attribute that it watches, if it does not watch the whole resource.
    pub fn attribute_name(&self) -> Option<&str> {
        self.attribute.first()?.name().map(|name| name.as_str())
    }
}
