//! Declares the new module's variables so that each value arrives as it is.

use rustc_hash::FxHashSet;

use super::crossing::Crossing;
use crate::edit::text::copied_value;
use crate::eval::constant_bool;
use crate::finding::Refusal;
use crate::graph::{Instance, Node};
use crate::model::{Address, Decl, Kind};
use crate::syntax::{Attr, Step};

fn is_set(decl: Decl<'_>, flag: &str) -> bool {
    decl.attr(flag).is_some_and(|attr| constant_bool(attr.expr()) == Ok(true))
}

/// A type would convert the value, so only a variable that is passed on keeps one.
pub(super) fn declaration(name: &str, source: Option<Decl<'_>>, is_ephemeral: bool) -> String {
    let variable = source.filter(|decl| decl.kind() == Kind::Variable);
    let written = |name| variable.and_then(|variable| variable.attr(name));
    let code = |attr: Attr<'_>| match attr.file.is_json() {
        true => serde_json::from_str(attr.text()).ok(),
        false => Some(copied_value(attr, 1)),
    };
    let description = written("description").filter(|it| !it.file.is_json() && !it.text().contains('\n'));
    let lines = [
        description.map(|description| format!("\tdescription = {}\n", description.text())),
        Some(format!("\ttype = {}\n", written("type").and_then(code).as_deref().unwrap_or("any"))),
        variable.filter(|&variable| is_set(variable, "sensitive")).map(|_| "\tsensitive = true\n".to_owned()),
        is_ephemeral.then(|| "\tephemeral = true\n".to_owned()),
    ];
    format!("variable \"{name}\" {{\n{}}}", lines.into_iter().flatten().collect::<String>())
}

/// Whether a declaration, or with `attribute` one output of a call, holds an ephemeral value of its own.
fn is_source(node: Node<'_>, attribute: Option<&str>) -> bool {
    let mut outputs = node.callee().into_iter().flat_map(|callee| callee.module.decls_of(Kind::Output));
    match node.decl.kind() {
        Kind::Ephemeral => true,
        Kind::Variable => is_set(node.decl, "ephemeral"),
        _ => outputs
            .any(|output| is_set(output, "ephemeral") && attribute.is_none_or(|name| name == output.address().name)),
    }
}

impl Crossing<'_> {
    /// If some of its value may be ephemeral, says which.
    pub fn ephemeral_part(&self, instance: Instance<'_>) -> Option<String> {
        let (mut pending, mut seen) = (vec![(instance.node(self.decl?), self.attribute)], FxHashSet::default());
        while let Some((node, attribute)) = pending.pop() {
            if is_source(node, attribute) {
                return Some(format!("{} reads an ephemeral value from `{}`", self.it.user(), node.decl.address()));
            }
            let value = node.decl.value().filter(|_| node.decl.kind() == Kind::Local && seen.insert(node.decl.id));
            for (read, rest) in value.into_iter().flat_map(Attr::references).filter_map(|it| instance.resolve(it)) {
                let output = if let [Step::Attribute(name), ..] = rest { Some(name.as_str()) } else { None };
                pending.push((read, output));
            }
        }
        None
    }

    /// Whether its place is one that takes an ephemeral value.
    fn takes_ephemeral(&self, instance: Instance<'_>) -> bool {
        let (it, name) = (&self.it, self.it.attr.name());
        let callee = instance.module.declared_by(it.owner()).and_then(|decl| instance.node(decl).callee());
        let variable = callee.and_then(|callee| callee.find(&Address::untyped(Kind::Variable, name)));
        name.ends_with("_wo")
            || name == "depends_on"
            || it.blocks.get(1).is_some_and(|block| matches!(block.name(), "provisioner" | "connection"))
            || variable.is_some_and(|variable| is_set(variable.decl, "ephemeral"))
    }
}

/// Whether the variable for these references must say so. That marks all of its value.
pub(super) fn is_ephemeral(instance: Instance<'_>, crossings: &[&Crossing<'_>]) -> Result<bool, Refusal> {
    let first = crossings[0];
    let Some(why) = first.ephemeral_part(instance) else { return Ok(false) };
    let is_whole = first
        .decl
        .is_some_and(|decl| decl.kind() != Kind::Local && (decl.kind() != Kind::Call || first.attribute.is_some()));
    match crossings.iter().find(|crossing| !is_whole && !crossing.takes_ephemeral(instance)) {
        Some(crossing) => {
            Err(crossing.it.refuse(format!("{why}, and a variable would make what is beside it ephemeral too")))
        }
        None => Ok(true),
    }
}
