//! Writes the `keepers` that make a random suffix change with every replacement of a resource.

use rustc_hash::FxHashSet;

use super::unique_name::SUFFIX_LENGTH;
use crate::edit::text::{copied_value, indent_at, indented, line_start, nested};
use crate::edit::{Patch, Side, fresh_address};
use crate::model::keys::FLAG;
use crate::model::{Address, Decl, Kind};
use crate::planner::supposed::{Cause, Written};
use crate::providers::Type;
use crate::syntax::expr::ExprKind;
use crate::syntax::{Block, Span};

const PROVIDER: &str = "random";
const REQUIREMENT: &str = "random = {\n\tsource = \"hashicorp/random\"\n}";

/// `key = value` for each argument, under keys that are not `taken`. `keepers` holds only strings.
///
/// A copy would miss the next edit. So an argument that is no reference reads its value back from the map `keepers`,
/// unless that holds only a digest of it, or it belongs to a `dynamic` block.
fn entries<'a>(
    patch: &mut Patch<'a>,
    decl: Decl<'_>,
    keepers: &str,
    arguments: &[&Written<'a>],
    mut taken: FxHashSet<String>,
) -> Option<String> {
    let (mut lines, mut copied) = (Vec::new(), Vec::new());
    for written in arguments {
        if written.attr.file.is_json() || written.attr.is_broken() {
            return None;
        }
        if copied.contains(&written.attr) {
            continue;
        }
        copied.push(written.attr);
        let base = if written.is_whole() || written.attr.name() == "for_each" {
            written.path.replace('.', "_")
        } else {
            written.attr.name().to_owned()
        };
        let key = (1..)
            .map(|n| if n == 1 { base.clone() } else { format!("{base}_{n}") })
            .find(|key| !taken.contains(key))?;
        let (attr, (code, decoder)) = (written.attr, value(decl, written));
        if let Some(decoder) = decoder.filter(|_| attr.expr().traversal().is_none()) {
            let read =
                if decoder.is_empty() { format!("{keepers}.{key}") } else { format!("{decoder}({keepers}.{key})") };
            patch.replace(attr.file, attr.value_span(), &read);
        }
        lines.push(format!("{key} = {code}"));
        taken.insert(key);
    }
    Some(lines.join("\n"))
}

/// An argument as a string, and the function that gives the argument back, which is empty if it needs none.
fn value(decl: Decl<'_>, written: &Written<'_>) -> (String, Option<&'static str>) {
    let member = decl.facts().schema.and_then(|schema| schema.find(&written.path)).filter(|_| written.is_whole());
    let mut code = copied_value(written.attr, 0);
    let is_plain = member.is_none_or(|member| !member.sensitive)
        && written.within.is_empty()
        && (member.is_some_and(|member| matches!(member.ty, Type::String | Type::Number | Type::Bool))
            || matches!(written.attr.expr().kind, ExprKind::String(_)));
    if is_plain {
        return (code, Some(""));
    }
    if code.starts_with("<<") {
        code.push('\n');
    }
    // Inside `dynamic` blocks, the value is taken for each of their elements.
    for block in written.within.iter().rev() {
        let (iterator, collection) = (block.iterator().unwrap_or_default(), block.attr("for_each"));
        let collection = collection.map(|attr| copied_value(attr, 0)).unwrap_or_default();
        // `terraform fmt` takes `in (` for a call.
        let gap = if collection.starts_with('(') { "" } else { " " };
        code = format!(
            "[for {iterator} in [for key, value in{gap}{collection} : {{ key = key, value = value }}] : {code}]"
        );
    }
    if member.is_some_and(|member| member.sensitive) {
        (format!("sha256(jsonencode({code}))"), None)
    } else {
        let is_static = written.within.is_empty() && written.attr.name() != "for_each";
        (format!("jsonencode({code})"), is_static.then_some("jsondecode"))
    }
}

/// Adds a `random_id` that is replaced whenever the resource is, and the provider that it needs.
pub(crate) fn add_generator<'a>(patch: &mut Patch<'a>, decl: Decl<'a>, causes: &[Cause<'a>]) -> Option<Address> {
    let arguments: Vec<_> = causes.iter().filter_map(|cause| cause.argument.as_ref()).collect();
    let address = fresh_address(decl.module, "random_id", &decl.address().name);
    let map = format!("{address}{}.keepers", decl.repetition().own_index());
    let keepers = entries(patch, decl, &map, &arguments, FxHashSet::default())?;
    let keepers = if keepers.is_empty() { keepers } else { format!("keepers = {{\n{}\n}}\n\n", nested(&keepers)) };
    let triggers = decl.lifecycle().attr("replace_triggered_by");
    let triggers = triggers.map(|it| format!("\treplace_triggered_by = {}\n", copied_value(it, 1))).unwrap_or_default();
    let body = format!("byte_length = {}\n\n{keepers}lifecycle {{\n\t{FLAG} = true\n{triggers}}}", SUFFIX_LENGTH / 2);
    require_provider(patch, decl)?;
    patch.add_resource(Side::Before, decl, &address, decl.repetition(), &nested(&body));
    Some(address)
}

fn require_provider<'a>(patch: &mut Patch<'a>, decl: Decl<'a>) -> Option<()> {
    let settings = || decl.module.settings();
    let requirements: Vec<Block<'a>> = settings().flat_map(|block| block.blocks("required_providers")).collect();
    if requirements.iter().any(|block| block.attr(PROVIDER).is_some()) {
        return decl.module.is_official(PROVIDER).then_some(());
    }
    let block = format!("required_providers {{\n{}\n}}", nested(REQUIREMENT));
    match (requirements.first(), settings().find(|block| !block.file.is_json())) {
        (Some(&requirements), _) => patch.add_argument(requirements, REQUIREMENT),
        (None, Some(settings)) => patch.add_block(settings, &block),
        (None, None) => {
            let first = decl.block()?.file.blocks().next()?;
            patch.add_before(first, None, &format!("terraform {{\n{}\n}}", nested(&block)))
        }
    };
    Some(())
}

/// Whether the name already has a suffix that keeps every argument which escapes it all the same, as when the
/// keepers are ignored. A fix would then only repeat itself.
pub(crate) fn are_all_kept<'a>(decl: Decl<'a>, name: &Written<'a>, missing: &[&Cause<'a>]) -> bool {
    let letters = |code: &str| code.replace(char::is_whitespace, "");
    let mut kept = FxHashSet::default();
    for keepers in generators(decl, name).filter_map(|(generator, argument)| generator.attr(argument)) {
        keepers.expr().each_child(&mut |part| kept.extend([letters(keepers.text_of(part))]));
    }
    let is_kept = |written: &Written<'_>| kept.contains(&letters(&value(decl, written).0));
    !missing.is_empty() && missing.iter().all(|cause| cause.argument.as_ref().is_some_and(is_kept))
}

/// The sources of a random suffix that a name reads, each with the name of its `keepers`.
fn generators<'a>(decl: Decl<'a>, name: &Written<'a>) -> impl Iterator<Item = (Decl<'a>, &'a String)> {
    name.attr.references().filter_map(move |reference| {
        let generator = decl.module.resolve(reference)?.0;
        Some((generator, &generator.facts().resource?.suffix_generator()?.keepers_argument))
    })
}

/// Adds what is missing to the keepers of a random suffix that the name already has, if only this resource reads it.
pub(crate) fn complete<'a>(
    patch: &mut Patch<'a>,
    decl: Decl<'a>,
    name: &Written<'a>,
    missing: &[&Cause<'a>],
) -> Option<String> {
    let (generator, argument) = generators(decl, name).next()?;
    let repeats = |decl: Decl<'a>| decl.repetition().attr().map(|attr| (attr.name(), attr.text()));
    let arguments = missing.iter().map(|cause| cause.argument.as_ref()).collect::<Option<Vec<_>>>()?;
    // Another reader would be renamed too, and might make a cycle with the new keepers.
    let is_shared = decl.module.readers(generator.id).any(|it| it != decl && it.kind() != Kind::Output);
    if arguments.is_empty() || repeats(generator) != repeats(decl) || is_shared {
        return None;
    }
    if arguments.iter().flat_map(|written| written.attr.references()).any(|it| generator.is_named_by(it)) {
        return None;
    }
    let map = format!("{}{}.{argument}", generator.address(), decl.repetition().own_index());
    match generator.attr(argument) {
        None => {
            let lines = entries(patch, decl, &map, &arguments, FxHashSet::default())?;
            patch.add_argument(generator.block()?, &format!("{argument} = {{\n{}\n}}", nested(&lines)));
        }
        Some(keepers) => {
            let ExprKind::Object(present) = &keepers.expr().kind else { return None };
            let (text, close) = (keepers.file.text(), keepers.value_span().end as usize - 1);
            let at = Some(line_start(text, close))
                .filter(|&at| text[at..close].trim().is_empty() && !keepers.file.is_json())?;
            let indent = indent_at(text, keepers.locate(&present.first()?.0).span.start as usize);
            let taken = present.iter().filter_map(|(key, _)| Some(key.as_str()?.to_string())).collect();
            let lines = entries(patch, decl, &map, &arguments, taken)?;
            patch.replace(keepers.file, Span::at(at), &format!("{}\n", indented(&lines, indent, "  ")));
        }
    }
    Some(format!("Add the missing keepers to {}", generator.address()))
}
