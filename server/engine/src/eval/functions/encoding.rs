//! JSON, Base64, other encodings and hashes.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use uuid::Uuid;

use super::{Outcome, csv, yaml, yaml_text};
use crate::eval::{Error, Fields, Type, Value, constant};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::parse_json;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Go does not mind stray bits in the last digit.
const LENIENT_BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("jsonencode", [value]) => to_json(value),
        ("yamlencode", [value]) => match yaml_text::encode(value) {
            Some(text) => Ok(Value::string(text)),
            None => Ok(Value::encoded(name, to_json(value)?)),
        },
        ("base64gzip", [value]) if !value.is_null() => Ok(Value::encoded(name, value.convert(&Type::String)?)),
        (_, [value @ Value::Unknown(_)]) if hasher(name).is_some() => Ok(Value::encoded(name, value.clone())),
        _ if !arguments.iter().all(Value::is_known) => Err(Error::Undecided),
        ("jsondecode", [text]) => decode_json(&text.to_text()?),
        ("yamldecode", [text]) => yaml::decode(&text.to_text()?),
        ("csvdecode", [text]) => csv::decode(&text.to_text()?),
        ("base64decode", [text]) => {
            String::from_utf8(decode_base64(text)?).map(Value::string).map_err(|_| Error::Invalid)
        }
        ("urlencode", [text]) => {
            Ok(Value::string(utf8_percent_encode(&text.to_text()?, ESCAPED).to_string().replace("%20", "+")))
        }
        ("textencodebase64", [text, encoding]) => {
            Ok(Value::string(BASE64_STANDARD.encode(Encoding::named(encoding)?.encode(&text.to_text()?)?)))
        }
        ("textdecodebase64", [text, encoding]) => Encoding::named(encoding)?.decode(&decode_base64(text)?),
        ("uuidv5", [namespace, text]) => {
            let namespace = match namespace.to_text()?.as_str() {
                "dns" => Uuid::NAMESPACE_DNS,
                "url" => Uuid::NAMESPACE_URL,
                "oid" => Uuid::NAMESPACE_OID,
                "x500" => Uuid::NAMESPACE_X500,
                other => other.parse().map_err(|_| if other.len() < 32 { Error::Invalid } else { Error::Undecided })?,
            };
            Ok(Value::string(Uuid::new_v5(&namespace, text.to_text()?.as_bytes()).to_string()))
        }
        (_, [text]) => Ok(Value::string(hasher(name).ok_or(Error::Undecided)?(text.to_text()?.as_bytes()))),
        _ => Err(Error::Undecided),
    }
}

fn decode_base64(text: &Value) -> Result<Vec<u8>, Error> {
    LENIENT_BASE64.decode(text.to_text()?.replace(['\r', '\n'], "")).map_err(|_| Error::Invalid)
}

/// The character encodings that need no table.
#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 { big_end: bool },
    Latin1,
}

impl Encoding {
    fn named(name: &Value) -> Result<Self, Error> {
        match name.to_text()?.to_ascii_uppercase().as_str() {
            "UTF-8" => Ok(Self::Utf8),
            "UTF-16LE" => Ok(Self::Utf16 { big_end: false }),
            "UTF-16BE" => Ok(Self::Utf16 { big_end: true }),
            "ISO-8859-1" | "LATIN1" => Ok(Self::Latin1),
            _ => Err(Error::Undecided),
        }
    }

    fn encode(self, text: &str) -> Result<Vec<u8>, Error> {
        match self {
            Self::Utf8 => Ok(text.into()),
            Self::Utf16 { big_end } => {
                Ok(text.encode_utf16().flat_map(if big_end { u16::to_be_bytes } else { u16::to_le_bytes }).collect())
            }
            Self::Latin1 => text.chars().map(|char| u8::try_from(char).map_err(|_| Error::Invalid)).collect(),
        }
    }

    fn decode(self, bytes: &[u8]) -> Outcome {
        let text = match (self, bytes.as_chunks()) {
            (Self::Utf8, _) => String::from_utf8_lossy(bytes).into_owned(),
            (Self::Utf16 { big_end }, (pairs, [])) => {
                let units = pairs.iter().copied().map(if big_end { u16::from_be_bytes } else { u16::from_le_bytes });
                String::from_utf16_lossy(&units.collect::<Vec<_>>())
            }
            (Self::Utf16 { .. }, _) => return Err(Error::Invalid),
            (Self::Latin1, _) => bytes.iter().copied().map(char::from).collect(),
        };
        if text.contains(char::REPLACEMENT_CHARACTER) { Err(Error::Invalid) } else { Ok(Value::string(text)) }
    }
}

fn decode_json(text: &str) -> Outcome {
    let json = parse_json(text).ok_or(Error::Invalid)?;
    // Go replaces half a surrogate pair, which is all that serde minds in valid JSON with such an escape.
    if ["\\ud", "\\uD"].iter().any(|escape| text.contains(escape))
        && serde_json::from_str::<serde_json::Value>(text).is_err()
    {
        return Err(Error::Undecided);
    }
    from_json(&json)
}

/// A key may come twice, if its values have one type.
fn from_json(json: &Expr) -> Outcome {
    match &json.kind {
        ExprKind::Tuple(items) => items.iter().map(from_json).collect::<Result<_, _>>().map(Value::tuple),
        ExprKind::Object(entries) => {
            let mut fields = Fields::new();
            for (key, value) in entries {
                let value = from_json(value)?;
                if fields
                    .insert(from_json(key)?.to_text()?, value.clone())
                    .is_some_and(|it| Type::of(&it) != Type::of(&value))
                {
                    return Err(Error::Undecided);
                }
            }
            Ok(Value::object(fields))
        }
        _ => constant(json),
    }
}

/// Applies the hash or encoding of that name, which also serves its `file…` form.
pub(crate) fn encode_bytes(name: &str, bytes: &[u8]) -> Option<Value> {
    hasher(name).map(|encode| Value::string(encode(bytes)))
}

fn hasher(name: &str) -> Option<fn(&[u8]) -> String> {
    Some(match name {
        "md5" => |bytes| format!("{:x}", Md5::digest(bytes)),
        "sha1" => |bytes| format!("{:x}", Sha1::digest(bytes)),
        "sha256" => |bytes| format!("{:x}", Sha256::digest(bytes)),
        "sha512" => |bytes| format!("{:x}", Sha512::digest(bytes)),
        "base64sha256" => |bytes| BASE64_STANDARD.encode(Sha256::digest(bytes)),
        "base64sha512" => |bytes| BASE64_STANDARD.encode(Sha512::digest(bytes)),
        "base64encode" => |bytes| BASE64_STANDARD.encode(bytes),
        _ => return None,
    })
}

/// An unknown part becomes an unknown piece of the text.
pub(super) fn to_json(value: &Value) -> Outcome {
    let mut pieces = Vec::new();
    write_json(value, &mut pieces);
    Value::text(&pieces)
}

fn write_json(value: &Value, pieces: &mut Vec<Value>) {
    match value {
        Value::Null | Value::NullOf(_) => pieces.push(Value::string("null")),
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
