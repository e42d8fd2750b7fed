//! Paths into a resource's arguments and attributes, as `ignore_changes` and triggers write them.

use smol_str::SmolStr;

use super::cursor::Argument;
use crate::model::{Decl, Kind};
use crate::providers::{Member, Object, Type};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Step};

/// Keys are sought behind no more locals than this.
const MOST_LOCALS: usize = 4;

/// The path of each argument that a resource writes, and those of the keys of its maps.
pub(super) fn written_paths(resource: Decl<'_>) -> Vec<String> {
    let paths = |argument: Argument<'_>| {
        let path = ignore_path(&argument, resource.facts().schema)?;
        let keys = argument.item.attr().into_iter().flat_map(|value| keys(resource, value, value.expr(), MOST_LOCALS));
        Some(Vec::from_iter([path.clone()].into_iter().chain(keys.map(|key| format!("{path}{}", Step::Key(key))))))
    };
    resource.blocks().flat_map(Argument::all).filter_map(paths).flatten().collect()
}

/// How `ignore_changes` names an argument. It cannot reach into a set, or into a block whose position is not known.
pub(super) fn ignore_path(argument: &Argument<'_>, schema: Option<&Object>) -> Option<String> {
    let mut path = argument.items[0].effective_name().to_owned();
    let mut member = schema.map(|schema| schema.get(&path).ok_or(())).transpose().ok()?;
    for (depth, inner) in argument.items.iter().enumerate().skip(1) {
        let ty = &member?.ty;
        match ty {
            Type::List(_) => path += &Step::Index(argument.position(depth - 1)?).to_string(),
            Type::Object(_) => {}
            _ => return None,
        }
        member = Some(ty.object()?.get(inner.effective_name())?);
        path = format!("{path}.{}", inner.effective_name());
    }
    member.is_none_or(Member::is_settable).then_some(path)
}

/// The paths that go one step further than `typed`, with `[0]` put in wherever a list lacks its index.
pub(super) fn continuations(
    resource: Decl<'_>,
    typed: &[Step],
    in_brackets: bool,
    wanted: fn(&Member) -> bool,
) -> Option<Vec<Vec<Step>>> {
    let root = resource.facts().schema.map_or(Type::Dynamic, |schema| Type::Object(schema.clone()));
    let (mut path, mut ty) = (Vec::new(), &root);
    for step in typed {
        if let (Type::List(item), Step::Attribute(_)) = (ty, step) {
            path.push(Step::Index(0));
            ty = item;
        }
        ty = match (ty, step) {
            (Type::Object(object), Step::Attribute(name)) => &object.get(name)?.ty,
            (Type::List(item), Step::Index(_)) | (Type::Map(item), Step::Key(_)) => item,
            (Type::Dynamic, _) => ty,
            _ => return None,
        };
        path.push(step.clone());
    }
    let names: Vec<_> = path.iter().filter_map(|step| Some(step.name()?.as_str())).collect();
    let written = if names.is_empty() { Vec::new() } else { resource.written_at(&names.join(".")) };
    let steps: Vec<_> = match ty {
        Type::Map(_) | Type::Dynamic => {
            let values = written.iter().filter_map(|item| item.attr());
            values.flat_map(|value| keys(resource, value, value.expr(), MOST_LOCALS)).map(Step::Key).collect()
        }
        Type::List(_) if in_brackets => (0..written.len().max(1) as u32).map(Step::Index).collect(),
        Type::List(_) | Type::Object(_) if !in_brackets => {
            path.extend(matches!(ty, Type::List(_)).then_some(Step::Index(0)));
            let members = ty.object()?.iter().filter(|member| wanted(member));
            members.map(|member| Step::Attribute(member.name.as_str().into())).collect()
        }
        _ => return None,
    };
    Some(steps.into_iter().map(|step| [&path[..], &[step]].concat()).collect())
}

/// The keys that a map has written out: in place, in the arguments of `merge`, or in a local.
fn keys(resource: Decl<'_>, value: Attr<'_>, part: &Expr, locals: usize) -> Vec<SmolStr> {
    let in_local = || {
        let (local, rest) = resource.module.resolve(value.references_in(part).next()?)?;
        let value = local.value().filter(|_| local.kind() == Kind::Local && rest.is_empty())?;
        Some(keys(resource, value, value.expr(), locals.checked_sub(1)?))
    };
    match &part.unwrapped().kind {
        ExprKind::Object(entries) => entries.iter().filter_map(|(key, _)| key.as_str().cloned()).collect(),
        ExprKind::Call { name, arguments, .. } if **name == "merge" => {
            arguments.iter().flat_map(|argument| keys(resource, value, argument, locals)).collect()
        }
        ExprKind::Traversal(..) => in_local().unwrap_or_default(),
        _ => Vec::new(),
    }
}
