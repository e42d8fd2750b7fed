//! The messages of Terraform's plugin protocol, versions 5 and 6, with only the fields in use.

use std::collections::BTreeMap;

use prost::Message;

/// An attribute, in either version.
pub(super) trait Item: Message + Default + PartialEq + std::fmt::Debug + Into<Attribute> {}

impl Item for Attribute {}
impl Item for Attribute5 {}

#[derive(Message)]
pub(super) struct Schemas<A: Item> {
    #[prost(message, optional, tag = "1")]
    pub provider: Option<Schema<A>>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub resources: BTreeMap<String, Schema<A>>,
    #[prost(btree_map = "string, message", tag = "3")]
    pub data_sources: BTreeMap<String, Schema<A>>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
    #[prost(btree_map = "string, message", tag = "8")]
    pub ephemerals: BTreeMap<String, Schema<A>>,
}

#[derive(Message, PartialEq)]
pub(super) struct Schema<A: Item> {
    #[prost(message, required, tag = "2")]
    pub block: Block<A>,
}

#[derive(Message, PartialEq)]
pub(super) struct Block<A: Item> {
    #[prost(message, repeated, tag = "2")]
    pub attributes: Vec<A>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock<A>>,
}

#[derive(Message, PartialEq)]
pub(super) struct NestedBlock<A: Item> {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub block: Block<A>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(int64, tag = "4")]
    pub min_items: i64,
}

/// An attribute in version 6.
#[derive(Message, PartialEq)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    /// As JSON. Empty where there is a nested type.
    #[prost(bytes = "vec", tag = "2")]
    pub ty: Vec<u8>,
    #[prost(bool, tag = "4")]
    pub required: bool,
    #[prost(bool, tag = "5")]
    pub optional: bool,
    #[prost(bool, tag = "6")]
    pub computed: bool,
    #[prost(bool, tag = "7")]
    pub sensitive: bool,
    #[prost(message, optional, tag = "10")]
    pub nested: Option<NestedType>,
    #[prost(bool, tag = "11")]
    pub write_only: bool,
}

/// Version 5 has no nested types, and gives their field number to `write_only`.
#[derive(Message, PartialEq)]
pub(super) struct Attribute5 {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(bytes = "vec", tag = "2")]
    ty: Vec<u8>,
    #[prost(bool, tag = "4")]
    required: bool,
    #[prost(bool, tag = "5")]
    optional: bool,
    #[prost(bool, tag = "6")]
    computed: bool,
    #[prost(bool, tag = "7")]
    sensitive: bool,
    #[prost(bool, tag = "10")]
    write_only: bool,
}

impl From<Attribute5> for Attribute {
    fn from(Attribute5 { name, ty, required, optional, computed, sensitive, write_only }: Attribute5) -> Self {
        Self { name, ty, required, optional, computed, sensitive, write_only, nested: None }
    }
}

#[derive(Message, PartialEq)]
pub(super) struct NestedType {
    #[prost(message, repeated, tag = "1")]
    pub attributes: Vec<Attribute>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

#[derive(Message)]
pub(super) struct Packed {
    #[prost(bytes = "vec", tag = "1")]
    pub msgpack: Vec<u8>,
}

#[derive(Message)]
pub(super) struct ConfigureRequest {
    #[prost(message, required, tag = "2")]
    pub config: Packed,
}

#[derive(Message)]
pub(super) struct ConfigureResponse {
    #[prost(message, repeated, tag = "1")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub(super) struct PlanRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub prior: Packed,
    #[prost(message, required, tag = "3")]
    pub proposed: Packed,
    #[prost(message, required, tag = "4")]
    pub config: Packed,
}

#[derive(Message)]
pub(super) struct PlanResponse {
    #[prost(message, required, tag = "1")]
    pub planned: Packed,
    #[prost(message, repeated, tag = "2")]
    pub requires_replace: Vec<Path>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub(super) struct Diagnostic {
    #[prost(int32, tag = "1")]
    severity: i32,
    #[prost(string, tag = "2")]
    pub summary: String,
    #[prost(message, required, tag = "4")]
    pub attribute: Path,
}

impl Diagnostic {
    pub(super) fn is_error(&self) -> bool {
        self.severity == 1
    }
}

#[derive(Message)]
pub(super) struct Path {
    #[prost(message, repeated, tag = "1")]
    steps: Vec<Step>,
}

impl Path {
    /// Without indexes and keys.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.attribute_name.as_str()).filter(|name| !name.is_empty())
    }
}

#[derive(Message)]
struct Step {
    #[prost(string, tag = "1")]
    attribute_name: String,
}
