//! The names and types of a resource's arguments, attributes and nested blocks.

use std::sync::Arc;

use smol_str::SmolStr;

use super::stored;

/// A block's body or an object type. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Object(Arc<[Member]>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub name: SmolStr,
    pub ty: Type,
    /// False for an attribute of object type, though some of those may be written as blocks.
    pub is_block: bool,
    pub required: bool,
    pub optional: bool,
    /// Never set on a block, since the schema does not say whether a provider fills one in.
    pub computed: bool,
    pub sensitive: bool,
}

pub(crate) type Type = stored::Type<Object>;

impl Object {
    pub(super) fn from_stored(schema: &stored::Schema) -> Option<Self> {
        let mut objects = Vec::with_capacity(schema.objects.len());
        for members in &schema.objects {
            objects.push(Self(members.iter().map(|member| Member::from_stored(member, &objects)).collect()));
        }
        objects.pop()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Member> {
        self.0.binary_search_by(|member| member.name.as_str().cmp(name)).ok().map(|index| &self.0[index])
    }

    /// In order of name.
    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Member> {
        self.0.iter()
    }

    /// The member at a dotted path without indexes.
    pub(crate) fn find(&self, path: &str) -> Option<&Member> {
        let mut steps = path.split('.');
        let first = self.get(steps.next()?)?;
        steps.try_fold(first, |member, step| member.ty.object()?.get(step))
    }
}

impl Member {
    fn from_stored(member: &stored::Member, objects: &[Object]) -> Self {
        let has = |flag: u8| member.flags & flag != 0;
        Self {
            name: member.name.as_str().into(),
            ty: Type::from_stored(&member.ty, objects),
            is_block: has(stored::BLOCK),
            required: has(stored::REQUIRED),
            optional: has(stored::OPTIONAL),
            computed: has(stored::COMPUTED),
            sensitive: has(stored::SENSITIVE),
        }
    }

    /// Whether a configuration may write it.
    pub(crate) fn is_settable(&self) -> bool {
        self.required || self.optional
    }
}

impl Type {
    fn from_stored(ty: &stored::Type, objects: &[Object]) -> Self {
        let convert = |ty| Self::from_stored(ty, objects);
        match ty {
            stored::Type::String => Self::String,
            stored::Type::Number => Self::Number,
            stored::Type::Bool => Self::Bool,
            stored::Type::Dynamic => Self::Dynamic,
            stored::Type::List(item) => Self::List(Box::new(convert(item))),
            stored::Type::Set(item) => Self::Set(Box::new(convert(item))),
            stored::Type::Map(item) => Self::Map(Box::new(convert(item))),
            stored::Type::Tuple(items) => Self::Tuple(items.iter().map(convert).collect()),
            stored::Type::Object(index) => Self::Object(objects[*index].clone()),
        }
    }

    /// The object that this is, or is a collection of.
    pub(crate) fn object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            Self::List(item) | Self::Set(item) | Self::Map(item) => item.object(),
            _ => None,
        }
    }
}
