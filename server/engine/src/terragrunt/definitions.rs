//! Records what each value of a unit was computed from.

use std::path::Path;

use smol_str::{SmolStr, format_smolstr};

use super::scope::Read;
use super::session::Session;
use crate::eval::{Value, fingerprint};
use crate::model::{Definition, DefinitionKey};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Location, Span};

/// How deep the entries of nested objects are told apart.
const MAX_LEVELS: usize = 3;

/// The entries of an object that is written out, or of those that are passed to `merge`.
fn entries(expr: &Expr) -> Vec<&(Expr, Expr)> {
    match &expr.unwrapped().kind {
        ExprKind::Object(entries) => entries.iter().filter(|(key, _)| key.as_str().is_some()).collect(),
        ExprKind::Call { name, arguments, .. } if **name == "merge" => arguments.iter().flat_map(entries).collect(),
        _ => Vec::new(),
    }
}

impl Session<'_> {
    pub fn define_argument(&mut self, key: DefinitionKey, attr: Attr<'_>, value: &Value, reads: &[Read]) {
        if self.definitions.is_some() {
            let (mut placed, files): (Vec<_>, Vec<_>) = reads.iter().partition(|read| read.span.is_some());
            placed.sort_by_key(|read| read.span);
            Argument { attr, placed, files }.define(self, key, (attr.key(), attr.expr()), value, 0);
        }
    }

    /// For a value that is made of other definitions, as a block is of its arguments.
    pub fn define_whole(
        &mut self,
        key: DefinitionKey,
        location: Location,
        value: &Value,
        parts: Vec<(SmolStr, DefinitionKey)>,
    ) {
        if let Some(definitions) = &mut self.definitions {
            let spelling = fingerprint(Vec::from_iter(parts.iter().map(|(name, _)| name)));
            definitions
                .insert(key, Definition { location, value: value.fingerprint(), spelling, parts, reads: Vec::new() });
        }
    }

    /// For a value that comes from outside: a file's bytes, or an output.
    pub fn define_source(&mut self, path: &Path, name: &str, value: &Value) -> DefinitionKey {
        let key: DefinitionKey = (path.into(), name.into());
        if let Some(definitions) = &mut self.definitions {
            let (location, value) = (Location { path: key.0.clone(), span: Span::default() }, value.fingerprint());
            let definition = Definition { location, value, spelling: value, parts: Vec::new(), reads: Vec::new() };
            definitions.insert(key.clone(), definition);
        }
        key
    }
}

struct Argument<'r> {
    attr: Attr<'r>,
    /// In order of position.
    placed: Vec<&'r Read>,
    files: Vec<&'r Read>,
}

impl Argument<'_> {
    fn define(
        &self,
        session: &mut Session<'_>,
        key: DefinitionKey,
        (location, expr): (Location, &Expr),
        value: &Value,
        level: usize,
    ) {
        let entries = if level < MAX_LEVELS { entries(expr) } else { Vec::new() };
        let (mut parts, mut rest, mut from) = (Vec::new(), Vec::new(), expr.span.start);
        for (name, inner) in entries {
            let text = name.as_str().cloned().unwrap_or_default();
            let part = (key.0.clone(), format_smolstr!("{}.{text}", key.1));
            let value = value.get(&Value::string(&text)).unwrap_or(Value::Null);
            self.define(session, part.clone(), (self.attr.locate(name), inner), &value, level + 1);
            parts.push((text, part));
            rest.push(Span { start: from, end: name.span.start.max(from) });
            from = inner.span.end;
        }
        rest.push(Span { start: from, end: expr.span.end.max(from) });
        let text: String = rest.iter().flat_map(|span| self.attr.text().get(span.range())).collect();
        let within = |span: &Span| {
            let before = |end: u32| self.placed.partition_point(|read| read.span.is_some_and(|it| it.start < end));
            &self.placed[before(span.start)..before(span.end)]
        };
        // A call has no place of its own.
        let files = self.files.iter().filter(|_| text.contains("file") || text.contains("read_"));
        let reads = rest.iter().flat_map(within).chain(files).map(|read| (read.definition.clone(), read.names.clone()));
        let words = text.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty());
        let (spelling, value) = (fingerprint(Vec::from_iter(words)), value.fingerprint());
        let definition = Definition { location, value, spelling, parts, reads: reads.collect() };
        session.definitions.get_or_insert_default().insert(key, definition);
    }
}
