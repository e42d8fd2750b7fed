//! The value of a reference to one object: its arguments, and a stand-in for each attribute that the provider sets.

use super::body::value_type;
use super::{Object, default_of, digests, is_exact};
use crate::eval::{self, Difference, Fields, Pending, Shape, Value, fingerprint};
use crate::model::Kind;
use crate::providers::{Member, Object as Schema, Type};

/// Where the facts do not tell: the computed attributes that providers tend to recompute in an update.
const REVISED: [&str; 7] = ["version", "revision", "qualified", "etag", "fingerprint", "modified", "_all"];

pub(crate) fn of(object: &Object<'_>) -> Value {
    let computed = object.computed_pending();
    if let Some(value) = object.with_outputs().filter(|_| computed != Pending::Yes) {
        return value.unless(computed);
    }
    match object.node.facts().schema {
        Some(schema) if !object.config.is_unknown() => {
            let filled = fill(object, schema, &object.config, "", object.identity);
            match filled.fields() {
                Ok(fields) if !object.is_managed() => Value::object(with_digests(object, fields.clone())),
                _ => with_mirror(object, filled),
            }
        }
        // The outputs of a module have nothing to do with its arguments.
        _ if object.kind() == Kind::Call => stand_in(object.identity, computed.min(Pending::Maybe), false),
        _ => {
            let mut fields = with_digests(object, object.config.fields().cloned().unwrap_or_default());
            fields.entry("id".into()).or_insert_with(|| stand_in(fingerprint((object.identity, "id")), computed, true));
            Value::open(fields, stand_in(object.identity, computed.min(Pending::Maybe), false))
        }
    }
}

fn with_digests(object: &Object<'_>, mut fields: Fields) -> Fields {
    fields.extend(digests::of(object).into_iter().map(|(name, value)| (name.into(), value)));
    fields
}

fn stand_in(identity: u64, pending: Pending, is_string: bool) -> Value {
    let make = if is_string { Value::unknown_string } else { Value::unknown };
    make(fingerprint((identity, pending)), pending)
}

fn fill(object: &Object<'_>, schema: &Schema, config: &Value, prefix: &str, identity: u64) -> Value {
    let Ok(written) = config.fields() else { return config.clone() };
    let attribute = |member: &Member| {
        let (path, identity) = (format!("{prefix}{}", member.name), fingerprint((identity, &member.name)));
        let inner = |block: &Value, at: u64| match member.ty.object() {
            Some(schema) => fill(object, schema, block, &format!("{path}."), fingerprint((identity, at))),
            None => block.clone(),
        };
        let value = match written.get(&member.name).filter(|value| !value.is_null()) {
            None => unwritten(object, member, &path, identity),
            Some(value) => match (&member.ty, value.shape()) {
                (_, Some(Shape::Each { extent, element })) => Value::each(extent.clone(), inner(element, 0)),
                (Type::Object(_), _) => inner(value, 0),
                (ty, None) if ty.object().is_some() => {
                    let mut numbers = 0..;
                    value.map_elements(|block| inner(block, numbers.next().unwrap_or(0)))
                }
                _ => value.clone(),
            },
        };
        (member.name.clone(), value)
    };
    // An argument that this release of the schema lacks is still there to be read.
    Value::object(written.clone().into_iter().chain(schema.iter().map(attribute)).collect())
}

fn unwritten(object: &Object<'_>, member: &Member, path: &str, identity: u64) -> Value {
    let facts = object.facts();
    if let Some(default) = default_of(facts, path, member) {
        return default;
    }
    let is_name = matches!(path, "id" | "name")
        || facts.and_then(|it| it.unique_name()).is_some_and(|it| it.name_argument == path);
    let pending = match (member.computed, is_exact(facts)) {
        (false, true) if member.is_block && !matches!(member.ty, Type::Object(_)) => {
            return Value::list(Vec::new()).or_empty_of(|| eval::Type::Unknown);
        }
        (false, true) => return Value::Null.convert(&value_type(&member.ty)).unwrap_or(Value::Null),
        (false, false) if member.is_block => object.computed_pending().min(Pending::Maybe),
        // Its default is the same for every object of the type.
        (false, false) => {
            return stand_in(fingerprint((&object.node.decl.address().type_name, path)), Pending::No, false);
        }
        (true, true) => object.computed_pending(),
        // A provider can work out an optional attribute, such as a default, while it plans.
        (true, false) if member.optional && !is_name && object.is_managed() => {
            object.computed_pending().min(Pending::Maybe)
        }
        (true, false) => object.computed_pending(),
    };
    let is_revised = object.outcome.change != Difference::None
        && match facts.map(|facts| facts.provider()) {
            Some("time") => !member.optional && path != "id" && facts.is_some_and(|it| it.name() != "time_sleep"),
            _ if is_exact(facts) => false,
            _ => facts
                .and_then(|it| it.observed(path)?.recomputed)
                .unwrap_or_else(|| REVISED.iter().any(|word| path.contains(word))),
        };
    match randomness(object, path).filter(|_| pending == Pending::No && !is_revised) {
        Some(has_digits) => Value::token(identity, has_digits),
        None => stand_in(
            identity,
            if is_revised { pending.max(Pending::Maybe) } else { pending },
            member.ty == Type::String,
        ),
    }
}

/// For an attribute that is drawn at random from enough values to be unique: whether it is in hexadecimal digits.
fn randomness(object: &Object<'_>, path: &str) -> Option<bool> {
    let facts = object.facts()?;
    let reaches = |name: &str, least: usize| {
        object.config.get(&Value::string(name)).and_then(|value| value.to_index()).is_ok_and(|length| length >= least)
    };
    if facts.unique_id().is_some_and(|row| object.is_managed() && row.attributes.iter().any(|name| name == path)) {
        return Some(false);
    }
    if facts.trigger_holder().is_some() {
        return (path == "id").then_some(true);
    }
    facts.suffix_generator().filter(|generator| generator.attributes.iter().any(|name| name == path))?;
    match facts.name() {
        "random_id" | "random_bytes" => (reaches("byte_length", 4) || reaches("length", 4)).then_some(path == "hex"),
        "random_string" | "random_password" => reaches("length", 6).then_some(false),
        "random_pet" => Some(false),
        name => name.starts_with("random_uuid").then_some(true),
    }
}

/// The `output` of a `terraform_data` is its `input`, but only once that has been applied.
fn with_mirror(object: &Object<'_>, value: Value) -> Value {
    let holder = object.facts().and_then(|facts| facts.trigger_holder());
    let Some((input, output)) = holder.and_then(|it| it.input_argument.as_deref().zip(it.output_attribute.as_deref()))
    else {
        return value;
    };
    let Ok(mut fields) = value.fields().cloned() else { return value };
    let given = fields.get(input).cloned().unwrap_or(Value::Null);
    let altered = object.outcome.altered.iter().find(|(path, _)| path == input).map_or(Pending::No, |it| it.1.into());
    let pending = match object.computed_pending() {
        Pending::Yes if given.is_null() => Pending::No,
        _ if given.is_null() => altered,
        computed if given.may_be_null() && given.pending() == Pending::No && !given.is_string() => {
            computed.min(Pending::Maybe).max(altered)
        }
        computed => computed.max(altered),
    };
    let mirrored = if pending == Pending::No { given } else { stand_in(object.identity, pending, given.is_string()) };
    fields.insert(output.into(), mirrored);
    Value::object(fields)
}
