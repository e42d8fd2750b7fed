//! Which arguments differ between two configurations of one object, and whether the provider replaces it for that.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::conditions;
use crate::eval::{Difference, Pending, Shape, Value};
use crate::providers::{Forces, Member, Object as Schema, ResourceType, Sameness, Type};
use crate::values::{default_of, is_exact};

/// The number of digits that the plugin SDK puts after a prefix.
const GENERATED_SUFFIX: usize = 26;
const SOME_VALUES: &str = "that forces replacement for some values only";

pub(super) struct Alteration {
    /// Dotted, without indexes.
    pub path: String,
    pub change: Difference,
    pub replace: Difference,
    /// Why it is less sure than the values alone would make it.
    pub doubt: Option<&'static str>,
    /// No fact tells whether it forces replacement.
    pub lacks_facts: bool,
}

/// One for each path, in order of path.
pub(super) fn alterations(facts: Option<&ResourceType>, old: &Value, new: &Value) -> Vec<Alteration> {
    let mut diff = Diff { facts, configs: (old, new), found: BTreeMap::new(), at_most: Difference::Certain };
    diff.object("", facts.and_then(ResourceType::schema), old, new);
    diff.found.into_values().collect()
}

struct Diff<'a> {
    facts: Option<&'a ResourceType>,
    /// The whole of the old and the new configuration.
    configs: (&'a Value, &'a Value),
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
        let forced = self.forced(path, old, new);
        if (old.is_unknown() || new.is_unknown()) && (forced.is_none() || self.forces_within(path)) {
            return self.add_unknown(path, Difference::between(old, new));
        }
        let (was, is) = unmatched_blocks(member, old, new);
        if let Some(forced) = forced {
            self.add_forced(
                path,
                if new.is_null() { Difference::Possible } else { Difference::between(old, new) },
                forced,
                None,
            );
        } else if was.len() != is.len() {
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
        let has_no_default = !is_computed && self.observed_default(path) == Some("");
        let is_blank = |value: &Value| value.is_null() || value.as_str() == Some("");
        // The state may hold a zero for an argument that was left out.
        let is_zero = |value: &Value| value.to_text().is_ok_and(|text| matches!(&*text, "" | "false" | "0"));
        let forced = self.forced(path, old, new);
        let is_settled = (has_no_default && !is_zero(old) && !is_zero(new))
            || (old.is_null() && (forced == Some(Difference::Certain) || self.takes_over_from_name(path)));
        let doubt = if new.pending() == Pending::Yes {
            None
        } else if (!is_exact && is_empty(old) && is_empty(new))
            || (has_no_default && is_blank(old) && is_blank(new) && self.facts.is_some_and(ResourceType::is_legacy))
        {
            return;
        } else if (old.is_null() || new.is_null()) && (is_computed || (can_default && !is_exact)) && !is_settled {
            Some("the provider's own value for it may be the same")
        } else if self.facts.is_some_and(|facts| facts.equates(path, Sameness::Link)) && may_name_same_object(old, new)
        {
            Some("the provider may take both for the same object")
        } else {
            (!is_exact && is_same_json(old, new)).then_some("it is the same JSON, which the provider may notice")
        };
        let change = if doubt.is_some() { change.min(Difference::Possible) } else { change };
        match forced {
            Some(forced) => self.add_forced(path, change, forced, doubt),
            None => self.add(path, change, doubt),
        }
        if let Some(at_most) = self.without_null_entries(path, old, new)
            && let Some(alteration) = self.found.get_mut(path)
        {
            alteration.replace = alteration.replace.min(at_most);
        }
    }

    fn observed_default(&self, path: &str) -> Option<&str> {
        self.facts?.observed(path)?.default.as_deref()
    }

    /// Whether it is the prefix of a name that the old version wrote out, so that the state has no prefix.
    fn takes_over_from_name(&self, path: &str) -> bool {
        let name = path.strip_suffix("_prefix").and_then(|name| self.configs.0.fields().ok()?.get(name));
        let is_generated =
            |name: &str| name.bytes().rev().take_while(u8::is_ascii_hexdigit).count() >= GENERATED_SUFFIX;
        name.and_then(Value::as_str).is_some_and(|name| !is_generated(name))
    }

    fn forced(&self, path: &str, old: &Value, new: &Value) -> Option<Difference> {
        conditions::forced(self.facts?, path, old, new, self.configs)
    }

    /// The difference that is left where the provider takes new entries that are null without a replacement.
    fn without_null_entries(&self, path: &str, old: &Value, new: &Value) -> Option<Difference> {
        if !self.facts?.equates(path, Sameness::NullEntries) || old.is_unknown() || new.is_unknown() {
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
        let (at_most, reason) = match forces {
            Forces::Always => (Difference::Certain, None),
            Forces::Never => (Difference::None, None),
            _ if self.facts.is_some_and(ResourceType::is_doubted) => {
                (Difference::Possible, Some("the facts are for another major version of the provider"))
            }
            Forces::Conditional => (Difference::Possible, Some(SOME_VALUES)),
            Forces::Unknown => (Difference::Possible, Some("no provider facts tell whether that forces replacement")),
        };
        self.keep(Alteration {
            path: path.into(),
            change,
            replace: at_most,
            doubt: reason.or(doubt),
            lacks_facts: forces == Forces::Unknown,
        });
    }

    fn add_forced(&mut self, path: &str, change: Difference, replace: Difference, doubt: Option<&'static str>) {
        let doubt = doubt.or((replace == Difference::Possible && change == Difference::Certain).then_some(SOME_VALUES));
        self.keep(Alteration { path: path.into(), change, replace, doubt, lacks_facts: false });
    }

    /// Of several blocks that differ at one path, the gravest counts.
    fn keep(&mut self, mut alteration: Alteration) {
        alteration.change = alteration.change.min(self.at_most);
        alteration.replace = alteration.replace.min(alteration.change);
        let rank = |it: &Alteration| (it.replace, it.change);
        if alteration.change != Difference::None
            && self.found.get(&alteration.path).is_none_or(|known| rank(known) < rank(&alteration))
        {
            self.found.insert(alteration.path.clone(), alteration);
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

/// Whether one is a Google self link that ends in the other, or they differ only in case or before `projects/`.
fn may_name_same_object(old: &Value, new: &Value) -> bool {
    let is_link_to = |link: &str, other: &str| {
        let name = &other[other.find("projects/").unwrap_or_default()..];
        link.contains("projects/") && link.ends_with(&format!("/{name}"))
    };
    let texts = old.as_str().zip(new.as_str());
    texts.is_some_and(|(old, new)| old.eq_ignore_ascii_case(new) || is_link_to(old, new) || is_link_to(new, old))
}

fn is_same_json(old: &Value, new: &Value) -> bool {
    let parse = |value: &Value| serde_json::from_str::<serde_json::Map<_, _>>(value.as_str()?).ok();
    parse(old).is_some_and(|old| Some(old) == parse(new))
}
