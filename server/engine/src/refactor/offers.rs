//! What an editor can offer at a place. Whether it is safe is worked out only when it is chosen.

use std::path::{Path, PathBuf};

use super::{Request, extract, rename};
use crate::edit::code::last_label;
use crate::edit::fresh;
use crate::model::{Address, Decl, Kind, Module};
use crate::rules::fixes::for_each::Counted;
use crate::rules::fixes::uses::each_use;
use crate::syntax::{SourceFile, Span};

/// The block that a cursor's label or reference names, if that can be renamed, and where its name is written there.
pub(crate) fn symbol_at(module: &Module, file: &SourceFile, offset: u32) -> Option<(Address, Span)> {
    let block = file.block_at(offset)?;
    let mut found =
        Address::of_block(block).filter(|_| block.header().span.touches(offset)).zip(Some(last_label(block)));
    each_use(block, &|reference| reference.span.touches(offset), &mut |it| {
        let name = it.name().ok().filter(|name| offset <= name.end);
        found = Address::of_reference(it.reference).map(|(address, _)| address).zip(name);
    });
    found.filter(|(address, _)| rename::KINDS.contains(&address.kind) && module.find(address).is_some())
}

/// For the blocks whose headers a selection touches, each with its title. A cursor in `count` stands for that block.
pub(crate) fn at(
    module: &Module,
    file: &SourceFile,
    range: Span,
    is_free: &dyn Fn(&Path) -> bool,
) -> Vec<(String, Request)> {
    let touches = |span: Span| span.start <= range.end && range.start <= span.end;
    let starts_within = |span: Span| range.start == range.end || span.start < range.end;
    let headed = file.blocks().filter(|block| touches(block.header().span) && starts_within(block.header().span));
    let decls: Vec<_> =
        headed.filter_map(|block| module.declared_by(block)).filter(|it| extract::KINDS.contains(&it.kind())).collect();
    let counted = file.block_at(range.start).filter(|block| block.attr("count").is_some_and(|it| touches(it.span())));
    let only = if let [only] = decls[..] { Some(only) } else { None };
    let mut offers = Vec::from_iter(decls.first().map(|&first| extraction(first, &decls, is_free)));
    if let Some(decl) = only.or_else(|| module.declared_by(counted?)).filter(|&decl| Counted::of(decl).is_some()) {
        let address = decl.address().to_string();
        offers.push((format!("Convert {address} from count to for_each"), Request::ForEach { address }));
    }
    if let Some(address) = only.filter(|decl| decl.kind() != Kind::Data).map(|decl| decl.address().to_string()) {
        offers.push((format!("Stop managing {address} without destroying it"), Request::Forget { address }));
    }
    offers
}

fn extraction(first: Decl<'_>, decls: &[Decl<'_>], is_free: &dyn Fn(&Path) -> bool) -> (String, Request) {
    let Address { type_name, name, .. } = first.address();
    let is_generic = matches!(name.as_str(), "this" | "main" | "default");
    let stem = type_name.split_once('_').filter(|_| is_generic).map_or(name.as_str(), |(_, noun)| noun);
    let stems = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    let mut names = stems.map(|stem| fresh(first.module, Address::untyped(Kind::Call, &stem)).name.to_string());
    let folder = |name: &str| PathBuf::from(format!("modules/{name}"));
    let name = names.find(|name| is_free(&first.module.dir.join(folder(name)))).unwrap_or_default();
    let addresses: Vec<_> = decls.iter().map(|decl| decl.address().to_string()).collect();
    let what = if let [only] = &addresses[..] { only.clone() } else { format!("{} blocks", addresses.len()) };
    (format!("Extract {what} into a new module"), Request::Extract { addresses, into: folder(&name), name })
}
