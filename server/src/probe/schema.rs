//! A type's schema, and values that fit it.

use std::collections::BTreeMap;

use rmpv::Value;
use serde_json::{Map, Value as Json, json};

use super::wire;

/// The attributes and blocks of one block or nested attribute, in order of name.
#[derive(Default)]
pub(super) struct Body(pub Vec<Member>);

#[derive(Default)]
pub(super) struct Member {
    pub name: String,
    /// Dotted, from the resource's own body.
    pub path: String,
    /// Null for a block or a nested attribute.
    pub ty: Json,
    pub nested: Option<(&'static str, Body)>,
    pub is_block: bool,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    sensitive: bool,
    write_only: bool,
}

/// What the probe found out about attributes: the fields of their `observed` object, by path.
pub(super) type Notes<'a> = BTreeMap<&'a str, Map<String, Json>>;

/// What a side of a plan holds for an argument.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    /// `A` and `B` are known values that differ at every leaf.
    A,
    B,
    /// `A` with its strings in upper case, and with a dot after them.
    Upper,
    Dotted,
    Unknown,
    /// Blocks are there, but empty.
    Null,
    /// Blocks are left out too.
    Absent,
}

pub(super) fn unknown() -> Value {
    Value::Ext(0, vec![0])
}

impl Body {
    pub(super) fn read<A: wire::Item>(block: wire::Block<A>, prefix: &str) -> Self {
        let blocks = block.blocks.into_iter().map(|it| Member {
            nested: Some((nesting_of(it.nesting), Self::read(it.block, &format!("{prefix}{}.", it.name)))),
            path: format!("{prefix}{}", it.name),
            name: it.name,
            is_block: true,
            required: it.min_items > 0,
            optional: it.min_items == 0,
            ..Member::default()
        });
        let attributes = block.attributes.into_iter().map(Into::into).map(|it: wire::Attribute| {
            let wire::Attribute { name, required, optional, computed, sensitive, write_only, .. } = it;
            let (path, ty) = (format!("{prefix}{name}"), serde_json::from_slice(&it.ty).unwrap_or_default());
            let nested = it.nested.map(|wire::NestedType { attributes, nesting }| {
                let body = Self::read(wire::Block { attributes, blocks: Vec::new() }, &format!("{path}."));
                (nesting_of(nesting), body)
            });
            Member { name, path, ty, nested, is_block: false, required, optional, computed, sensitive, write_only }
        });
        let mut members: Vec<_> = blocks.chain(attributes).collect();
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Self(members)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Member> {
        self.0.iter().find(|member| member.name == name)
    }

    /// Adds all that a configuration can set, down to `depth` levels of nesting. `cut` gets the blocks below that.
    pub(super) fn walk<'a>(&'a self, depth: usize, found: &mut BTreeMap<&'a str, &'a Member>, cut: &mut Vec<&'a str>) {
        for member in self.0.iter().filter(|it| it.is_settable() && !matches!(&*it.path, "id" | "timeouts")) {
            match &member.nested {
                Some(_) if depth == 0 => {
                    cut.push(&member.path);
                    continue;
                }
                Some((_, body)) => body.walk(depth - 1, found, cut),
                None => {}
            }
            found.insert(&member.path, member);
        }
    }

    /// An object with one item in each block and nested attribute that is present.
    pub(super) fn build(&self, leaf: &dyn Fn(&Member) -> Value, is_present: &dyn Fn(&Member) -> bool) -> Value {
        self.object(|member| match &member.nested {
            None => leaf(member),
            Some((nesting, body)) => {
                member.holding((is_present(member) || *nesting == "group").then(|| body.build(leaf, is_present)))
            }
        })
    }

    /// The value of a configuration that is written as JSON.
    pub(super) fn value_of(&self, json: &Json) -> Value {
        self.object(|member| match (json.get(&member.name), &member.nested) {
            (given, Some((_, body))) => member.holding(given.map(|given| body.value_of(given))),
            (Some(Json::String(text)), _) => text.as_str().into(),
            (Some(Json::Bool(flag)), _) if member.ty == "string" => flag.to_string().into(),
            (Some(Json::Bool(flag)), _) => (*flag).into(),
            (given, _) => given.and_then(Json::as_i64).map_or(Value::Nil, Value::from),
        })
    }

    fn object(&self, value: impl Fn(&Member) -> Value) -> Value {
        Value::Map(self.0.iter().map(|member| (member.name.as_str().into(), value(member))).collect())
    }

    /// As `terraform providers schema -json` writes a block, less the descriptions.
    pub(super) fn to_json(&self, notes: &Notes) -> Json {
        let mut groups = BTreeMap::<_, Map<_, _>>::new();
        for member in &self.0 {
            let group = groups.entry(if member.is_block { "block_types" } else { "attributes" }).or_default();
            group.insert(member.name.clone(), member.to_json(notes));
        }
        groups.into_iter().map(|(name, group)| (name, Json::Object(group))).collect()
    }
}

fn nesting_of(number: i32) -> &'static str {
    match number {
        2 => "list",
        3 => "set",
        4 => "map",
        5 => "group",
        _ => "single",
    }
}

impl Member {
    pub(super) fn is_settable(&self) -> bool {
        (self.required || self.optional) && !self.write_only
    }

    /// The name of the top-level member that it is, or lies in.
    pub(super) fn top(&self) -> &str {
        self.path.split('.').next().unwrap_or_default()
    }

    fn holding(&self, item: Option<Value>) -> Value {
        match self.nested.as_ref().map(|nested| nested.0) {
            _ if item.is_none() && !self.is_block => Value::Nil,
            Some("list" | "set") => Value::Array(Vec::from_iter(item)),
            Some("map") => Value::Map(Vec::from_iter(item.map(|item| ("key".into(), item)))),
            _ => item.unwrap_or(Value::Nil),
        }
    }

    fn to_json(&self, notes: &Notes) -> Json {
        let mut json = notes.get(self.path.as_str()).map_or_else(|| json!({}), |note| json!({ "observed": note }));
        match &self.nested {
            Some((nesting, body)) if self.is_block => {
                json = json!({ "nesting_mode": nesting, "min_items": u8::from(self.required) });
                json["block"] = body.to_json(notes);
                return json;
            }
            Some((nesting, body)) => {
                json["nested_type"] = body.to_json(notes);
                json["nested_type"]["nesting_mode"] = json!(nesting);
            }
            None => json["type"] = self.ty.clone(),
        }
        let flags = [self.required, self.optional, self.computed, self.sensitive];
        for (name, _) in ["required", "optional", "computed", "sensitive"].into_iter().zip(flags).filter(|it| it.1) {
            json[name] = true.into();
        }
        json
    }
}

/// A value of a type, which is written as in a schema: `"string"`, `["list", "number"]`.
pub(super) fn sample(ty: &Json, variant: Variant) -> Value {
    let is_first = match variant {
        Variant::A | Variant::Upper | Variant::Dotted => true,
        Variant::B => false,
        Variant::Unknown => return unknown(),
        Variant::Null | Variant::Absent => return Value::Nil,
    };
    let inner = |ty: &Json| sample(ty, variant);
    match ty.as_str().or(ty[0].as_str()).unwrap_or_default() {
        "string" if variant == Variant::Upper => "ALPHA".into(),
        "string" if variant == Variant::Dotted => "alpha.".into(),
        "string" => if is_first { "alpha" } else { "bravo" }.into(),
        "number" => if is_first { 10 } else { 20 }.into(),
        "bool" => is_first.into(),
        "dynamic" => Value::Array(vec![Value::Binary(br#""string""#.to_vec()), inner(&json!("string"))]),
        "object" => {
            let members = ty[1].as_object().into_iter().flatten();
            Value::Map(members.map(|(name, ty)| (name.as_str().into(), inner(ty))).collect())
        }
        "map" => Value::Map(vec![("key".into(), inner(&ty[1]))]),
        "tuple" => ty[1].as_array().into_iter().flatten().map(inner).collect(),
        "list" | "set" => Value::Array(vec![inner(&ty[1])]),
        _ => Value::Nil,
    }
}
