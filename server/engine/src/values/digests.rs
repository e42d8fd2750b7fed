//! Attributes of data sources that are not worked out, and yet surely change with what they are made from.

use super::Object;
use crate::eval::{Pending, SequenceKind, Value};
use crate::model::Kind;

const ARCHIVE_HASHES: [&str; 6] =
    ["output_base64sha256", "output_base64sha512", "output_md5", "output_sha", "output_sha256", "output_sha512"];
const POLICY_TEXTS: [&str; 2] = ["json", "minified_json"];

const POLICY_DEFAULTS: [(&str, &str); 4] =
    [("effect", "Allow"), ("policy_id", ""), ("sid", ""), ("version", "2012-10-17")];
const POLICY_LISTS: [&str; 8] =
    ["actions", "condition", "not_actions", "not_principals", "not_resources", "principals", "resources", "statement"];

/// Any other change to the data source leaves it open whether they change.
pub(super) fn of(object: &Object<'_>) -> Vec<(&'static str, Value)> {
    let (Ok(config), Kind::Data, Pending::No) = (object.config.fields(), object.kind(), object.computed_pending())
    else {
        return Vec::new();
    };
    let is_merged = config.keys().any(|name| name.starts_with("source_") || name.starts_with("override_"));
    let (names, substance): (&[&str], _) = match object.node.decl.address().type_name.as_str() {
        "archive_file" => (&ARCHIVE_HASHES, object.contents.clone()),
        "aws_iam_policy_document" if !is_merged => (&POLICY_TEXTS, Some(meaning(&object.config))),
        _ => return Vec::new(),
    };
    let source =
        Value::tuple(vec![substance.unwrap_or_else(|| Value::opaque("unread")), Value::opaque(object.identity)]);
    names.iter().map(|&name| (name, Value::encoded(name, source.clone()))).collect()
}

/// A policy without its order and with its defaults, since the provider counts neither as a difference.
fn meaning(value: &Value) -> Value {
    let set = |items| Value::sequence(SequenceKind::Set, items);
    match value {
        Value::Sequence(_, items) => set(items.iter().map(meaning).collect()),
        Value::Mapping(_, fields) => {
            let texts = POLICY_DEFAULTS.into_iter().map(|(name, text)| (name.into(), Value::string(text)));
            let lists = POLICY_LISTS.into_iter().map(|name| (name.into(), set(Vec::new())));
            let written = fields.iter().map(|(name, field)| (name.clone(), meaning(field)));
            Value::object(texts.chain(lists).chain(written).collect())
        }
        _ => value.to_text().map_or_else(|_| value.clone(), Value::String),
    }
}
