//! Decides what may be shown. Variable files, other files and sensitive values hold secrets.

use rustc_hash::FxHashSet;

use super::{Evaluation, Source, TraceId};
use crate::eval::{Value, constant_bool};
use crate::graph::{Instance, Node};
use crate::model::{Address, Kind};
use crate::syntax::{Attr, Block, Item, Span, is_config_file};

/// How many locals and variables are searched for the place where a key is written out.
const MAX_SEARCHED: usize = 64;

pub(super) fn is_declared_sensitive(node: Node<'_>) -> bool {
    matches!(node.decl.kind(), Kind::Variable | Kind::Output)
        && node.decl.attr("sensitive").is_some_and(|attr| constant_bool(attr.expr()) == Ok(true))
}

impl<'a> Evaluation<'a> {
    /// Whether the part at `path` of something that was read may hold a secret.
    pub(super) fn is_secret(&self, source: &Source, path: &[Value]) -> bool {
        match source {
            Source::Trace(trace) => self.traces[*trace].is_secret,
            Source::Object(object) if self.objects[*object].outputs().is_some_and(|(_, is_secret)| *is_secret) => true,
            Source::Object(object) => self.objects[*object].written.iter().any(|(name, trace)| {
                // `output` and its kin mirror other arguments.
                let is_other =
                    |read: &str| !name.starts_with(read) && self.objects[*object].node.decl.attr(read).is_some();
                self.traces[*trace].is_secret && !path.first().and_then(Value::as_str).is_some_and(is_other)
            }),
            Source::File(_) => true,
        }
    }

    /// Tells whether a text from a value may be shown. Where the value holds a secret, only text that the configuration
    /// spells out may, such as `db` in `{ db = var.password }`.
    pub(super) fn public_texts(&self, start: TraceId) -> impl Fn(&str) -> bool + use<'a> {
        let (is_secret, mut literals) = (self.traces[start].is_secret, FxHashSet::default());
        let (mut pending, mut searched) = (Vec::from_iter(is_secret.then_some(start)), FxHashSet::default());
        while let Some(id) = pending.pop().filter(|_| searched.len() < MAX_SEARCHED) {
            let trace = &self.traces[id];
            let is_code = |attr: &Attr<'_>| is_config_file(attr.file.name()) && !attr.text().contains("sensitive(");
            if let Some(attr) =
                trace.attr.filter(is_code).filter(|_| !is_declared_sensitive(trace.node) && searched.insert(id))
            {
                attr.expr().walk(&mut |part| literals.extend(part.as_str().map(|text| text.as_str())));
                pending.extend(
                    trace
                        .reads
                        .iter()
                        .filter_map(|read| if let Source::Trace(id) = read.source { Some(id) } else { None }),
                );
            }
        }
        move |text| !is_secret || literals.contains(text)
    }
}

/// Whether some lines of a top-level block of this module may be quoted: they give no value to anything sensitive.
pub(crate) fn may_quote(module: Instance<'_>, block: Block<'_>, lines: Span) -> bool {
    let node = Address::of_block(block).and_then(|address| module.find(&address));
    let is_near = |item: &Item<'_>| lines.start <= item.span().end && item.span().start <= lines.end;
    let mut pending: Vec<_> =
        block.items().filter(is_near).map(|item| (item.effective_name().to_owned(), item)).collect();
    while let Some((path, item)) = pending.pop() {
        match item {
            Item::Block(inner) => pending.extend(
                inner
                    .content()
                    .into_iter()
                    .flat_map(Block::items)
                    .filter(is_near)
                    .map(|item| (format!("{path}.{}", item.effective_name()), item)),
            ),
            Item::Attr(attr) => {
                let is_sensitive = |node: Node<'_>| match node.callee() {
                    Some(callee) => {
                        callee.find(&Address::untyped(Kind::Variable, &path)).is_some_and(is_declared_sensitive)
                    }
                    None if matches!(attr.name(), "default" | "value") && is_declared_sensitive(node) => true,
                    None => node.facts().schema.and_then(|schema| schema.find(&path)).is_some_and(|it| it.sensitive),
                };
                let is_setting = matches!(block.name(), "provider" | "terraform");
                if attr.text().contains("sensitive(")
                    || ((is_setting || node.is_some_and(is_sensitive)) && attr.expr().traversal().is_none())
                {
                    return false;
                }
            }
        }
    }
    true
}
