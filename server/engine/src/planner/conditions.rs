//! Whether a change is one of those for which an argument forces replacement.

use crate::eval::{Difference, Pending, Shape, Value, decode_yaml};
use crate::providers::ResourceType;
use crate::providers::facts::{ForceWhen, Shift};

/// Stands in a YAML document for a piece of its text that is not known.
const HOLE: &str = "lifecycle-ls-unknown-";

/// Nothing where the facts do not list those changes. `configs` are the whole of both versions.
pub(super) fn forced(
    facts: &ResourceType,
    path: &str,
    old: &Value,
    new: &Value,
    configs: (&Value, &Value),
) -> Option<Difference> {
    let holds = |row: &ForceWhen| {
        let fits = |config: &Value, name: &str| {
            let written = config.get(&Value::string(name)).ok().filter(|value| !value.is_null());
            let is_open = facts.schema().and_then(|schema| schema.get(name)).is_some_and(|member| member.computed);
            match written.or_else(|| facts.default_value(name).map(Value::string)) {
                Some(value) => is_among(&value, &row.if_values),
                None if is_open => Difference::Possible,
                None => Difference::None,
            }
        };
        // Where the switch changes too, one provider reads its old value and another its new one.
        let guard = row.if_argument.as_deref().map_or(Difference::Certain, |name| match fits(configs.1, name) {
            now if name == path || now == fits(configs.0, name) => now,
            _ => Difference::Possible,
        });
        let origin = if row.from.is_empty() { Difference::Certain } else { is_among(old, &row.from) };
        let shift = match &row.within {
            Some(within) => is_shift(row.change, &part(old, within), &part(new, within)),
            None => is_shift(row.change, old, new),
        };
        guard.min(origin).min(shift)
    };
    facts.conditions(path).map(holds).max()
}

fn surely(holds: Option<bool>) -> Difference {
    match holds {
        Some(true) => Difference::Certain,
        Some(false) => Difference::None,
        None => Difference::Possible,
    }
}

fn is_among(value: &Value, texts: &[Box<str>]) -> Difference {
    surely(value.to_text().ok().map(|text| texts.iter().any(|it| **it == *text)))
}

/// Null, `false`, an empty string or an empty collection.
fn is_empty(value: &Value) -> Option<bool> {
    match value {
        _ if value.is_null() => Some(true),
        Value::Bool(is_set) => Some(!is_set),
        Value::String(text) => Some(text.is_empty()),
        Value::Sequence(..) | Value::Mapping(..) => Some(value.elements().next().is_none()),
        _ if !value.is_unknown() => Some(false),
        _ => {
            matches!(value.shape(), Some(Shape::Token { .. } | Shape::Text(_) | Shape::Encoded { .. })).then_some(false)
        }
    }
}

fn is_shift(shift: Shift, old: &Value, new: &Value) -> Difference {
    let empty = |value: &Value, wanted: bool| surely(is_empty(value).map(|is| is == wanted));
    let both = |read: fn(&str) -> Option<Vec<u64>>| read(&old.to_text().ok()?).zip(read(&new.to_text().ok()?));
    Difference::between(old, new).min(match shift {
        Shift::Any => Difference::Certain,
        Shift::Set => empty(old, true).min(empty(new, false)),
        Shift::Unset => empty(old, false).min(empty(new, true)),
        Shift::Decreased if new.is_null() => Difference::None,
        Shift::Decreased => surely(
            both(numbers).map(|(old, new)| old.iter().zip(&new).find(|(a, b)| a != b).is_some_and(|(a, b)| a > b)),
        ),
        Shift::LosesElement if old.is_null() || old.is_unknown() || new.is_unknown() => Difference::Possible,
        Shift::LosesElement => {
            // An element that is known only after apply may turn out to be the old one.
            let differs = |was, is: &Value| match is.pending() {
                Pending::No => Difference::between(was, is),
                _ => Difference::Possible,
            };
            let is_lost = |was| new.elements().map(|is| differs(was, is)).min().unwrap_or(Difference::Certain);
            old.elements().map(is_lost).max().unwrap_or_default()
        }
        Shift::LosesAddresses => {
            let range = |value: &Value| value.as_str()?.parse::<ipnet::IpNet>().ok();
            surely(range(old).zip(range(new)).map(|(old, new)| !new.contains(&old)))
        }
        Shift::OtherArchitecture => {
            let is_arm = |value: &Value| is_graviton(value.as_str()?);
            surely(is_arm(old).zip(is_arm(new)).map(|(old, new)| old != new))
        }
    })
}

/// The parts of `20`, `6.x` or `OpenSearch_2.11`.
fn numbers(text: &str) -> Option<Vec<u64>> {
    let parts = text.trim_start_matches(|c: char| !c.is_ascii_digit() && c != '-').split('.');
    Some(Vec::from_iter(parts.map_while(|part| part.parse().ok()))).filter(|parts| !parts.is_empty())
}

/// In the name of an EC2 family, a `g` after the generation stands for an Arm processor, as in `m7g` and `im4gn`.
fn is_graviton(instance_type: &str) -> Option<bool> {
    let (family, _) =
        instance_type.split_once('.').filter(|(family, _)| !family.starts_with("mac") && !family.contains('-'))?;
    let (_, options) = family.rsplit_once(|c: char| c.is_ascii_digit())?;
    Some(family == "a1" || options.starts_with('g'))
}

/// What lies at a dotted path in an object, or in the document that a string holds.
fn part(value: &Value, path: &str) -> Value {
    let piece = |piece: &Value| piece.as_str().map_or_else(|| format!("{HOLE}{}", piece.fingerprint()), str::to_owned);
    let document = match (value.as_str(), value.shape()) {
        (Some(text), _) => decode_yaml(text),
        (_, Some(Shape::Text(pieces))) => decode_yaml(&pieces.iter().map(piece).collect::<String>()),
        (_, Some(Shape::Encoded { source, .. })) => Some(source.clone()),
        _ => Some(value.clone()),
    };
    let step = |outer: Value, name| match outer.fields() {
        Ok(fields) => Some(fields.get(name).cloned().unwrap_or(Value::Null)),
        Err(_) if outer.is_null() => Some(outer),
        Err(_) => outer.get(&Value::string(name)).ok(),
    };
    match document.and_then(|document| path.split('.').try_fold(document, step)) {
        Some(Value::String(text)) if text.contains(HOLE) => Value::opaque(text),
        Some(found) => found,
        None => Value::opaque(value.fingerprint()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_and_sizes_are_compared_part_by_part() {
        for (old, new, expected) in [
            ("100", "20", Difference::Certain),
            ("20", "100", Difference::None),
            ("6.2", "6.x", Difference::None),
            ("7.0", "6.x", Difference::Certain),
            ("OpenSearch_2.9", "OpenSearch_2.11", Difference::None),
            ("1.2", "latest", Difference::Possible),
        ] {
            assert_eq!(is_shift(Shift::Decreased, &Value::string(old), &Value::string(new)), expected, "{old} {new}");
        }
    }

    #[test]
    fn an_instance_family_tells_its_processor() {
        let families =
            ["t3.micro", "g4dn.xlarge", "t4g.nano", "im4gn.large", "g5g.metal", "a1.large", "mac2.metal", "big"];
        let (arm, other) = (Some(true), Some(false));
        assert_eq!(families.map(is_graviton), [other, other, arm, arm, arm, arm, None, None]);
    }
}
