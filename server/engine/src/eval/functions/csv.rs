//! `csvdecode`, which is as strict about quotes as Go's reader.

use super::{Outcome, within_limit};
use crate::eval::{Error, Fields, Type, Value};

pub(super) fn decode(text: &str) -> Outcome {
    let text = text.replace("\r\n", "\n");
    let mut rest = text.strip_suffix('\r').unwrap_or(&text);
    let names = record(&mut rest)?.ok_or(Error::Invalid)?;
    let row = |cells: Vec<Value>| -> Outcome {
        let fields: Fields = names.iter().filter_map(|name| name.to_text().ok()).zip(cells.iter().cloned()).collect();
        (fields.len() == names.len() && cells.len() == names.len()).then(|| Value::object(fields)).ok_or(Error::Invalid)
    };
    let (header, mut rows) = (row(names.clone())?, Vec::new());
    while let Some(cells) = record(&mut rest)? {
        within_limit(rows.len() * header.size())?;
        rows.push(row(cells)?);
    }
    Ok(Value::list(rows).or_empty_of(|| Type::of(&header)))
}

fn record(rest: &mut &str) -> Result<Option<Vec<Value>>, Error> {
    *rest = rest.trim_start_matches('\n');
    if rest.is_empty() {
        return Ok(None);
    }
    let mut cells = Vec::new();
    loop {
        cells.push(Value::string(cell(rest)?));
        match rest.strip_prefix(',') {
            Some(after) => *rest = after,
            None if rest.is_empty() || rest.starts_with('\n') => return Ok(Some(cells)),
            None => return Err(Error::Invalid),
        }
    }
}

fn cell(rest: &mut &str) -> Result<String, Error> {
    let mut quoted = Vec::new();
    while let Some(inner) = rest.strip_prefix('"') {
        let (run, after) = inner.split_once('"').ok_or(Error::Invalid)?;
        quoted.push(run);
        *rest = after;
    }
    if !quoted.is_empty() {
        return Ok(quoted.join("\""));
    }
    let (bare, after) = rest.split_at(rest.find([',', '\n', '"']).unwrap_or(rest.len()));
    *rest = after;
    Ok(bare.into())
}
