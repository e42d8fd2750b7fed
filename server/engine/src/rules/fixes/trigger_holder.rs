//! Puts a value into a new `terraform_data`, which `replace_triggered_by` can name.

use crate::edit::text::copied;
use crate::edit::{Patch, Side, fresh_address};
use crate::finding::Fix;
use crate::model::keys::{FLAG, TERRAFORM_DATA};
use crate::model::{Address, Decl, Kind, Repetition, Tool};
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Reference};

/// A value to watch, as code for the new resource.
pub(crate) struct Watched<'a> {
    pub code: String,
    pub references: Vec<Reference<'a>>,
    /// Goes into the name of the new resource.
    pub label: String,
}

impl<'a> Watched<'a> {
    /// Nothing for JSON, whose text is no native code.
    pub fn part(attr: Attr<'a>, part: &Expr) -> Option<Self> {
        let references: Vec<_> = attr.references_in(part).collect();
        let named = references.iter().find_map(|&reference| Some(Address::of_reference(reference)?.0.name));
        let code = copied(attr.file.text(), attr.locate(part).span, 1);
        let label = named.map_or("trigger".to_owned(), String::from);
        (!attr.file.is_json() && !attr.is_broken()).then_some(Self { code, references, label })
    }

    /// An ephemeral value may not be stored, and the resource's own attributes would make a cycle.
    fn can_be_held(&self, decl: Decl<'_>) -> bool {
        let is_ephemeral = |named: Decl<'_>| named.kind() == Kind::Ephemeral || named.attr("ephemeral").is_some();
        self.references.iter().all(|&reference| {
            let named = decl.module.resolve(reference).map(|(named, _)| named);
            reference.root != "self" && !named.is_some_and(|named| named == decl || is_ephemeral(named))
        })
    }

    /// Adds the resource before `decl`. Gives its address, and whether it is repeated as `decl` is.
    pub fn hold(&self, patch: &mut Patch<'a>, tool: Tool, decl: Decl<'a>) -> Option<(Address, Repetition<'a>)> {
        // Beside `count` and `each`, a path such as `a.b[0]` may be valid only while the resource has an instance.
        let per_instance = |it: &Reference<'_>| matches!(it.root.as_str(), "count" | "each") || it.steps.len() > 1;
        let repetition = if self.references.iter().any(per_instance) { decl.repetition() } else { Repetition::Single };
        let holder = fresh_address(decl.module, "terraform_data", &format!("{}_{}", decl.address().name, self.label));
        // It would inherit the setting anyway.
        let lifecycle = if decl.writes_flag() { &format!("\n\n\tlifecycle {{\n\t\t{FLAG} = true\n\t}}") } else { "" };
        patch.add_resource(
            Side::Before,
            decl,
            &holder,
            repetition,
            &format!("\ttriggers_replace = {}{lifecycle}", self.code),
        );
        (tool.may_have(TERRAFORM_DATA) && self.can_be_held(decl)).then_some((holder, repetition))
    }
}

/// Replaces `entry`, which may be the whole of `list`, with a reference to the new resource.
pub(crate) fn fix<'a>(
    tool: Tool,
    decl: Decl<'a>,
    (list, entry): (Attr<'a>, &Expr),
    watched: &Watched<'a>,
    risk: Option<&str>,
) -> Option<Fix> {
    let mut patch = Patch::default();
    let (holder, repetition) = watched.hold(&mut patch, tool, decl)?;
    let reference = format!("{holder}{}", repetition.own_index());
    let reference = if entry.span == list.expr().span { format!("[{reference}]") } else { reference };
    let title = format!("Trigger on a new {holder}{}", risk.map(|risk| format!(" ({risk})")).unwrap_or_default());
    patch.replace(list.file, list.locate(entry).span, &reference).fix(risk.is_none(), title)
}
