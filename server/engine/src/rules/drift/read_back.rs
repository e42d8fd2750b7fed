//! Values that the API reads back in another form than the one that was written.

use crate::edit::Patch;
use crate::eval::Value;
use crate::finding::Fix;
use crate::graph::Node;
use crate::planner::supposed::{Answer, Tracer, Written, written_arguments};
use crate::providers::hazards::{Form, ReadBack};
use crate::rules::fixes::ignore;
use crate::syntax::expr::ExprKind;
use crate::syntax::{Attr, Item, Location, Step};
use crate::values::Given;

pub(super) struct Mismatch<'a> {
    pub row: &'a ReadBack,
    pub happens: Answer,
    pub location: Location,
    pub why: String,
    pub help: String,
    attr: Option<Attr<'a>>,
}

pub(super) fn mismatches<'a>(tracer: &Tracer, node: Node<'a>) -> Vec<Mismatch<'a>> {
    let (rows, mut found) = (node.facts().resource.map_or(&[][..], |facts| facts.read_backs()), Vec::new());
    for row in rows.iter().filter(|row| !node.decl.lifecycle().ignores(&row.argument)) {
        let (path, wanted) = (&row.argument, row.value.as_deref().unwrap_or_default());
        let (other, better) =
            (row.other_argument.as_deref().unwrap_or_default(), row.better_argument.as_deref().unwrap_or_default());
        let (why, help) = match row.form {
            Form::GroupIds => ("is read back as names".into(), format!("use `{better}`")),
            Form::KeyAlias => (
                "is read back as the key behind the alias".into(),
                "give the ARN of the key itself, such as `target_key_arn`".into(),
            ),
            Form::TooFew => (
                format!("is filled up to {wanted} entries"),
                format!("list {wanted} entries, leave `{path}` out, or ignore it"),
            ),
            Form::Removed => (format!("names what `{other}` removes"), format!("use another name than \"{wanted}\"")),
            Form::Omitted => ("is filled in by the service".into(), format!("add `{path}` to `ignore_changes`")),
        };
        let written = written_arguments(node.decl, path);
        let judged =
            written.iter().filter(|it| it.is_whole()).map(|it| (differs(tracer, node, row, it), Some(it.attr)));
        let is_omitted = row.form == Form::Omitted && written.is_empty() && node.decl.is_intact();
        let (happens, attr) =
            judged.max_by_key(|(happens, _)| *happens).unwrap_or((Answer::yes_or_no(is_omitted), None));
        let location = attr.map_or_else(|| node.decl.location(), Attr::location);
        found.extend((happens != Answer::No).then_some(Mismatch { row, happens, location, why, help, attr }));
    }
    found
}

fn differs<'a>(tracer: &Tracer, node: Node<'a>, row: &ReadBack, written: &Written<'a>) -> Answer {
    let value = |attr: Attr<'_>, given| tracer.values.of(node.instance, attr.expr(), given);
    let (own, wanted) = (value(written.attr, Given::Defaults), row.value.as_deref().unwrap_or_default());
    let other = row.other_argument.as_ref().and_then(|other| node.decl.attr(other));
    let starts = |value: &Value, start| value.as_str().is_some_and(|text| text.starts_with(start));
    match row.form {
        _ if own.is_null() || own.items().is_ok_and(<[_]>::is_empty) => Answer::No,
        Form::GroupIds => {
            let has_ids = own.elements().any(|it| starts(it, "sg-"))
                || reads(tracer, node, written.attr, "_security_group", &["id"]);
            let is_beside = other.filter(|&other| !value(other, Given::Defaults).is_null()).map(|other| {
                Answer::yes_or_maybe(!tracer.written(node, &Written::plain(other.name(), other)).nullable)
            });
            let happens = Answer::yes_or_no(has_ids).max(is_beside.unwrap_or(Answer::No));
            happens.min(Answer::yes_or_maybe(!tracer.written(node, written).nullable))
        }
        Form::KeyAlias => Answer::yes_or_no(
            starts(&own, "alias/")
                || own.as_str().is_some_and(|arn| arn.contains(":alias/"))
                || reads(tracer, node, written.attr, "_kms_alias", &["arn", "name", "id"]),
        ),
        Form::TooFew => {
            let length = own.items().ok().map(<[_]>::len).or_else(|| sliced_length(tracer, node, written.attr));
            Answer::yes_or_no(length.is_some_and(|length| length < wanted.parse().unwrap_or(0)))
        }
        Form::Removed => Answer::yes_or_no(
            own.as_str() == Some(wanted)
                && other.is_some_and(|other| value(other, Given::Defaults).to_bool() == Ok(true)),
        ),
        Form::Omitted => Answer::No,
    }
}

/// The length of `slice(LIST, FROM, TO)`, which is known even if the list is not.
fn sliced_length<'a>(tracer: &Tracer, node: Node<'a>, attr: Attr<'a>) -> Option<usize> {
    let (node, attr) = tracer.origin(node, attr);
    let ExprKind::Call { name, arguments, .. } = &attr.expr().unwrapped().kind else { return None };
    let bound = |at: usize| tracer.values.of(node.instance, arguments.get(at)?, Given::Defaults).to_index().ok();
    bound(2).filter(|_| **name == "slice")?.checked_sub(bound(1)?)
}

/// Whether the value, or an entry of the list that it is, is one of `attributes` of a type that ends in `ending`.
fn reads<'a>(tracer: &Tracer, node: Node<'a>, attr: Attr<'a>, ending: &str, attributes: &[&str]) -> bool {
    let (node, attr) = tracer.origin(node, attr);
    let value = attr.expr().unwrapped();
    let entries = if let ExprKind::Tuple(entries) = &value.kind { &entries[..] } else { std::slice::from_ref(value) };
    entries.iter().any(|entry| {
        let last = entry.unwrapped().traversal().and_then(|(_, accesses)| accesses.last()?.step());
        let source = attr.references_in(entry).next().and_then(|reference| node.instance.resolve(reference));
        matches!(last, Some(Step::Attribute(name)) if attributes.contains(&name.as_str()))
            && source.is_some_and(|(source, _)| source.decl.address().type_name.ends_with(ending))
    })
}

impl Mismatch<'_> {
    /// Where a whole block is removed, ignoring one of its arguments would leave the difference.
    pub fn ignore(&self, node: Node<'_>) -> Option<Fix> {
        let path = &*self.row.argument;
        let block = path.rsplit_once('.').filter(|_| self.row.form == Form::Removed);
        ignore::fix(node.decl, block.map_or(path, |(block, _)| block), self.location.span)
    }

    /// Writes the value in the form in which it is read back.
    pub fn fix(&self, tracer: &Tracer, node: Node<'_>) -> Option<Fix> {
        let (attr, mut patch) = (self.attr?, Patch::default());
        let is_direct =
            |ending, attributes| tracer.origin(node, attr).1 == attr && reads(tracer, node, attr, ending, attributes);
        match (self.row.form, &self.row.better_argument) {
            (Form::GroupIds, Some(better)) if node.decl.attr(better).is_none() => {
                let has_names = is_direct("_security_group", &["name"][..]);
                let title = format!("Use {better} (it takes ids, and updates in place)");
                patch.rename(Item::Attr(attr), better).risky(title).filter(|_| !has_names)
            }
            (Form::KeyAlias, _) if is_direct("_kms_alias", &["arn", "name", "id"][..]) => {
                let (alias, _) = attr.text_of(attr.expr().unwrapped()).rsplit_once('.')?;
                let code = format!("{alias}.target_key_arn");
                patch
                    .replace(attr.file, attr.value_span(), &code)
                    .risky("Use target_key_arn (the replacements then stop)")
            }
            _ => None,
        }
    }
}
