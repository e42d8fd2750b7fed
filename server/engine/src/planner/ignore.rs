//! `ignore_changes`: puts old values back into the new configuration.

use crate::eval::{MappingKind, SequenceKind, Shape, Value};
use crate::model::Lifecycle;
use crate::syntax::Step;

pub(super) fn apply_ignores(lifecycle: Lifecycle<'_>, old: &Value, new: &Value) -> Value {
    if old == new || lifecycle.ignores_all() {
        return old.clone();
    }
    lifecycle.ignored().fold(new.clone(), |new, ignored| restore(old, &new, &ignored.path).unwrap_or(new))
}

/// Follows a path as the planner does, for which a dot does not lead into a map.
pub(super) fn get_steps(value: &Value, steps: &[Step]) -> Option<Value> {
    steps.iter().try_fold(value.clone(), |value, step| match (step, &value) {
        (Step::Attribute(_), Value::Mapping(MappingKind::Map, _)) => None,
        (Step::Attribute(name), Value::Mapping(_, fields)) => Some(fields.get(name).cloned().unwrap_or(Value::Null)),
        (Step::Attribute(name) | Step::Key(name), _) => value.get(&Value::String(name.clone())).ok(),
        (Step::Index(index), _) => value.get(&Value::count(*index as usize)).ok(),
    })
}

/// `new` with the part at `path` taken from `old`. Nothing where the path does not apply.
fn restore(old: &Value, new: &Value, path: &[Step]) -> Option<Value> {
    let Some((step, rest)) = path.split_first() else { return Some(old.clone()) };
    if let (Step::Key(key), []) = (step, rest) {
        return restore_key(old, new, key);
    }
    if let (Some(Shape::Each { element: was, .. }), Some(Shape::Each { extent, element })) = (old.shape(), new.shape())
    {
        return Some(Value::each(extent.clone(), restore(was, element, rest)?));
    }
    let part = |value| get_steps(value, std::slice::from_ref(step));
    let restored = restore(&part(old)?, &part(new)?, rest)?;
    match (step, new) {
        (Step::Index(index), Value::Sequence(kind @ (SequenceKind::List | SequenceKind::Tuple), items)) => {
            let mut items = items.to_vec();
            *items.get_mut(*index as usize)? = restored;
            Some(Value::sequence(*kind, items))
        }
        _ => with_field(new, step.name()?, restored),
    }
}

/// A key in brackets singles out one entry of a map, but stands for the whole of an object.
fn restore_key(old: &Value, new: &Value, key: &str) -> Option<Value> {
    let was = old.get(&Value::string(key)).unwrap_or(Value::Null);
    match new {
        Value::Mapping(MappingKind::Object, _) => Some(old.clone()),
        _ if new.is_null() && was.is_null() => None,
        _ if new.is_null() => with_field(&Value::mapping(MappingKind::Map, Default::default()), key, was),
        _ => {
            let restored = with_field(new, key, was)?;
            let is_emptied = old.is_null() && restored.fields().is_ok_and(|fields| fields.is_empty());
            Some(if is_emptied { Value::Null } else { restored })
        }
    }
}

/// A null `field` takes the entry out.
fn with_field(value: &Value, name: &str, field: Value) -> Option<Value> {
    let (known, rest) = match value.shape() {
        Some(Shape::Open { fields, rest }) => (fields, Some(rest)),
        _ => (value, None),
    };
    let Value::Mapping(kind, fields) = known else { return None };
    let mut fields = (**fields).clone();
    let is_inherited = rest.is_some_and(|rest| rest.get(&Value::string(name)).as_ref() == Ok(&field));
    if field.is_null() || is_inherited {
        fields.remove(name);
    } else {
        fields.insert(name.into(), field);
    }
    Some(match rest {
        Some(rest) => Value::open(fields, rest.clone()),
        None => Value::mapping(*kind, fields),
    })
}
