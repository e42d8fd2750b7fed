//! The names and types of a resource's arguments, attributes and nested blocks.

use std::sync::Arc;

use super::stored;

/// A block's body or an object type. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Object(Arc<[Member]>);

pub(crate) type Member = stored::Member<Object>;
pub(crate) type Type = stored::Type<Object>;

impl Object {
    pub(super) fn from_stored(schema: stored::Schema) -> Option<Self> {
        let mut objects = Vec::with_capacity(schema.objects.len());
        for members in schema.objects {
            let convert = |stored::Member { name, ty, is_block, required, optional, computed, sensitive, observed }| {
                let ty = Type::from_stored(&ty, &objects);
                Member { name, ty, is_block, required, optional, computed, sensitive, observed }
            };
            objects.push(Self(members.into_iter().map(convert).collect()));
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
