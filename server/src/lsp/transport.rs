//! Frames on stdin and stdout.
//!
//! tower-lsp's own transport quits at the first malformed message and has no size limit, so it is not used.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Request, Response};

const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const MAX_HEADER_BYTES: u64 = 8 << 10;

#[derive(Debug)]
pub(super) enum Incoming {
    /// A request or a notification.
    Call(Request),
    Reply(Response),
    Malformed(Error),
}

/// Hands on every message until the input ends.
pub(super) fn read_all(mut input: impl BufRead, mut deliver: impl FnMut(Incoming)) -> io::Result<()> {
    loop {
        match read_length(&mut input)? {
            None => deliver(malformed(Error::parse_error(), "a message has no valid Content-Length header".into())),
            Some(length) if length > MAX_MESSAGE_BYTES => {
                let limit = MAX_MESSAGE_BYTES >> 20;
                let reason = format!("a message of {length} bytes is over the limit of {limit} MiB");
                deliver(malformed(Error::invalid_request(), reason));
                io::copy(&mut input.by_ref().take(length), &mut io::sink())?;
            }
            Some(length) => {
                let mut body = vec![0; length as usize];
                input.read_exact(&mut body)?;
                deliver(decode(&String::from_utf8_lossy(&body)));
            }
        }
    }
}

/// Reads one block of headers. The name may follow the remains of a broken message on the same line.
fn read_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let (mut length, mut started) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        }
        match line.trim().is_empty() {
            true if started => return Ok(length),
            true => {}
            false => started = true,
        }
    }
}

fn decode(body: &str) -> Incoming {
    let message = match serde_json::from_str(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(body))) {
        Ok(Value::Object(message)) => message,
        Ok(_) => return malformed(Error::invalid_request(), "a message must be a JSON object".into()),
        Err(error) => return malformed(Error::parse_error(), format!("a message is not JSON: {error}")),
    };
    let decoded = if message.contains_key("method") {
        serde_json::from_value(message.into()).map(Incoming::Call)
    } else {
        serde_json::from_value(message.into()).map(Incoming::Reply)
    };
    decoded.unwrap_or_else(|error| malformed(Error::invalid_request(), format!("a message is not JSON-RPC: {error}")))
}

fn malformed(error: Error, reason: String) -> Incoming {
    Incoming::Malformed(Error { message: reason.into(), ..error })
}

/// An editor can hold half of a surrogate pair, which a Rust string cannot. U+FFFD has the same width, so later edits
/// to that document still land in the right place.
fn without_lone_surrogates(json: &str) -> String {
    let escaped = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut result = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        result.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let (text, length) = match escaped(rest) {
            Some(0xD800..=0xDBFF) if matches!(escaped(&rest[6..]), Some(0xDC00..=0xDFFF)) => (&rest[..12], 12),
            Some(0xD800..=0xDFFF) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        result.push_str(text);
        rest = &rest[length..];
    }
    result + rest
}

/// Writes one message. Any thread may call it.
pub(super) fn send(message: &impl Serialize) {
    let written = serde_json::to_string(message).map_err(io::Error::from).and_then(|body| {
        let mut stdout = io::stdout().lock();
        stdout.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
        stdout.flush()
    });
    if let Err(error) = written {
        tracing::error!("cannot write to the editor: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        assert_eq!(
            without_lone_surrogates(r#""\ud83d \ud83d\ude00 \ude00\ud83d \\ud83d \n é\""#),
            r#""\ufffd \ud83d\ude00 \ufffd\ufffd \\ud83d \n é\""#
        );
    }
}
