//! Turns `count` over a list into `for_each`, with a `moved` block for each instance.

mod list;
mod rewrite;

pub(crate) use self::list::Counted;
use self::list::Keys;
use self::rewrite::Rewriter;
use super::moved::add_moves;
use super::scope::Scope;
use super::uses::each_use;
use crate::finding::{Edit, Refusal};
use crate::graph::Instance;
use crate::model::moves::Move;
use crate::model::{Address, Decl, InstanceAddress, Key, Kind};
use crate::syntax::{Item, Location, spelling};
use crate::values::Files;

/// A module in all its calls and deployments, as one version of the project has it.
#[derive(Clone, Copy)]
pub(crate) struct Version<'s, 'a> {
    pub instances: &'s [Instance<'a>],
    pub files: &'a dyn Files,
}

pub(crate) struct Conversion {
    pub edits: Vec<Edit>,
    /// Which list the states are taken to hold, and where that is set.
    pub assumption: (String, Location),
}

/// The states are taken to hold the list of the `applied` version, or without one the present list.
pub(crate) fn convert<'a>(
    scope: Scope<'_, 'a>,
    files: &'a dyn Files,
    decl: Decl<'a>,
    applied: Option<Version<'_, 'a>>,
) -> Result<Conversion, Refusal> {
    let (address, counted) = (decl.address(), counted(decl)?);
    let keys = counted.keys(Version { instances: scope.instances, files }, address)?;
    let earlier = applied.map(|applied| applied_keys(applied, address, &keys)).transpose()?;
    let mut rewriter = Rewriter::new(address, counted, &keys)?;
    let (collection, mut positions) = (rewriter.collection(), Vec::new());
    for block in scope.blocks(address) {
        if let Some(count) = block.attr("count") {
            if spelling(count, count.expr()) != spelling(counted.attr, counted.attr.expr()) {
                return Err(Refusal::at(count.key(), format!("`{address}` has a second, different `count` here")));
            }
            let value = if count.file.is_json() { format!("${{{collection}}}") } else { collection.clone() };
            rewriter.patch.rename(Item::Attr(count), "for_each").replace_part(count, count.expr(), &value);
        }
        each_use(block, &|reference| reference.root == "count", &mut |it| positions.push(it));
    }
    positions.iter().try_for_each(|it| rewriter.position(it))?;
    scope.uses(address).iter().try_for_each(|it| rewriter.reader(it))?;
    scope.pointers(address).iter().try_for_each(|it| rewriter.pointer(it))?;

    let (held, mut patch) = (earlier.as_ref().unwrap_or(&keys), rewriter.patch);
    let instance = |key| InstanceAddress::default().child(address, key);
    let kept = (0..).zip(&held.names).filter(|(_, name)| decl.kind() != Kind::Data && keys.names.contains(name));
    let moves = kept.map(|(at, name)| Move { from: instance(Key::Index(at)), to: instance(Key::Name(name.into())) });
    add_moves(&mut patch, scope, decl, &Vec::from_iter(moves))?;
    let (list, length) = (counted.name(), held.names.len());
    let assumption = format!("Every state is taken to hold {list} as it is set here, with a length of {length}");
    let edits = scope.edits(&mut patch, decl.location())?;
    Ok(Conversion { edits, assumption: (assumption, held.origin.clone()) })
}

fn counted(decl: Decl<'_>) -> Result<Counted<'_>, Refusal> {
    Counted::of(decl).ok_or_else(|| {
        let place = decl.attr("count").map_or_else(|| decl.location(), |count| count.key());
        let forms = "`count = length(LIST)` or `count = CONDITION ? length(LIST) : 0`";
        Refusal::at(place, format!("`{}` does not have {forms}", decl.address()))
    })
}

/// The keys of the earlier list, if an element that is still there has another position now.
fn applied_keys(applied: Version<'_, '_>, address: &Address, now: &Keys) -> Result<Keys, Refusal> {
    let was = applied.instances.first().and_then(|instance| instance.find(address));
    let was = was.ok_or_else(|| Refusal::new(format!("`{address}` is new")))?;
    let keys = counted(was.decl)?.keys(applied, address)?;
    let shifts = |(at, name)| now.names.iter().position(|own| own == name).is_some_and(|own| own != at);
    match keys.by == now.by && keys.names.iter().enumerate().any(shifts) {
        true => Ok(keys),
        false => Err(Refusal::at(now.origin.clone(), format!("no instance of `{address}` changes its position"))),
    }
}
