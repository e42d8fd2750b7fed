//! Which arguments differ between two configurations of one object, and whether the provider replaces it for that.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::eval::{Difference, Pending, Shape, Value};
use crate::providers::{Forces, Member, Object as Schema, ResourceType, Type};
use crate::values::{default_of, is_exact};

pub(super) struct Alteration {
    /// Dotted, without indexes.
    pub path: String,
    pub change: Difference,
    pub replace: Difference,
    /// Why it is less sure than the values alone would make it.
    pub doubt: Option<&'static str>,
}

/// One for each path, in order of path.
pub(super) fn alterations(facts: Option<&ResourceType>, old: &Value, new: &Value) -> Vec<Alteration> {
    let mut diff = Diff { facts, found: BTreeMap::new(), at_most: Difference::Certain };
    diff.object("", facts.and_then(ResourceType::schema), old, new);
    diff.found.into_values().collect()
}

struct Diff<'a> {
    facts: Option<&'a ResourceType>,
    found: BTreeMap<String, Alteration>,
    /// Lowered within blocks that may not exist.
    at_most: Difference,
}

impl Diff<'_> {
    fn object(&mut self, prefix: &str, schema: Option<&Schema>, old: &Value, new: &Value) {
        let change = Difference::between(old, new);
        if change == Difference::None {
            return;
        }
        if old.is_unknown() || new.is_unknown() {
            return self.add_unknown(prefix.trim_end_matches('.'), change);
        }
        let names: BTreeSet<_> = [old, new].into_iter().flat_map(Value::fields).flat_map(|it| it.keys()).collect();
        for name in names {
            let field = |value: &Value| value.fields().ok().and_then(|it| it.get(name)).cloned().unwrap_or(Value::Null);
            self.member(
                &format!("{prefix}{name}"),
                schema.and_then(|schema| schema.get(name)),
                &field(old),
                &field(new),
            );
        }
    }

    fn member(&mut self, path: &str, member: Option<&Member>, old: &Value, new: &Value) {
        if Difference::between(old, new) == Difference::None {
            return;
        }
        match member {
            Some(member) if member.ty.object().is_some() && (member.is_block || self.forces_within(path)) => {
                self.nested(path, member, old, new);
            }
            _ => self.leaf(path, member, old, new),
        }
    }

    fn nested(&mut self, path: &str, member: &Member, old: &Value, new: &Value) {
        let (prefix, schema) = (format!("{path}."), member.ty.object());
        if let (Some(Shape::Each { extent, element }), Some(Shape::Each { extent: other, element: new })) =
            (old.shape(), new.shape())
            && Difference::between(extent, other) == Difference::None
        {
            let outer = std::mem::replace(&mut self.at_most, Difference::Possible);
            self.object(&prefix, schema, element, new);
            self.at_most = outer;
            return;
        }
        if old.is_unknown() || new.is_unknown() {
            return self.add_unknown(path, Difference::between(old, new));
        }
        let (was, is) = unmatched_blocks(member, old, new);
        if was.len() != is.len() {
            // A provider can keep a block that is no longer written.
            let is_sure = is.len() > was.len() || !new.is_null() || is_exact(self.facts);
            self.add(path, if is_sure { Difference::Certain } else { Difference::Possible }, None);
        } else if !member.is_block && self.forces(path) != Forces::Never {
            self.add(path, Difference::between(old, new), None);
        }
        for at in 0..was.len().max(is.len()) {
            self.object(&prefix, schema, was.get(at).unwrap_or(&Value::Null), is.get(at).unwrap_or(&Value::Null));
        }
    }

    fn leaf(&mut self, path: &str, member: Option<&Member>, old: &Value, new: &Value) {
        let default = member.and_then(|member| default_of(self.facts, path, member));
        let [old, new] = [old, new].map(|value| default.as_ref().filter(|_| value.is_null()).unwrap_or(value));
        let change = Difference::between(old, new);
        let is_empty =
            |value: &Value| value.is_null() || (!value.is_unknown() && value.to_text().is_err() && value.size() == 1);
        let (is_exact, is_computed) = (is_exact(self.facts), member.is_some_and(|member| member.computed));
        let can_default = member
            .is_none_or(|member| !member.required && matches!(member.ty, Type::String | Type::Number | Type::Bool));
        let doubt = if new.pending() == Pending::Yes {
            None
        } else if !is_exact && is_empty(old) && is_empty(new) {
            return;
        } else if (old.is_null() || new.is_null()) && (is_computed || (can_default && !is_exact)) {
            Some("the provider's own value for it may be the same")
        } else {
            (!is_exact && is_same_json(old, new)).then_some("it is the same JSON, which the provider may notice")
        };
        self.add(path, if doubt.is_some() { change.min(Difference::Possible) } else { change }, doubt);
        if let Some(at_most) = self.without_null_entries(path, old, new)
            && let Some(alteration) = self.found.get_mut(path)
        {
            alteration.replace = alteration.replace.min(at_most);
        }
    }

    /// The `null` and `random` providers take new entries that are null without a replacement.
    fn without_null_entries(&self, path: &str, old: &Value, new: &Value) -> Option<Difference> {
        let is_lenient = matches!((self.facts?.provider(), path), ("null", "triggers") | ("random", "keepers"));
        if !is_lenient || old.is_unknown() || new.is_unknown() {
            return None;
        }
        let [old, mut new] = [old, new].map(|map| map.fields().cloned().unwrap_or_default());
        new.retain(|key, value| !value.is_null() || old.contains_key(key));
        Some(Difference::between(&Value::object(old), &Value::object(new)))
    }

    fn forces(&self, path: &str) -> Forces {
        let Some(facts) = self.facts else { return Forces::Unknown };
        let is_tags = path == "tags" && facts.schema().is_some_and(|schema| schema.get("tags_all").is_some());
        match facts.forces(path) {
            Forces::Unknown if is_tags || path.split('.').next() == Some("timeouts") => Forces::Never,
            forces => forces,
        }
    }

    fn forces_within(&self, path: &str) -> bool {
        let mut rows = self.facts.into_iter().flat_map(|facts| facts.forcing_inside(path));
        rows.next().is_some()
    }

    /// Blocks of which nothing is known but that they differ.
    fn add_unknown(&mut self, path: &str, change: Difference) {
        let forces = match self.forces(path) {
            Forces::Never if !self.forces_within(path) => Forces::Never,
            Forces::Unknown => Forces::Unknown,
            _ => Forces::Conditional,
        };
        self.add_as(path, change, forces, None);
    }

    fn add(&mut self, path: &str, change: Difference, doubt: Option<&'static str>) {
        self.add_as(path, change, self.forces(path), doubt);
    }

    fn add_as(&mut self, path: &str, change: Difference, forces: Forces, doubt: Option<&'static str>) {
        let change = change.min(self.at_most);
        let (at_most, reason) = match forces {
            Forces::Always => (Difference::Certain, None),
            Forces::Never => (Difference::None, None),
            _ if self.facts.is_some_and(ResourceType::is_doubted) => {
                (Difference::Possible, Some("the facts are for another major version of the provider"))
            }
            Forces::Conditional => (Difference::Possible, Some("that forces replacement for some values only")),
            Forces::Unknown => (Difference::Possible, Some("no provider facts tell whether that forces replacement")),
        };
        let alteration =
            Alteration { path: path.into(), change, replace: change.min(at_most), doubt: reason.or(doubt) };
        if change != Difference::None && self.found.get(path).is_none_or(|known| known.change < change) {
            self.found.insert(path.into(), alteration);
        }
    }
}

/// The old and the new blocks in the order in which they pair up, less those of a set that are on both sides.
fn unmatched_blocks(member: &Member, old: &Value, new: &Value) -> (Vec<Value>, Vec<Value>) {
    let blocks = |value: &Value, other: &Value| match member.ty {
        Type::Object(_) => Vec::from_iter((!value.is_null()).then(|| value.clone())),
        Type::Set(_) => {
            let others: FxHashSet<u64> = other.elements().map(Value::fingerprint).collect();
            value.elements().filter(|block| !others.contains(&block.fingerprint())).cloned().collect()
        }
        _ => value.elements().cloned().collect(),
    };
    (blocks(old, new), blocks(new, old))
}

fn is_same_json(old: &Value, new: &Value) -> bool {
    let parse = |value: &Value| serde_json::from_str::<serde_json::Map<_, _>>(value.as_str()?).ok();
    parse(old).is_some_and(|old| Some(old) == parse(new))
}
