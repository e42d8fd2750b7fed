//! The references that come to cross the new module's boundary, as its variables and outputs.

use std::collections::{BTreeMap, BTreeSet};

use super::Extraction;
use super::variables::{declaration, is_ephemeral};
use crate::edit::Patch;
use crate::finding::Refusal;
use crate::model::{Address, Decl, Kind, Repetition};
use crate::refactor::Draft;
use crate::rules::fixes::uses::{Role, Use, each_use};
use crate::syntax::{Span, Step, quote};
use crate::values::relative;

/// The arguments of a `module` block, which no variable may be called.
const RESERVED: [&str; 9] =
    ["source", "version", "providers", "provider", "count", "for_each", "lifecycle", "depends_on", "locals"];

/// The code on both sides.
pub(super) struct Boundary {
    pub variables: String,
    pub outputs: String,
    /// The lines of the call that give the variables their values.
    pub arguments: String,
}

/// A reference, as far as it is replaced.
pub(super) struct Crossing<'a> {
    pub it: Use<'a>,
    pub decl: Option<Decl<'a>>,
    /// The attribute or output that crosses alone.
    pub attribute: Option<&'a str>,
    span: Span,
    /// What it reads.
    code: String,
    /// The name that it gets, and the one that it gets if that is taken.
    names: [String; 2],
}

impl<'a> Crossing<'a> {
    fn new(extraction: &Extraction<'_, 'a>, it: Use<'a>, address: &Address) -> Result<Self, Refusal> {
        let decl = extraction.scope.module.find(address);
        let attribute = match (it.rest().first(), decl) {
            (Some(Step::Attribute(name)), Some(decl)) if always_has(extraction, decl, name, &it) => Some(name.as_str()),
            _ => None,
        };
        let last = if it.role == Role::Wait {
            it.reference.span
        } else {
            it.piece(it.length() - usize::from(attribute.is_none()))?
        };
        let code = [address.to_string()].into_iter().chain(attribute.map(str::to_owned)).collect::<Vec<_>>().join(".");
        let short = [address.name.as_str()].into_iter().chain(attribute).collect::<Vec<_>>().join("_");
        Ok(Self { span: it.reference.span.to(last), it, decl, attribute, names: [short, code.replace('.', "_")], code })
    }

    fn of_path(it: Use<'a>) -> Self {
        let (code, names) = ("path.module".to_owned(), ["path_module", "caller_path_module"].map(str::to_owned));
        Self { span: it.reference.span, it, decl: None, attribute: None, code, names }
    }
}

/// A value that crosses is worked out whether or not it is read, so only what cannot fail crosses alone. The rest
/// crosses with its whole block, and is picked from that on the other side.
fn always_has(extraction: &Extraction<'_, '_>, decl: Decl<'_>, name: &str, it: &Use<'_>) -> bool {
    let is_single = matches!(decl.repetition(), Repetition::Single) && decl.lifecycle().attr("enabled").is_none();
    let is_tried = || ["try(", "can("].iter().any(|call| it.attr.text().contains(call));
    match (decl.kind(), extraction.scope.instances[0].node(decl).callee()) {
        (Kind::Call, Some(callee)) => is_single && callee.find(&Address::untyped(Kind::Output, name)).is_some(),
        (Kind::Call, None) => is_single && !is_tried(),
        (kind, _) => is_single && kind.has_type() && it.role == Role::Value,
    }
}

/// A name for each value that crosses. A variable has the first claim to its own.
fn named<'c, 'a>(crossings: &'c [Crossing<'a>], reserved: &[&str]) -> BTreeMap<String, Vec<&'c Crossing<'a>>> {
    let mut by_code = BTreeMap::<_, Vec<_>>::new();
    crossings.iter().for_each(|it| by_code.entry((!it.code.starts_with("var."), &it.code)).or_default().push(it));
    let mut named = BTreeMap::new();
    for group in by_code.into_values() {
        let [short, long] = group[0].names.clone();
        let mut names = [short, long.clone()].into_iter().chain((2..).map(|number| format!("{long}_{number}")));
        let name = names.find(|name| !named.contains_key(name) && !reserved.contains(&name.as_str()));
        named.insert(name.unwrap_or_default(), group);
    }
    named
}

impl Boundary {
    pub fn rewrite<'a>(
        extraction: &Extraction<'_, 'a>,
        patch: &mut Patch<'a>,
        draft: &mut Draft,
    ) -> Result<Self, Refusal> {
        let (inward, outward) = (inward(extraction, patch)?, outward(extraction)?);
        let (mut variables, mut arguments, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut replace = |crossings: &[&Crossing<'a>], root: &str, code: String| {
            crossings.iter().try_for_each(|crossing| {
                patch.replace_code(crossing.it.attr.file, crossing.span, &code);
                crossing.it.make_way(patch, root)
            })
        };
        for (name, crossings) in named(&inward, &RESERVED) {
            replace(&crossings, "var", format!("var.{name}"))?;
            variables.push(declaration(
                &name,
                crossings[0].decl,
                is_ephemeral(extraction.scope.instances[0], &crossings)?,
            ));
            arguments.push(format!("\t{name} = {}", crossings[0].code));
        }
        for (name, crossings) in named(&outward, &[]) {
            replace(&crossings, "module", format!("{}.{name}", extraction.call))?;
            if let Some(why) = crossings[0].ephemeral_part(extraction.scope.instances[0]) {
                return Err(crossings[0].it.refuse(format!("{why}, which an ordinary output cannot pass on")));
            }
            outputs.push(format!("output \"{name}\" {{\n\tvalue = {}\n}}", crossings[0].code));
        }
        note_early_reads(inward.iter().chain(&outward), draft);
        Ok(Self { variables: variables.join("\n\n"), outputs: outputs.join("\n\n"), arguments: arguments.join("\n") })
    }
}

fn cannot_cross(it: &Use<'_>, address: &Address) -> Refusal {
    let (user, key) = (it.user(), it.attr.name());
    let advice = if it.role == Role::Trigger { "; extract both or neither" } else { "" };
    it.refuse(format!("{user} has `{address}` in `{key}`, which cannot cross a module boundary{advice}"))
}

/// What the leaving blocks read of those that stay.
fn inward<'a>(extraction: &Extraction<'_, 'a>, patch: &mut Patch<'a>) -> Result<Vec<Crossing<'a>>, Refusal> {
    let (scope, mut uses, mut crossings) = (extraction.scope, Vec::new(), Vec::new());
    extraction.blocks.iter().for_each(|&block| each_use(block, &|_| true, &mut |it| uses.push(it)));
    for it in uses {
        let is_path = it.reference.root == "path" && it.reference.steps == [Step::Attribute("module".into())];
        // In JSON, the iterator of a provider's `dynamic` block looks like a resource that is not declared.
        let is_outside = |address: &Address| {
            let is_declared = || scope.module.find(address).is_some() || !scope.blocks(address).is_empty();
            !extraction.takes(address) && (address.kind != Kind::Resource || is_declared())
        };
        match Address::of_reference(it.reference).map(|(address, _)| address).filter(is_outside) {
            Some(address) if it.role == Role::Trigger || address.kind == Kind::Action => {
                return Err(cannot_cross(&it, &address));
            }
            Some(address) => crossings.push(Crossing::new(extraction, it, &address)?),
            // No variable is in scope there, and no state holds the string.
            None if is_path && it.is_read_on_destroy() => {
                let way = quote(&relative(&scope.module.dir, extraction.into));
                let span = it.reference.span;
                let (before, after) = it.attr.file.text().split_at(span.start as usize);
                match before.ends_with("${") && after[span.range().len()..].starts_with('}') {
                    true => patch.replace_code(
                        it.attr.file,
                        Span::at(span.end as usize + 1),
                        &format!("/{}", &way[1..way.len() - 1]),
                    ),
                    false => patch.replace_code(it.attr.file, span, &format!("\"${{path.module}}/{}", &way[1..])),
                };
            }
            None => crossings.extend(is_path.then(|| Crossing::of_path(it))),
        }
    }
    Ok(crossings)
}

/// What the blocks that stay, and the tests, read of those that leave.
fn outward<'a>(extraction: &Extraction<'_, 'a>) -> Result<Vec<Crossing<'a>>, Refusal> {
    let stays = |it: &Use<'_>| Address::of_block(it.owner()).is_none_or(|owner| !extraction.takes(&owner));
    let mut crossings = Vec::new();
    for address in extraction.decls.iter().map(|decl| decl.address()) {
        for it in extraction.scope.uses(address).into_iter().filter(stays) {
            if matches!(it.role, Role::Trigger | Role::Expectation) {
                return Err(cannot_cross(&it, address));
            }
            crossings.push(Crossing::new(extraction, it, address)?);
        }
    }
    Ok(crossings)
}

/// A data source waits for the resources that it names, but not for those behind a variable or an output.
fn note_early_reads<'c, 'a: 'c>(crossings: impl Iterator<Item = &'c Crossing<'a>>, draft: &mut Draft) {
    let mut seen = BTreeSet::new();
    for Crossing { it, decl, attribute, .. } in crossings.filter(|crossing| crossing.it.owner().name() == "data") {
        let is_known_early =
            |decl: &Decl<'_>| decl.kind() == Kind::Resource && attribute.is_none_or(|name| decl.attr(name).is_some());
        if let Some(decl) =
            decl.filter(is_known_early).filter(|decl| it.role == Role::Value && seen.insert((it.user(), decl.id)))
        {
            let (user, resource) = (it.user(), decl.address());
            draft.note(
                None,
                format!("{user} is no longer read after a change to `{resource}`; give it `depends_on` if it must be"),
            );
        }
    }
}
