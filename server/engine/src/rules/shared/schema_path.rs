//! Follows a path through a resource's schema, as `validate` does.

use crate::providers::{Member, Object, Type};
use crate::syntax::Step;

/// Where a path goes wrong: the number of the step, and how.
pub(crate) struct Misstep<'a> {
    pub at: usize,
    pub kind: Fault<'a>,
}

pub(crate) enum Fault<'a> {
    /// No member of this object has the name.
    Unknown(&'a Object),
    IntoPrimitive,
    IntoSet,
    /// A list needs a number first.
    MissingIndex,
    /// A single block or an object takes no number, and a block no brackets at all.
    UnexpectedIndex,
}

/// What a valid path passes.
#[derive(Default)]
pub(crate) struct Route<'a> {
    /// The last member that it names.
    pub member: Option<&'a Member>,
    /// The first step that names a map's key with a dot, which `ignore_changes` and triggers never match.
    pub dotted_key: Option<usize>,
    /// The first step that has a name in brackets where a list of blocks takes a number.
    pub named_index: Option<usize>,
}

pub(crate) fn follow<'a>(schema: &'a Object, path: &[Step]) -> Result<Route<'a>, Misstep<'a>> {
    let mut route = Route::default();
    // The type that the path has come to; nothing for the resource itself.
    let mut here: Option<&Type> = None;
    for (at, step) in path.iter().enumerate() {
        let fault = |kind| Err(Misstep { at, kind });
        let in_block = route.member.is_none_or(|member| member.is_block);
        let object = match (here, step) {
            (None, _) => schema,
            (Some(Type::Object(object)), _) => object,
            (Some(Type::Dynamic | Type::Tuple(_)), _) => break,
            (Some(Type::String | Type::Number | Type::Bool), _) => return fault(Fault::IntoPrimitive),
            (Some(Type::Set(_)), _) => return fault(Fault::IntoSet),
            (Some(Type::List(_)), Step::Attribute(_)) => return fault(Fault::MissingIndex),
            (Some(Type::List(_)), Step::Key(key)) if key.parse::<u32>().is_err() => {
                route.named_index = Some(at);
                return if in_block { Ok(route) } else { fault(Fault::MissingIndex) };
            }
            (Some(Type::List(item) | Type::Map(item)), _) => {
                route.dotted_key = route.dotted_key.or(matches!(step, Step::Attribute(_)).then_some(at));
                here = Some(item);
                continue;
            }
        };
        let name = match step {
            Step::Attribute(name) => name,
            Step::Key(name) if !in_block => name,
            _ => return fault(Fault::UnexpectedIndex),
        };
        let Some(member) = object.get(name) else { return fault(Fault::Unknown(object)) };
        (route.member, here) = (Some(member), Some(&member.ty));
    }
    Ok(route)
}

/// A path as it is written after a resource's address, without the first dot.
pub(crate) fn spelt(path: &[Step]) -> String {
    let text: String = path.iter().map(Step::to_string).collect();
    text.strip_prefix('.').unwrap_or(&text).to_owned()
}

/// The path with other steps in place of the one at `at`.
pub(crate) fn respelt(path: &[Step], at: usize, steps: &[Step]) -> String {
    spelt(&[&path[..at], steps, &path[at + 1..]].concat())
}

/// The names in a path, in the form that the provider facts use.
pub(crate) fn dotted(path: &[Step]) -> String {
    path.iter().filter_map(|step| step.name().map(|name| name.as_str())).collect::<Vec<_>>().join(".")
}
