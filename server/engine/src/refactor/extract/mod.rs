//! Moves blocks to a new module, and calls that in their place.
//!
//! ```hcl
//! module "queue" { # was resource "aws_sqs_queue" "jobs"
//!   source = "./modules/queue"
//!
//!   environment = var.environment
//! }
//!
//! moved {
//!   from = aws_sqs_queue.jobs
//!   to   = module.queue.aws_sqs_queue.jobs
//! }
//! ```

mod crossing;
mod files;
mod providers;
mod variables;

use std::path::Path;

use self::crossing::Boundary;
use self::files::{NewModule, extent};
use self::providers::Providers;
use super::Draft;
use super::target::{declared, require_free};
use crate::edit::Patch;
use crate::finding::{Edit, Refusal};
use crate::model::moves::Move;
use crate::model::{Address, Decl, InstanceAddress, Key, Kind, local_folder};
use crate::rules::fixes::moved::add_moves;
use crate::rules::fixes::scope::Scope;
use crate::syntax::{Block, Item, quote};
use crate::values::relative;

pub(super) const KINDS: [Kind; 3] = [Kind::Resource, Kind::Data, Kind::Call];

/// What leaves, and where to.
struct Extraction<'s, 'a> {
    scope: Scope<'s, 'a>,
    /// In order of declaration.
    decls: Vec<Decl<'a>>,
    /// With their overrides and twins, in order of position.
    blocks: Vec<Block<'a>>,
    call: Address,
    into: &'s Path,
}

pub(super) fn extract<'s>(
    scope: Scope<'s, '_>,
    addresses: &[String],
    into: &'s Path,
    name: &str,
) -> Result<Draft, Refusal> {
    let mut decls = addresses.iter().map(|text| declared(scope, text, &KINDS)).collect::<Result<Vec<_>, _>>()?;
    decls.sort_by_key(|decl| decl.id);
    decls.dedup();
    let mut blocks: Vec<_> = decls.iter().flat_map(|decl| scope.blocks(decl.address())).collect();
    blocks.sort_by_key(|block| block.header());
    let it = Extraction { scope, decls, blocks, call: Address::untyped(Kind::Call, name), into };
    require_free(scope, &it.call, None)?;
    it.require_both_twins()?;
    let stands_alone = |decl: &&Decl<'_>| decl.block().is_some_and(|block| scope.takes_new_blocks(block.file));
    let in_place = it.decls.iter().find(stands_alone);
    let anchor = *in_place.or(it.decls.first()).ok_or_else(|| Refusal::new("name a block to extract"))?;

    let (mut patch, mut draft) = (Patch::default(), Draft::default());
    let (boundary, providers) = (Boundary::rewrite(&it, &mut patch, &mut draft)?, Providers::of(&it)?);
    it.rebase_sources(&mut patch)?;
    it.redirect_pointers(&mut patch);
    let (inside, mut edits): (Vec<_>, Vec<Edit>) =
        scope.edits(&mut patch, anchor.location())?.into_iter().partition(|edit| it.holds(edit));
    let mut module = NewModule::new(&it, &inside);
    module
        .add("variables", &boundary.variables)
        .add("outputs", &boundary.outputs)
        .add("versions", &providers.settings());

    let paragraphs =
        [format!("\tsource = {}", source(into, &scope.module.dir)), providers.argument(), boundary.arguments];
    let paragraphs: Vec<_> = paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect();
    let call = format!("module \"{name}\" {{\n{}\n}}", paragraphs.join("\n\n"));
    let replaced = in_place.and_then(|decl| decl.block()).map(Item::Block);
    for &block in &it.blocks {
        match replaced == Some(Item::Block(block)) {
            true => patch.replace_block(block, extent(block), &call),
            false => patch.cut_block(block, extent(block)),
        };
    }
    if replaced.is_none() {
        patch.append(scope.module, "modules", &call);
    }
    add_moves(&mut patch, scope, anchor, &it.moves())?;
    edits.extend(scope.edits(&mut patch, anchor.location())?.into_iter().chain(module.edits()));
    edits.sort_by(|a, b| a.location.cmp(&b.location));

    let gone: Vec<_> = it.decls.iter().map(|decl| decl.address().clone()).collect();
    let calls = gone.iter().filter(|address| address.kind == Kind::Call);
    let calls = calls.map(|call| (call.name.to_string(), format!("{name}.{}", call.name))).collect();
    Ok(Draft { edits, calls, gone, extracted: Some((it.call, into.to_owned())), ..draft })
}

/// The `source` by which the module in `from` calls the one in `folder`.
fn source(folder: &Path, from: &Path) -> String {
    let way = relative(folder, from);
    quote(&match way.as_str() {
        "." | ".." => way + "/",
        _ if way.starts_with("../") => way,
        _ => format!("./{way}"),
    })
}

impl<'a> Extraction<'_, 'a> {
    fn takes(&self, address: &Address) -> bool {
        self.decls.iter().any(|decl| decl.address() == address)
    }

    fn holds(&self, Edit { location, .. }: &Edit) -> bool {
        self.blocks.iter().any(|block| *block.file.path() == location.path && block.span().touches(location.span.start))
    }

    /// The call is there for both tools, so what it reads and gives must be too.
    fn require_both_twins(&self) -> Result<(), Refusal> {
        for &block in self.blocks.iter().filter(|block| self.scope.module.has_twin(block.file)) {
            let is_twin = |other: &&Block<'_>| {
                other.file.path().file_stem() == block.file.path().file_stem()
                    && Address::of_block(**other) == Address::of_block(block)
            };
            if self.blocks.iter().filter(is_twin).count() < 2 {
                let reason = "only one of this file's `.tf` and `.tofu` twins has this block, and both would call it";
                return Err(Refusal::at(block.header(), reason));
            }
        }
        Ok(())
    }

    fn rebase_sources(&self, patch: &mut Patch<'a>) -> Result<(), Refusal> {
        for attr in self.blocks.iter().filter(|block| block.name() == "module").flat_map(|block| block.attrs()) {
            let text = attr.expr().as_str();
            match (attr.name(), text, text.and_then(|text| local_folder(&self.scope.module.dir, text))) {
                ("source" | "version", None, _) if attr.name() == "source" || attr.references().next().is_some() => {
                    return Err(Refusal::at(
                        attr.key(),
                        format!("this `{}` is computed, so it cannot be moved", attr.name()),
                    ));
                }
                ("source", _, Some(folder)) => {
                    let code = source(&folder, self.into);
                    let code = if attr.file.is_json() { &code[1..code.len() - 1] } else { &code };
                    patch.replace_part(attr, attr.expr(), code);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn redirect_pointers(&self, patch: &mut Patch<'a>) {
        for address in self.decls.iter().map(|decl| decl.address()) {
            for pointer in self.scope.pointers(address) {
                let (file, block) = (pointer.attr.file, pointer.block);
                patch.replace_code(file, pointer.span, &format!("{}.{address}", self.call));
                // An import into a module takes its provider from the resource, and refuses to be told one.
                match block.attr("provider").filter(|_| block.name() == "import") {
                    Some(provider) if file.is_json() => patch.cut_json(file, provider.value_span()),
                    Some(provider) => patch.remove(block, Item::Attr(provider)),
                    None => patch,
                };
            }
        }
    }

    fn moves(&self) -> Vec<Move> {
        let [here, there] = [InstanceAddress::default(), InstanceAddress::default().child(&self.call, Key::None)];
        let managed = self.decls.iter().map(|decl| decl.address()).filter(|address| address.kind != Kind::Data);
        managed.map(|it| Move { from: here.child(it, Key::None), to: there.child(it, Key::None) }).collect()
    }
}
