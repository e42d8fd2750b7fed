//! The block that a request names, and the new name that it asks for.

use crate::finding::Refusal;
use crate::model::{Address, Decl, InstanceAddress, Key, Kind};
use crate::rules::fixes::scope::Scope;
use crate::rules::shared::words::{did_you_mean, suggestion};
use crate::syntax::{is_identifier, parse_expression};

/// The address of a whole block of this module.
pub(super) fn address(text: &str) -> Result<Address, Refusal> {
    let expr = parse_expression(text);
    let path = expr.path();
    match path.as_ref().and_then(|(root, steps)| Address::of_path(root, steps)) {
        Some((address, [])) => Ok(address),
        _ => Err(Refusal::new(match InstanceAddress::parse(&expr) {
            Some(deep) if deep.0.len() > 1 => {
                format!("`{text}` lies in another module; run this in that module's folder")
            }
            Some(one) if *one.last_key() != Key::None => {
                format!("`{text}` has a key; name the whole block, `{}`", one.without_keys())
            }
            _ => format!("`{text}` is not an address such as `TYPE.NAME` or `module.NAME`"),
        })),
    }
}

/// A declaration of one of these kinds, all of whose references can be found.
pub(super) fn declared<'a>(scope: Scope<'_, 'a>, text: &str, kinds: &[Kind]) -> Result<Decl<'a>, Refusal> {
    let address = address(text)?;
    scope.require_readable(&address.name)?;
    match scope.module.find(&address) {
        Some(decl) if kinds.contains(&decl.kind()) => Ok(decl),
        Some(decl) => {
            Err(Refusal::at(decl.location(), format!("`{address}` is neither a managed resource nor a module call")))
        }
        None => {
            let known: Vec<_> = scope.module.decls().map(|decl| decl.address().to_string()).collect();
            let near = did_you_mean(suggestion(text, known.iter().map(String::as_str)));
            Err(Refusal::new(format!("`{address}` is not declared in this module{near}")))
        }
    }
}

/// Refuses an address that is in use, or that a state may still hold for another object than the one at `heir`.
pub(super) fn require_free(scope: Scope<'_, '_>, address: &Address, heir: Option<&Address>) -> Result<(), Refusal> {
    if !is_identifier(&address.name) {
        let rule = "use letters, digits, `_` and `-`, and start with a letter or `_`";
        return Err(Refusal::new(format!("`{}` is not a valid name; {rule}", address.name)));
    }
    if let Some(block) = scope.blocks(address).first() {
        return Err(Refusal::at(block.header(), format!("`{address}` is already declared; choose another name")));
    }
    let is_own = heir.is_some_and(|heir| was_called(scope, heir, address));
    let statements = scope.statements(address, &[("moved", "from"), ("moved", "to"), ("removed", "from")]);
    // Only one twin of a file would be mended.
    let mut others =
        statements.iter().filter(|it| !is_own || it.block.name() != "moved" || scope.module.has_twin(it.attr.file));
    others.next().map_or(Ok(()), |it| {
        let advice = "delete it once every state has seen it, or choose another name";
        Err(Refusal::at(it.location(), format!("a `{}` block still names `{address}`; {advice}", it.block.name())))
    })
}

/// Whether a chain of whole moves leads from `earlier` to `present`.
fn was_called(scope: Scope<'_, '_>, present: &Address, earlier: &Address) -> bool {
    let moves: Vec<_> = scope.module.moves().map(|(_, it)| it).filter(|it| it.is_whole()).collect();
    let [present, earlier] = [present, earlier].map(|address| InstanceAddress::default().child(address, Key::None));
    let names = std::iter::successors(Some(&present), |&name| Some(&moves.iter().find(|it| it.to == *name)?.from));
    names.take(moves.len() + 1).any(|name| *name == earlier)
}
