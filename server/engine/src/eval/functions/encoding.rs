//! JSON, YAML, Base64 and hashes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::{Outcome, yaml};
use crate::eval::{Error, Value};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    let [value] = arguments else { return Err(Error::Undecided) };
    match name {
        "jsonencode" => to_json(value),
        "yamlencode" => Ok(Value::encoded(name, to_json(value)?)),
        "base64gzip" => Ok(Value::encoded(name, value.clone())),
        _ if value.is_unknown() => {
            encode_bytes(name, &[]).map(|_| Value::encoded(name, value.clone())).ok_or(Error::Undecided)
        }
        "jsondecode" => match serde_json::from_str(&value.to_text()?) {
            Ok(json) => Ok(Value::from_json(&json)),
            Err(_) => Err(Error::Invalid),
        },
        "yamldecode" => yaml::decode(&value.to_text()?),
        "base64decode" => {
            let bytes =
                BASE64_STANDARD.decode(value.to_text()?.replace(['\r', '\n'], "")).map_err(|_| Error::Invalid)?;
            String::from_utf8(bytes).map(Value::string).map_err(|_| Error::Invalid)
        }
        "urlencode" => {
            Ok(Value::string(utf8_percent_encode(&value.to_text()?, ESCAPED).to_string().replace("%20", "+")))
        }
        _ => encode_bytes(name, value.to_text().map_err(|_| Error::Undecided)?.as_bytes()).ok_or(Error::Undecided),
    }
}

/// Applies the hash or encoding of that name, which also serves its `file…` form.
pub(crate) fn encode_bytes(name: &str, bytes: &[u8]) -> Option<Value> {
    Some(Value::string(match name {
        "md5" => format!("{:x}", Md5::digest(bytes)),
        "sha1" => format!("{:x}", Sha1::digest(bytes)),
        "sha256" => format!("{:x}", Sha256::digest(bytes)),
        "sha512" => format!("{:x}", Sha512::digest(bytes)),
        "base64sha256" => BASE64_STANDARD.encode(Sha256::digest(bytes)),
        "base64sha512" => BASE64_STANDARD.encode(Sha512::digest(bytes)),
        "base64encode" => BASE64_STANDARD.encode(bytes),
        _ => return None,
    }))
}

/// An unknown part becomes an unknown piece of the text.
pub(super) fn to_json(value: &Value) -> Outcome {
    let mut pieces = Vec::new();
    write_json(value, &mut pieces);
    Value::text(&pieces)
}

fn write_json(value: &Value, pieces: &mut Vec<Value>) {
    match value {
        Value::Null => pieces.push(Value::string("null")),
        Value::Bool(_) | Value::Number(_) => pieces.push(value.clone()),
        Value::String(text) => pieces.push(Value::string(quote(text))),
        Value::Sequence(_, items) if !value.has_unknown_keys() => {
            pieces.push(Value::string("["));
            for (at, item) in items.iter().enumerate() {
                pieces.extend((at > 0).then(|| Value::string(",")));
                write_json(item, pieces);
            }
            pieces.push(Value::string("]"));
        }
        Value::Mapping(_, fields) => {
            pieces.push(Value::string("{"));
            for (at, (key, field)) in fields.iter().enumerate() {
                pieces.push(Value::string(format!("{}{}:", if at > 0 { "," } else { "" }, quote(key))));
                write_json(field, pieces);
            }
            pieces.push(Value::string("}"));
        }
        _ => pieces.push(Value::derived("json", [value])),
    }
}

/// Quotes as Go does, which also escapes what is special in HTML.
pub(super) fn quote(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(json, |json, special| json.replace(special, &format!("\\u{:04x}", u32::from(special))))
}
