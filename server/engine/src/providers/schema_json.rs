//! Reads the output of `terraform providers schema -json`, or of `lifecycle-ls facts`.
//! `cargo xtask` compiles this file too.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use super::stored::{Entry, Forcing, Kind, Member, Method, Observed, Schema, Type, Verdict};

pub(crate) struct Described {
    /// The provider's source address.
    pub source: String,
    /// The release, if the file has facts beside the schemas.
    pub version: Option<String>,
    pub kind: Kind,
    pub name: String,
    pub entry: Entry,
}

/// Every type of every provider, in order of source address.
pub(crate) fn read(json: &str) -> Result<Vec<Described>, String> {
    let document: Document = serde_json::from_str(json)
        .map_err(|error| format!("not the output of `terraform providers schema -json`: {error}"))?;
    if !matches!(document.format_version.split('.').next(), Some("0" | "1")) {
        return Err(format!("schema format {:?} is not supported; version 1 is", document.format_version));
    }
    let mut described = Vec::new();
    for (address, provider) in document.provider_schemas {
        for (kind, types) in [
            (Kind::Resource, provider.resource_schemas),
            (Kind::DataSource, provider.data_source_schemas),
            (Kind::Ephemeral, provider.ephemeral_resource_schemas),
        ] {
            for (name, root) in types {
                let schema = Pool::schema(&root.block).map_err(|error| format!("{name:?}: {error}"))?;
                let examined = root.force_new.is_some().then_some(Method::Probe);
                let row = |(path, verdict)| Forcing { path, verdict, method: Method::Probe };
                let entry =
                    Entry { schema, examined, forcing: root.force_new.into_iter().flatten().map(row).collect() };
                described.push(Described {
                    source: address.clone(),
                    version: provider.provider_version.clone(),
                    kind,
                    name,
                    entry,
                });
            }
        }
    }
    if described.is_empty() {
        return Err("it holds no provider schemas; run `terraform providers schema -json` after `init`".to_owned());
    }
    Ok(described)
}

#[derive(Deserialize)]
struct Document {
    format_version: String,
    #[serde(default)]
    provider_schemas: BTreeMap<String, Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider {
    provider_version: Option<String>,
    resource_schemas: BTreeMap<String, Root>,
    data_source_schemas: BTreeMap<String, Root>,
    ephemeral_resource_schemas: BTreeMap<String, Root>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Root {
    force_new: Option<BTreeMap<String, Verdict>>,
    block: Block,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    attributes: BTreeMap<String, Attribute>,
    block_types: BTreeMap<String, NestedBlock>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    r#type: Value,
    nested_type: Option<NestedAttributes>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    observed: Observed,
}

#[derive(Deserialize)]
struct NestedAttributes {
    nesting_mode: Nesting,
    #[serde(default)]
    attributes: BTreeMap<String, Attribute>,
}

#[derive(Deserialize)]
struct NestedBlock {
    nesting_mode: Nesting,
    #[serde(default)]
    block: Block,
    #[serde(default)]
    min_items: u64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Nesting {
    Single,
    Group,
    List,
    Set,
    Map,
}

impl Nesting {
    fn wrap(self, item: Type) -> Type {
        match self {
            Self::Single | Self::Group => item,
            Self::List => Type::List(Box::new(item)),
            Self::Set => Type::Set(Box::new(item)),
            Self::Map => Type::Map(Box::new(item)),
        }
    }
}

/// Numbers each distinct object. The recursive statements of a web firewall repeat a few objects thousands of times.
#[derive(Default)]
struct Pool(HashMap<Vec<Member>, usize>);

impl Pool {
    fn schema(root: &Block) -> Result<Schema, String> {
        let mut pool = Self::default();
        pool.block(root)?;
        let mut objects: Vec<_> = pool.0.into_iter().collect();
        objects.sort_by_key(|&(_, index)| index);
        Ok(Schema { objects: objects.into_iter().map(|(members, _)| members).collect() })
    }

    fn object(&mut self, mut members: Vec<Member>) -> Type {
        members.sort_by(|a, b| a.name.cmp(&b.name));
        let next = self.0.len();
        Type::Object(*self.0.entry(members).or_insert(next))
    }

    fn block(&mut self, block: &Block) -> Result<Type, String> {
        let mut members = self.attributes(&block.attributes)?;
        for (name, nested) in &block.block_types {
            let ty = nested.nesting_mode.wrap(self.block(&nested.block)?);
            let flags =
                Attribute { required: nested.min_items > 0, optional: nested.min_items == 0, ..Attribute::default() };
            members.push(Member { is_block: true, ..flags.member(name, ty) });
        }
        Ok(self.object(members))
    }

    fn attributes(&mut self, attributes: &BTreeMap<String, Attribute>) -> Result<Vec<Member>, String> {
        attributes.iter().map(|(name, attribute)| self.attribute(name, attribute)).collect()
    }

    fn attribute(&mut self, name: &str, attribute: &Attribute) -> Result<Member, String> {
        let ty = match &attribute.nested_type {
            Some(nested) => {
                let members = self.attributes(&nested.attributes)?;
                nested.nesting_mode.wrap(self.object(members))
            }
            None => {
                // A plain object type does not say which of its members may be left out or set by the provider.
                let optional = attribute.required || attribute.optional || !attribute.computed;
                let inner = &Attribute { optional, computed: attribute.computed, ..Attribute::default() };
                self.value_type(&attribute.r#type, inner).ok_or_else(|| format!("{name:?} has no valid type"))?
            }
        };
        Ok(attribute.member(name, ty))
    }

    fn value_type(&mut self, json: &Value, flags: &Attribute) -> Option<Type> {
        let (kind, inner) = (json.as_str().or(json[0].as_str())?, &json[1]);
        Some(match kind {
            "string" => Type::String,
            "number" => Type::Number,
            "bool" => Type::Bool,
            "dynamic" => Type::Dynamic,
            "list" => Nesting::List.wrap(self.value_type(inner, flags)?),
            "set" => Nesting::Set.wrap(self.value_type(inner, flags)?),
            "map" => Nesting::Map.wrap(self.value_type(inner, flags)?),
            "tuple" => {
                Type::Tuple(inner.as_array()?.iter().map(|item| self.value_type(item, flags)).collect::<Option<_>>()?)
            }
            "object" => {
                let mut members = Vec::new();
                for (name, ty) in inner.as_object()? {
                    members.push(flags.member(name, self.value_type(ty, flags)?));
                }
                self.object(members)
            }
            _ => return None,
        })
    }
}

impl Attribute {
    fn member(&self, name: &str, ty: Type) -> Member {
        let Self { required, optional, computed, sensitive, .. } = *self;
        Member {
            name: name.into(),
            ty,
            is_block: false,
            required,
            optional,
            computed,
            sensitive,
            observed: self.observed.clone(),
        }
    }
}
